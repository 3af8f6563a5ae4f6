//! The identity check. Nodes demand it, but the chain makes and bills contracts without it.

use http::{Method, StatusCode};
use keelyard_model::Result;
use keelyard_model::text::one_line;
use keelyard_provider_kit::Transport;
use serde_json::Value;

use super::{fetch, unexpected};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kyc {
    Verified,
    /// With the state in lower case, such as "rejected" or "not started".
    NotVerified(String),
}

pub async fn kyc_status(transport: &dyn Transport, kyc_url: &str, twin_id: u32) -> Result<Kyc> {
    let url = format!("{}/api/v1/status?twin_id={twin_id}", kyc_url.trim_end_matches('/'));
    let reply = fetch(transport, Method::GET, &url).await?;
    let body: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
    let status = field(&body, "result").and_then(|result| field(result, "status")?.as_str());
    match (reply.status(), status) {
        (StatusCode::OK, Some("VERIFIED")) => Ok(Kyc::Verified),
        (StatusCode::OK, Some(state)) => {
            Ok(Kyc::NotVerified(one_line(state).to_lowercase().chars().take(40).collect()))
        }
        (StatusCode::NOT_FOUND, _) => Ok(Kyc::NotVerified("not started".into())),
        (status, _) => Err(unexpected("ThreeFold's KYC service", status)),
    }
}

/// In any case, as nodes read it.
fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
