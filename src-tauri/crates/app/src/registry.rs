//! Listing, editing and forgetting clusters. Nothing here asks a cluster or needs the vault.

use std::collections::{BTreeSet, HashSet};

use keelyard_model::{
    Cluster, ClusterDetails, ClusterId, ClusterPage, ClusterQuery, Error, ErrorCode, MAX_NAME_LENGTH, Result,
    Timestamp, text, validate_spec_name,
};
use keelyard_store::ClusterRecord;

use crate::{App, search};

impl App {
    pub async fn clusters(&self, query: &ClusterQuery) -> Result<ClusterPage> {
        let records = self.records().await?;
        search::page(
            records.into_iter().map(|record| self.live.overlay(self.listed(record))).collect(),
            query,
        )
    }

    /// Created clusters that were forgotten, and may still be running and billed.
    pub async fn forgotten(&self) -> Result<Vec<Cluster>> {
        let records = self.store.clusters().await?.into_iter();
        Ok(records.filter(ClusterRecord::is_forgotten).map(|record| self.listed(record)).collect())
    }

    /// Every `key=value` in use.
    pub async fn labels(&self) -> Result<Vec<String>> {
        let labels = self.records().await?.into_iter().flat_map(|record| record.cluster.details.labels);
        Ok(labels.map(|(key, value)| format!("{key}={value}")).collect::<BTreeSet<_>>().into_iter().collect())
    }

    pub async fn cluster(&self, id: &ClusterId) -> Result<Cluster> {
        Ok(self.live.overlay(self.listed(self.store.cluster(id).await?)))
    }

    /// Only the exact name will do, because the caller may be about to destroy it.
    pub async fn cluster_named(&self, name: &str) -> Result<Cluster> {
        if let Some(record) = self.store.cluster_named(name).await? {
            return Ok(self.listed(record));
        }
        let similar = self
            .clusters(&ClusterQuery { text: name.into(), limit: Some(1), ..ClusterQuery::default() })
            .await?;
        let action = if self.forgotten().await?.iter().any(|cluster| cluster.details.name == name) {
            "A forgotten cluster has that name; `keelyard restore` brings it back.".into()
        } else if let Some(cluster) = similar.items.first() {
            format!("Did you mean \"{}\"?", cluster.details.name)
        } else {
            "`keelyard list` shows the names.".into()
        };
        Err(Error::new(
            ErrorCode::NotFound,
            format!("There is no cluster named \"{}\".", text::one_line(name)),
            action,
        ))
    }

    pub async fn edit(&self, id: &ClusterId, details: ClusterDetails) -> Result<Cluster> {
        let details = details.checked()?;
        let record = self.store.cluster(id).await?;
        if record.spec.is_some() && details.name != record.name() {
            // A spec finds its cluster by name.
            validate_spec_name(&details.name)?;
        }
        self.update(id, |cluster| cluster.details = details).await
    }

    /// Marking one cluster as the hub unmarks any other.
    pub async fn set_hub(&self, id: &ClusterId, hub: bool) -> Result<()> {
        self.update(id, |cluster| cluster.hub = hub && cluster.forgotten_at.is_none()).await.map(drop)
    }

    /// Touches no cluster and no cloud. A created cluster keeps its id and secrets, to be restored;
    /// an adopted one does not, as it can be found in its account again.
    pub async fn forget(&self, id: &ClusterId) -> Result<()> {
        let _no_operation = self.journal.hold(&self.store.cluster(id).await?).await?;
        let mut change = self.store.change().await?;
        let mut record = change.cluster(id).await?;
        refuse_hub(&record.cluster, "forgotten")?;
        if record.spec.is_some() && !record.is_adopted() {
            record.cluster.forgotten_at = Some(Timestamp::now());
            change.save_cluster(&record).await?;
        } else {
            self.check_gets_no_delivery(&record).await?;
            change.delete_cluster(id).await?;
        }
        change.commit().await?;
        self.remove_kubeconfig_file(id);
        tracing::info!(cluster = %id, "forgotten");
        Ok(())
    }

    /// If its name has been taken since, it gets a free one.
    pub async fn restore(&self, id: &ClusterId) -> Result<Cluster> {
        let mut names = self.names().await?;
        self.update(id, |cluster| {
            if cluster.forgotten_at.take().is_some() {
                cluster.details.name = names.claim(&cluster.details.name);
            }
        })
        .await
    }

    /// Makes every process that watches the cluster connect anew.
    pub async fn reconnect(&self, id: &ClusterId) -> Result<()> {
        let mut change = self.store.change().await?;
        let mut record = change.cluster(id).await?;
        record.access_revision += 1;
        change.save_cluster(&record).await?;
        change.commit().await
    }

    /// Newest first, without the forgotten ones.
    pub(crate) async fn records(&self) -> Result<Vec<ClusterRecord>> {
        let mut records = self.store.clusters().await?;
        records.retain(|record| !record.is_forgotten());
        Ok(records)
    }

    pub(crate) async fn names(&self) -> Result<Names> {
        Ok(Names::taken(self.records().await?.into_iter().map(|record| record.cluster.details.name)))
    }

    async fn update(&self, id: &ClusterId, edit: impl FnOnce(&mut Cluster)) -> Result<Cluster> {
        let mut change = self.store.change().await?;
        let mut record = change.cluster(id).await?;
        edit(&mut record.cluster);
        record.cluster.updated_at = Timestamp::now();
        change.save_cluster(&record).await?;
        change.commit().await?;
        Ok(self.live.overlay(self.listed(record)))
    }

    /// The store cannot tell a cloud's account from one that is only a way to log in.
    pub(crate) fn listed(&self, record: ClusterRecord) -> Cluster {
        if self.is_at_cloud(&record) { record.cluster } else { Cluster { cloud: None, ..record.cluster } }
    }
}

pub(crate) fn refuse_hub(cluster: &Cluster, fate: &str) -> Result<()> {
    if !cluster.hub {
        return Ok(());
    }
    let message = format!("\"{}\" is the hub, so it cannot be {fate}.", cluster.details.name);
    Err(Error::conflict(message, "Unmark it as the hub first."))
}

/// The names that are taken.
pub(crate) struct Names(HashSet<String>);

impl Names {
    pub(crate) fn taken(names: impl Iterator<Item = String>) -> Self {
        Self(names.collect())
    }

    /// Takes and gives a valid, free name as near to the wish as can be.
    pub(crate) fn claim(&mut self, wish: &str) -> String {
        let cleaned = text::one_line(wish);
        let cleaned = cleaned.trim_start_matches(|c: char| c == '-' || c.is_whitespace());
        let stem: String = cleaned.chars().take(MAX_NAME_LENGTH - 8).collect();
        let stem = Some(stem.trim_end()).filter(|stem| !stem.is_empty()).unwrap_or("cluster");
        let mut name = stem.to_owned();
        let mut number = 1;
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}
