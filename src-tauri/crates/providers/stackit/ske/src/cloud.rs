//! What can be told about a project through SKE's API alone.

use async_trait::async_trait;
use keelyard_model::{CloudView, ClusterSpec, Error, ErrorCode, Estimate, Result, Survey};
use keelyard_operations::{AccountFields, Adoption, Cloud, FoundAccount, Subject};
use keelyard_provider_kit::settings::quoted;
use keelyard_stackit_api::account;

use crate::cluster::Cluster;
use crate::estate::Estate;
use crate::service::Service;
use crate::{Ske, adopt, view};

#[async_trait]
impl Cloud for Ske {
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>> {
        let found = tokio::task::spawn_blocking(account::found).await.map_err(Error::internal)??;
        Ok(found.into_iter().map(|found| FoundAccount { name: crate::ID.into(), ..found }).collect())
    }

    async fn estimate(&self, draft: &ClusterSpec, _account: &AccountFields) -> Result<Estimate> {
        Ok(view::estimate(draft))
    }

    async fn view(&self, subject: &Subject) -> Result<CloudView> {
        let estate = Estate::read(&self.service(subject.account.as_ref())?, subject).await?;
        Ok(view::of_record(&estate, &subject.spec))
    }

    async fn survey(&self, account: &AccountFields) -> Result<Survey> {
        let mut clusters: Vec<_> =
            self.service(Some(account))?.clusters().await?.iter().map(view::found).collect();
        clusters.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Survey { clusters, price_note: view::NO_PRICES.into(), ..Survey::default() })
    }

    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView> {
        Ok(view::of(&find(&self.service(Some(account))?, found).await?, None))
    }

    async fn delete_instances(&self, _account: &AccountFields, _found: &str, _ids: &[String]) -> Result<()> {
        Err(Error::conflict("SKE manages its nodes itself.", "Connect the cluster, and change its pools."))
    }

    async fn adopt(&self, account: &AccountFields, found: &str) -> Result<Adoption> {
        let service = self.service(Some(account))?;
        adopt::adopt(&service, &find(&service, found).await?).await
    }
}

/// By the survey's id, or by the name that a person gave.
async fn find(service: &Service, found: &str) -> Result<Cluster> {
    let mut clusters = service.clusters().await?.into_iter();
    clusters.find(|cluster| cluster.found_id() == found || cluster.name == found).ok_or_else(|| {
        let message = format!("The project has no SKE cluster {}.", quoted(found));
        Error::new(ErrorCode::NotFound, message, "List the account's clusters again.")
    })
}
