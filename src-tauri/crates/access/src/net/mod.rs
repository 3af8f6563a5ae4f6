//! HTTP/1.1 over TLS, directly or through a proxy.

mod connector;
mod failure;
mod proxy;
mod response;
pub(crate) mod tls;

use std::time::{Duration, Instant};

use bytes::Bytes;
use http::HeaderValue;
use http::header::{ACCEPT_ENCODING, PROXY_AUTHORIZATION, USER_AGENT};
use http_body_util::Full;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use keelyard_model::{Error, Result};

use self::connector::Connector;
pub use self::connector::{Duplex, Stream, open_stream};
pub(crate) use self::response::Refusal;
pub use self::response::Response;
use crate::pem::Pem;
use crate::schema::Cluster;

/// Shorter than the minute after which load balancers tend to drop an idle connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);
/// Hundreds of clusters share the limit on open files.
const MAX_IDLE_CONNECTIONS: usize = 2;

/// A pool of connections to one server, all with the same client certificate.
#[derive(Clone)]
pub(crate) struct Transport {
    client: Client<Connector, Full<Bytes>>,
    connector: Connector,
    server: String,
    compress: bool,
    /// For a proxy that relays each request, rather than a tunnel.
    proxy_login: Option<HeaderValue>,
}

impl Transport {
    pub async fn new(cluster: &Cluster, identity: Option<&(Pem, Pem)>) -> Result<Self> {
        let connector = Connector::new(cluster, identity).await?;
        Ok(Self {
            server: cluster.server.clone(),
            compress: !cluster.disable_compression,
            proxy_login: connector.relay().and_then(proxy::authorization),
            client: Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .pool_idle_timeout(IDLE_TIMEOUT)
                .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS)
                .build(connector.clone()),
            connector,
        })
    }

    pub fn certificate_validity(&self) -> Option<std::ops::Range<keelyard_model::Timestamp>> {
        self.connector.certificate_validity()
    }

    /// Any status is a success here. Has no deadline of its own.
    pub async fn send(&self, mut request: http::Request<Vec<u8>>) -> Result<Response> {
        let headers = request.headers_mut();
        headers.insert(USER_AGENT, HeaderValue::from_static(concat!("keelyard/", env!("CARGO_PKG_VERSION"))));
        if self.compress {
            headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static("gzip"));
        }
        headers.extend(self.proxy_login.clone().map(|login| (PROXY_AUTHORIZATION, login)));
        match self.client.request(request.map(Full::from)).await {
            Ok(response) => Ok(Response::new(response, &self.server)),
            Err(cause) => Err(failure::explain(&cause, &self.server)),
        }
    }
}

/// Time for waiting on a server. What passes between two `spend`s, such as a sign-in, is not counted.
pub(crate) struct Budget {
    total: Duration,
    left: Duration,
}

impl Budget {
    pub fn new(total: Duration) -> Self {
        Self { total, left: total }
    }

    pub fn allows(&self, wait: Duration) -> bool {
        wait < self.left
    }

    pub async fn spend<T>(&mut self, server: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let started = Instant::now();
        let outcome = tokio::time::timeout(self.left, work).await;
        self.left = self.left.saturating_sub(started.elapsed());
        outcome.unwrap_or_else(|_| Err(failure::silent(server, self.total)))
    }
}

pub(crate) fn secret_header(value: &str) -> Result<HeaderValue> {
    let mut header = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| {
        Error::invalid(
            "The credential has a line break or a control character in it.",
            "Replace the kubeconfig.",
        )
    })?;
    header.set_sensitive(true);
    Ok(header)
}
