//! One node and what it stores.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde_json::Value;

use super::deployment::Outcome;
use super::engine::Job;
use super::{Data, Deployment, Network, Workload};
use crate::threefold::chain::{KeyType, Signer};
use crate::threefold::rmb::{E2eKey, SharedKey};

/// Held by other tenants on every node.
const FOREIGN_PORTS: [u16; 2] = [1024, 5000];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Capacity {
    pub cores: u64,
    pub memory: u64,
    pub ssd: u64,
}

pub struct Host {
    pub id: u32,
    pub twin: u32,
    pub signer: Signer,
    pub e2e: E2eKey,
    shared_keys: BTreeMap<Vec<u8>, Option<SharedKey>>,
    /// Public addresses. Every node can dial out by IPv4.
    pub ipv4: Option<Ipv4Addr>,
    pub ipv6: Option<Ipv6Addr>,
    pub light: bool,
    pub online: bool,
    /// Running, but cut off from the relay.
    pub silent: bool,
    pub total: Capacity,
    /// By the system and by other tenants.
    pub taken: Capacity,
    /// By twin and contract.
    pub hosted: BTreeMap<(u32, u64), Hosted>,
    pub(super) jobs: VecDeque<Job>,
    /// The contracts whose end it has acted on.
    pub(super) ended: BTreeSet<u64>,
    pub(super) reads: usize,
}

pub struct Hosted {
    /// With each workload's current result.
    pub deployment: Deployment,
    pub changes: Vec<Workload>,
    /// Made by a `seed_…` function.
    pub seeded: bool,
}

impl Host {
    pub fn new(id: u32, twin: u32, secret: [u8; 32]) -> Self {
        Self {
            id,
            twin,
            signer: Signer::new(KeyType::Ed25519, secret),
            e2e: E2eKey::new(secret),
            shared_keys: BTreeMap::new(),
            ipv4: None,
            ipv6: None,
            light: false,
            online: true,
            silent: false,
            total: Capacity::default(),
            taken: Capacity::default(),
            hosted: BTreeMap::new(),
            jobs: VecDeque::new(),
            ended: BTreeSet::new(),
            reads: 0,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.online && !self.silent
    }

    pub fn shared_key(&mut self, pk: &[u8]) -> Option<SharedKey> {
        *self.shared_keys.entry(pk.to_vec()).or_insert_with(|| self.e2e.shared_with(pk))
    }

    /// The preferred one first.
    pub fn public_addresses(&self) -> Vec<IpAddr> {
        self.ipv4.map(IpAddr::from).into_iter().chain(self.ipv6.map(IpAddr::from)).collect()
    }

    /// The workloads that hold what they asked for.
    pub fn existing(&self) -> impl Iterator<Item = (&Hosted, &Workload)> {
        let all =
            self.hosted.values().flat_map(|it| it.deployment.workloads.iter().map(move |each| (it, each)));
        all.filter(|(_, workload)| workload.exists())
    }

    pub fn network(&self, twin: u32, name: &str) -> Option<(&Hosted, &Network)> {
        (self.existing())
            .filter(|(hosted, workload)| hosted.deployment.twin_id == twin && workload.name == name)
            .find_map(|(hosted, workload)| Some((hosted, workload.network()?)))
    }

    pub fn private_ips(&self, twin: u32, network: &str) -> Vec<IpAddr> {
        let own = self.existing().filter(|(hosted, _)| hosted.deployment.twin_id == twin);
        let interfaces = own.filter_map(|(_, workload)| Some(workload.machine()?.interface()));
        interfaces.filter(|it| it.network == network).map(|it| it.ip).collect()
    }

    pub fn wireguard_ports(&self) -> Vec<u16> {
        let networks = self.existing().filter_map(|(_, workload)| workload.network());
        networks.map(|it| it.wireguard_listen_port).filter(|port| *port != 0).chain(FOREIGN_PORTS).collect()
    }

    pub fn used(&self) -> Capacity {
        let mut used = self.taken;
        for (_, workload) in self.existing() {
            if let Data::Zmount { size } = workload.data {
                used.ssd += size;
            } else if let Some(machine) = workload.machine() {
                used.cores += u64::from(machine.compute_capacity.cpu);
                used.memory += machine.compute_capacity.memory;
                used.ssd += machine.root();
            }
        }
        used
    }
}

impl Hosted {
    pub fn is_active(&self) -> bool {
        self.deployment.workloads.iter().any(|workload| workload.result.state != "error")
    }

    /// Adds to the history. `unchanged` leaves the current workload alone, and `deleted` removes it.
    pub(super) fn record(&mut self, workload: &Workload, state: &'static str, message: &str, data: Value) {
        let result =
            Outcome { created: crate::threefold::grid::unix_now(), state, message: message.into(), data };
        let workload = Workload { result, ..workload.clone() };
        let current = &mut self.deployment.workloads;
        match (state, current.iter().position(|it| it.name == workload.name)) {
            ("unchanged", _) => {}
            ("deleted", _) => current.retain(|it| it.name != workload.name),
            (_, Some(index)) => current[index] = workload.clone(),
            (_, None) => current.push(workload.clone()),
        }
        self.changes.push(workload);
    }
}
