//! Actions and steps of a supplier's own, such as giving the add-ons a new token.

use keelyard_model::ClusterAction;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A step that `Supplier::run_chore` runs. It cannot be undone, and is stored in the clear with plans.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chore {
    /// Unique within a plan.
    pub name: String,
    pub title: String,
    pub input: Value,
}

/// Its plan runs `before`, sets the add-ons, and runs `after` once those have taken up their Secrets.
pub struct SupplierAction {
    pub offer: ClusterAction,
    pub before: Vec<Chore>,
    pub after: Vec<Chore>,
}
