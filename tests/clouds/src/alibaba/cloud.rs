//! All that an account holds, and its clock.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use keelyard_testbed::Port;
use serde_json::Value;

use super::catalogue::sold_out_at_first;
use super::clusters::Cluster;
use super::key_pairs::KeyPair;
use super::keys::{Credentials, Key};
use super::networks::Network;
use super::options::Options;
use super::parts::Part;
use super::pools::Pool;
use super::tasks::Task;
use crate::kit::Faults;

pub(super) struct Cloud {
    pub options: Options,
    born: Timestamp,
    /// Since the simulator was made.
    pub now: Duration,
    pub clock_offset: SignedDuration,
    /// Of the present call.
    pub action: &'static str,
    /// How long lists lag behind the present call.
    pub lag: Duration,
    /// The present call is the test's own: it takes no time, and meets no fault.
    pub is_aside: bool,
    serial: u64,
    dead_port: OnceLock<Port>,

    pub keys: Vec<Key>,
    pub is_activated: bool,
    pub missing_roles: BTreeSet<String>,
    /// Instance types and zones.
    pub sold_out: BTreeSet<(String, String)>,
    /// The parameters and the reply of each call that had a `ClientToken`.
    pub client_tokens: BTreeMap<String, (Vec<(String, String)>, Value)>,

    pub networks: Vec<Network>,
    pub key_pairs: Vec<KeyPair>,
    pub clusters: Vec<Cluster>,
    pub pools: Vec<Pool>,
    pub parts: Vec<Part>,
    pub tasks: Vec<Task>,
    /// The states that tasks end in, by action.
    pub task_faults: Faults<String>,
}

impl Cloud {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            born: Timestamp::now(),
            now: Duration::ZERO,
            clock_offset: SignedDuration::ZERO,
            action: "",
            lag: Duration::ZERO,
            is_aside: false,
            serial: 0,
            dead_port: OnceLock::new(),
            keys: vec![Key { credentials: Credentials::of_user(), session: None }],
            is_activated: true,
            missing_roles: BTreeSet::new(),
            sold_out: sold_out_at_first(),
            client_tokens: BTreeMap::new(),
            networks: Vec::new(),
            key_pairs: Vec::new(),
            clusters: Vec::new(),
            pools: Vec::new(),
            parts: Vec::new(),
            tasks: Vec::new(),
            task_faults: Faults::default(),
        }
    }

    pub fn advance(&mut self, now: Duration) {
        // A served simulator's thread has a clock of its own.
        self.now = self.now.max(now);
        self.run_tasks();
        let now = self.now;
        self.networks.retain(|network| network.gone_at.is_none_or(|at| now < at));
        self.clusters.retain(|cluster| cluster.gone_at.is_none_or(|at| now < at));
    }

    pub fn new_id(&mut self, prefix: &str, digits: usize) -> String {
        self.serial += 1;
        format!("{prefix}{:0digits$x}", 0xa11b_a000 + self.serial)
    }

    /// When something that starts now is done.
    pub fn after(&self, delay: Duration) -> Duration {
        if self.is_aside { self.now } else { self.now + delay }
    }

    /// When lists show what the present call makes.
    pub fn listed_from(&self) -> Duration {
        self.now + self.lag
    }

    pub fn clock(&self, at: Duration) -> Timestamp {
        self.born + self.clock_offset + at
    }

    pub fn date(&self, at: Duration) -> String {
        format!("{:.0}", self.clock(at))
    }

    /// Stands for an address inside a VPC. It is a loopback port where nobody listens, so no packet leaves.
    pub fn intranet_address(&self) -> String {
        format!("https://127.0.0.1:{}", self.dead_port.get_or_init(Port::reserve).number())
    }
}
