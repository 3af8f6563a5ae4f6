//! One object of a cluster: looking at it, and changing it.

use keelyard_access::{Connection, Interaction};
use keelyard_model::{
    DrainPlan, DrainProgress, EditPreview, ObjectChange, ObjectControl, ObjectDetails, ObjectRef, ObjectVerb,
    ObjectYaml, Result, Timestamp,
};
use keelyard_workloads::{self as workloads, Edit};

use crate::App;
use crate::marks::refuse_read_only;
use crate::status::purpose;

impl App {
    pub async fn object_details(&self, object: &ObjectRef, how: Interaction) -> Result<ObjectDetails> {
        self.about(object, how, |it| async move { workloads::object_details(&it, object).await }).await
    }

    pub async fn object_controls(&self, object: &ObjectRef, how: Interaction) -> Result<Vec<ObjectControl>> {
        let mut controls = self
            .about(object, how, |it| async move { workloads::object_controls(&it, object).await })
            .await?;
        if let Err(marked) = refuse_read_only(&self.store.cluster(&object.cluster).await?.cluster) {
            let changes =
                controls.iter_mut().filter(|it| !matches!(it.verb, ObjectVerb::Logs | ObjectVerb::Forward));
            changes.for_each(|control| control.refusal = Some(marked.message.clone()));
        }
        Ok(controls)
    }

    pub async fn object_yaml(
        &self,
        object: &ObjectRef,
        reveal: bool,
        how: Interaction,
    ) -> Result<ObjectYaml> {
        self.about(object, how, |it| async move { workloads::object_yaml(&it, object, reveal).await }).await
    }

    pub async fn secret_value(&self, object: &ObjectRef, key: &str, how: Interaction) -> Result<String> {
        self.about(object, how, |it| async move { workloads::secret_value(&it, object, key).await }).await
    }

    /// With the uid that it has now, unless it has one. A change then hits this object or none.
    pub async fn pin_object(&self, object: &ObjectRef, how: Interaction) -> Result<ObjectRef> {
        self.about(object, how, |it| async move { workloads::pin_object(&it, object).await }).await
    }

    /// A dry run changes nothing, so no mark forbids it.
    pub async fn preview_edit(
        &self,
        object: &ObjectRef,
        edit: Edit<'_>,
        how: Interaction,
    ) -> Result<EditPreview> {
        self.about(object, how, |it| async move { workloads::preview_edit(&it, object, edit).await }).await
    }

    pub async fn save_edit(&self, object: &ObjectRef, text: &str, how: Interaction) -> Result<()> {
        self.permit(&object.cluster).await?;
        self.about(object, how, |it| async move { workloads::save_edit(&it, object, text).await }).await?;
        note(object, "Edit");
        Ok(())
    }

    pub async fn change_object(
        &self,
        object: &ObjectRef,
        change: &ObjectChange,
        how: Interaction,
    ) -> Result<()> {
        self.permit(&object.cluster).await?;
        // Both are fixed first, because the question may be asked twice.
        let (object, now) = (&self.pin_object(object, how).await?, Timestamp::now());
        self.about(object, how, |it| async move { workloads::change_object(&it, object, change, now).await })
            .await?;
        note(object, &format!("{change:?}"));
        Ok(())
    }

    pub async fn drain_plan(&self, node: &ObjectRef, how: Interaction) -> Result<DrainPlan> {
        self.about(node, how, |it| async move { workloads::drain_plan(&it, node).await }).await
    }

    /// One round of evictions. Call it until no pod is left.
    pub async fn drain_node(
        &self,
        node: &ObjectRef,
        plan: &DrainPlan,
        how: Interaction,
    ) -> Result<DrainProgress> {
        self.permit(&node.cluster).await?;
        let progress =
            self.about(node, how, |it| async move { workloads::drain_node(&it, node, plan).await }).await?;
        if progress.left.is_empty() {
            note(node, "Drain");
        }
        Ok(progress)
    }

    async fn about<T, Answer: Future<Output = Result<T>>>(
        &self,
        object: &ObjectRef,
        how: Interaction,
        question: impl Fn(Connection) -> Answer,
    ) -> Result<T> {
        self.follow_referenced_files(&object.cluster).await?;
        self.ask(&object.cluster, purpose(how), question).await
    }
}

fn note(object: &ObjectRef, change: &str) {
    let ObjectRef { cluster, plural, namespace, name, .. } = object;
    tracing::info!(%cluster, plural, namespace, name, change, "object changed");
}
