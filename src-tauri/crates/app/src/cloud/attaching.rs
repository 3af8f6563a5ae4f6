//! Connected clusters that another tool, or another Keelyard, made in a cloud account.

use keelyard_model::{ClusterId, Error, FoundCluster, Result, Timestamp};
use keelyard_store::ClusterRecord;

use super::cloud_of;
use crate::{App, confirmed};

impl App {
    /// Gives a connected cluster the cloud view of `found`, an id from the account's survey.
    pub async fn attach(&self, id: &ClusterId, account: &str, found: &str) -> Result<FoundCluster> {
        let record = self.store.cluster(id).await?;
        if record.spec.is_some() {
            let message = format!("\"{}\" {}, so it cannot be attached.", record.name(), origin(&record));
            return Err(Error::conflict(message, "Choose a cluster that was connected."));
        }
        if let Some(link) = &record.cluster.cloud
            && let Some(other) = record.found().filter(|other| *other != found || link.account != account)
        {
            let message =
                format!("\"{}\" is attached to {other} in the account \"{}\".", record.name(), link.account);
            return Err(Error::conflict(message, "Detach it first."));
        }
        let asked_at = Timestamp::now();
        let found = self.find(account, found).await?;
        if let Some(entry) = &found.entry
            && self.store.cluster(&entry.id).await?.spec.is_some()
        {
            return Err(self.already_here(entry).await);
        }
        let account = self.account_named(account).await?;
        let mut change = self.store.change().await?;
        change.attach(id, &account.id, &found.id).await?;
        change.save_cost(id, found.monthly.as_ref(), asked_at).await?;
        change.commit().await.map(|()| found)
    }

    /// Touches neither the cluster nor the cloud.
    pub async fn detach(&self, id: &ClusterId) -> Result<()> {
        let mut change = self.store.change().await?;
        let record = change.cluster(id).await?;
        if record.spec.is_some() {
            let message = format!("\"{}\" {}, so it cannot be detached.", record.name(), origin(&record));
            return Err(Error::conflict(message, "Forget or destroy it instead."));
        }
        change.detach(id).await?;
        change.commit().await
    }

    /// Deletes machines of an attached cluster by the ids that the user was shown, so never one that has
    /// joined their group since. `typed_name` must be the cluster's name.
    pub async fn delete_instances(&self, id: &ClusterId, ids: &[String], typed_name: &str) -> Result<()> {
        let record = self.store.cluster(id).await?;
        let account = self.cloud_account(&record).await?;
        if typed_name.trim() != record.name() {
            let action = format!("Type {} to delete them.", record.name());
            return Err(
                Error::invalid("That is not the cluster's name, so nothing was deleted.", action).at("name")
            );
        }
        confirmed(vec![typed_name.into()], self.permit_machines(id)).await?;
        if ids.is_empty() {
            return Err(Error::invalid("No machine is chosen.", "Choose those to delete."));
        }
        let refuse = |action| {
            Error::conflict(
                format!("The machines of \"{}\" cannot be deleted this way.", record.name()),
                action,
            )
        };
        let found = record.found().filter(|_| !record.is_adopted());
        let found = found.ok_or_else(|| refuse("Use the cluster's own actions."))?;
        if !self.read_cloud(&record).await?.deletes_instances {
            return Err(refuse("Use the tool that made the cluster."));
        }
        let provider = self.journal.provider(&account.provider)?;
        let outcome =
            cloud_of(&*provider)?.delete_instances(&self.fields_of(&account).await?, found, ids).await;
        tracing::info!(cluster = %id, instances = ids.len(), done = outcome.is_ok(), "instances deleted");
        self.refresh_cost(id).await;
        outcome
    }
}

fn origin(record: &ClusterRecord) -> &'static str {
    if record.is_adopted() { "was connected from its cloud account" } else { "was created here" }
}
