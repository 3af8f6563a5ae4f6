//! How a request reaches a cloud's API.

use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_access::is_loopback;
use keelyard_model::{Error, ErrorCode, Result};
use reqwest::redirect::Policy;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const DEADLINE: Duration = Duration::from_secs(45);
const MAX_REPLY_BYTES: usize = 16 << 20;

#[async_trait]
pub trait Transport: Send + Sync {
    /// Gives any reply. `Err` means that there was none, so the request may or may not have had its effect.
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>>;
}

pub struct Https {
    /// As in "Hetzner's API".
    vendor: &'static str,
    /// For other hosts, and for loopback, which a proxy cannot reach.
    clients: [OnceLock<reqwest::Result<reqwest::Client>>; 2],
}

impl Https {
    pub fn new(vendor: &'static str) -> Self {
        Self { vendor, clients: Default::default() }
    }
}

#[async_trait]
impl Transport for Https {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        let request = reqwest::Request::try_from(request).map_err(Error::internal)?;
        let (host, is_local) = (request.url().authority().to_owned(), is_loopback(request.url()));
        let failed = |code, why: &str| {
            let message = format!("{}'s API at {host} {why}.", self.vendor);
            Error::new(code, message, "Check this computer's connection, then try again.")
        };
        let interrupted = |cause: reqwest::Error| match cause.is_timeout() {
            true => failed(ErrorCode::TimedOut, "took too long to answer"),
            false => failed(ErrorCode::Unavailable, "could not be reached"),
        };
        let client = self.clients[usize::from(is_local)].get_or_init(|| {
            let client = reqwest::Client::builder().connect_timeout(CONNECT_DEADLINE).timeout(DEADLINE);
            if is_local { client.no_proxy() } else { client }.redirect(Policy::none()).build()
        });
        let mut reply =
            client.as_ref().map_err(Error::internal)?.execute(request).await.map_err(interrupted)?;
        let mut whole = Response::new(Vec::new());
        (*whole.status_mut(), *whole.headers_mut()) = (reply.status(), reply.headers().clone());
        while let Some(chunk) = reply.chunk().await.map_err(interrupted)? {
            whole.body_mut().extend_from_slice(&chunk);
            if whole.body().len() > MAX_REPLY_BYTES {
                return Err(failed(ErrorCode::Unavailable, "sent far more than expected"));
            }
        }
        Ok(whole)
    }
}
