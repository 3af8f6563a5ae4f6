//! Gets and gives up what the supplier has, allowing for requests that take effect or show late.

use std::collections::BTreeMap;
use std::time::Duration;

use keelyard_model::{Error, Resource, Result, Timestamp};
use keelyard_operations::vault;
use keelyard_operations::wait::{not_yet, until};
use tokio::time::sleep;

use super::Work;
use crate::cluster::Remembered;
use crate::{Holdings, Host, Slot};

const REQUESTS: &str = "k3s/requests";

/// What was asked for and is not listed yet, with the time at which asking failed, if it has. It is
/// stored before asking, since the request may land after we have stopped waiting.
type Requests = BTreeMap<String, Option<Timestamp>>;

impl Work<'_> {
    pub(super) async fn acquire(&self, slot: &Slot) -> Result<()> {
        let what = format!("machine {}", slot.name);
        let complaint = format!("does not list the {what}");
        let listed =
            self.await_machine(&slot.name, &complaint, |found| found.iter().any(|host| host.slot == *slot));
        self.obtain(&what, self.supplier().acquire(slot, self.context), listed).await
    }

    pub(super) async fn acquire_foundation(&self, kind: &str) -> Result<()> {
        let complaint = format!("does not list the {kind}");
        let listed = self.await_list(&complaint, |held| held.others.iter().any(|other| other.kind == kind));
        self.obtain(kind, self.supplier().acquire_foundation(kind, self.context), listed).await
    }

    pub(super) async fn release(&self, name: &str) -> Result<()> {
        let what = format!("machine {name}");
        self.let_settle(|asked| asked == what).await?;
        self.supplier().release(name, self.context).await?;
        self.await_machine(name, &format!("still lists the {what}"), <[Host]>::is_empty).await
    }

    pub(super) async fn release_foundation(&self, kind: &str) -> Result<()> {
        self.let_settle(|asked| asked == kind).await?;
        self.release_others(|other| other.kind == kind).await
    }

    pub(super) async fn discard(&self, resource: &Resource) -> Result<()> {
        self.release_others(|other| other.kind == resource.kind && other.id == resource.id).await
    }

    /// Also finds what an earlier operation asked for, and the destroy's plan could not see yet.
    pub(super) async fn sweep(&self, delete_volumes: bool) -> Result<()> {
        self.let_settle(|_| true).await?;
        for host in self.supplier().list(self.subject()).await?.machines {
            self.release(&host.slot.name).await?;
        }
        self.release_others(|other| delete_volumes || !other.holds_data).await
    }

    /// Goes on past one that cannot be removed, so that the rest are no longer billed.
    async fn release_others(&self, goes: impl Fn(&Resource) -> bool) -> Result<()> {
        let mut others = self.supplier().list(self.subject()).await?.others;
        others.retain(&goes);
        let mut outcome = Ok(());
        for other in others.iter().rev() {
            outcome = outcome.and(self.supplier().release_other(other, self.context).await);
        }
        outcome?;
        self.await_list("still lists what was deleted", |held| !held.others.iter().any(&goes)).await
    }

    /// Later steps find the thing in the list, so this ends only once it is there.
    async fn obtain(
        &self,
        what: &str,
        request: impl Future<Output = Result<()>>,
        listed: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        self.let_settle(|asked| asked == what).await?;
        self.note(|requests| requests.insert(what.into(), None)).await?;
        if let Err(error) = request.await {
            self.note(|requests| requests.insert(what.into(), Some(Timestamp::now()))).await?;
            return Err(error);
        }
        listed.await?;
        self.note(|requests| requests.remove(what)).await
    }

    async fn note<T>(&self, edit: impl FnOnce(&mut Requests) -> T) -> Result<()> {
        if self.supplier().terms().settling_time.is_zero() {
            return Ok(());
        }
        let _alone = self.cluster.k3s.noting.lock().await;
        let mut requests = self.requests().await?;
        edit(&mut requests);
        vault::save(self.subject(), REQUESTS, &requests).await
    }

    async fn requests(&self) -> Result<Requests> {
        Ok(vault::load(self.subject(), REQUESTS).await?.unwrap_or_default())
    }

    /// Afterwards, whatever those earlier requests made is in the list.
    async fn let_settle(&self, concerns: impl Fn(&str) -> bool) -> Result<()> {
        let passed = |failed_at: Option<Timestamp>| -> Duration {
            failed_at
                .and_then(|then| Timestamp::now().duration_since(then).try_into().ok())
                .unwrap_or_default()
        };
        let requests = self.requests().await?.into_iter().filter(|(what, _)| concerns(what));
        if let Some(passed) = requests.map(|(_, failed_at)| passed(failed_at)).min() {
            sleep(self.supplier().terms().settling_time.saturating_sub(passed)).await;
        }
        Ok(())
    }

    async fn await_list(&self, complaint: &str, holds: impl Fn(&Holdings) -> bool) -> Result<()> {
        let held = until(self.supplier().terms().settling_time * 2, || async {
            Some(self.supplier().list(self.subject()).await?).filter(&holds).ok_or_else(|| lagging(complaint))
        });
        let held = held.await?;
        *self.context.memory().get::<Remembered>().0.lock().await = Some(held);
        Ok(())
    }

    async fn await_machine(
        &self,
        name: &str,
        complaint: &str,
        holds: impl Fn(&[Host]) -> bool,
    ) -> Result<()> {
        let found = until(self.supplier().terms().settling_time * 2, || async {
            let found = self.supplier().find(self.subject(), name).await?;
            holds(&found).then_some(found).ok_or_else(|| lagging(complaint))
        });
        let found = found.await?;
        if let Some(held) = &mut *self.context.memory().get::<Remembered>().0.lock().await {
            held.machines.retain(|host| host.slot.name != name);
            held.machines.extend(found);
            held.idle.retain(|idle| idle != name);
        }
        Ok(())
    }
}

fn lagging(complaint: &str) -> Error {
    not_yet(format!("The provider {complaint}."), "Try again in a moment.")
}
