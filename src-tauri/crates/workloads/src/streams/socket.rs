//! Kubernetes' WebSockets, in which each message starts with the number of its channel.

use std::time::Duration;

use bytes::Bytes;
use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use http::Request;
use http::header::{
    CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_PROTOCOL, SEC_WEBSOCKET_VERSION,
    UPGRADE,
};
use keelyard_access::{Connection, Stream};
use keelyard_model::{Error, ErrorCode, Result};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::lost;

pub const V4: &str = "v4.channel.k8s.io";
pub const V5: &str = "v5.channel.k8s.io";

const PING_AFTER: Duration = Duration::from_secs(10);
const FAREWELL: Duration = Duration::from_secs(1);
/// The server sends 32 KiB at a time.
const READ_BYTES: usize = 32 << 10;
const MAX_MESSAGE_BYTES: usize = 1 << 20;

pub struct Socket {
    sink: Mutex<SplitSink<WebSocketStream<Stream>, Message>>,
    stream: Mutex<SplitStream<WebSocketStream<Stream>>>,
    patience: Duration,
}

impl Socket {
    /// A link that answers no ping for `patience` counts as dead.
    pub async fn open(
        connection: &Connection,
        path: &str,
        protocols: &[&str],
        patience: Duration,
    ) -> Result<Self> {
        let key = generate_key();
        let request = Request::get(path)
            .header(CONNECTION, "Upgrade")
            .header(UPGRADE, "websocket")
            .header(SEC_WEBSOCKET_VERSION, "13")
            .header(SEC_WEBSOCKET_KEY, &key)
            .header(SEC_WEBSOCKET_PROTOCOL, protocols.join(", "));
        let (headers, stream) = connection.upgrade(request.body(vec![]).map_err(Error::internal)?).await?;
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        if header(SEC_WEBSOCKET_ACCEPT) != derive_accept_key(key.as_bytes())
            || !protocols.contains(&header(SEC_WEBSOCKET_PROTOCOL))
        {
            return Err(Error::new(
                ErrorCode::Unavailable,
                "The server answered with a WebSocket that is not Kubernetes'.",
                "Check that any proxy or gateway in between passes WebSocket headers on.",
            ));
        }
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BYTES)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let (sink, stream) =
            WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await.split();
        Ok(Self { sink: sink.into(), stream: stream.into(), patience })
    }

    /// Waits while the other side does not read.
    pub async fn send(&self, channel: u8, data: &[u8]) -> Result<()> {
        let message = Message::binary([&[channel], data].concat());
        self.sink.lock().await.send(message).await.map_err(|_| lost())
    }

    /// The next channel and its data, which is never empty. `None` once the server has closed.
    pub async fn receive(&self) -> Result<Option<(u8, Bytes)>> {
        let mut stream = self.stream.lock().await;
        let mut heard = Instant::now();
        loop {
            match timeout(PING_AFTER, stream.next()).await {
                Ok(Some(Ok(Message::Binary(data)))) if data.len() > 1 => {
                    return Ok(Some((data[0], data.slice(1..))));
                }
                Ok(None | Some(Ok(Message::Close(_)))) => return Ok(None),
                Ok(Some(Ok(_))) => heard = Instant::now(),
                Ok(Some(Err(_))) => return Err(lost()),
                Err(_) if heard.elapsed() >= self.patience => return Err(lost()),
                // Only in silence: a ping to a server that has just closed would reset the connection, and
                // lose what is still on its way.
                Err(_) => self.signal(Message::Ping(Bytes::new())).await,
            }
        }
    }

    pub async fn close(&self) {
        self.signal(Message::Close(None)).await;
    }

    /// Whether it arrives shows in what is received.
    async fn signal(&self, message: Message) {
        let _ = timeout(FAREWELL, async { self.sink.lock().await.send(message).await }).await;
    }
}
