//! Carries one local connection to a pod's port and back.

use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, Result, text};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use crate::streams::pods::Pod;
use crate::streams::socket::{Socket, V4};
use crate::streams::{gist, needs};

/// Long, because the node answers no ping while the pod's program does not read.
const PATIENCE: Duration = Duration::from_mins(2);
/// The protocol cannot tell the pod that the client has stopped sending, and we cannot tell whether that
/// client still listens. So the tunnel stays until the pod has been silent for this long.
const LINGER: Duration = Duration::from_secs(30);
/// The same, while other connections wait for a place.
const SHORTEST_LINGER: Duration = Duration::from_secs(2);
const CHUNK: usize = 32 << 10;
const DATA: u8 = 0;

/// Calls `answered` when the pod first sends something. What the client does is never an error.
pub async fn carry(
    connection: &Connection,
    (pod, port): (&Pod, u16),
    client: &mut TcpStream,
    crowded: &Notify,
    answered: impl FnOnce(),
) -> Result<()> {
    let path = format!("{}/portforward?ports={port}", pod.path()?);
    let socket = Socket::open(connection, &path, &[V4], PATIENCE).await;
    let socket = socket.map_err(|error| needs("pods/portforward", error))?;
    let (mut from_client, mut to_client) = client.split();
    let (is_sending, mut sending) = watch::channel(true);
    let up = async {
        let mut buffer = vec![0; CHUNK];
        loop {
            match from_client.read(&mut buffer).await {
                Ok(0) => break,
                // If the pod no longer reads, its answer may still be on the way.
                Ok(length) => drop(socket.send(DATA, &buffer[..length]).await),
                Err(_) => return,
            }
        }
        is_sending.send_replace(false);
        std::future::pending().await
    };
    let down = async {
        let mut answered = Some(answered);
        // Each of the two channels starts with the port's number.
        let mut to_skip = [2, 2];
        loop {
            let given_up = async {
                let _ = sending.wait_for(|is_sending| !is_sending).await.is_ok();
                sleep(SHORTEST_LINGER).await;
                let _ = timeout(LINGER - SHORTEST_LINGER, crowded.notified()).await;
            };
            let received = tokio::select! {
                biased;
                received = socket.receive() => received?,
                () = given_up => None,
            };
            let Some((channel, data)) = received else { return Ok(()) };
            let Some(to_skip) = to_skip.get_mut(usize::from(channel)) else { continue };
            let skipped = data.len().min(*to_skip);
            *to_skip -= skipped;
            match &data[skipped..] {
                [] => {}
                cause if channel != DATA => return Err(failure(pod, port, &String::from_utf8_lossy(cause))),
                data => {
                    answered.take().into_iter().for_each(|answered| answered());
                    if to_client.write_all(data).await.is_err() {
                        return Ok(());
                    }
                }
            }
        }
    };
    let outcome = tokio::select! {
        () = up => Ok(()),
        outcome = down => outcome,
    };
    socket.close().await;
    outcome
}

fn failure(pod: &Pod, port: u16, cause: &str) -> Error {
    let pod = text::one_line(&pod.metadata.name);
    if cause.to_lowercase().contains("connection refused") {
        let message = format!("Nothing listens on port {port} in {pod}.");
        return Error::new(
            ErrorCode::Unavailable,
            message,
            "Check the port, and that it is open on localhost.",
        );
    }
    let message = format!("The connection to port {port} in {pod} failed: {}.", gist(cause));
    Error::new(ErrorCode::Unavailable, message, "The next connection tries again.")
}
