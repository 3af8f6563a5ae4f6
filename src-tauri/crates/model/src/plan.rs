//! The steps that lead from what exists to what is wanted.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Estimate, Money};

/// Stored with each plan. A release runs no plan of a higher version.
pub const PLAN_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub version: u32,
    pub steps: Vec<Step>,
    /// What will be gone afterwards.
    pub removes: Vec<Resource>,
    /// What stays although the cluster goes, such as data volumes that were not to be deleted.
    pub keeps: Vec<Resource>,
    /// What the user should know before agreeing.
    pub notes: Vec<String>,
}

impl Plan {
    pub fn of(steps: Vec<Step>) -> Self {
        Self { version: PLAN_VERSION, steps, removes: Vec::new(), keeps: Vec::new(), notes: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Step {
    /// Unique within the plan.
    pub id: String,
    pub title: String,
    /// Tells the provider what to do. Stored in the clear, so it holds no secret.
    #[ts(type = "unknown")]
    pub input: Value,
    /// Earlier steps that must be done first. Other steps may run at the same time.
    pub after: Vec<String>,
    /// Once this has started, the operation cannot be rolled back.
    pub irreversible: bool,
}

impl Step {
    pub fn new(id: impl Into<String>, title: impl Into<String>, input: Value) -> Self {
        Self { id: id.into(), title: title.into(), input, after: Vec::new(), irreversible: false }
    }

    #[must_use]
    pub fn after(mut self, step: impl Into<String>) -> Self {
        self.after.push(step.into());
        self
    }

    #[must_use]
    pub fn irreversible(mut self) -> Self {
        self.irreversible = true;
        self
    }
}

/// Something that exists at a provider for a cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    /// A noun, such as "server" or "process".
    pub kind: String,
    /// The provider's own id for it.
    pub id: String,
    pub name: String,
    pub billed: bool,
    /// Removing it loses data.
    pub holds_data: bool,
}

/// What the wizard's last page shows.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Review {
    pub plan: Plan,
    /// The spec, as `keelyard apply` takes it.
    pub yaml: String,
    #[serde(flatten)]
    pub quote: Quote,
}

/// What applying a spec does to the bill.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Quote {
    /// Missing where the provider bills nothing. If prices could not be had, it has no total, and its
    /// note says why.
    pub estimate: Option<Estimate>,
    /// What the resources that follow the spec cost now. Missing for a new cluster.
    pub monthly_before: Option<Money>,
    /// The estimate less `monthlyBefore`.
    pub monthly_change: Option<Money>,
}
