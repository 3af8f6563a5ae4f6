//! Asks the API server whether it is there, which version it is, and whether it is ready.

use std::ops::Range;
use std::time::Duration;

use http::StatusCode;
use keelyard_access::{Connection, Response};
use keelyard_model::{Result, Timestamp, text};
use serde::Deserialize;

use crate::read::{self, JSON};

const BODY_DEADLINE: Duration = Duration::from_secs(8);
const MAX_REPORT_BYTES: usize = 64 << 10;

#[derive(Clone, Default, PartialEq)]
pub struct Server {
    pub version: Option<String>,
    /// Set when it is not ready, to the failing checks that it names.
    pub failing_checks: Option<Vec<String>>,
    /// When its own certificate is valid.
    pub certificate: Option<Range<Timestamp>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: String,
}

/// Fails if the server cannot be used at all. What it is too busy to say is kept from `previous`.
pub async fn probe(connection: &Connection, previous: &Server) -> Result<Server> {
    let mut server = previous.clone();
    let response = ask(connection, "/version").await?;
    server.certificate = connection.certificate_validity().or(server.certificate);
    match response.status() {
        StatusCode::OK => {
            let version: Version = read::within(BODY_DEADLINE, response.json()).await?;
            server.version = Some(text::one_line(&version.git_version));
        }
        StatusCode::TOO_MANY_REQUESTS => return Ok(server),
        // Hardened clusters hide their version. A firewall's 403 is not in the API's own format.
        StatusCode::FORBIDDEN if is_json(&response) => drop(response),
        _ => return Err(response.into_error().await),
    }

    let response = ask(connection, "/readyz").await?;
    let status = response.status();
    let report = read::within(BODY_DEADLINE, report(response)).await?;
    if status != StatusCode::TOO_MANY_REQUESTS {
        server.failing_checks = status.is_server_error().then(|| failing_checks(&report));
    }
    Ok(server)
}

async fn ask(connection: &Connection, path: &str) -> Result<Response> {
    connection.send_any(read::request(path, "application/json, */*")?).await
}

async fn report(mut response: Response) -> Result<Vec<u8>> {
    let mut report = Vec::new();
    while report.len() < MAX_REPORT_BYTES {
        let Some(chunk) = response.chunk().await? else { break };
        report.extend_from_slice(&chunk);
    }
    Ok(report)
}

fn is_json(response: &Response) -> bool {
    let content_type = response.headers().get(http::header::CONTENT_TYPE);
    content_type.is_some_and(|value| value.as_bytes().starts_with(JSON.as_bytes()))
}

/// Picks the names from lines such as `[-]etcd failed: reason withheld`.
fn failing_checks(report: &[u8]) -> Vec<String> {
    let report = String::from_utf8_lossy(report);
    let names = report.lines().filter_map(|line| line.strip_prefix("[-]")?.split_whitespace().next());
    names.map(text::one_line).collect()
}
