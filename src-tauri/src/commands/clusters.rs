//! The registry, what is inside a cluster, and kubeconfigs for kubectl.

use keelyard_app::{Interaction, Scope};
use keelyard_ipc::ClusterCommands;
use keelyard_model::*;

use crate::dialogs;
use crate::shell::Shell;

impl ClusterCommands for Shell {
    async fn cluster_list(&self, query: ClusterQuery) -> Result<ClusterPage> {
        self.app().await?.clusters(&query).await
    }

    async fn fleet_cost(&self) -> Result<FleetCost> {
        self.app().await?.fleet_cost().await
    }

    async fn cluster_labels(&self) -> Result<Vec<String>> {
        self.app().await?.labels().await
    }

    async fn cluster_get(&self, id: ClusterId) -> Result<Cluster> {
        self.app().await?.cluster(&id).await
    }

    async fn cluster_edit(&self, id: ClusterId, details: ClusterDetails) -> Result<Cluster> {
        self.app().await?.edit(&id, details).await
    }

    async fn cluster_set_hub(&self, id: ClusterId, hub: bool) -> Result<()> {
        self.app().await?.set_hub(&id, hub).await
    }

    async fn cluster_set_marks(&self, id: ClusterId, marks: Marks) -> Result<()> {
        self.app().await?.set_marks(&id, marks).await
    }

    async fn cluster_forget(&self, id: ClusterId) -> Result<()> {
        self.app().await?.forget(&id).await
    }

    async fn cluster_forgotten(&self) -> Result<Vec<Cluster>> {
        self.app().await?.forgotten().await
    }

    async fn cluster_restore(&self, id: ClusterId) -> Result<Cluster> {
        self.app().await?.restore(&id).await
    }

    async fn cluster_refresh(&self, id: ClusterId) -> Result<()> {
        self.app().await?.reconnect(&id).await
    }

    async fn cluster_unapproved_exec(&self, id: ClusterId) -> Result<Option<ExecCommand>> {
        self.app().await?.unapproved_exec(&id).await
    }

    async fn cluster_sign_in(&self, id: ClusterId, allow_exec: bool) -> Result<Greeting> {
        self.app().await?.sign_in(&id, allow_exec, Interaction::Window).await
    }

    async fn cluster_sign_in_cancel(&self, id: ClusterId) -> Result<()> {
        self.app().await?.cancel_sign_in(&id);
        Ok(())
    }

    async fn cluster_nodes(&self, id: ClusterId) -> Result<Option<Vec<Node>>> {
        Ok(self.app().await?.nodes(&id))
    }

    async fn cluster_table(&self, id: ClusterId, kind: String, namespace: Option<String>) -> Result<Table> {
        let scope = namespace.map_or(Scope::All, Scope::Namespace);
        self.app().await?.table(&id, &kind, scope, Interaction::Background).await
    }

    async fn namespace_create(&self, id: ClusterId, name: String) -> Result<NamespaceOutcome> {
        self.app().await?.create_namespace(&id, &name, Interaction::Window).await
    }

    async fn kubeconfig_write(&self, id: ClusterId) -> Result<WrittenKubeconfig> {
        self.app().await?.write_kubeconfig(&id, None).await
    }

    async fn kubeconfig_merge(&self, id: ClusterId) -> Result<WrittenKubeconfig> {
        self.app().await?.merge_kubeconfig(&id).await
    }

    async fn kubeconfig_export(&self, id: ClusterId) -> Result<Option<WrittenKubeconfig>> {
        let app = self.app().await?;
        let name = format!("{}.kubeconfig", app.cluster(&id).await?.details.name);
        let Some(path) = dialogs::save_file(&self.handle, "Export with secrets", &name).await else {
            return Ok(None);
        };
        app.export_kubeconfig(&id, path).await.map(Some)
    }
}
