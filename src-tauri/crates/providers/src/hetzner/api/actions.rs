//! Waits for actions. All of a project's waiters share one request every two seconds.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::{Api, Refusal};

const INTERVAL: Duration = Duration::from_secs(2);
const FIRST_LOOK: Duration = Duration::from_millis(500);
/// Looks are counted, not time, so that a computer that slept has not used up its patience.
const MAX_LOOKS: usize = 300;
const MAX_FAILED_LOOKS: usize = 3;
const IDS_PER_REQUEST: usize = 25;

#[derive(Default)]
pub struct Actions {
    /// The latest word on each action that is awaited.
    awaited: Mutex<BTreeMap<i64, Value>>,
    last_look: tokio::sync::Mutex<Option<Instant>>,
}

impl Actions {
    fn awaited(&self) -> MutexGuard<'_, BTreeMap<i64, Value>> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes its actions off the list when dropped.
struct Waiter<'a>(&'a Actions, Vec<i64>);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.awaited().retain(|id, _| !self.1.contains(id));
    }
}

fn is_running(action: &Value) -> bool {
    action["status"] == "running"
}

impl Api {
    /// Waits for every action in a reply, and fails if one has.
    pub(super) async fn finish(&self, doing: &str, reply: &Value) -> Result<(), Refusal> {
        let lists = ["actions", "next_actions"].into_iter().filter_map(|key| reply[key].as_array()).flatten();
        let started = [&reply["action"]].into_iter().chain(lists);
        let started: BTreeMap<_, _> =
            started.filter_map(|action| Some((action["id"].as_i64()?, action.clone()))).collect();
        let actions = &self.project.actions;
        let waiter = Waiter(actions, started.keys().copied().collect());
        actions.awaited().extend(started);
        let find = |is_it: fn(&Value) -> bool| {
            let awaited = actions.awaited();
            waiter.1.iter().filter_map(|id| awaited.get(id)).find(|action| is_it(action)).cloned()
        };
        let mut failed_looks = 0;
        for _ in 0..MAX_LOOKS {
            if let Some(failed) = find(|action| action["status"] == "error") {
                return Err(Refusal::new(doing, None, &failed["error"], None));
            }
            if find(is_running).is_none() {
                return Ok(());
            }
            match self.look().await {
                Err(error) if error.is_transient() && failed_looks < MAX_FAILED_LOOKS => failed_looks += 1,
                looked => looked?,
            }
        }
        let message = format!("Hetzner has been trying for ten minutes to {doing}.");
        Err(Error::new(ErrorCode::TimedOut, message, "Look at status.hetzner.com, then retry.").into())
    }

    async fn look(&self) -> Result<()> {
        let actions = &self.project.actions;
        let seen = *actions.last_look.lock().await;
        let next = seen.map(|last| last + INTERVAL).filter(|next| *next > Instant::now());
        sleep_until(next.unwrap_or_else(|| Instant::now() + FIRST_LOOK)).await;
        let mut last_look = actions.last_look.lock().await;
        if *last_look != seen {
            return Ok(());
        }
        *last_look = Some(Instant::now());
        let running: Vec<_> = actions
            .awaited()
            .iter()
            .filter(|(_, action)| is_running(action))
            .map(|(id, _)| format!("id={id}"))
            .collect();
        for ids in running.chunks(IDS_PER_REQUEST) {
            let reply = self.get("say how far it is", &format!("/actions?{}", ids.join("&"))).await?;
            for action in reply["actions"].as_array().into_iter().flatten() {
                if let Some(known) = actions.awaited().get_mut(&action["id"].as_i64().unwrap_or_default()) {
                    *known = action.clone();
                }
            }
        }
        Ok(())
    }
}
