//! A cluster's part of a cloud account.

use keelyard_ipc::CloudCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl CloudCommands for Shell {
    async fn cluster_cloud(&self, id: ClusterId) -> Result<CloudView> {
        self.app().await?.cloud_view(&id).await
    }

    async fn cluster_attach(&self, id: ClusterId, account: String, found: String) -> Result<()> {
        self.app().await?.attach(&id, &account, &found).await.map(drop)
    }

    async fn cluster_detach(&self, id: ClusterId) -> Result<()> {
        self.app().await?.detach(&id).await
    }

    async fn cluster_delete_instances(
        &self,
        id: ClusterId,
        instances: Vec<String>,
        typed_name: String,
    ) -> Result<()> {
        self.app().await?.delete_instances(&id, &instances, &typed_name).await
    }
}
