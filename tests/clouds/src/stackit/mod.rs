//! STACKIT: one project, with its token service, IaaS API and load balancers.

mod identity;
mod keys;

use http::Response;
use http::header::CONTENT_TYPE;
pub use identity::Identity;
pub use keys::ServiceKey;
use serde_json::Value;

pub const PROJECT_ID: &str = "3b9d7a52-1c4e-4f68-9a07-5e2d8c6b4f10";
pub const REGION: &str = "eu01";

fn random_uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Null gives an empty body.
fn json_response(status: u16, body: &Value) -> Response<Vec<u8>> {
    let response = Response::builder().status(status).header("x-trace-id", random_uuid().replace('-', ""));
    match body {
        Value::Null => response.body(Vec::new()),
        body => response.header(CONTENT_TYPE, "application/json").body(body.to_string().into_bytes()),
    }
    .expect("a valid response")
}
