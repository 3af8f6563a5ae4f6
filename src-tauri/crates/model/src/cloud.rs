//! What a cloud account holds, as its API alone tells it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClusterId, Money, Role};

/// One cluster's part of an account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CloudView {
    /// Kind by kind, and newest first within a kind.
    pub resources: Vec<CloudResource>,
    pub monthly: Option<Money>,
    /// What the prices include and leave out, in full sentences.
    pub price_note: String,
    pub api_address: Option<String>,
    /// Why there is no address, such as that the balancer is not public.
    pub api_note: Option<String>,
    pub groups: Vec<InstanceGroup>,
    /// How it differs from its spec, a sentence each.
    pub drift: Vec<String>,
    /// Another tool made the cluster, and its machines may be deleted from here. Those of a cluster
    /// that Keelyard created are deleted by its actions.
    pub deletes_instances: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CloudResource {
    /// A noun, such as "server" or "load balancer".
    pub kind: String,
    /// Unique within its kind.
    pub id: String,
    pub name: String,
    /// A few words, such as its type and address.
    pub detail: String,
    /// One that is billed and has no `monthly` has no known price.
    pub billed: bool,
    pub monthly: Option<Money>,
    /// The spec accounts for it, as it does not for a volume that a controller made.
    pub follows_spec: bool,
    pub created_at: Option<Timestamp>,
}

/// A pool, or another tool's group of machines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InstanceGroup {
    pub name: String,
    pub role: Option<Role>,
    pub machine_type: Option<String>,
    pub min: Option<u32>,
    pub target: Option<u32>,
    pub max: Option<u32>,
    /// It gathers the machines that carry the cluster's mark but belong to no known pool.
    pub is_stray: bool,
    pub instances: Vec<Instance>,
    /// Set where the service does not list the machines: how the group is doing, in a few words.
    pub summary: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Instance {
    pub id: String,
    /// As in `ActionTarget::Machine`.
    pub name: String,
    /// In the cloud's own word, such as "running" or "off".
    pub state: String,
    pub role: Option<Role>,
    pub machine_type: String,
    pub private_address: Option<String>,
    pub public_address: Option<String>,
    /// Missing where that cannot be told.
    pub needs_update: Option<bool>,
    /// The provider leaves this as `Unknown`.
    pub node: NodeMatch,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum NodeMatch {
    /// The cluster's Nodes could not be listed.
    #[default]
    Unknown,
    Missing,
    Found {
        name: String,
        ready: bool,
    },
}

/// A whole account, sorted by cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub clusters: Vec<FoundCluster>,
    /// Billed, but in no cluster.
    pub unclaimed: Vec<CloudResource>,
    pub unclaimed_monthly: Option<Money>,
    pub price_note: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FoundCluster {
    /// Unique in the account, such as `kops/shop.example.com`.
    pub id: String,
    pub name: String,
    /// What made it, such as "Keelyard" or "kops".
    pub tool: String,
    /// The id that it is marked with, if Keelyard made it, here or on another computer.
    pub made_as: Option<ClusterId>,
    pub machines: u32,
    /// A managed cluster's state in the service's own word, such as "running" or "hibernated".
    pub state: Option<String>,
    /// Set while a managed cluster is being created: the stage that it is at.
    pub creation: Option<String>,
    pub location: Option<String>,
    pub version: Option<String>,
    pub api_address: Option<String>,
    pub monthly: Option<Money>,
    /// The provider leaves this empty.
    pub entry: Option<RegistryEntry>,
}

/// The cluster in the registry that a found one was created as, or is attached to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RegistryEntry {
    pub id: ClusterId,
    pub name: String,
    pub forgotten: bool,
}

/// One thing that a cloud says about an account, such as its balance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct AccountFact {
    pub title: String,
    pub text: String,
    /// Set where it stands in the way of using the account: what to do, in full sentences.
    pub problem: Option<String>,
}
