//! What one contract puts on one node. Its JSON holds the cluster's token and private keys.

mod challenge;
mod contract_data;
mod data;
mod k3s;
pub(crate) mod mask;
mod member;
mod workload;

use std::fmt;

pub use contract_data::DeploymentData;
pub(crate) use data::Mycelium;
pub use data::{Cidr, Data, Machine, Network, Peer};
pub use k3s::{GIB, K3sMachine, root_disk};
use keelyard_model::{Error, Result};
use keelyard_tfchain::Identity;
pub use member::Member;
use serde::{Deserialize, Serialize};
pub use workload::{Outcome, State, Workload};

use crate::tolerant::or_default;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Deployment {
    #[serde(default)]
    pub version: u32,
    pub twin_id: u32,
    #[serde(default)]
    pub contract_id: u64,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: String,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default)]
    pub expiration: i64,
    #[serde(default, deserialize_with = "or_default")]
    pub workloads: Vec<Workload>,
    #[serde(default, deserialize_with = "or_default")]
    signature_requirement: SignatureRequirement,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SignatureRequirement {
    #[serde(deserialize_with = "or_default")]
    requests: Vec<SignatureRequest>,
    weight_required: u64,
    #[serde(deserialize_with = "or_default")]
    signatures: Vec<Signature>,
    #[serde(deserialize_with = "or_default")]
    signature_style: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SignatureRequest {
    twin_id: u32,
    required: bool,
    weight: u64,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Signature {
    twin_id: u32,
    signature: String,
    signature_type: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Ready,
    Pending,
    /// Its contract is in the grace period.
    Paused,
    /// In full sentences, with the node's words masked.
    Failed(String),
}

impl Deployment {
    pub fn new(twin_id: u32, metadata: String, workloads: Vec<Workload>) -> Self {
        let signature_requirement = SignatureRequirement {
            requests: vec![SignatureRequest { twin_id, required: false, weight: 1 }],
            weight_required: 1,
            ..Default::default()
        };
        let description = String::new();
        Self {
            version: 0,
            twin_id,
            contract_id: 0,
            metadata,
            description,
            expiration: 0,
            workloads,
            signature_requirement,
        }
    }

    /// What the contract holds: 32 hex digits.
    pub fn hash(&self) -> Result<String> {
        self.digest().map(hex::encode)
    }

    fn digest(&self) -> Result<[u8; 16]> {
        Ok(md5::compute(self.challenge()?).0)
    }

    pub fn sign(&mut self, identity: &Identity) -> Result<()> {
        let signature = hex::encode(identity.sign(&self.digest()?));
        let (twin_id, signature_type) = (self.twin_id, identity.key_type().name().to_owned());
        let signatures = &mut self.signature_requirement.signatures;
        signatures.retain(|signature| signature.twin_id != twin_id);
        signatures.push(Signature { twin_id, signature, signature_type });
        Ok(())
    }

    /// Whether the node that gave this has taken `sent`. It stores the signature before it does the work.
    pub(crate) fn is_signed_as(&self, sent: &Self, identity: &Identity) -> bool {
        let Ok(digest) = sent.digest() else { return false };
        let mut signatures =
            self.signature_requirement.signatures.iter().filter_map(|each| hex::decode(&each.signature).ok());
        signatures.any(|signature| identity.account_id().verify(identity.key_type(), &digest, &signature))
    }

    /// How many IPv4 addresses the contract must reserve.
    pub fn public_ips(&self) -> u32 {
        let reserving =
            self.workloads.iter().filter(|each| matches!(each.data, Data::PublicIp { v4: true, .. }));
        reserving.count() as u32
    }

    pub fn workload(&self, name: &str) -> Option<&Workload> {
        self.workloads.iter().find(|workload| workload.name == name)
    }

    pub fn network(&self) -> Option<(&Workload, &Network)> {
        self.workloads.iter().find_map(|workload| match &workload.data {
            Data::Network(network) | Data::LightNetwork(network) => Some((workload, network)),
            _ => None,
        })
    }

    /// A node gives workloads in any order, so hashes cannot be compared.
    pub fn same_workloads(&self, other: &Self) -> bool {
        self.has_just(&other.workloads)
    }

    fn has_just(&self, workloads: &[Workload]) -> bool {
        self.workloads.len() == workloads.len()
            && workloads.iter().all(|wanted| self.version_of(wanted).is_some())
    }

    fn version_of(&self, wanted: &Workload) -> Option<u32> {
        self.workload(&wanted.name).filter(|held| held.is_same(wanted)).map(|held| held.version)
    }

    /// Its name. A node keeps a network that it could not make, and tries again only for a new version.
    pub fn failed_network(&self) -> Option<&str> {
        let (workload, _) = self.network()?;
        (workload.result.state == State::Error).then_some(&workload.name)
    }

    /// The next version, unsigned, with just these workloads. `None` if it has them already, and its network
    /// has not failed.
    pub fn updated(&self, mut workloads: Vec<Workload>) -> Result<Option<Self>> {
        let failed = self.failed_network();
        if self.has_just(&workloads) && failed.is_none() {
            return Ok(None);
        }
        let refused = |why: &str| {
            let message =
                format!("The deployment of contract {} cannot be updated: {why}.", self.contract_id);
            Error::conflict(message, "Replace it instead.")
        };
        let version = self.version.checked_add(1).ok_or_else(|| refused("it has no version left"))?;
        for wanted in &mut workloads {
            let held = self.workload(&wanted.name);
            if held.is_some_and(|held| !held.is_same(wanted) && !held.data.can_become(&wanted.data)) {
                return Err(refused(&format!("a node cannot change {:?} in this way", wanted.name)));
            }
            wanted.version =
                self.version_of(wanted).filter(|_| failed != Some(&wanted.name)).unwrap_or(version);
            wanted.result = Outcome::default();
        }
        let mut next = Self { version, workloads, ..self.clone() };
        next.signature_requirement.signatures.clear();
        Ok(Some(next))
    }

    /// By the results that a node gave with it.
    pub fn progress(&self) -> Progress {
        let first = |states: &[State]| self.workloads.iter().find(|each| states.contains(&each.result.state));
        if let Some(failed) = first(&[State::Error, State::Deleted, State::Unchanged]) {
            let what = match failed.result.state {
                State::Deleted => "was deleted by its node",
                State::Unchanged => "was not updated by its node",
                _ => "failed on its node",
            };
            let quote = mask::quote(&failed.result.message, Some(self));
            Progress::Failed(format!("The workload {:?} {what}.{quote}", failed.name))
        } else if first(&[State::Paused]).is_some() {
            Progress::Paused
        } else if self.workloads.is_empty() || first(&[State::Init, State::Unknown]).is_some() {
            Progress::Pending
        } else {
            Progress::Ready
        }
    }
}

impl fmt::Debug for Deployment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deployment")
            .field("contract_id", &self.contract_id)
            .field("version", &self.version)
            .field("workloads", &self.workloads)
            .finish_non_exhaustive()
    }
}
