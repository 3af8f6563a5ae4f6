//! Opens a connection: TCP, then any proxy's handshake, then TLS.

use std::future::{Ready, ready};
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use http::Uri;
use hyper::rt::ReadBufCursor;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::TokioIo;
use keelyard_model::{Error, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tower::ServiceExt;
use url::Url;

use super::tls::Tls;
use super::{failure, proxy};
use crate::address;
use crate::pem::Pem;
use crate::schema::Cluster;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// With these, a peer that has vanished is noticed within a minute.
const KEEPALIVE_AFTER: Duration = Duration::from_secs(30);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(10);
const KEEPALIVE_PROBES: u32 = 3;

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
pub type Stream = Box<dyn Duplex>;

/// A connection to a server that is no cluster, by the system's authorities and the environment's proxy.
pub async fn open_stream(origin: &str) -> Result<Stream> {
    let connector = Connector::new(&Cluster { server: origin.into(), ..Cluster::default() }, None).await?;
    Ok(connector.oneshot(Uri::default()).await?.stream.into_inner())
}

#[derive(Clone)]
pub(super) struct Connector(Arc<Route>);

struct Route {
    server: Hop,
    proxy: Option<Hop>,
}

struct Hop {
    url: Url,
    tls: Option<Tls>,
}

impl Connector {
    pub async fn new(cluster: &Cluster, identity: Option<&(Pem, Pem)>) -> Result<Self> {
        let hop = async |url: Url, is_proxy: bool| {
            let name =
                cluster.tls_server_name.as_deref().filter(|_| !is_proxy).unwrap_or(address::host(&url));
            let tls = match url.scheme() {
                "https" => Some(Tls::new(cluster, identity, name, is_proxy).await?),
                _ => None,
            };
            Ok::<_, Error>(Hop { url, tls })
        };
        let server = address::server(&cluster.server, "https")?;
        let proxy = match proxy::choose(cluster.proxy_url.as_deref(), &server).await? {
            Some(url) => Some(hop(url, true).await?),
            None => None,
        };
        Ok(Self(Arc::new(Route { server: hop(server, false).await?, proxy })))
    }

    /// The proxy, if it is handed whole requests. That is how plain HTTP passes an HTTP proxy.
    pub fn relay(&self) -> Option<&Url> {
        let proxy = self.0.proxy.as_ref().filter(|proxy| !proxy.is_socks() && self.0.server.tls.is_none());
        proxy.map(|proxy| &proxy.url)
    }

    pub fn certificate_validity(&self) -> Option<std::ops::Range<keelyard_model::Timestamp>> {
        self.0.server.tls.as_ref()?.validity()
    }

    async fn connect(&self) -> Result<Socket> {
        let server = &self.0.server;
        let relayed = self.relay().is_some();
        let stream = match &self.0.proxy {
            None => server.dial().await?,
            Some(proxy) => {
                let dialled = async { proxy.secure(proxy.dial().await?).await };
                let stream = dialled.await.map_err(failure::of_proxy)?;
                if relayed { stream } else { proxy.tunnel(stream, server).await? }
            }
        };
        Ok(Socket { stream: TokioIo::new(server.secure(stream).await?), relayed })
    }
}

impl Hop {
    fn is_socks(&self) -> bool {
        self.url.scheme().starts_with("socks")
    }

    fn uri(&self) -> Result<Uri> {
        let (host, port) = (self.url.host_str().unwrap_or_default(), self.url.port_or_known_default());
        format!("tcp://{host}:{}", port.unwrap_or(proxy::SOCKS_PORT)).parse().map_err(Error::internal)
    }

    async fn dial(&self) -> Result<Stream> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        // This is divided among the host's addresses, so that a dead one does not use up all the time.
        tcp.set_connect_timeout(Some(CONNECT_DEADLINE));
        tcp.set_keepalive(Some(KEEPALIVE_AFTER));
        tcp.set_keepalive_interval(Some(KEEPALIVE_INTERVAL));
        tcp.set_keepalive_retries(Some(KEEPALIVE_PROBES));
        match tcp.oneshot(self.uri()?).await {
            Ok(stream) => Ok(Box::new(stream.into_inner())),
            Err(cause) => Err(failure::of_dialling(&cause, &self.url)),
        }
    }

    async fn secure(&self, stream: Stream) -> Result<Stream> {
        let Some(tls) = &self.tls else { return Ok(stream) };
        tls.handshake(stream).await.map_err(|cause| failure::explain(&cause, &address::origin(&self.url)))
    }

    /// Asks this proxy, reached through `stream`, for a tunnel to `server`.
    async fn tunnel(&self, stream: Stream, server: &Hop) -> Result<Stream> {
        let opened = Opened(Some(Socket { stream: TokioIo::new(stream), relayed: false }));
        let tunnelled = if self.is_socks() {
            let mut socks = SocksV5::new(self.uri()?, opened);
            if let Some((name, password)) = address::login(&self.url) {
                socks = socks.with_auth(name, password);
            }
            socks.oneshot(server.uri()?).await.map_err(|cause| cause.to_string())
        } else {
            let mut tunnel = Tunnel::new(self.uri()?, opened);
            if let Some(login) = proxy::authorization(&self.url) {
                tunnel = tunnel.with_auth(login);
            }
            tunnel.oneshot(server.uri()?).await.map_err(|cause| cause.to_string())
        };
        let socket = tunnelled.map_err(|cause| failure::of_tunnel(&cause, &self.url, &server.url))?;
        Ok(socket.stream.into_inner())
    }
}

/// Hands a proxy's handshake the connection that is already open.
struct Opened(Option<Socket>);

impl tower::Service<Uri> for Opened {
    type Response = Socket;
    type Error = io::Error;
    type Future = Ready<io::Result<Socket>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        ready(self.0.take().ok_or(io::ErrorKind::NotConnected.into()))
    }
}

impl tower::Service<Uri> for Connector {
    type Response = Socket;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Socket>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Whatever a request names, it goes to the one server that this was made for.
    fn call(&mut self, _: Uri) -> Self::Future {
        let connector = self.clone();
        Box::pin(async move {
            tokio::time::timeout(CONNECT_DEADLINE, connector.connect()).await.unwrap_or_else(|_| {
                Err(failure::silent(&address::origin(&connector.0.server.url), CONNECT_DEADLINE))
            })
        })
    }
}

pub(super) struct Socket {
    stream: TokioIo<Stream>,
    relayed: bool,
}

impl Connection for Socket {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.relayed)
    }
}

impl hyper::rt::Read for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl hyper::rt::Write for Socket {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
