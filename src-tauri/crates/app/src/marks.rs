//! The marks that guard a cluster. Whatever changes a cluster calls [`App::permit`] first.

use keelyard_access::is_same_server;
use keelyard_model::{
    AccountId, Cluster, ClusterId, ClusterSpec, Error, ErrorCode, Marks, OperationId, Result,
};

use crate::App;

const WAIT_AND_MARK: &str = "Wait for it to end, or cancel it. Then mark the cluster again.";

tokio::task_local! {
    static TYPED_NAMES: Vec<String>;
}

/// Lets `work`, and nothing else, change the production clusters whose names the user has typed,
/// here or further out.
pub async fn confirmed<T>(mut typed_names: Vec<String>, work: impl Future<Output = T>) -> T {
    typed_names.extend(TYPED_NAMES.try_with(Vec::clone).unwrap_or_default());
    TYPED_NAMES.scope(typed_names, work).await
}

impl App {
    /// Refuses to make a cluster read-only under a running operation, which would go on changing it.
    pub async fn set_marks(&self, id: &ClusterId, marks: Marks) -> Result<()> {
        let record = self.store.cluster(id).await?;
        let explain = |error: Error| match error.code {
            ErrorCode::Conflict => Error::conflict(
                format!("An operation is running on \"{}\", so it was not marked read-only.", record.name()),
                WAIT_AND_MARK,
            ),
            _ => error,
        };
        let becomes_read_only = marks.read_only && !record.cluster.marks.read_only;
        let _no_operation = match becomes_read_only {
            true => Some(self.journal.hold(&record).await.map_err(explain)?),
            false => None,
        };
        let mut change = self.store.change().await?;
        change.cluster(id).await?;
        if becomes_read_only {
            // Within the change, so that an operation that begins later finds the mark as it starts.
            self.refuse_busy_guests(&record.cluster).await?;
        }
        change.save_marks(id, marks).await?;
        change.commit().await?;
        tracing::info!(cluster = %id, marks.read_only, marks.production, "marked");
        Ok(())
    }

    /// Reads the marks anew, because another process may just have set them.
    pub async fn permit(&self, id: &ClusterId) -> Result<()> {
        let cluster = self.store.cluster(id).await?.cluster;
        refuse_read_only(&cluster)?;
        let name = &cluster.details.name;
        let is_typed = TYPED_NAMES.try_with(|names| names.iter().any(|typed| typed.trim() == name));
        if !cluster.marks.production || is_typed.unwrap_or(false) {
            return Ok(());
        }
        let message = format!("\"{name}\" is marked as production.");
        Err(Error::new(ErrorCode::NeedsName, message, "Confirm the change with the cluster's name.").at(name))
    }

    /// For a spec that is about to be applied, to a new cluster or to the one of its name.
    pub async fn permit_spec(&self, spec: &ClusterSpec) -> Result<()> {
        self.permit_named(&spec.name).await?;
        // A faulty account is reported when the spec is checked.
        self.permit_platform(self.account_of(spec).await.ok().flatten().as_ref()).await
    }

    /// For a change through the cluster's provider, which also changes what its machines run on.
    pub async fn permit_machines(&self, id: &ClusterId) -> Result<()> {
        self.permit(id).await?;
        self.permit_platform(self.store.cluster(id).await?.account.as_ref()).await
    }

    pub(crate) async fn permit_operation(&self, id: &OperationId) -> Result<()> {
        match self.permit_machines(&self.store.operation(id).await?.cluster_id).await {
            // Its cluster has gone, so it has ended, as the journal will say.
            Err(error) if error.code == ErrorCode::NotFound => Ok(()),
            verdict => verdict,
        }
    }

    pub(crate) async fn permit_named(&self, name: &str) -> Result<()> {
        let Some(record) = self.store.cluster_named(name).await? else { return Ok(()) };
        self.permit(record.id()).await
    }

    pub(crate) async fn permit_platform(&self, account: Option<&AccountId>) -> Result<()> {
        for platform in self.marked_platforms(account).await? {
            self.permit(&platform.id).await?;
        }
        Ok(())
    }

    /// An account may be a kubeconfig for a cluster that is also in the fleet, as Harvester's is.
    pub(crate) async fn marked_platforms(&self, account: Option<&AccountId>) -> Result<Vec<Cluster>> {
        let Some(account) = account else { return Ok(Vec::new()) };
        let clusters = self.records().await?.into_iter().map(|record| record.cluster);
        let mut marked: Vec<_> = clusters.filter(|cluster| cluster.marks != Marks::default()).collect();
        if !marked.is_empty() {
            let addresses = self.platform_addresses(account).await?;
            marked.retain(|cluster| is_at(cluster, &addresses));
        }
        Ok(marked)
    }

    async fn refuse_busy_guests(&self, platform: &Cluster) -> Result<()> {
        for guest in self.store.clusters().await? {
            let Some(account) = &guest.account else { continue };
            if *guest.id() != platform.id
                && self.journal.is_held(guest.id())?
                && is_at(platform, &self.platform_addresses(account).await?)
            {
                let (guest, platform) = (guest.name(), &platform.details.name);
                return Err(Error::conflict(
                    format!(
                        "An operation is running on its guest \"{guest}\", so \"{platform}\" was not marked read-only."
                    ),
                    WAIT_AND_MARK,
                ));
            }
        }
        Ok(())
    }

    async fn platform_addresses(&self, account: &AccountId) -> Result<Vec<String>> {
        let owner = self.store.accounts().await?.into_iter().find(|known| known.id == *account);
        let provider = owner.and_then(|owner| self.journal.provider(&owner.provider).ok());
        let fields = self.store.account_fields(account).await?;
        let cloud = provider.as_ref().and_then(|provider| provider.cloud());
        Ok(cloud.zip(fields).map(|(cloud, fields)| cloud.platform_addresses(&fields)).unwrap_or_default())
    }
}

fn is_at(cluster: &Cluster, addresses: &[String]) -> bool {
    let Some(endpoint) = &cluster.endpoint else { return false };
    addresses.iter().any(|address| is_same_server(&endpoint.server, address))
}

pub(crate) fn refuse_read_only(cluster: &Cluster) -> Result<()> {
    if !cluster.marks.read_only {
        return Ok(());
    }
    let message = format!("\"{}\" is marked read-only.", cluster.details.name);
    Err(Error::new(
        ErrorCode::ReadOnly,
        message,
        "To change it, first remove the mark in its settings, or with `keelyard mark`.",
    ))
}
