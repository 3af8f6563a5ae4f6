//! What a step does. Stored plans hold these in the clear, so a later release must still read them.

use keelyard_model::{Error, Resource, Result, Step, text};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::marks::Marks;
use crate::record::Pin;
use crate::releases::Release;
use crate::{Chore, Holdings, Slot};

/// `new` says that this operation makes the thing, so that a roll back removes it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "kebab-case")]
pub enum Task {
    Pin {
        pin: Pin,
        previous: Option<Pin>,
    },
    Foundation {
        kind: String,
    },
    /// Makes a foundation that exists match the spec.
    Mend {
        kind: String,
    },
    Acquire {
        slot: Slot,
        previous: Option<Slot>,
        new: bool,
    },
    Check {
        machine: String,
        release: Release,
    },
    Compare,
    Install {
        machine: String,
        release: Release,
        new: bool,
    },
    Found {
        machine: String,
        marks: Marks,
        new: bool,
    },
    HandOver,
    /// `lasting` where the cluster would outlive a roll back, which cannot bring back the old ones.
    AddOns {
        lasting: bool,
    },
    /// `leaves_on_undo` where the cluster outlives a roll back.
    Join {
        machine: String,
        marks: Marks,
        leaves_on_undo: bool,
    },
    Mark {
        machine: String,
        marks: Marks,
        previous: Marks,
    },
    Upgrade {
        machine: String,
        release: Release,
    },
    /// `gentle` waits for healthy servers before, and for the node after.
    Reboot {
        machine: String,
        boot: String,
        gentle: bool,
    },
    Renew {
        machine: String,
        gentle: bool,
    },
    Refresh,
    Snapshot {
        prefix: String,
        except: Vec<String>,
    },
    Drain {
        machine: String,
        for_good: bool,
    },
    Uncordon {
        machine: String,
    },
    Leave {
        machine: String,
    },
    /// Deletes the Node of a machine that has lost its data, so that it can join anew.
    Displace {
        machine: String,
    },
    Forget {
        machine: String,
    },
    Uninstall {
        machine: String,
        keep_volumes: bool,
    },
    Release {
        machine: String,
    },
    Discard {
        resource: Resource,
    },
    Sweep {
        delete_volumes: bool,
    },
    Suspend {
        machine: String,
    },
    Restore {
        machine: String,
        snapshot: String,
        generation: u32,
        marks: Marks,
        others: Vec<String>,
    },
    Prune {
        keep: Vec<String>,
    },
    Chore {
        chore: Chore,
        awaits_add_ons: bool,
    },
}

impl Task {
    pub fn of(step: &Step) -> Result<Self> {
        Self::deserialize(&step.input).map_err(|_| {
            let message =
                format!("The step \"{}\" is from another release of Keelyard.", text::one_line(&step.title));
            Error::invalid(message, "Update Keelyard, or apply the spec again.")
        })
    }

    /// Its id is the task's name, and then a slash and what it is about.
    pub fn step(&self) -> Step {
        let input = json!(self);
        let about = match self {
            Self::Foundation { kind } | Self::Mend { kind } => Some(kind.as_str()),
            Self::Acquire { slot, .. } => Some(slot.name.as_str()),
            Self::Chore { chore, .. } => Some(chore.name.as_str()),
            // Several may be in one plan.
            Self::Discard { resource } if resource.kind != Holdings::STRAY => Some(resource.id.as_str()),
            _ => input["machine"].as_str(),
        };
        let id = [input["task"].as_str(), about].into_iter().flatten().collect::<Vec<_>>().join("/");
        Step { irreversible: self.is_irreversible(), ..Step::new(id, self.title(), input) }
    }

    fn is_irreversible(&self) -> bool {
        matches!(
            self,
            Self::Mend { .. }
                | Self::AddOns { lasting: true }
                | Self::Discard { .. }
                | Self::Upgrade { .. }
                | Self::Reboot { .. }
                | Self::Renew { .. }
                | Self::Leave { .. }
                | Self::Displace { .. }
                | Self::Forget { .. }
                | Self::Uninstall { .. }
                | Self::Release { .. }
                | Self::Sweep { .. }
                | Self::Restore { .. }
                | Self::Prune { .. }
                | Self::Chore { .. }
        )
    }

    fn title(&self) -> String {
        match self {
            Self::Pin { pin, .. } => format!("Use k3s {}", pin.release.version),
            Self::Foundation { kind } => format!("Create the {kind}"),
            Self::Mend { kind } => format!("Update the {kind}"),
            Self::AddOns { .. } => "Set up the cloud's add-ons".into(),
            Self::Discard { resource } => format!("Delete the {} {}", resource.kind, resource.name),
            Self::Acquire { slot, previous: Some(previous), .. } if previous == slot => {
                format!("Start the machine {}", slot.name)
            }
            Self::Acquire { slot, previous: None, .. } => format!("Add the machine {}", slot.name),
            Self::Acquire { slot, .. } => format!("Update the machine {}", slot.name),
            Self::Check { machine, .. } => format!("Check {machine}"),
            Self::Compare => "Check that no machine is listed twice".into(),
            Self::Install { machine, release, .. } => format!("Install k3s {} on {machine}", release.version),
            Self::Found { machine, .. } => format!("Start the cluster on {machine}"),
            Self::HandOver => "Try the API address and save the kubeconfig".into(),
            Self::Join { machine, .. } => format!("Join {machine} to the cluster"),
            Self::Mark { machine, .. } => format!("Set the labels and taints of {machine}"),
            Self::Upgrade { machine, release } => format!("Upgrade {machine} to {}", release.version),
            Self::Reboot { machine, .. } => format!("Reboot {machine}"),
            Self::Renew { machine, .. } => format!("Renew the certificates of {machine}"),
            Self::Refresh => "Save the kubeconfig again".into(),
            Self::Snapshot { .. } => "Take a snapshot".into(),
            Self::Drain { machine, .. } => format!("Drain {machine}"),
            Self::Uncordon { machine } => format!("Let pods onto {machine} again"),
            Self::Leave { machine } => format!("Remove {machine} from etcd"),
            Self::Displace { machine } => format!("Delete the old Node {machine}"),
            Self::Forget { machine } => format!("Delete the Node {machine}"),
            Self::Uninstall { machine, .. } => format!("Uninstall k3s from {machine}"),
            Self::Release { machine } => format!("Release the machine {machine}"),
            Self::Sweep { .. } => "Remove all else that belongs to the cluster".into(),
            Self::Suspend { machine } => format!("Stop k3s on {machine}"),
            Self::Restore { machine, snapshot, .. } => format!("Restore {snapshot} on {machine}"),
            Self::Prune { .. } => "Delete the snapshot's stale Nodes".into(),
            Self::Chore { chore, .. } => chore.title.clone(),
        }
    }
}
