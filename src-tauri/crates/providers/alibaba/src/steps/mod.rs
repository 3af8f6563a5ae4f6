//! Runs and undoes steps. Each looks before it acts, so it may be cut off anywhere and run again.

mod cluster;
mod deletion;
mod foundations;
mod login_key;
mod ordering;
mod pools;
mod waits;

use keelyard_model::{Error, Result};
use keelyard_operations::{StepContext, Subject};
pub use ordering::several;

use crate::api::Api;
use crate::belongings::LOG_OPTIONS;
use crate::estate::{gone, own_and_others};
use crate::objects::Cluster;
use crate::plan::orders::Job;
use crate::readiness;
use crate::record::Record;

pub struct Work<'a> {
    /// For the cluster's region.
    pub api: Api,
    pub context: &'a dyn StepContext,
}

impl Work<'_> {
    pub async fn run(&self, job: Job) -> Result<()> {
        match job {
            Job::CheckAccount => self.check_account().await,
            Job::Make { kind } => self.make(kind).await,
            Job::Create(order) => self.create(&order).await,
            Job::AddPool { order, .. } => self.add_pool(&order).await,
            Job::ChangePool { id, from, to } => self.change_pool(&id, from.count, &to).await,
            Job::RemovePool { id } => self.remove_pool(&id).await,
            Job::Upgrade { version } => self.upgrade(&version).await,
            Job::UpgradePool { id } => self.upgrade_pool(&id).await,
            Job::Connect => self.connect().await,
            Job::AllowDeletion => self.protect(false).await,
            Job::Delete { also } => self.delete(&Vec::from_iter(also.iter().map(String::as_str))).await,
            Job::DropKept => self.note(|record| record.kept.clear()).await,
            Job::Remove { kind } => self.remove(kind).await,
        }
    }

    pub async fn undo(&self, job: Job) -> Result<()> {
        match job {
            Job::Make { kind } => self.remove(kind).await,
            Job::Create(_) => self.delete(&LOG_OPTIONS).await,
            Job::AddPool { order, goes_with_cluster: false } => self.take_pool_back(&order.name).await,
            Job::ChangePool { id, from, to } => self.change_pool_back(&id, &from, &to).await,
            Job::AllowDeletion => self.protect(true).await,
            _ => Ok(()),
        }
    }

    /// Also notes where things will be made, in case the account's key or region is replaced later.
    async fn check_account(&self) -> Result<()> {
        if let Some(lack) = readiness::lack(&self.api).await? {
            return Err(lack);
        }
        let owner = self.api.owner().await?;
        self.note(|record| {
            record.owner.get_or_insert(owner);
            record.region = self.api.region.clone();
        })
        .await
    }

    fn subject(&self) -> &Subject {
        self.context.subject()
    }

    async fn record(&self) -> Result<Record> {
        Record::load(self.subject()).await
    }

    async fn note(&self, edit: impl FnOnce(&mut Record)) -> Result<()> {
        Record::edit(self.subject(), edit).await
    }

    async fn clusters(&self) -> Result<Vec<Cluster>> {
        Ok(own_and_others(&self.api, &self.subject().id, &self.record().await?).await?.0)
    }

    async fn cluster(&self) -> Result<Cluster> {
        let recorded = match self.record().await?.cluster_id {
            Some(id) => self.api.cluster(&id).await?,
            None => None,
        };
        match recorded {
            Some(cluster) => Ok(cluster),
            None => self.clusters().await?.into_iter().next().ok_or_else(gone),
        }
    }
}

/// `NotFound` makes the next apply plan afresh, where it would otherwise resume.
fn out_of_date(what: &str) -> Error {
    let message = format!("{what} since this was planned.");
    Error::new(keelyard_model::ErrorCode::NotFound, message, "Apply the spec again, for a new plan.")
}
