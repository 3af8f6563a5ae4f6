//! Ways to call a simulator in the process: by hand, or through a real provider.

use std::sync::Arc;

use http::Request;
use keelyard_clouds::{Api, Simulator};
use keelyard_matrix::{Line, World};
use keelyard_operations::{AccountFields, Provider};
use keelyard_provider_kit::Transport;
use serde_json::Value;

/// Null gives an empty body.
pub fn bearer_request(method: &str, uri: &str, token: &str, body: &Value) -> Request<Vec<u8>> {
    Request::builder()
        .method(method)
        .uri(uri)
        .header("Authorization", format!("Bearer {token}"))
        .header("Content-Type", "application/json")
        .body(if body.is_null() { Vec::new() } else { body.to_string().into_bytes() })
        .expect("a valid request")
}

/// A managed service and its provider, with no faults between them.
pub struct Managed<A: Api> {
    pub simulator: Simulator<A>,
    pub provider: fn(Arc<dyn Transport>) -> Arc<dyn Provider>,
    pub account: AccountFields,
    pub names: fn(&Simulator<A>) -> Vec<String>,
}

impl<A: Api> World for Managed<A> {
    fn provider(&self) -> Arc<dyn Provider> {
        (self.provider)(Arc::new(Line::faultless(self.simulator.clone())))
    }

    fn account(&self) -> Option<AccountFields> {
        Some(self.account.clone())
    }

    fn inventory(&self) -> Vec<String> {
        (self.names)(&self.simulator)
    }
}
