//! What a test has arranged to go wrong.

use std::collections::BTreeMap;

/// What the KYC service says of every twin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kyc {
    Verified,
    Pending,
    Rejected,
    /// It answers 404.
    Unknown,
    /// It answers 503.
    Down,
}

/// What becomes of a node's reply. Except with `Error`, the node has done the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spoil {
    /// Signed with a key that is not the node's.
    Forged,
    /// Sent, encrypted and signed by another node.
    WrongSource,
    Lost,
    Error(String),
}

#[derive(Default)]
pub(super) struct Faults {
    pub workloads: WorkloadFaults,
    /// By command, each once.
    pub replies: Vec<(String, Spoil)>,
    /// A status by the start of a path.
    pub http: BTreeMap<String, u16>,
}

#[derive(Default)]
pub struct WorkloadFaults {
    pub stalled: bool,
    /// Each strikes the workload that brings its count to 0.
    pub counted: Vec<(usize, String)>,
    pub named: BTreeMap<String, String>,
}

impl Faults {
    pub fn take_spoil(&mut self, command: &str) -> Option<Spoil> {
        let index = self.replies.iter().position(|(wanted, _)| wanted == command)?;
        Some(self.replies.remove(index).1)
    }
}

impl WorkloadFaults {
    pub fn strike(&mut self, name: &str) -> Result<(), String> {
        let mut struck = self.named.remove(name);
        self.counted.retain_mut(|(countdown, message)| {
            *countdown -= 1;
            if *countdown == 0 {
                struck = Some(message.clone());
            }
            *countdown > 0
        });
        struck.map_or(Ok(()), Err)
    }
}
