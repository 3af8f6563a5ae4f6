//! What Keelyard has ordered for a cluster. It holds the token and WireGuard keys, so it is in the vault.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr};

use keelyard_model::{Error, Result, Role};
use keelyard_operations::Subject;
use keelyard_provider_kit::vault;
use keelyard_tfchain::Ticket;
use keelyard_zos::{Deployment, Mesh};
use serde::{Deserialize, Serialize};

use crate::grid::Grid;
use crate::machine::{Addresses, Image};

const LEDGER: &str = "threefold/ledger";
const TICKET: &str = "threefold/ticket";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    pub cores: u32,
    pub memory_mib: u64,
    pub disk_gib: u64,
    pub public_ipv4: bool,
    pub public_ipv6: bool,
    pub planetary: bool,
    pub mycelium: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Ledger {
    pub twin_id: u32,
    pub genesis: String,
    /// The newest block that was read. At an older one, a new contract would seem to be gone.
    pub block: u64,
    pub network: Option<Network>,
    /// The network's deployments, by node.
    pub parts: BTreeMap<u32, Part>,
    pub members: Vec<Member>,
    /// The master's private address. It outlives the master, to recognise workers by.
    pub server: Option<Ipv4Addr>,
    /// Never used again, since k3s refuses a known name that comes with another machine's password.
    pub retired_names: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Network {
    pub name: String,
    /// Keelyard made it for this cluster.
    pub is_ours: bool,
    /// Missing until it has been read from its nodes.
    pub mesh: Option<Mesh>,
}

/// A deployment and its contract.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Deal {
    /// Stored before the contract is submitted. With the node, it finds the contract.
    pub hash: Option<String>,
    pub deployment: Option<Deployment>,
    pub contract: Option<u64>,
    /// The node has confirmed that it runs this deployment.
    pub is_up: bool,
    /// The operation that ordered it.
    pub made_by: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Part {
    pub deal: Deal,
    /// Only such a one is ever cancelled.
    pub is_ours: bool,
    pub endpoint: Option<IpAddr>,
    /// The contract's hash before an update that the node has not confirmed.
    pub former_hash: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub pool: String,
    pub role: Role,
    pub node: u32,
    pub shape: Shape,
    pub mycelium_seed: Option<String>,
    /// Missing for one that was adopted.
    pub image: Option<Image>,
    pub addresses: Addresses,
    pub deal: Deal,
    /// Its contract's cancellation may be on its way.
    pub is_leaving: bool,
}

impl Ledger {
    /// Anybody can read a contract, and another chain has none of ours, so both must be the same as before.
    pub async fn load(grid: &Grid, subject: &Subject) -> Result<Self> {
        let new = || Self { twin_id: grid.twin.id, genesis: grid.genesis.clone(), ..Self::default() };
        let ledger = Self::stored(subject).await?.unwrap_or_else(new);
        let message = if ledger.genesis != grid.genesis {
            "This cluster is on another ThreeFold network than its account now names.".into()
        } else if ledger.twin_id != grid.twin.id {
            format!(
                "This cluster belongs to twin {}, but its account is twin {}.",
                ledger.twin_id, grid.twin.id
            )
        } else {
            return Ok(ledger);
        };
        let action = "Give the account the mnemonic, key type and network that the cluster was created with.";
        Err(Error::conflict(message, action).at("account"))
    }

    pub async fn stored(subject: &Subject) -> Result<Option<Self>> {
        vault::load(subject, LEDGER).await
    }

    pub async fn save(&self, subject: &Subject) -> Result<()> {
        vault::save(subject, LEDGER, self).await
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    pub fn master(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.role == Role::ControlPlane)
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        self.network.as_ref()?.mesh.as_ref()
    }

    pub fn mesh_mut(&mut self) -> Result<&mut Mesh> {
        let mesh = self.network.as_mut().and_then(|network| network.mesh.as_mut());
        mesh.ok_or_else(|| Error::internal("the cluster's network has not been laid out"))
    }

    /// Each with its node.
    pub fn deals_mut(&mut self) -> Vec<(u32, &mut Deal)> {
        let parts = self.parts.iter_mut().map(|(node, part)| (*node, &mut part.deal));
        parts.chain(self.members.iter_mut().map(|member| (member.node, &mut member.deal))).collect()
    }

    pub fn contracts(&self) -> BTreeSet<u64> {
        let parts = self.parts.values().map(|part| &part.deal);
        parts.chain(self.members.iter().map(|member| &member.deal)).filter_map(|deal| deal.contract).collect()
    }

    pub fn retire(&mut self, name: &str) {
        if self.member(name).is_some_and(|member| member.deal.contract.is_some()) {
            self.retired_names.insert(name.into());
        }
        self.members.retain(|member| member.name != name);
        if let Ok(mesh) = self.mesh_mut() {
            mesh.release_host(name);
        }
    }

    /// The nodes that the network can do without, in an order in which they can be taken out. `busy` are
    /// those on which machines from elsewhere use it.
    pub fn spare_nodes(&self, busy: &BTreeSet<u32>, may_go: impl Fn(&Part) -> bool) -> Vec<u32> {
        let is_empty = |node: &u32| !busy.contains(node) && self.members.iter().all(|it| it.node != *node);
        let ours = self.parts.iter().filter(|(node, part)| part.is_ours && may_go(part) && is_empty(node));
        let mut candidates: Vec<_> = ours.map(|(node, _)| *node).collect();
        if self.members.is_empty() && self.network.as_ref().is_some_and(|network| network.is_ours) {
            return if busy.is_empty() { candidates } else { Vec::new() };
        }
        let Some(mut mesh) = self.mesh().cloned() else { return Vec::new() };
        let mut spare = Vec::new();
        // The access node is free to go only after the hidden nodes.
        while let Some(at) =
            candidates.iter().position(|node| !mesh.contains(*node) || mesh.can_remove(*node))
        {
            let node = candidates.remove(at);
            if !mesh.contains(node) || mesh.remove_node(node).is_ok() {
                spare.push(node);
            }
        }
        spare
    }
}

/// The last submission to the chain, until its outcome is in the ledger.
pub async fn open_ticket(subject: &Subject) -> Result<Option<Ticket>> {
    Ok(vault::load::<Option<Ticket>>(subject, TICKET).await?.flatten())
}

pub async fn note_ticket(subject: &Subject, ticket: Option<Ticket>) -> Result<()> {
    vault::save(subject, TICKET, &ticket).await
}
