//! What can be told about a project through STACKIT's API alone.

use async_trait::async_trait;
use keelyard_model::{CloudView, ClusterSpec, Error, Estimate, Result, Survey};
use keelyard_operations::{AccountFields, Cloud, FoundAccount, Subject};
use keelyard_stackit_api::account;

use crate::estate::Estate;
use crate::survey::Sorted;
use crate::{Stackit, bill, view};

#[async_trait]
impl Cloud for Stackit {
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>> {
        tokio::task::spawn_blocking(account::found).await.map_err(Error::internal)?
    }

    async fn estimate(&self, draft: &ClusterSpec, _: &AccountFields) -> Result<Estimate> {
        Ok(bill::estimate(draft))
    }

    async fn view(&self, subject: &Subject) -> Result<CloudView> {
        Ok(view::of(&subject.spec, &Estate::read(&self.project_of(subject)?, subject).await?))
    }

    async fn survey(&self, account: &AccountFields) -> Result<Survey> {
        Ok(Sorted::read(&self.project(Some(account))?).await?.survey())
    }

    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView> {
        Sorted::read(&self.project(Some(account))?).await?.view(found)
    }

    async fn delete_instances(&self, _: &AccountFields, _: &str, _: &[String]) -> Result<()> {
        let action = "Delete them from the computer that created the cluster, or in the STACKIT Portal.";
        Err(Error::conflict("Keelyard deletes no servers of a STACKIT cluster that it only found.", action))
    }
}
