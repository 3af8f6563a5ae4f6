//! Creating, changing and destroying clusters.

use keelyard_ipc::CreationCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl CreationCommands for Shell {
    async fn provider_list(&self) -> Result<Vec<ProviderInfo>> {
        Ok(self.app().await?.providers())
    }

    async fn provider_form(&self, spec: ClusterSpec) -> Result<Vec<FormPage>> {
        self.app().await?.wizard_form(&spec).await
    }

    async fn spec_faults(&self, spec: ClusterSpec, is_new: bool) -> Result<Vec<Error>> {
        self.app().await?.faults(&spec, is_new).await
    }

    async fn spec_estimate(&self, spec: ClusterSpec) -> Result<Option<Estimate>> {
        self.app().await?.estimate(&spec).await
    }

    async fn spec_review(&self, spec: ClusterSpec) -> Result<Review> {
        self.app().await?.review(&spec).await
    }

    async fn spec_apply(&self, spec: ClusterSpec, removes: Vec<Resource>) -> Result<Option<OperationId>> {
        let app = self.app().await?;
        let operation = app.apply_reviewed(&spec, &removes).await?;
        // The operation has begun, and must be shown whatever becomes of the draft.
        let _ = app.drop_create_draft(&spec.provider, Some(&spec.name)).await;
        Ok(operation)
    }

    async fn cluster_inventory(&self, id: ClusterId) -> Result<Inventory> {
        self.app().await?.inventory(&id).await
    }

    async fn cluster_spec(&self, id: ClusterId) -> Result<ClusterSpec> {
        self.app().await?.spec(&id).await
    }

    async fn cluster_action_plan(&self, id: ClusterId, action: String) -> Result<Plan> {
        self.app().await?.action_plan(&id, &action).await
    }

    async fn cluster_act(
        &self,
        id: ClusterId,
        action: String,
        removes: Vec<Resource>,
    ) -> Result<Option<OperationId>> {
        self.app().await?.act_reviewed(&id, &action, &removes).await
    }

    async fn cluster_destroy_plan(&self, id: ClusterId, delete_volumes: bool) -> Result<Plan> {
        self.app().await?.destroy_plan(&id, delete_volumes).await
    }

    async fn cluster_destroy(
        &self,
        id: ClusterId,
        typed_name: String,
        delete_volumes: bool,
    ) -> Result<OperationId> {
        self.app().await?.destroy(&id, &typed_name, delete_volumes).await
    }
}
