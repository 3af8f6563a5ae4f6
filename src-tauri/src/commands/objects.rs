//! One object of a cluster, and changes to it.

use keelyard_app::Edit;
use keelyard_app::Interaction::{Background, Window};
use keelyard_ipc::ObjectCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl ObjectCommands for Shell {
    async fn object_details(&self, object: ObjectRef) -> Result<ObjectDetails> {
        self.app().await?.object_details(&object, Background).await
    }

    async fn object_controls(&self, object: ObjectRef) -> Result<Vec<ObjectControl>> {
        self.app().await?.object_controls(&object, Background).await
    }

    async fn object_yaml(&self, object: ObjectRef, reveal: bool) -> Result<ObjectYaml> {
        self.app().await?.object_yaml(&object, reveal, Background).await
    }

    async fn object_secret_value(&self, object: ObjectRef, key: String) -> Result<String> {
        self.app().await?.secret_value(&object, &key, Window).await
    }

    async fn object_preview(&self, object: ObjectRef, base: Secret, text: Secret) -> Result<EditPreview> {
        let edit = Edit { base: Some(base.expose()), text: text.expose(), reveal: true };
        self.app().await?.preview_edit(&object, edit, Window).await
    }

    async fn object_save(&self, object: ObjectRef, text: Secret) -> Result<()> {
        self.app().await?.save_edit(&object, text.expose(), Window).await
    }

    async fn object_change(&self, object: ObjectRef, change: ObjectChange) -> Result<()> {
        self.app().await?.change_object(&object, &change, Window).await
    }

    async fn node_drain_plan(&self, object: ObjectRef) -> Result<DrainPlan> {
        self.app().await?.drain_plan(&object, Window).await
    }

    async fn node_drain(&self, object: ObjectRef, plan: DrainPlan) -> Result<DrainProgress> {
        self.app().await?.drain_node(&object, &plan, Window).await
    }
}
