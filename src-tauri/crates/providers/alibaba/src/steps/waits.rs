//! Waits for ACK, which runs one task at a time on a cluster.

use std::time::Duration;

use keelyard_model::{Progress, Result, text};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::Value;

use super::Work;
use crate::api::refusal::of_task;
use crate::objects::{Cluster, NodePool, Task};

pub const CREATION: Duration = Duration::from_secs(90 * 60);
pub const CHANGE: Duration = Duration::from_secs(60 * 60);
pub const INTERVAL: Duration = Duration::from_secs(15);

impl Work<'_> {
    /// The cluster and its pools, once nothing is under way in them.
    pub(super) async fn at_rest(&self) -> Result<(Cluster, Vec<NodePool>)> {
        poll(CREATION, INTERVAL, || async {
            let cluster = self.cluster().await?;
            if cluster.is_busy() {
                return Ok(Look::NotYet(still("The cluster", &cluster.state)));
            }
            let pools = self.api.pools(&cluster.cluster_id).await?;
            Ok(match pools.iter().find(|pool| pool.is_busy()) {
                Some(pool) => Look::NotYet(still(&format!("The pool {}", pool.name()), &pool.status.state)),
                None => Look::Done((cluster, pools)),
            })
        })
        .await
    }

    /// Waits for the task that a reply names, if any. `doing` completes "ACK failed to …".
    pub(super) async fn follow(&self, reply: &Value, doing: &str) -> Result<()> {
        let Some(id) = reply["task_id"].as_str().filter(|id| !id.is_empty()) else { return Ok(()) };
        poll(CHANGE, INTERVAL, || async {
            let task = self.api.task(id).await?;
            match task.state.as_str() {
                "success" => Ok(Look::Done(())),
                "fail" | "failed" | "canceled" | "cancelled" => {
                    Err(of_task(doing, &task.error.code, &task.error.message))
                }
                state => {
                    self.show(&task).await;
                    Ok(Look::NotYet(still(&format!("ACK's task to {doing}"), state)))
                }
            }
        })
        .await
    }

    pub(super) async fn show(&self, task: &Task) {
        if !task.stages.is_empty() {
            let done = task.stages.iter().filter(|stage| stage.state == "success").count() as u64;
            self.context.report(Progress { done, total: Some(task.stages.len() as u64) }).await;
        }
    }
}

pub fn still(what: &str, state: &str) -> String {
    format!("{what} is still in the state \"{}\".", text::one_line(state))
}
