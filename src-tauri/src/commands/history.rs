//! A cluster's figures over time.

use keelyard_ipc::HistoryCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl HistoryCommands for Shell {
    async fn cluster_history(&self, id: ClusterId, seconds: u32) -> Result<Vec<Sample>> {
        self.app().await?.history(&id, seconds).await
    }
}
