//! In-process machines and the k3s on them, for any supplier to hand out.

mod api;
mod login;
mod machine;
mod mirror;
mod objects;
mod shell;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub use api::Etcd;
pub(crate) use api::aim_of;
use keelyard_k3s::{K3s, Supplier};
use keelyard_model::Result;
use keelyard_operations::Provider;
pub use login::Keys;
pub use machine::Machine;
pub(crate) use objects::patch;
use serde_json::Value;

use crate::{Effect, Faults};

pub const MIRROR: &str = "http://mirror.test";
pub const PRIVATE_INTERFACE: &str = "enp7s0";
/// Without a [`Wiring`], it leads to every server.
pub const STABLE_ADDRESS: &str = "api.test";

/// How the ids of k3s's own steps start, which its crate's matrix strikes.
pub const K3S_STEPS: &[&str] = &[
    "pin",
    "compare",
    "install",
    "found/",
    "hand-over",
    "join",
    "snapshot",
    "drain",
    "leave",
    "forget",
    "refresh",
];

/// The networks, firewalls and balancers between this computer and the machines.
pub trait Wiring: Send {
    /// The keys of the machines at which a connection may end. It comes from the machine with the
    /// key `from`, or else from this computer.
    fn leads_to(&self, from: Option<&str>, host: &str, port: u16) -> Vec<String>;
}

/// How long things take. By default, no time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delays {
    /// Each SSH session, and each request to Kubernetes.
    pub login: Duration,
    pub request: Duration,
    pub install: Duration,
    /// Until the service is active.
    pub server_start: Duration,
    pub agent_start: Duration,
    /// From then until the Node is Ready.
    pub join: Duration,
    /// Between two renewals of a kubelet's lease.
    pub heartbeat: Duration,
}

#[derive(Default)]
pub struct State {
    /// Without a `wiring`, the key is the machine's address.
    pub machines: BTreeMap<String, Machine>,
    /// Addresses that lead to the machine at another.
    pub aliases: BTreeMap<String, String>,
    pub wiring: Option<Box<dyn Wiring>>,
    pub delays: Delays,
    /// Every etcd cluster that was ever started.
    pub etcds: Vec<Etcd>,
    /// Empty while the mirror is down.
    pub channels: BTreeMap<&'static str, &'static str>,
    /// A cloud controller's chart is then taken, but never runs.
    pub charts_fail: bool,
    pub fetches: usize,
    /// Each as it was sent.
    pub scripts: Vec<String>,
    /// Each a function that changes a machine, and the node that it was called for.
    pub calls: Vec<String>,
    serial: usize,
}

#[derive(Clone)]
pub struct Machines {
    state: Arc<Mutex<State>>,
    faults: Faults,
    catch_up: Arc<dyn Fn() + Send + Sync>,
}

impl Machines {
    pub fn new(faults: Faults) -> Self {
        let state = State { channels: mirror::CHANNELS.into(), ..State::default() };
        Self { state: Arc::new(Mutex::new(state)), faults, catch_up: Arc::new(|| ()) }
    }

    /// The same machines, for a cloud whose time passes only when it is asked: `catch_up` runs before
    /// each call that reaches them.
    #[must_use]
    pub fn following(&self, catch_up: impl Fn() + Send + Sync + 'static) -> Self {
        Self { catch_up: Arc::new(catch_up), ..self.clone() }
    }

    /// The real k3s provider, which reaches only these machines.
    pub fn k3s(&self, supplier: impl Supplier + 'static) -> Arc<dyn Provider> {
        Arc::new(K3s::with_links(supplier, Arc::new(self.clone()), Arc::new(self.clone())))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn edit(&self, key: &str, edit: impl FnOnce(&mut Machine)) {
        edit(self.state().machines.get_mut(key).unwrap());
    }

    /// Into the cluster that was started last. A relative path starts at `/api/v1/`.
    pub fn put(&self, path: &str, object: Value) {
        let start = if path.starts_with('/') { "" } else { "/api/v1/" };
        self.state().etcd().objects.insert(format!("{start}{path}"), object);
    }

    /// The nodes that a function was called for, in order.
    pub fn calls(&self, function: &str) -> Vec<String> {
        let of_function = |call: &String| Some(call.strip_prefix(function)?.strip_prefix(' ')?.to_owned());
        self.state().calls.iter().filter_map(of_function).collect()
    }

    /// A line for each installation of k3s, and for each working cluster, its Nodes and its add-ons.
    pub fn describe(&self) -> Vec<String> {
        let state = self.state();
        let mut lines: Vec<_> = state.machines.values().filter_map(Machine::describe).collect();
        for index in (0..state.etcds.len()).filter(|index| state.has_quorum(*index)) {
            lines.push(format!("etcd of {:?}", state.etcds[index].members));
            lines.extend(state.nodes(index).iter().map(api::describe_node));
            lines.extend(state.etcds[index].add_ons().cloned());
        }
        lines
    }

    async fn call<T: 'static>(
        &self,
        effect: Effect,
        work: impl FnOnce(&mut State) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let machines = self.clone();
        let work = move |_| {
            (machines.catch_up)();
            let state = &mut *machines.state();
            state.finish_starts();
            work(state)
        };
        self.faults.call(effect, work).await
    }

    async fn spend(&self, delay: impl FnOnce(&Delays) -> Duration) {
        let delay = delay(&self.state().delays);
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
    }
}

impl State {
    /// Puts a bare machine there.
    pub fn wipe(&mut self, key: &str) {
        let machine = Machine::bare(self.next_serial());
        self.machines.insert(key.into(), machine);
    }

    /// The one that was started last.
    pub fn etcd(&mut self) -> &mut Etcd {
        self.etcds.last_mut().unwrap()
    }

    pub fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn leads_to(&self, from: Option<&str>, host: &str, port: u16) -> Vec<String> {
        match &self.wiring {
            Some(wiring) => wiring.leads_to(from, host, port),
            None if host == STABLE_ADDRESS => self.machines.keys().cloned().collect(),
            None => vec![self.aliases.get(host).map_or(host, String::as_str).to_owned()],
        }
    }
}
