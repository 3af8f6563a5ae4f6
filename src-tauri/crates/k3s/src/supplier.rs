//! What a provider does for a k3s cluster: it supplies machines, and an address for the API.

use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{ClusterSpec, Error, FormPage, ProviderInfo, Resource, Result, Role};
use keelyard_operations::{AccountFields, Limits, StepContext, Subject};
use keelyard_ssh::Route;
use serde::{Deserialize, Serialize};

/// Methods with a body are optional. Every network call in them needs a deadline, and any of them
/// may be dropped at an await and called again.
#[async_trait]
pub trait Supplier: Send + Sync {
    fn info(&self) -> ProviderInfo;

    fn terms(&self) -> Terms;

    async fn check_account(&self, _account: &AccountFields) -> Result<()> {
        Ok(())
    }

    /// The wizard's pages for pools and the supplier's own settings. The page for k3s follows them.
    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>>;

    /// The faults of `location`, the supplier's own settings, and each pool's `hosts`, `count` and
    /// `machineType`. The rest of the spec is checked for it.
    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>>;

    /// The machines that a valid spec asks for, in the spec's order. One that is held and is to
    /// stay must keep its name; a held machine whose name is not given here is removed.
    fn wanted(&self, spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>>;

    /// What carries the cluster's id. Must fail, not answer "nothing", if it could not ask.
    async fn list(&self, subject: &Subject) -> Result<Holdings>;

    /// Finds the machine by cluster id and name, or else gets one. It is called again for a held
    /// machine whose slot has changed, and `list` must then give the new slot. Several run at once.
    async fn acquire(&self, slot: &Slot, context: &dyn StepContext) -> Result<()>;

    /// Gives up every machine with the cluster's id and this name, and is content to find none.
    /// Several run at once.
    async fn release(&self, name: &str, context: &dyn StepContext) -> Result<()>;

    /// The way to a held machine, with the host keys to trust. It asks the user nothing.
    async fn route(&self, subject: &Subject, host: &Host, held: &Holdings) -> Result<Route>;

    /// The `Resource::kind` of each thing that must exist before any machine, such as a network or
    /// a balancer, in the order of their making. A cluster has one of each.
    fn foundations(&self, _spec: &ClusterSpec) -> Vec<String> {
        Vec::new()
    }

    /// As `acquire`, for one of `foundations`.
    async fn acquire_foundation(&self, kind: &str, _context: &dyn StepContext) -> Result<()> {
        Err(Error::internal(format!("this provider makes no {kind}")))
    }

    /// As `release`, for one of `Holdings::others`.
    async fn release_other(&self, resource: &Resource, _context: &dyn StepContext) -> Result<()> {
        Err(Error::internal(format!("this provider removes no {}", resource.kind)))
    }
}

/// How a supplier's machines differ from another's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    /// The keys under `settings` that the supplier reads. `apiAddress` and `mirror` are not its own.
    pub settings: &'static [&'static str],
    /// A released machine lives on, so k3s is uninstalled from it first.
    pub machines_outlive_cluster: bool,
    /// `Holdings::api_address` is set once the foundations exist, so the spec need not name one.
    pub supplies_api_address: bool,
    /// The longest that a request may take to have its effect and show in `list`.
    pub settling_time: Duration,
    /// The longest that an acquired machine may take to answer over SSH.
    pub boot_time: Duration,
    pub limits: Limits,
}

/// A machine's place in the cluster. Stored in the clear with plans.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// Also its Node's name: a DNS label, unique in the cluster.
    pub name: String,
    pub pool: String,
    pub role: Role,
    /// What the spec asks for, in the supplier's own terms: a host as written, or a machine type.
    pub request: String,
}

/// A machine that is held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    /// As last given to `acquire`.
    pub slot: Slot,
    /// The supplier's own id for it.
    pub id: String,
    /// The host name or IP address, with no port or brackets, at which this computer knows it.
    pub address: String,
    /// Where the other machines reach it, if not at `address`.
    pub private_address: Option<String>,
    pub billed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Holdings {
    pub machines: Vec<Host>,
    /// All else, in the order of its making. Those that hold data are kept by a destroy, unless it
    /// is told to delete volumes.
    pub others: Vec<Resource>,
    /// The supplier's stable address for the API, as `host` or `host:port`.
    pub api_address: Option<String>,
}
