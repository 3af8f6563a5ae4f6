//! What exists of a cluster, as the chain and the nodes tell it. It holds no secret.

use keelyard_model::{Error, Resource, Role};
use serde::{Deserialize, Serialize};

use crate::ledger::Shape;
pub use crate::machine::Addresses;
use crate::machine::Image;
pub use crate::standing::Standing;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Estate {
    /// The master first, and those in no pool last.
    pub machines: Vec<Machine>,
    pub networks: Vec<NetworkPart>,
    pub network_name: Option<String>,
    pub is_own_network: bool,
    pub ip_range: Option<String>,
    pub has_wireguard: bool,
    /// Machines that use the network, but are not this cluster's workers.
    pub other_users: Vec<String>,
    pub api_host: Option<String>,
    pub api_note: Option<String>,
    /// The master has given its kubeconfig.
    pub is_founded: bool,
    pub hears_nodes: bool,
    pub retired_names: Vec<String>,
    /// Why contracts that the ledger lacks could not be looked for.
    pub proxy_fault: Option<Error>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    pub name: String,
    /// Missing for one that is no member: it was added elsewhere, or the ledger is from an older backup.
    pub pool: Option<String>,
    pub role: Role,
    pub node: u32,
    pub shape: Option<Shape>,
    pub contract: Option<u64>,
    pub standing: Standing,
    pub addresses: Addresses,
    pub image: Option<Image>,
    pub mycelium_seed: Option<String>,
    /// A destroy cancels its contract.
    pub is_ours: bool,
    /// Its node has confirmed it at some time.
    pub was_up: bool,
    pub is_leaving: bool,
    /// It is no member, and a refresh can make it one.
    pub is_adoptable: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkPart {
    pub node: u32,
    pub contract: Option<u64>,
    pub standing: Standing,
    pub is_ours: bool,
    /// Its node has not confirmed the last change.
    pub is_behind: bool,
    /// The network can do without it now.
    pub is_spare: bool,
    /// Something else would still need it after a destroy.
    pub outlives_cluster: bool,
}

impl Estate {
    pub fn members(&self) -> impl Iterator<Item = &Machine> {
        self.machines.iter().filter(|machine| machine.pool.is_some())
    }

    pub fn outsiders(&self) -> impl Iterator<Item = &Machine> {
        self.machines.iter().filter(|machine| machine.pool.is_none())
    }

    pub fn member(&self, name: &str) -> Option<&Machine> {
        self.members().find(|machine| machine.name == name)
    }

    pub fn master(&self) -> Option<&Machine> {
        self.members().find(|machine| machine.role == Role::ControlPlane)
    }

    /// Its master has run, whether or not the vault has its kubeconfig.
    pub fn may_hold_data(&self) -> bool {
        self.is_founded || self.master().is_some_and(|it| it.was_up || it.standing == Standing::Running)
    }

    pub fn resources(&self) -> Vec<Resource> {
        let machines = self.machines.iter().filter_map(Machine::resource);
        machines.chain(self.networks.iter().filter_map(|part| self.resource_of(part))).collect()
    }

    /// `None` for one that is not ours, or does not exist. A network reserves nothing, so it costs nothing.
    pub fn resource_of(&self, part: &NetworkPart) -> Option<Resource> {
        (part.is_ours && part.standing.is_billed()).then(|| Resource {
            kind: "network".into(),
            id: part
                .contract
                .map_or_else(|| format!("submitted for node {}", part.node), |id| id.to_string()),
            name: format!("{} on node {}", self.network_name.as_deref().unwrap_or_default(), part.node),
            billed: false,
            holds_data: false,
        })
    }
}

impl Machine {
    /// `None` for one that does not exist.
    pub fn resource(&self) -> Option<Resource> {
        self.standing.is_billed().then(|| Resource {
            kind: "machine".into(),
            id: self.contract.map_or_else(|| format!("submitted for {}", self.name), |id| id.to_string()),
            name: self.name.clone(),
            billed: true,
            holds_data: true,
        })
    }
}
