//! Runs and undoes tasks. Each may be cut off at any await and run again.

mod check;
mod chore;
mod drain;
mod enter;
mod join;
mod leave;
mod restart;
mod restore;
mod supply;

use keelyard_model::{Result, Step};
use keelyard_operations::{StepContext, Subject};
use serde_json::Value;

use crate::cluster::Cluster;
use crate::record::Record;
use crate::task::Task;
use crate::{K3s, Supplier};

pub struct Work<'a> {
    cluster: Cluster<'a>,
    context: &'a dyn StepContext,
}

impl<'a> Work<'a> {
    pub async fn begin(k3s: &'a K3s, context: &'a dyn StepContext) -> Result<Self> {
        Ok(Self { cluster: Cluster::recall(k3s, context).await?, context })
    }

    pub async fn run(mut self, task: Task, step: &Step) -> Result<Value> {
        match task {
            Task::Pin { pin, .. } => self.remember(|record| record.pin = Some(pin)).await,
            Task::Foundation { kind } | Task::Mend { kind } => self.acquire_foundation(&kind).await,
            Task::Acquire { slot, .. } => self.acquire(&slot).await,
            Task::Check { machine, release } => return self.check(&machine, &release).await,
            Task::Compare => self.compare(&step.after),
            Task::Install { machine, release, new } => self.install(&machine, &release, new).await,
            Task::Found { machine, marks, .. } => self.found(&machine, &marks).await,
            Task::HandOver => self.hand_over().await,
            Task::AddOns { .. } => {
                let add_ons = self.supplier().add_ons(self.subject(), &self.cluster.held)?;
                self.cluster
                    .kube()
                    .await?
                    .install_add_ons(&add_ons, self.cluster.record.cloud_controller)
                    .await
            }
            Task::Join { machine, marks, .. } => {
                self.join(&machine, &marks).await?;
                self.point_founder_at(&machine).await
            }
            Task::Mark { machine, marks, .. } => self.cluster.kube().await?.mark(&machine, &marks).await,
            Task::Upgrade { machine, release } => self.upgrade(&machine, &release).await,
            Task::Reboot { machine, boot, gentle } => self.reboot(&machine, &boot, gentle).await,
            Task::Renew { machine, gentle } => self.renew(&machine, gentle).await,
            Task::Refresh => self.refresh().await,
            Task::Snapshot { prefix, except } => {
                self.cluster.running_server(&except).await?.take_snapshot(&prefix).await
            }
            Task::Drain { machine, for_good } => self.drain(&machine, for_good).await,
            Task::Uncordon { machine } => self.cluster.kube().await?.uncordon(&machine).await,
            Task::Leave { machine } => self.leave(&machine).await,
            Task::Displace { machine } => self.displace(&machine).await,
            Task::Forget { machine } => self.forget(&machine).await,
            Task::Uninstall { machine, keep_volumes } => self.uninstall(&machine, keep_volumes).await,
            Task::Release { machine } => self.release(&machine).await,
            Task::Discard { resource } => self.discard(&resource).await,
            Task::Sweep { delete_volumes } => self.sweep(delete_volumes).await,
            Task::Suspend { machine } => self.cluster.remote(&machine).await?.suspend().await,
            Task::Restore { machine, snapshot, generation, marks, others } => {
                self.restore(&machine, &snapshot, generation, &marks, &others).await
            }
            Task::Prune { keep } => self.prune(&keep).await,
            Task::Chore { chore, awaits_add_ons } => self.run_chore(&chore, awaits_add_ons).await,
        }
        .map(|()| Value::Null)
    }

    pub async fn undo(mut self, task: Task) -> Result<()> {
        match task {
            Task::Pin { previous, .. } => self.remember(|record| record.pin = previous).await,
            Task::Foundation { kind } => self.release_foundation(&kind).await,
            Task::Acquire { slot, new: true, .. } => self.release(&slot.name).await,
            Task::Acquire { slot, previous: Some(previous), .. } if previous != slot => {
                self.acquire(&previous).await
            }
            Task::Install { machine, new: true, .. } => self.uninstall(&machine, true).await,
            Task::Found { new: true, .. } => {
                self.remember(|record| (record.founded, record.handed_over) = (false, false)).await
            }
            Task::Join { machine, leaves_on_undo: true, .. } => self.undo_join(&machine).await,
            Task::Mark { machine, previous, .. } => {
                self.cluster.kube().await?.mark(&machine, &previous).await
            }
            Task::Drain { machine, .. } => self.cluster.kube().await?.uncordon(&machine).await,
            Task::Suspend { machine } => self.cluster.remote(&machine).await?.start().await,
            // The rest made nothing, made what an earlier step's undo removes, or is irreversible.
            _ => Ok(()),
        }
    }

    fn subject(&self) -> &'a Subject {
        self.cluster.subject
    }

    fn supplier(&self) -> &dyn Supplier {
        &*self.cluster.k3s.supplier
    }

    async fn remember(&mut self, edit: impl FnOnce(&mut Record)) -> Result<()> {
        edit(&mut self.cluster.record);
        self.cluster.record.save(self.cluster.subject).await
    }
}
