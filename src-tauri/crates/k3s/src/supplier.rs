//! What a provider does for a k3s cluster: it supplies machines, and an address for the API.

use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{ClusterSpec, Error, FormPage, ProviderInfo, Resource, Result, Role, Secret};
use keelyard_operations::{AccountFields, Cloud, Limits, StepContext, Subject};
use keelyard_ssh::Route;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{AddOn, Chore, SupplierAction};

/// Methods with a body are optional. Every network call in them needs a deadline, and any of them
/// may be dropped at an await and called again.
#[async_trait]
pub trait Supplier: Send + Sync {
    fn info(&self) -> ProviderInfo;

    fn terms(&self) -> Terms;

    async fn check_account(&self, _account: &AccountFields) -> Result<()> {
        Ok(())
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        None
    }

    /// The wizard's pages for pools and the supplier's own settings. The page for k3s follows them.
    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>>;

    /// A draft for which `form` hides no field, and gives each its widest control.
    fn fullest_draft(&self) -> ClusterSpec {
        ClusterSpec::new("", self.info().id)
    }

    /// The faults of `location`, the supplier's own settings, and each pool's `hosts`, `count` and
    /// `machineType`. The rest of the spec is checked for it.
    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>>;

    /// The machines that a valid spec asks for, in the spec's order. One that is held and is to
    /// stay must keep its name; a held machine whose name is not given here is removed.
    fn wanted(&self, spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>>;

    /// Refuses a plan that the account has no room for, before any of it runs. `turns` are in the
    /// plan's order, and the foundations that `held` lacks come before them.
    fn check_room(&self, _spec: &ClusterSpec, _held: &Holdings, _turns: &[Turn]) -> Result<()> {
        Ok(())
    }

    /// What carries the cluster's id. Must fail, not answer "nothing", if it could not ask.
    async fn list(&self, subject: &Subject) -> Result<Holdings>;

    /// Those of `list`'s machines that have this name, where that is cheaper to ask.
    async fn find(&self, subject: &Subject, name: &str) -> Result<Vec<Host>> {
        let mut machines = self.list(subject).await?.machines;
        machines.retain(|host| host.slot.name == name);
        Ok(machines)
    }

    /// What `wanted` must know besides the holdings, such as what is in stock.
    async fn surroundings(&self, _subject: &Subject) -> Result<Value> {
        Ok(Value::Null)
    }

    /// Finds the machine by cluster id and name, or else gets one. It is called again for a held
    /// machine whose slot has changed, and `list` must then give the new slot. Several run at once.
    async fn acquire(&self, slot: &Slot, context: &dyn StepContext) -> Result<()>;

    /// Gives up every machine with the cluster's id and this name, and is content to find none.
    /// Several run at once.
    async fn release(&self, name: &str, context: &dyn StepContext) -> Result<()>;

    /// The way to a held machine, with the host keys to trust. It asks the user nothing.
    async fn route(&self, subject: &Subject, host: &Host, held: &Holdings) -> Result<Route>;

    /// Whether the machine is reached only through a server.
    fn is_private(&self, _spec: &ClusterSpec, _slot: &Slot) -> bool {
        false
    }

    /// The `spec.providerID` with which the machine's kubelet registers its Node.
    fn provider_id(&self, _host: &Host) -> Option<String> {
        None
    }

    /// The `Host::id` that a Node's provider ID names, in any form that the cloud's tools write.
    fn machine_id(&self, _provider_id: &str) -> Option<String> {
        None
    }

    /// Whether an add-on takes the place of k3s's own cloud controller and balancer.
    fn has_cloud_controller(&self, _spec: &ClusterSpec) -> bool {
        false
    }

    /// Every object that the supplier may put into a cluster, in the order of their making.
    fn add_ons(&self, _subject: &Subject, _held: &Holdings) -> Result<Vec<AddOn>> {
        Ok(Vec::new())
    }

    /// What to know before agreeing to a plan that makes or changes foundations or add-ons.
    fn notes(&self, _spec: &ClusterSpec) -> Vec<String> {
        Vec::new()
    }

    /// The `Resource::kind` of each thing that must exist before any machine, such as a network or
    /// a balancer, in the order of their making. A cluster has one of each.
    fn foundations(&self, _spec: &ClusterSpec) -> Vec<String> {
        Vec::new()
    }

    /// As `acquire`, for one of `foundations`. It also mends one that is in `Holdings::outdated`.
    async fn acquire_foundation(&self, kind: &str, _context: &dyn StepContext) -> Result<()> {
        Err(Error::internal(format!("this provider makes no {kind}")))
    }

    /// As `release`, for one of `Holdings::others`.
    async fn release_other(&self, resource: &Resource, _context: &dyn StepContext) -> Result<()> {
        Err(Error::internal(format!("this provider removes no {}", resource.kind)))
    }

    /// What a founded cluster offers besides the actions of every k3s cluster.
    fn actions(&self, _held: &Holdings) -> Vec<SupplierAction> {
        Vec::new()
    }

    /// One of an action's, or of `Holdings::chores`.
    async fn run_chore(&self, chore: &Chore, _context: &dyn StepContext) -> Result<()> {
        Err(Error::internal(format!("this provider has no step {}", chore.name)))
    }
}

/// How a supplier's machines differ from another's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    /// The keys under `settings` that the supplier reads. `apiAddress` and `mirror` are not its own.
    pub settings: &'static [&'static str],
    /// A released machine lives on, so k3s is uninstalled from it first.
    pub machines_outlive_cluster: bool,
    /// Pools have counts, and `wanted` heeds `Holdings::doomed`. Machines are then replaced one at a
    /// time, and can be replaced and deleted singly.
    pub counts_machines: bool,
    /// A pool gives its machines' size in its settings, and has no `machineType`.
    pub has_no_machine_types: bool,
    /// The add-ons have a credential of their own, and no copy of the account.
    pub withholds_account: bool,
    /// Machines start from [`UserData`](crate::UserData), so the first login replaces their host key.
    pub boots_from_user_data: bool,
    /// What else to try when the cluster does not answer, in full sentences.
    pub if_unreachable: &'static str,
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

/// A change in the number of machines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Turn {
    Arrives(Slot),
    Leaves(Slot),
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
    /// The kinds of the foundations that differ from the spec, such as a firewall with other rules.
    pub outdated: Vec<String>,
    /// The machines that are off or half made, and are acquired again.
    pub idle: Vec<String>,
    /// Those of `others` that were made for a machine that does not exist, each under its name. An
    /// apply deletes them, unless that machine is wanted.
    #[serde(default)]
    pub leftovers: Vec<Resource>,
    /// What looks like the cluster's but is not removed with it, a sentence each.
    pub spared: Vec<String>,
    /// An apply sets the add-ons, and ends with these once those have taken up their Secrets.
    #[serde(default)]
    pub chores: Vec<Chore>,
    /// What `add_ons` needs from the vault. It is left out of what is observed.
    #[serde(skip)]
    pub secret: Option<Secret>,
    /// Whatever else the supplier itself needs.
    pub detail: Value,
    /// Set for `wanted`: what `Supplier::surroundings` gave.
    pub surroundings: Option<Result<Value>>,
    /// Set for `wanted`: the machines that must not stay.
    pub doomed: Vec<String>,
}

impl Holdings {
    /// The `Resource::kind`, among `others`, of a machine with the cluster's id and no known pool.
    pub const STRAY: &str = "stray machine";
}
