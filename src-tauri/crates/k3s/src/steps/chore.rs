//! Runs a step of the supplier's own.

use std::time::Duration;

use keelyard_model::{ErrorCode, Question, Result};

use super::Work;
use crate::Chore;
use crate::cluster::Remembered;

const ROLL_OUT_LIMIT: Duration = Duration::from_secs(600);
const LIMIT_WITH_NODE_DOWN: Duration = Duration::from_secs(120);

impl Work<'_> {
    pub(super) async fn run_chore(&self, chore: &Chore, awaits_add_ons: bool) -> Result<()> {
        if awaits_add_ons {
            self.await_roll_out(chore).await?;
        }
        self.supplier().run_chore(chore, self.context).await?;
        *self.context.memory().get::<Remembered>().0.lock().await = None;
        Ok(())
    }

    /// A node that is down can hold up a DaemonSet for good, on the other nodes too, so the user decides.
    async fn await_roll_out(&self, chore: &Chore) -> Result<()> {
        let add_ons = self.supplier().add_ons(self.subject(), &self.cluster.held)?;
        let kube = self.cluster.kube().await?;
        let nodes = kube.nodes().await?;
        let Some(down) = nodes.iter().find(|node| !node.is_ready()) else {
            return kube.await_readers(&add_ons, ROLL_OUT_LIMIT).await;
        };
        match kube.await_readers(&add_ons, LIMIT_WITH_NODE_DOWN).await {
            Err(cause) if cause.code == ErrorCode::Conflict => {
                let text = format!(
                    "{} The node {} is not Ready, which may hold that up for good. Go on with \"{}\" anyway? \
                     Pods that still have the earlier Secret may fail until they are restarted.",
                    cause.message,
                    down.name(),
                    chore.title
                );
                self.context.ask(Question { text, agree: "Go on".into(), foreseen: false }).await
            }
            outcome => outcome,
        }
    }
}
