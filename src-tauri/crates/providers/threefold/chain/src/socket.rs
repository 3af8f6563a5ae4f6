//! A WebSocket to the chain or the relay.
//!
//! A relay's query is a token, so errors name only the host. The WebSocket library logs addresses and
//! frames, under targets that Keelyard's log leaves out.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use keelyard_access::{Stream, is_loopback, open_stream};
use keelyard_model::{Error, ErrorCode, Result};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error as Fault, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};
use url::{Position, Url};

const DEADLINE: Duration = Duration::from_secs(20);
const MAX_MESSAGE_BYTES: usize = 16 << 20;
const CHECK_NETWORK: &str = "Check this computer's connection and the account's addresses, then try again.";

/// No `Debug`: a frame may hold a secret.
pub enum Frame {
    Text(String),
    Binary(Vec<u8>),
    Pong,
}

pub struct Socket {
    stream: WebSocketStream<Stream>,
    peer: Peer,
}

/// `service` starts a sentence, as in "The relay".
pub async fn dial(url: &str, service: &'static str) -> Result<Socket> {
    let unusable =
        || Error::invalid(format!("{service}'s address cannot be used."), "Give a wss:// address.");
    let url = Url::parse(url).map_err(|_| unusable())?;
    let scheme = match url.scheme() {
        "wss" => "https",
        "ws" if is_loopback(&url) => "http",
        _ => return Err(unusable()),
    };
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let peer = Peer(format!("{service} at {host}"));
    let opening = async {
        let stream = open_stream(&format!("{scheme}://{host}")).await.map_err(|it| peer.unreached(&it))?;
        let limit = Some(MAX_MESSAGE_BYTES);
        let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
        client_async_with_config(url.as_str(), stream, Some(config)).await.map_err(|it| peer.failed(&it))
    };
    let (stream, _) = timeout(DEADLINE, opening).await.map_err(|_| peer.silent())??;
    Ok(Socket { stream, peer })
}

impl Socket {
    pub async fn send(&mut self, frame: Frame) -> Result<()> {
        self.write(match frame {
            Frame::Text(text) => Message::text(text),
            Frame::Binary(bytes) => Message::binary(bytes),
            Frame::Pong => Message::Pong(Default::default()),
        })
        .await
    }

    pub async fn ping(&mut self) -> Result<()> {
        self.write(Message::Ping(Default::default())).await
    }

    /// Has no deadline of its own, and loses nothing when cancelled. It answers pings.
    pub async fn receive(&mut self) -> Result<Frame> {
        loop {
            match self.stream.next().await.transpose().map_err(|fault| self.peer.failed(&fault))? {
                Some(Message::Text(text)) => return Ok(Frame::Text(text.as_str().into())),
                Some(Message::Binary(bytes)) => return Ok(Frame::Binary(bytes.into())),
                Some(Message::Pong(_)) => return Ok(Frame::Pong),
                Some(Message::Ping(_) | Message::Frame(_)) => {}
                Some(Message::Close(_)) | None => return Err(self.peer.failed(&Fault::ConnectionClosed)),
            }
        }
    }

    async fn write(&mut self, message: Message) -> Result<()> {
        let sent = timeout(DEADLINE, self.stream.send(message)).await.map_err(|_| self.peer.silent())?;
        sent.map_err(|fault| self.peer.failed(&fault))
    }
}

struct Peer(String);

impl Peer {
    fn error(&self, code: ErrorCode, what: &str) -> Error {
        Error::new(code, format!("{} {what}", self.0), CHECK_NETWORK)
    }

    fn silent(&self) -> Error {
        self.error(ErrorCode::TimedOut, "took too long to answer.")
    }

    fn unreached(&self, cause: &Error) -> Error {
        match cause.code {
            // Its own words are about a kubeconfig's authority.
            ErrorCode::Untrusted => Error::new(
                cause.code,
                format!("{} has a certificate that this computer does not trust.", self.0),
                "Check the address, this computer's clock, and any proxy.",
            ),
            code => self.error(code, &format!("could not be reached. {}", cause.message)),
        }
    }

    /// The library's own text may quote the address or the reply.
    fn failed(&self, fault: &Fault) -> Error {
        match fault {
            Fault::Http(reply) => {
                let status = reply.status().as_u16();
                let code = match status {
                    400 | 401 | 403 => ErrorCode::Unauthorized,
                    408 | 429 | 500.. => ErrorCode::Unavailable,
                    _ => ErrorCode::Invalid,
                };
                let error = self.error(code, &format!("refused the WebSocket with HTTP status {status}."));
                match status {
                    // The relay's token lasts a minute.
                    401 => Error {
                        action: "Check this computer's clock, and the account's network.".into(),
                        ..error
                    },
                    _ => error,
                }
            }
            Fault::Capacity(_) => self.error(ErrorCode::Unavailable, "sent far more than expected."),
            _ => self.error(ErrorCode::Unavailable, "closed the connection."),
        }
    }
}
