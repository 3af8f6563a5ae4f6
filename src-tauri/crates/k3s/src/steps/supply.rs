//! Gets and gives up what the supplier has, allowing for requests that take effect or show late.

use std::time::Duration;

use keelyard_model::{Resource, Result, Timestamp};
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::Work;
use crate::wait::{not_yet, until};
use crate::{Holdings, Slot, Supplier, record};

/// Stored before something is asked for, since the request may land after we have stopped waiting.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Request {
    Open,
    FailedAt(Timestamp),
    Listed,
}

impl Work<'_> {
    pub(super) async fn acquire(&self, slot: &Slot) -> Result<()> {
        let is_listed = |held: &Holdings| held.machines.iter().any(|host| host.slot == *slot);
        self.obtain(&format!("machine {}", slot.name), self.supplier().acquire(slot, self.context), is_listed)
            .await
    }

    pub(super) async fn acquire_foundation(&self, kind: &str) -> Result<()> {
        let is_listed = |held: &Holdings| held.others.iter().any(|other| other.kind == kind);
        self.obtain(kind, self.supplier().acquire_foundation(kind, self.context), is_listed).await
    }

    pub(super) async fn release(&self, name: &str) -> Result<()> {
        let what = format!("machine {name}");
        self.let_settle(&what).await?;
        self.supplier().release(name, self.context).await?;
        self.await_list(&format!("still lists the {what}"), |held| held.machine(name).is_none()).await
    }

    pub(super) async fn release_foundation(&self, kind: &str) -> Result<()> {
        self.let_settle(kind).await?;
        self.release_others(|other| other.kind == kind).await
    }

    /// Also finds what an earlier operation asked for, and the destroy's plan could not see yet.
    pub(super) async fn sweep(&self, delete_volumes: bool) -> Result<()> {
        sleep(self.supplier().terms().settling_time).await;
        for host in self.supplier().list(self.subject()).await?.machines {
            self.release(&host.slot.name).await?;
        }
        self.release_others(|other| delete_volumes || !other.holds_data).await
    }

    async fn release_others(&self, goes: impl Fn(&Resource) -> bool) -> Result<()> {
        let mut others = self.supplier().list(self.subject()).await?.others;
        others.retain(&goes);
        for other in others.iter().rev() {
            self.supplier().release_other(other, self.context).await?;
        }
        self.await_list("still lists what was deleted", |held| !held.others.iter().any(&goes)).await
    }

    /// Later steps find the thing in the list, so this ends only once it is there.
    async fn obtain(
        &self,
        what: &str,
        request: impl Future<Output = Result<()>>,
        is_listed: impl Fn(&Holdings) -> bool,
    ) -> Result<()> {
        self.let_settle(what).await?;
        self.note_request(what, Request::Open).await?;
        if let Err(error) = request.await {
            self.note_request(what, Request::FailedAt(Timestamp::now())).await?;
            return Err(error);
        }
        self.await_list(&format!("does not list the {what}"), is_listed).await?;
        self.note_request(what, Request::Listed).await
    }

    async fn note_request(&self, what: &str, request: Request) -> Result<()> {
        if self.supplier().terms().settling_time.is_zero() {
            return Ok(());
        }
        record::save(self.subject(), &entry(what), &request).await
    }

    /// Afterwards, whatever an earlier request made is in the list.
    async fn let_settle(&self, what: &str) -> Result<()> {
        let passed = match record::load(self.subject(), &entry(what)).await? {
            None | Some(Request::Listed) => return Ok(()),
            Some(Request::Open) => Duration::ZERO,
            Some(Request::FailedAt(then)) => {
                Timestamp::now().duration_since(then).try_into().unwrap_or_default()
            }
        };
        sleep(self.supplier().terms().settling_time.saturating_sub(passed)).await;
        Ok(())
    }

    async fn await_list(&self, complaint: &str, holds: impl Fn(&Holdings) -> bool) -> Result<()> {
        until(self.supplier().terms().settling_time * 2, || async {
            let is_so = holds(&self.supplier().list(self.subject()).await?);
            is_so
                .then_some(())
                .ok_or_else(|| not_yet(format!("The provider {complaint}."), "Try again in a moment."))
        })
        .await
    }

    fn supplier(&self) -> &dyn Supplier {
        &*self.cluster.k3s.supplier
    }
}

fn entry(what: &str) -> String {
    format!("k3s/request/{what}")
}
