//! How a provider describes itself and its fields, so that the window needs no code for it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{GuestTerms, Money, Pool};

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProviderInfo {
    /// As written in a spec.
    pub id: String,
    pub title: String,
    pub summary: String,
    /// What to know before choosing it, such as "It runs no pods."
    pub caveats: Vec<String>,
    /// Empty where the provider needs no account.
    pub account_fields: Vec<Field>,
    /// Needs no account and costs nothing, so a newcomer is offered it at first start.
    pub for_trying_out: bool,
    pub high_availability: bool,
    pub upgrades: bool,
    /// Its clusters can be switched off, so a silent one may be merely stopped.
    pub stops: bool,
    /// Its accounts are billed, and can be looked into: it gives estimates, cloud views and surveys.
    pub is_cloud: bool,
    /// The service runs the control plane. Its kubeconfigs are short-lived, and the clusters in an
    /// account can be adopted: connected, and then changed or destroyed like created ones.
    pub is_managed: bool,
    /// A cloud on the user's own hardware. It has no prices, so none is shown or missed.
    pub is_unbilled: bool,
    /// Set where a connected cluster can be, or hold, an account: which to choose, in a sentence.
    pub account_in_cluster: Option<String>,
    /// Set where its accounts issue scoped credentials to guest clusters.
    pub guests: Option<GuestTerms>,
    /// The keys under a spec's `settings` whose values go to the vault, and into no stored or shown spec.
    pub secret_settings: Vec<String>,
    /// Its pools take no labels or taints, so the wizard offers none.
    pub has_plain_pools: bool,
}

/// One page of the wizard.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FormPage {
    pub title: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Field {
    /// The path of its value in the spec, such as `version` or `settings.port`.
    pub key: String,
    pub label: String,
    pub help: Option<String>,
    pub required: bool,
    /// What the provider uses when the spec has no value. For a required field it is only a
    /// suggestion, which the wizard writes into the spec.
    #[ts(type = "string | number | boolean | null")]
    pub default: Value,
    pub control: Control,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Control {
    Text {
        placeholder: Option<String>,
    },
    Secret,
    /// Several lines, such as a private key: pasted, or read from a file.
    SecretFile,
    /// Edits the spec's `pools`, each with a list of hosts.
    HostPools,
    /// Edits the spec's `pools`, each with a count and a machine type.
    MachinePools {
        /// Empty where the provider picks the type.
        types: Vec<MachineType>,
        /// What else a pool can set. Their keys start at the pool, as in `settings.image`. Those
        /// that are not required sit under "Advanced".
        fields: Vec<Field>,
        /// What a draft without pools starts with.
        suggested: Vec<Pool>,
        /// A managed service has no control-plane pools.
        #[serde(rename = "workersOnly")]
        workers_only: bool,
    },
    /// Several lines that are no secret.
    Lines {
        placeholder: Option<String>,
    },
    /// A list of strings, typed with commas or spaces between them.
    List {
        placeholder: Option<String>,
    },
    Number {
        min: i64,
        max: i64,
        placeholder: Option<String>,
    },
    Toggle,
    Choice {
        choices: Vec<Choice>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Choice {
    pub value: String,
    pub label: String,
    pub detail: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MachineType {
    pub name: String,
    pub cores: u32,
    pub memory_gb: f64,
    pub disk_gb: f64,
    /// A few words, such as "Shared x86".
    pub detail: String,
    pub monthly: Option<Money>,
    /// Why it cannot be ordered now, in a few words.
    pub unavailable: Option<String>,
}

/// Something extra that a provider can do to a cluster as it is now, such as stopping it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClusterAction {
    /// A verb, such as `reboot`; with a target, the verb, a slash and the target's name.
    pub id: String,
    /// A verb, for a button.
    pub title: String,
    pub description: String,
    /// Missing where it is about the whole cluster.
    pub target: Option<ActionTarget>,
    /// It disrupts or loses something, so its plan is shown and agreed to first.
    pub needs_review: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "name", rename_all = "kebab-case")]
pub enum ActionTarget {
    Machine(String),
    Pool(String),
    Snapshot(String),
}

impl ActionTarget {
    pub fn name(&self) -> &str {
        let (Self::Machine(name) | Self::Pool(name) | Self::Snapshot(name)) = self;
        name
    }
}
