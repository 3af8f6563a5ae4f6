//! What clusters have in cloud accounts, and what that costs.

mod adopting;
mod attaching;
mod costs;
mod nodes;
mod prices;
mod refresh;

use keelyard_model::{
    Account, CloudResource, CloudView, ClusterId, Error, ErrorCode, FoundCluster, RegistryEntry, Result,
    Survey, Timestamp, text,
};
use keelyard_operations::{AccountFields, Cloud, Provider, Subject};
use keelyard_store::ClusterRecord;

use crate::App;

impl App {
    /// Of a cluster that was created at a cloud, adopted or attached. Works while the cluster is silent.
    pub async fn cloud_view(&self, id: &ClusterId) -> Result<CloudView> {
        let record = self.store.cluster(id).await?;
        let (view, nodes) = tokio::join!(self.read_cloud(&record), self.nodes_now(&record));
        let mut view = view?;
        if let Some(nodes) = nodes {
            nodes::match_instances(&mut view.groups, &nodes);
        }
        Ok(view)
    }

    /// As in `cloud_view`, without asking the cluster.
    pub async fn cloud_resources(&self, id: &ClusterId) -> Result<Vec<CloudResource>> {
        Ok(self.read_cloud(&self.store.cluster(id).await?).await?.resources)
    }

    pub async fn survey(&self, account: &str) -> Result<Survey> {
        let account = self.account_named(account).await?;
        let provider = self.journal.provider(&account.provider)?;
        let mut survey = cloud_of(&*provider)?.survey(&self.fields_of(&account).await?).await?;
        let records = self.store.clusters().await?;
        for found in &mut survey.clusters {
            found.entry = records.iter().find(|record| stands_for(record, &account, found)).map(entry);
        }
        Ok(survey)
    }

    /// The survey's cluster with this id.
    pub async fn find(&self, account: &str, found: &str) -> Result<FoundCluster> {
        let clusters = self.survey(account).await?.clusters;
        clusters.iter().find(|cluster| cluster.id == found).cloned().ok_or_else(|| {
            let ids: Vec<_> = clusters.iter().map(|cluster| cluster.id.as_str()).collect();
            Error::new(
                ErrorCode::NotFound,
                format!("The account \"{account}\" holds no cluster \"{}\".", text::one_line(found)),
                match ids.is_empty() {
                    true => "It holds none at all. Choose another account.".into(),
                    false => format!("It holds: {}.", ids.join(", ")),
                },
            )
        })
    }

    /// Of one of a survey's clusters, whether or not it is in the registry.
    pub async fn found_view(&self, account: &str, found: &str) -> Result<CloudView> {
        let account = self.account_named(account).await?;
        let users = self.users_of(&account).await?;
        if let Some(attached) = users.iter().find(|record| record.found() == Some(found)) {
            return self.cloud_view(attached.id()).await;
        }
        let provider = self.journal.provider(&account.provider)?;
        cloud_of(&*provider)?.view_found(&self.fields_of(&account).await?, found).await
    }

    /// Asks the cloud alone, and remembers the cost.
    pub(crate) async fn read_cloud(&self, record: &ClusterRecord) -> Result<CloudView> {
        let account = self.cloud_account(record).await?;
        let asked_at = Timestamp::now();
        match self.view_with(record, &account, &self.fields_of(&account).await?).await {
            Ok(view) => {
                self.remember_cost(record, view.monthly.as_ref(), asked_at).await;
                Ok(view)
            }
            Err(error) if is_gone(record, &error) => {
                let last = record.cluster.cloud.as_ref().and_then(|link| link.monthly.as_ref());
                self.remember_cost(record, last.and_then(|last| last.times(0)).as_ref(), asked_at).await;
                let deed = if record.is_adopted() { "forget" } else { "detach or forget" };
                Err(Error { action: format!("If it was deleted, {deed} it here."), ..error })
            }
            Err(error) => Err(error),
        }
    }

    /// The cluster as these fields see it, which need not be the account's stored ones.
    pub(crate) async fn view_with(
        &self,
        record: &ClusterRecord,
        account: &Account,
        fields: &AccountFields,
    ) -> Result<CloudView> {
        let provider = self.journal.provider(&account.provider)?;
        let cloud = cloud_of(&*provider)?;
        if let Some(found) = record.found().filter(|_| !record.is_adopted()) {
            return cloud.view_found(fields, found).await;
        }
        // The stored fields are not read, as they may have been lost with the vault's key.
        let (_, subject) = self.journal.subject(&ClusterRecord { account: None, ..record.clone() }).await?;
        cloud.view(&Subject { account: Some(fields.clone()), ..subject }).await
    }

    pub(crate) fn is_at_cloud(&self, record: &ClusterRecord) -> bool {
        match &record.spec {
            Some(spec) => self.journal.provider(&spec.provider).is_ok_and(|found| found.cloud().is_some()),
            None => record.found().is_some(),
        }
    }

    async fn cloud_account(&self, record: &ClusterRecord) -> Result<Account> {
        match &record.cluster.cloud {
            Some(link) if self.is_at_cloud(record) => self.account_named(&link.account).await,
            _ if record.spec.is_some() => Err(Error::conflict(
                format!("\"{}\" was not created at a cloud, so it has no cloud resources.", record.name()),
                "Look at its machines or its status instead.",
            )),
            _ => Err(Error::conflict(
                format!("\"{}\" is not attached to a cloud account.", record.name()),
                "Find it among the account's clusters, and attach it.",
            )),
        }
    }
}

pub(crate) fn cloud_of(provider: &dyn Provider) -> Result<&dyn Cloud> {
    provider.cloud().ok_or_else(|| {
        let message = format!("The provider \"{}\" is not a cloud.", provider.info().id);
        Error::invalid(message, "Only a cloud's accounts can be found or looked into.")
    })
}

/// The account has answered that it holds nothing of an attached or adopted cluster.
pub(crate) fn is_gone(record: &ClusterRecord, error: &Error) -> bool {
    error.code == ErrorCode::NotFound && record.found().is_some()
}

pub(crate) fn entry(record: &ClusterRecord) -> RegistryEntry {
    RegistryEntry { id: record.id().clone(), name: record.name().into(), forgotten: record.is_forgotten() }
}

fn stands_for(record: &ClusterRecord, account: &Account, found: &FoundCluster) -> bool {
    match record.found() {
        Some(id) => record.account.as_ref() == Some(&account.id) && id == found.id,
        // Whichever account it was created with: two may lead to one project.
        None => record.spec.is_some() && found.made_as.as_ref() == Some(record.id()),
    }
}
