//! What a test has arranged to go wrong.

use std::collections::BTreeMap;

use crate::kit;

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
    /// A message, by name.
    pub workloads: kit::Faults<String>,
    /// By command.
    pub replies: kit::Faults<Spoil>,
    /// A status by the start of a path.
    pub http: BTreeMap<String, u16>,
}
