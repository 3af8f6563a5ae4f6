//! What a step does. It is stored in the clear, with the plan.

use keelyard_model::{Error, Result, Role, Step, text};
use serde::{Deserialize, Serialize};

use crate::ledger::Shape;

pub const CHECK: &str = "check";

/// A machine that is to have a contract and to run.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub name: String,
    pub pool: String,
    pub role: Role,
    pub shape: Shape,
    pub mycelium_seed: Option<String>,
    /// The node that its pool names.
    pub pinned: Option<u32>,
    /// The node that the plan showed.
    pub picked: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Adoptee {
    pub name: String,
    pub contract: u64,
    pub pool: String,
    /// Its pool's, which is as near to its own as a spec can say.
    pub shape: Shape,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Task {
    /// Its output is a `Checked`.
    Check {
        orders: Vec<Order>,
        foresees_twin_update: bool,
    },
    NetworkContracts {
        leaving: Vec<String>,
    },
    Network {
        leaving: Vec<String>,
    },
    MachineContracts {
        machines: Vec<String>,
    },
    Machines {
        machines: Vec<String>,
    },
    Connect,
    /// Until these machines' Nodes are Ready. If nothing depends on that, a silent API ends the wait.
    Join {
        machines: Vec<String>,
        needs_api: bool,
    },
    Drain {
        machine: String,
    },
    Cancel {
        machines: Vec<String>,
    },
    /// Every machine's contract, known to the ledger or not.
    CancelAll,
    /// Cancels the network's contracts that nothing needs, but for those on these nodes.
    Prune {
        keep: Vec<u32>,
    },
    Adopt {
        machines: Vec<Adoptee>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Checked {
    /// Marks what this operation orders, so that its roll back cancels nothing else.
    pub mark: String,
    /// Each with its node.
    pub orders: Vec<(Order, u32)>,
}

impl Task {
    pub fn of(step: &Step) -> Result<Self> {
        Self::deserialize(&step.input).map_err(Error::internal)
    }

    pub fn step(&self) -> Result<Step> {
        let count = |machines: &[String]| text::count(machines.len(), "machine");
        let (id, title): (String, String) = match self {
            Self::Check { orders, .. } if orders.is_empty() => (CHECK.into(), "Check the twin".into()),
            Self::Check { .. } => (CHECK.into(), "Check the account, the flist and the nodes".into()),
            Self::NetworkContracts { .. } => {
                ("network-contracts".into(), "Make the network's contracts".into())
            }
            Self::Network { .. } => ("network".into(), "Deploy the network".into()),
            Self::MachineContracts { machines } => {
                ("machine-contracts".into(), format!("Make the contracts for {}", count(machines)))
            }
            Self::Machines { machines } => ("machines".into(), format!("Deploy {}", count(machines))),
            Self::Connect => ("connect".into(), "Fetch the kubeconfig from the master".into()),
            Self::Join { machines, .. } => {
                ("join".into(), format!("Wait for {} to be Ready", text::count(machines.len(), "node")))
            }
            Self::Drain { machine } => (format!("drain/{machine}"), format!("Drain {machine}")),
            Self::Cancel { machines } => ("cancel".into(), format!("Remove {}", machines.join(", "))),
            Self::CancelAll => ("cancel".into(), "Cancel the machines' contracts".into()),
            Self::Prune { .. } => {
                ("prune".into(), "Cancel the network's contracts that nothing needs".into())
            }
            Self::Adopt { machines } => {
                let names: Vec<_> = machines.iter().map(|machine| machine.name.as_str()).collect();
                ("adopt".into(), format!("Adopt {}", names.join(", ")))
            }
        };
        let step = Step::new(id, title, serde_json::to_value(self).map_err(Error::internal)?);
        let is_final = matches!(
            self,
            Self::Drain { .. }
                | Self::Cancel { .. }
                | Self::CancelAll
                | Self::Prune { .. }
                | Self::Adopt { .. }
        );
        Ok(if is_final { step.irreversible() } else { step })
    }
}
