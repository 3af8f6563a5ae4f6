//! The waits of steps. Every look checks anew that the cluster is ours.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use keelyard_provider_kit::wait::{Look, look_until, poll};
use keelyard_stackit_api::is_capacity;
use tokio::time::sleep;

use crate::cluster::{Cluster, State};
use crate::estate::Estate;
use crate::steps::Work;
use crate::tie::{Stage, Tie};

/// After these, a create that has not shown is taken never to come.
const SETTLING_PAUSES: [u64; 30] = [3; 30];
/// As long as STACKIT's own SDK waits.
const WORKING: Duration = Duration::from_secs(45 * 60);
const DELETING: Duration = Duration::from_secs(90 * 60);
const INTERVAL: Duration = Duration::from_secs(10);
/// About five minutes' worth.
const LOOKS_AT_A_LASTING_PROBLEM: u32 = 30;

impl Work<'_> {
    /// Looks until a cluster that was ordered shows, or would have.
    pub async fn await_sight(&self) -> Result<Estate> {
        look_until(&SETTLING_PAUSES, || self.look(), |estate| estate.tie.stage != Stage::Ordered).await
    }

    /// Afterwards no earlier create is on its way.
    pub async fn settle(&self) -> Result<Estate> {
        let mut estate = self.await_sight().await?;
        // One that SKE has acknowledged stays on order, so that it is known whenever it shows.
        if estate.tie.stage == Stage::Ordered && estate.tie.created_at.is_none() {
            estate.tie = Tie::by_name(&estate.tie.name, Stage::Unmade);
            estate.tie.save(self.subject()).await?;
        }
        Ok(estate)
    }

    /// A cluster that still shows its old state after a change would pass for finished.
    pub async fn await_start(&self, reply: Option<&Cluster>) {
        if reply.is_none_or(|cluster| cluster.state() == State::Healthy) {
            sleep(INTERVAL).await;
        }
    }

    /// On a retry, this has SKE try again at once.
    pub async fn finish_work(&self) -> Result<()> {
        let cluster = self.living().await?;
        if cluster.state() == State::Unhealthy && !cluster.problems().is_empty() {
            // If it refuses, it still goes on at its own pace.
            let _ = self.service.trigger("reconcile the cluster", &cluster, "reconcile").await;
        }
        self.await_rest().await
    }

    pub async fn await_rest(&self) -> Result<()> {
        self.until(|state| matches!(state, State::Healthy | State::Hibernated)).await.map(drop)
    }

    /// To `Hibernated` or `Healthy`. Both calls are harmless where the cluster already is so.
    pub async fn switch(&self, goal: State) -> Result<()> {
        let is_busy = |state| matches!(state, State::Hibernating | State::WakingUp | State::Reconciling);
        let cluster = self.until(|state| !is_busy(state)).await?;
        if cluster.state() == goal {
            return Ok(());
        }
        match goal {
            State::Hibernated => self.service.trigger("hibernate the cluster", &cluster, "hibernate").await?,
            _ => self.service.trigger("wake the cluster", &cluster, "wakeup").await?,
        }
        self.until(|state| state == goal).await.map(drop)
    }

    /// "Unhealthy" usually passes, so only a problem that needs the user ends the wait early.
    async fn until(&self, is_reached: impl Fn(State) -> bool) -> Result<Cluster> {
        let troubled_looks = AtomicU32::new(0);
        poll(WORKING, INTERVAL, || async {
            let cluster = self.living().await?;
            if is_reached(cluster.state()) {
                return Ok(Look::Done(cluster));
            }
            keep_waiting(&cluster, &troubled_looks)
        })
        .await
    }

    pub async fn await_gone(&self) -> Result<()> {
        let troubled_looks = AtomicU32::new(0);
        poll(DELETING, INTERVAL, || async {
            match self.look().await?.ours {
                Some(cluster) => keep_waiting(&cluster, &troubled_looks),
                None => Ok(Look::Done(())),
            }
        })
        .await
    }
}

fn keep_waiting<T>(cluster: &Cluster, troubled_looks: &AtomicU32) -> Result<Look<T>> {
    match lasting_problem(cluster) {
        Some(error) if troubled_looks.fetch_add(1, Ordering::Relaxed) >= LOOKS_AT_A_LASTING_PROBLEM => {
            return Err(error);
        }
        Some(_) => {}
        None => troubled_looks.store(0, Ordering::Relaxed),
    }
    Ok(Look::NotYet(cluster.standing()))
}

fn lasting_problem(cluster: &Cluster) -> Option<Error> {
    // What ailed a cluster before does not hold up its deletion.
    let is_deleting = cluster.state() == State::Deleting;
    let (code, action) = cluster.problems().iter().find_map(|problem| match problem.code.as_str() {
        "SKE_REMAINING_RESOURCES" => Some((ErrorCode::Conflict, "Remove those from the cluster, then retry.")),
        _ if is_deleting => None,
        _ if is_capacity(&problem.text) => Some((
            ErrorCode::Quota,
            "Ask STACKIT for more quota and retry, or choose fewer nodes or another machine type. The cluster \
             is billed meanwhile.",
        )),
        code if code.ends_with("_NOT_FOUND") || code == "SKE_CONFIGURATION_PROBLEM" => {
            Some((ErrorCode::Invalid, "Correct that, then retry. The cluster is billed meanwhile."))
        }
        _ => None,
    })?;
    Some(Error::new(code, cluster.standing(), action))
}
