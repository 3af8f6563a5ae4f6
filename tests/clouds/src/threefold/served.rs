//! Puts the grid on loopback ports: two for WebSockets, and one for HTTP.

use std::net::{Ipv4Addr, SocketAddr};
use std::thread::JoinHandle;
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use http::StatusCode;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::{accept_async, accept_hdr_async};

use super::{Connection, FLIST_PATH, Simulator};
use crate::Served;

const NEWS_INTERVAL: Duration = Duration::from_millis(50);

/// Servers with threads of their own, in real time. They stop when this is dropped.
pub struct ServedGrid {
    simulator: Simulator,
    chain: SocketAddr,
    relay: SocketAddr,
    web: Served,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Simulator {
    pub fn serve(&self) -> ServedGrid {
        let bind = || std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind a loopback port");
        let listeners = [bind(), bind()];
        let [chain, relay] = listeners.each_ref().map(|it| it.local_addr().expect("read the port"));
        let (stop, stopped) = oneshot::channel();
        let simulator = self.clone();
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("start a runtime").block_on(run(&simulator, listeners, stopped));
        });
        let web = self.web.serve();
        ServedGrid { simulator: self.clone(), chain, relay, web, running: Some((stop, thread)) }
    }
}

impl ServedGrid {
    pub fn account_json(&self) -> String {
        self.simulator.account_at(&self.chain_url(), &self.relay_url(), self.web.endpoint())
    }

    pub fn chain_url(&self) -> String {
        format!("ws://{}/ws", self.chain)
    }

    pub fn relay_url(&self) -> String {
        format!("ws://{}", self.relay)
    }

    pub fn proxy_url(&self) -> String {
        format!("{}/proxy", self.web.endpoint())
    }

    pub fn kyc_url(&self) -> String {
        format!("{}/kyc", self.web.endpoint())
    }

    pub fn hub_url(&self) -> String {
        format!("{}/hub", self.web.endpoint())
    }

    pub fn flist_url(&self) -> String {
        self.hub_url() + FLIST_PATH
    }
}

impl Drop for ServedGrid {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn run(
    simulator: &Simulator,
    listeners: [std::net::TcpListener; 2],
    mut stopped: oneshot::Receiver<()>,
) {
    let [chain, relay] = listeners.map(|listener| {
        listener.set_nonblocking(true).expect("make the listener non-blocking");
        TcpListener::from_std(listener).expect("hand the listener to tokio")
    });
    let mut sockets = FuturesUnordered::new();
    loop {
        tokio::select! {
            _ = &mut stopped => return,
            Some(_) = sockets.next() => {}
            Ok((stream, _)) = chain.accept() => sockets.push(serve_chain(simulator, stream).boxed_local()),
            Ok((stream, _)) = relay.accept() => sockets.push(serve_relay(simulator, stream).boxed_local()),
        }
    }
}

/// Like `serve_relay`, it ends without a word when the socket fails. The library answers pings.
async fn serve_chain(simulator: &Simulator, stream: TcpStream) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut socket = accept_async(stream).await.ok()?;
    let mut connection = simulator.chain().connect();
    let mut cut = simulator.cuts.subscribe();
    let mut news = tokio::time::interval(NEWS_INTERVAL);
    loop {
        let frames = tokio::select! {
            _ = cut.changed() => return None,
            _ = news.tick() => connection.news(),
            message = socket.next() => match message?.ok()? {
                Message::Text(text) => connection.answer(&text),
                Message::Binary(bytes) => connection.answer(&String::from_utf8_lossy(&bytes)),
                _ => Vec::new(),
            },
        };
        for frame in frames {
            socket.send(Message::text(frame)).await.ok()?;
        }
    }
}

async fn serve_relay(simulator: &Simulator, stream: TcpStream) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut admitted = None;
    let mut socket = accept_hdr_async(stream, Door { simulator, admitted: &mut admitted }).await.ok()?;
    let mut connection = admitted?;
    loop {
        let is_open = tokio::select! {
            frame = connection.receive() => match frame {
                Some(frame) => socket.send(Message::binary(frame)).await.is_ok(),
                None => false,
            },
            message = socket.next() => match message?.ok()? {
                Message::Binary(frame) => connection.send(frame.to_vec()).is_ok(),
                Message::Text(_) => false,
                _ => true,
            },
        };
        if !is_open {
            return socket.close(None).await.ok();
        }
    }
}

/// Checks the token, which is the whole query.
struct Door<'a> {
    simulator: &'a Simulator,
    admitted: &'a mut Option<Connection>,
}

impl Callback for Door<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let (status, reason) = match request.uri().query().map(|token| self.simulator.connect(token)) {
            Some(Ok(connection)) => {
                *self.admitted = Some(connection);
                return Ok(response);
            }
            Some(Err(failure)) => (StatusCode::UNAUTHORIZED, failure.to_string()),
            None => (StatusCode::BAD_REQUEST, "missing jwt".to_owned()),
        };
        let mut refusal = ErrorResponse::new(Some(reason));
        *refusal.status_mut() = status;
        Err(refusal)
    }
}
