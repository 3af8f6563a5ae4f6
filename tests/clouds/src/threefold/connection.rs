//! The relay without a socket.

use std::fmt;
use std::time::Duration;

use prost::Message;
use tokio::sync::mpsc::UnboundedReceiver;

use super::Simulator;
use super::grid::unix_now;
use super::rmb::{Address, Envelope, verify_token};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RelayFailure {
    /// The token, with the relay's reason.
    Refused(String),
    Closed,
    TimedOut,
}

impl fmt::Display for RelayFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Refused(reason) => reason,
            Self::Closed => "the relay closed the connection",
            Self::TimedOut => "no reply came in time",
        })
    }
}

pub struct Connection {
    simulator: Simulator,
    address: Address,
    inbox: UnboundedReceiver<Vec<u8>>,
}

impl Simulator {
    /// Evicts an earlier connection with the same twin and `sid`.
    pub fn connect(&self, token: &str) -> Result<Connection, RelayFailure> {
        self.open(token, None)
    }

    /// Sends an envelope and returns the reply with its `uid`. Exchanges do not evict each other.
    pub async fn exchange(
        &self,
        token: &str,
        envelope: Vec<u8>,
        deadline: Duration,
    ) -> Result<Vec<u8>, RelayFailure> {
        let uid = Envelope::decode(&envelope[..]).map(|it| it.uid).unwrap_or_default();
        let mut connection = self.open(token, Some(uid))?;
        connection.send(envelope)?;
        let reply = tokio::time::timeout(deadline, connection.receive()).await;
        reply.map_err(|_| RelayFailure::TimedOut)?.ok_or(RelayFailure::Closed)
    }

    fn open(&self, token: &str, only_uid: Option<String>) -> Result<Connection, RelayFailure> {
        let mut grid = self.grid();
        let address = verify_token(token, unix_now(), |twin| Some(grid.chain.twin(twin)?.account))
            .map_err(RelayFailure::Refused)?;
        let inbox = grid.relay.register(address.clone(), only_uid);
        grid.deliver_queued();
        Ok(Connection { simulator: self.clone(), address, inbox })
    }
}

impl Connection {
    /// One binary frame. One that is no envelope ends the connection.
    pub fn send(&mut self, frame: Vec<u8>) -> Result<(), RelayFailure> {
        if self.inbox.is_closed() || !self.simulator.grid().receive_frame(&self.address, frame) {
            self.inbox.close();
            return Err(RelayFailure::Closed);
        }
        Ok(())
    }

    /// `None` once the connection has ended.
    pub async fn receive(&mut self) -> Option<Vec<u8>> {
        self.inbox.recv().await
    }
}
