//! How an envelope reaches the relay: over one kept WebSocket for each account.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_tfchain::socket::{self, Frame, Socket};
use prost::Message;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

use super::envelope::Envelope;

const PING_EVERY: Duration = Duration::from_secs(20);
const MAX_SILENCE: Duration = Duration::from_secs(45);
const MAX_UNUSED: Duration = Duration::from_secs(300);
const MAX_ENVELOPE_BYTES: usize = 16 << 20;
const MAX_QUEUED: usize = 64;

#[async_trait]
pub trait RelayLink: Send + Sync {
    /// Gives the envelope that comes back with `uid`, unchecked. `token` is asked for each new connection.
    /// `Err` means that none came, so the request may or may not have had its effect.
    async fn exchange(
        &self,
        url: &str,
        sid: &str,
        token: &(dyn Fn() -> Result<String> + Send + Sync),
        uid: &str,
        envelope: Vec<u8>,
        deadline: Duration,
    ) -> Result<Vec<u8>>;
}

/// Locked while it dials, because a second connection with the same `sid` would evict the first.
type Line = Arc<tokio::sync::Mutex<Option<mpsc::Sender<Call>>>>;

#[derive(Default)]
pub struct WebSocketRelay {
    lines: Mutex<HashMap<(String, String), Line>>,
}

struct Call {
    uid: String,
    envelope: Vec<u8>,
    reply: oneshot::Sender<Vec<u8>>,
}

#[async_trait]
impl RelayLink for WebSocketRelay {
    async fn exchange(
        &self,
        url: &str,
        sid: &str,
        token: &(dyn Fn() -> Result<String> + Send + Sync),
        uid: &str,
        envelope: Vec<u8>,
        deadline: Duration,
    ) -> Result<Vec<u8>> {
        if envelope.len() > MAX_ENVELOPE_BYTES {
            return Err(Error::invalid("The request is too large for the relay.", "Deploy less at once."));
        }
        let exchange = async {
            let (reply, replied) = oneshot::channel();
            let calls = self.connection(url, sid, token).await?;
            calls.send(Call { uid: uid.into(), envelope, reply }).await.map_err(|_| lost())?;
            replied.await.map_err(|_| lost())
        };
        timeout(deadline, exchange).await.unwrap_or_else(|_| {
            let message = format!("No reply came through the relay in {} seconds.", deadline.as_secs());
            let action = "The node may be down. Else check this computer's clock; after a change of the twin's \
                          key, a node can take 6 hours to answer again.";
            Err(Error::new(ErrorCode::TimedOut, message, action))
        })
    }
}

impl WebSocketRelay {
    async fn connection(
        &self,
        url: &str,
        sid: &str,
        token: &(dyn Fn() -> Result<String> + Send + Sync),
    ) -> Result<mpsc::Sender<Call>> {
        let key = (url.to_owned(), sid.to_owned());
        let line = self.lines.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut line = line.lock().await;
        if let Some(calls) = line.as_ref().filter(|calls| !calls.is_closed()) {
            return Ok(calls.clone());
        }
        let address = format!("{}/?{}", url.trim_end_matches('/'), token()?);
        let socket = socket::dial(&address, "The relay").await?;
        let (calls, queued) = mpsc::channel(MAX_QUEUED);
        tokio::spawn(carry(socket, queued));
        Ok(line.insert(calls).clone())
    }
}

fn lost() -> Error {
    Error::new(
        ErrorCode::Unavailable,
        "The connection to the relay was lost.",
        "Check this computer's connection, then try again.",
    )
}

/// Until the connection breaks or is no longer used. Calls that still wait then fail, and the next one dials.
async fn carry(mut socket: Socket, mut queued: mpsc::Receiver<Call>) {
    let mut waiting: HashMap<String, oneshot::Sender<Vec<u8>>> = HashMap::new();
    let (mut heard, mut used) = (Instant::now(), Instant::now());
    let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            call = queued.recv() => {
                let Some(call) = call else { break };
                if call.reply.is_closed() {
                    continue;
                }
                used = Instant::now();
                waiting.insert(call.uid, call.reply);
                if socket.send(Frame::Binary(call.envelope)).await.is_err() {
                    break;
                }
            }
            frame = socket.receive() => {
                let Ok(frame) = frame else { break };
                heard = Instant::now();
                if let Frame::Binary(bytes) = frame
                    && bytes.len() <= MAX_ENVELOPE_BYTES
                    && let Ok(envelope) = Envelope::decode(&bytes[..])
                    && let Some(reply) = waiting.remove(&envelope.uid)
                {
                    // Its caller may have given up.
                    let _ = reply.send(bytes);
                }
            }
            _ = pings.tick() => {
                waiting.retain(|_, reply| !reply.is_closed());
                let is_unused = waiting.is_empty() && used.elapsed() > MAX_UNUSED;
                if is_unused || heard.elapsed() > MAX_SILENCE || socket.ping().await.is_err() {
                    break;
                }
            }
        }
    }
    // Before the callers learn of it, so that their next call does not come here.
    queued.close();
}
