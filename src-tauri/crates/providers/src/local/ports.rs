//! Loopback ports.

use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;

use keelyard_model::{Error, Result};
use tokio::time::sleep;

use super::{POLL, settings};

/// Below the ranges that systems use for outgoing connections, so a stopped cluster's port tends to stay free.
const CHOICES: Range<u16> = 20_000..32_000;

pub fn url(port: u16) -> String {
    format!("https://127.0.0.1:{port}")
}

fn is_free(port: u16) -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok()
}

pub fn pick(not: &[u16]) -> Result<u16> {
    let mut tries = (0..200).map(|_| fastrand::u16(CHOICES));
    tries.find(|port| !not.contains(port) && is_free(*port)).ok_or_else(|| {
        Error::conflict(
            "No port could be opened on 127.0.0.1.",
            "Check that a firewall or sandbox allows it.",
        )
    })
}

/// Waits a moment first, as a server that has just ended may still be letting go of the port.
pub async fn require_free(api_port: u16) -> Result<()> {
    for _ in 0..10 {
        if is_free(api_port) {
            return Ok(());
        }
        sleep(POLL).await;
    }
    Err(Error::conflict(
        format!("Another program is using port {api_port}, which this cluster's API server needs."),
        "Close that program and try again, or apply the cluster's spec with another settings.port.",
    )
    .at(settings::PORT_FIELD))
}
