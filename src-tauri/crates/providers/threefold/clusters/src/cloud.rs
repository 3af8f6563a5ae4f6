//! What can be told about a twin through the chain, the grid proxy and its nodes.

use async_trait::async_trait;
use keelyard_model::{AccountFact, CloudView, ClusterSpec, Estimate, Result, Survey};
use keelyard_operations::{AccountFields, Cloud, FoundAccount, Subject};

use crate::{ThreeFold, cancelling, facts, prices, survey, view};

#[async_trait]
impl Cloud for ThreeFold {
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>> {
        Ok(Vec::new())
    }

    async fn account_facts(&self, account: &AccountFields) -> Result<Vec<AccountFact>> {
        facts::facts(&self.grid(Some(account)).await?).await
    }

    async fn estimate(&self, draft: &ClusterSpec, account: &AccountFields) -> Result<Estimate> {
        prices::estimate(&self.grid(Some(account)).await?, draft).await
    }

    async fn view(&self, subject: &Subject) -> Result<CloudView> {
        view::view(&self.grid(subject.account.as_ref()).await?, subject).await
    }

    async fn survey(&self, account: &AccountFields) -> Result<Survey> {
        survey::survey(&self.grid(Some(account)).await?).await
    }

    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView> {
        survey::view_found(&self.grid(Some(account)).await?, found).await
    }

    async fn delete_instances(&self, account: &AccountFields, found: &str, ids: &[String]) -> Result<()> {
        cancelling::cancel_machines(&self.grid(Some(account)).await?, found, ids).await
    }
}
