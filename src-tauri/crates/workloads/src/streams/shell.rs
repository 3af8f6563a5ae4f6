//! A shell in a container.

use std::time::Duration;

use bytes::Bytes;
use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, ObjectRef, Result, TerminalInput, TerminalSize, text};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::pods::{Pod, is_pod};
use super::socket::{Socket, V4, V5};
use super::{gist, lost, needs};
use crate::path;

const START: &str = "export TERM=xterm-256color; command -v bash >/dev/null 2>&1 && exec bash; exec sh";
/// How long a failure to start is waited for, if no prompt comes.
const PROMPT_WAIT: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(30);
const KEYS_AT_A_TIME: usize = 16 << 10;

const STDIN: u8 = 0;
const STATUS: u8 = 3;
const RESIZE: u8 = 4;

pub struct PodShell {
    socket: Socket,
    prompt: Option<Bytes>,
}

impl PodShell {
    /// Without a container, in the pod's default one.
    pub async fn open(
        connection: &Connection,
        object: &ObjectRef,
        container: Option<&str>,
        size: TerminalSize,
    ) -> Result<Self> {
        if !is_pod(object) {
            return Err(Error::invalid("A shell opens in a pod.", "Choose one of its pods."));
        }
        let pod: Pod = connection.get(&path::object(object)?).await?;
        if object.uid.as_ref().is_some_and(|uid| *uid != pod.metadata.uid) {
            return Err(Error::conflict("Another pod has taken this one's name.", "Open the new pod first."));
        }
        let container = pod.container(container)?;
        let (run, name) = (pod.run(container), text::one_line(container));
        if !run.is_running() {
            let message = format!("The container \"{name}\" {}.", run.why_not_running());
            return Err(Error::conflict(message, "See its log and the pod's events."));
        }
        let path = format!(
            "{}/exec?container={}&stdin=true&stdout=true&tty=true&command=sh&command=-c&command={}",
            pod.path()?,
            path::escape(container),
            path::escape(START),
        );
        let socket = Socket::open(connection, &path, &[V5, V4], PATIENCE).await;
        let socket = socket.map_err(|error| needs("pods/exec", error))?;
        // If it has failed already, the reason is waiting to be read.
        let _ = timeout(PROMPT_WAIT, resize(&socket, size)).await;
        let prompt = match timeout(PROMPT_WAIT, socket.receive()).await.unwrap_or(Ok(None))? {
            Some((STATUS, status)) => return Err(not_started(&name, failure(&status))),
            first => first.map(|(_, output)| output),
        };
        Ok(Self { socket, prompt })
    }

    /// Until the shell exits, with whatever code, or either channel is dropped.
    pub async fn run(
        self,
        mut input: mpsc::Receiver<TerminalInput>,
        output: &mpsc::Sender<Vec<u8>>,
    ) -> Result<()> {
        let Self { socket, mut prompt } = self;
        let send = async {
            // After a failed write, it is reading that tells how the session ended.
            while let Some(input) = input.recv().await {
                match input {
                    TerminalInput::Resize(size) => drop(resize(&socket, size).await),
                    TerminalInput::Keys(keys) => {
                        for keys in keys.chunks(KEYS_AT_A_TIME) {
                            let _ = socket.send(STDIN, keys).await;
                        }
                    }
                }
            }
        };
        let show = async {
            loop {
                let bytes = match prompt.take() {
                    Some(prompt) => prompt,
                    None => match socket.receive().await? {
                        Some((STATUS, status)) => return ending(&status),
                        Some((_, bytes)) => bytes,
                        // A shell that exits sends its status first.
                        None => return Err(lost()),
                    },
                };
                if output.send(bytes.into()).await.is_err() {
                    return Ok(());
                }
            }
        };
        let outcome = tokio::select! {
            () = send => Ok(()),
            outcome = show => outcome,
        };
        socket.close().await;
        outcome
    }
}

async fn resize(socket: &Socket, size: TerminalSize) -> Result<()> {
    socket.send(RESIZE, json!({"Width": size.columns, "Height": size.rows}).to_string().as_bytes()).await
}

/// The server's words, unless the shell simply exited.
fn failure(status: &[u8]) -> Option<String> {
    let status: Value = serde_json::from_slice(status).unwrap_or_default();
    let has_exited = status["status"] == "Success" || status["reason"] == "NonZeroExitCode";
    (!has_exited).then(|| status["message"].as_str().unwrap_or("no reason was given").to_owned())
}

fn ending(status: &[u8]) -> Result<()> {
    let Some(cause) = failure(status) else { return Ok(()) };
    let message = format!("The shell was cut off: {}.", gist(&cause));
    Err(Error::new(ErrorCode::Unavailable, message, "Open it again."))
}

fn not_started(container: &str, cause: Option<String>) -> Error {
    match cause {
        Some(cause) if !cause.contains("executable file") && !cause.contains("no such file") => Error::new(
            ErrorCode::Unavailable,
            format!("No shell could be started in \"{container}\": {}.", gist(&cause)),
            "Check the container and its node, then try again.",
        ),
        _ => Error::new(
            ErrorCode::NotFound,
            format!("The container \"{container}\" has no shell."),
            "Choose another container, or add one with `kubectl debug`.",
        ),
    }
}
