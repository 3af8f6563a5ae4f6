//! Everything but the chain, and how it moves on with time.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::{Duration, SystemTime};

use super::catalogue::{self, FLIST_MD5, FLIST_PATH};
use super::chain::Chain;
use super::faults::{Faults, Kyc};
use super::options::Options;
use super::peer::NodeCall;
use super::plans::Plans;
use super::proxy::{Index, Snapshot};
use super::relay::Relay;
use super::zos::{Host, Surroundings};

/// Tokens and envelopes carry the client's wall clock, which a paused runtime does not move.
pub(super) fn unix_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().expect("a clock after 1970").as_secs()
}

pub(super) struct Grid {
    pub options: Options,
    pub chain: Chain,
    pub now: Duration,
    pub hosts: BTreeMap<u32, Host>,
    pub farm_addresses: Vec<Ipv4Addr>,
    pub relay: Relay,
    pub index: Index,
    pub kyc: Kyc,
    /// The hub's checksums by path.
    pub flists: BTreeMap<String, String>,
    pub faults: Faults,
    pub plans: Plans,
    pub calls: Vec<NodeCall>,
}

/// Borrows only the fields that it needs, so that a host can be changed meanwhile.
macro_rules! surroundings {
    ($grid:expr) => {
        $crate::threefold::zos::Surroundings {
            chain: &$grid.chain,
            now: $grid.now,
            delay: $grid.options.delays.provision,
            kyc: $grid.kyc,
            flists: &$grid.flists,
        }
    };
}
pub(super) use surroundings;

impl Grid {
    pub fn new(options: Options, chain: Chain) -> Self {
        catalogue::put_twins(&chain);
        let farm_addresses = catalogue::put_farms(&chain, options.metal.as_deref());
        let hosts = catalogue::put_nodes(&chain);
        Self {
            index: Index::new(Snapshot::take(&chain, &hosts)),
            options,
            chain,
            now: Duration::ZERO,
            hosts,
            farm_addresses,
            relay: Relay::default(),
            kyc: Kyc::Verified,
            flists: [(FLIST_PATH.to_owned(), FLIST_MD5.to_owned())].into(),
            faults: Faults::default(),
            plans: Plans::default(),
            calls: Vec::new(),
        }
    }

    pub fn twin(&self) -> u32 {
        catalogue::user_twin(self.options.key_type)
    }

    pub fn host(&mut self, node_id: u32) -> &mut Host {
        self.hosts.get_mut(&node_id).unwrap_or_else(|| panic!("the grid has no node {node_id}"))
    }

    pub fn advance(&mut self, now: Duration) {
        let last_look = std::mem::replace(&mut self.now, now);
        self.deliver_queued();
        let contracts = [self.chain.contracts(), self.chain.ended_contracts()].concat();
        let around: Surroundings = surroundings!(self);
        for host in self.hosts.values_mut().filter(|host| host.online) {
            self.plans.outdated |= host.work(&around, &mut self.faults.workloads);
            self.plans.outdated |= host.follow(&contracts);
        }
        // Nobody looked in between, so a change is dated as early as it can have been.
        self.index.note(last_look, Snapshot::take(&self.chain, &self.hosts));
        self.sync_metal();
    }
}
