//! The two ways out of this crate: SSH to machines, and HTTP to the cluster and the release server.

use std::time::Duration;

use async_trait::async_trait;
use http::{Request, StatusCode};
use keelyard_access::{Connection, Kubeconfig};
use keelyard_model::{Error, ErrorCode, Result, Secret, TerminalSize};
use keelyard_operations::Terminal;
use keelyard_ssh::{Output, Route, Session};
use serde_json::Value;

const FETCH_DEADLINE: Duration = Duration::from_secs(15);
const MAX_FETCH_BYTES: usize = 1 << 20;

#[async_trait]
pub trait Shell: Send + Sync {
    /// Runs a POSIX sh script as root, with `input` as its standard input.
    async fn run(
        &self,
        route: &Route,
        script: &str,
        input: &[u8],
        deadline: Duration,
        max_output: usize,
    ) -> Result<Output>;

    async fn terminal(&self, route: &Route, size: TerminalSize) -> Result<Terminal>;
}

#[async_trait]
pub trait Web: Send + Sync {
    /// Gives any answer of the API server that the kubeconfig names. `Err` means that there was none.
    async fn kubernetes(&self, kubeconfig: &Secret, request: Request<Vec<u8>>)
    -> Result<(StatusCode, Value)>;

    /// A small public document, or `None` if the server has no such thing.
    async fn fetch(&self, url: &str) -> Result<Option<String>>;
}

pub struct Network;

#[async_trait]
impl Shell for Network {
    async fn run(
        &self,
        route: &Route,
        script: &str,
        input: &[u8],
        deadline: Duration,
        max_output: usize,
    ) -> Result<Output> {
        Session::open(route).await?.run_as_root(script, input, deadline, max_output).await
    }

    async fn terminal(&self, route: &Route, size: TerminalSize) -> Result<Terminal> {
        let (input, output) = Session::open(route).await?.terminal(size).await?;
        Ok(Terminal { input, output })
    }
}

#[async_trait]
impl Web for Network {
    async fn kubernetes(
        &self,
        kubeconfig: &Secret,
        request: Request<Vec<u8>>,
    ) -> Result<(StatusCode, Value)> {
        let response = Connection::direct(&Kubeconfig::from_stored(kubeconfig)?)?.send_any(request).await?;
        let status = response.status();
        let body = response.json().await;
        Ok((status, if status.is_success() { body? } else { body.unwrap_or_default() }))
    }

    async fn fetch(&self, url: &str) -> Result<Option<String>> {
        let failed = |why: &str| {
            let action = "Check this computer's connection and settings.mirror, then try again.";
            Error::new(ErrorCode::Unavailable, format!("Could not fetch {url}: {why}."), action)
        };
        let interrupted = |cause: reqwest::Error| match cause.status() {
            Some(status) => failed(&format!("the server answered {status}")),
            None if cause.is_timeout() => failed("the server took too long"),
            None => failed("the connection failed"),
        };
        let mut client = reqwest::Client::builder().timeout(FETCH_DEADLINE);
        // A proxy's loopback is not ours.
        let parsed = reqwest::Url::parse(url).map_err(|_| failed("that is no address"))?;
        if matches!(parsed.host_str(), Some("127.0.0.1" | "[::1]" | "localhost")) {
            client = client.no_proxy();
        }
        let request = client.build().map_err(interrupted)?.get(parsed);
        let response = request.header("Accept", "application/json, */*").send().await.map_err(interrupted)?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let mut response = response.error_for_status().map_err(interrupted)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(interrupted)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_FETCH_BYTES {
                return Err(failed("it is far larger than expected"));
            }
        }
        Ok(Some(String::from_utf8_lossy(&body).into_owned()))
    }
}
