//! Failures, a counter, and a cluster whose vault is in memory.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use keelyard_model::{ClusterId, Error, ErrorCode, Result, Secret};
use keelyard_operations::{ClusterVault, Subject};
use serde_json::json;

pub fn down() -> Error {
    Error::new(ErrorCode::Unavailable, "It is down.", "Try again.")
}

pub fn refused() -> Error {
    Error::new(ErrorCode::Forbidden, "It refuses.", "Ask for the right.")
}

#[derive(Default)]
pub struct Calls(Cell<u32>);

impl Calls {
    /// Counts one, and gives its number from 1.
    pub fn add(&self) -> u32 {
        self.0.set(self.0.get() + 1);
        self.0.get()
    }

    pub fn count(&self) -> u32 {
        self.0.get()
    }
}

pub fn subject() -> Subject {
    let spec = serde_json::from_value(json!({"specVersion": 1, "name": "shop", "provider": "any"})).unwrap();
    let vault = Arc::new(Vault::default());
    Subject { id: ClusterId::random(), spec, account: None, folder: "unused".into(), vault }
}

#[derive(Default)]
struct Vault(Mutex<HashMap<String, Secret>>);

#[async_trait]
impl ClusterVault for Vault {
    async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        Ok(self.0.lock().unwrap().get(name).cloned())
    }

    async fn store_secret(&self, name: &str, value: Secret) -> Result<()> {
        self.0.lock().unwrap().insert(name.into(), value);
        Ok(())
    }
}
