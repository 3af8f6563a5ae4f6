//! How a JSON-RPC call reaches the chain.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use crate::socket::{Frame, Socket, dial};

const DEADLINE: Duration = Duration::from_secs(45);
/// Shorter than the minute after which load balancers tend to drop an idle connection.
const MAX_IDLE: Duration = Duration::from_secs(50);

#[async_trait]
pub trait ChainLink: Send + Sync {
    /// The outer `Err` means that there was no answer, so the call may or may not have had its effect.
    async fn call(&self, url: &str, method: &str, params: Value) -> Result<Result<Value, RpcError>>;
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct RpcError {
    pub code: i64,
    #[serde(default)]
    pub message: String,
    pub data: Option<Value>,
}

impl RpcError {
    pub(crate) fn text(&self) -> String {
        let detail = self.data.as_ref().and_then(Value::as_str).map(|it| format!(": {it}"));
        let whole = format!("{}{}", self.message, detail.unwrap_or_default());
        keelyard_model::text::one_line(&whole.chars().take(200).collect::<String>())
    }
}

/// The connection, and when it last answered.
type Kept = Arc<tokio::sync::Mutex<Option<(Socket, Instant)>>>;

/// Keeps one connection to each address, on which calls take turns. It sends no call twice.
#[derive(Default)]
pub struct WebSocketLink {
    connections: Mutex<HashMap<String, Kept>>,
    calls: AtomicU64,
}

#[async_trait]
impl ChainLink for WebSocketLink {
    async fn call(&self, url: &str, method: &str, params: Value) -> Result<Result<Value, RpcError>> {
        let kept = self
            .connections
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(url.into())
            .or_default()
            .clone();
        let id = self.calls.fetch_add(1, Ordering::Relaxed);
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let exchange = async {
            let mut kept = kept.lock().await;
            // Taken out, so that a call that fails or is cancelled takes the connection with it.
            let mut socket = match kept.take() {
                Some((socket, used)) if used.elapsed() < MAX_IDLE => socket,
                _ => dial(url, "TFChain").await?,
            };
            socket.send(Frame::Text(request.to_string())).await?;
            let answer = answer(&mut socket, id).await?;
            *kept = Some((socket, Instant::now()));
            Ok(answer)
        };
        timeout(DEADLINE, exchange).await.unwrap_or_else(|_| {
            let action = "Check this computer's connection, then try again.";
            Err(Error::new(ErrorCode::TimedOut, "TFChain took too long to answer.", action))
        })
    }
}

async fn answer(socket: &mut Socket, id: u64) -> Result<Result<Value, RpcError>> {
    loop {
        let reply = match socket.receive().await? {
            Frame::Text(text) => serde_json::from_str(&text),
            Frame::Binary(bytes) => serde_json::from_slice(&bytes),
            Frame::Pong => continue,
        };
        let Ok(Value::Object(mut reply)) = reply else { return Err(not_a_chain()) };
        // An error about a request that could not be read has a null id.
        if reply.get("id").is_none_or(|it| *it != id && !it.is_null()) {
            continue;
        }
        // A missing result must not pass for null, which says that something does not exist.
        return match (reply.remove("error").filter(|it| !it.is_null()), reply.remove("result")) {
            (Some(error), _) => serde_json::from_value(error).map(Err).map_err(|_| not_a_chain()),
            (None, Some(result)) if reply["id"] == id => Ok(Ok(result)),
            _ => Err(not_a_chain()),
        };
    }
}

fn not_a_chain() -> Error {
    Error::invalid("The chain's address does not answer in JSON-RPC.", "Check the account's chain address.")
}
