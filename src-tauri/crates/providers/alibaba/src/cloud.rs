//! What can be told about an account through Alibaba Cloud's API alone.

use async_trait::async_trait;
use keelyard_model::{CloudView, ClusterSpec, Error, Estimate, Result, Survey};
use keelyard_operations::{AccountFields, Adoption, Cloud, FoundAccount, Subject};

use crate::api::Api;
use crate::estate::Estate;
use crate::{Alibaba, adoption, profiles, survey, view};

#[async_trait]
impl Cloud for Alibaba {
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>> {
        tokio::task::spawn_blocking(profiles::found).await.map_err(Error::internal)?
    }

    async fn estimate(&self, draft: &ClusterSpec, _: &AccountFields) -> Result<Estimate> {
        Ok(view::estimate(draft))
    }

    async fn view(&self, subject: &Subject) -> Result<CloudView> {
        let (api, record) = self.open(subject).await?;
        let estate = Estate::read(&api, &subject.id, &subject.spec.name, record).await?;
        Ok(show(&api, &estate, Some(&subject.spec)).await)
    }

    async fn survey(&self, account: &AccountFields) -> Result<Survey> {
        survey::of(&self.client.api(Some(account))?).await
    }

    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView> {
        let (api, cluster) = survey::find(&self.client.api(Some(account))?, found).await?;
        let estate = Estate { clusters: vec![cluster], ..Estate::default() }.filled(&api).await?;
        Ok(show(&api, &estate, None).await)
    }

    async fn delete_instances(&self, _: &AccountFields, _: &str, _: &[String]) -> Result<()> {
        Err(Error::conflict(
            "ACK replaces a worker that is deleted.",
            "Connect the cluster, and lower its pool's count.",
        ))
    }

    async fn adopt(&self, account: &AccountFields, found: &str) -> Result<Adoption> {
        let (api, cluster) = survey::find(&self.client.api(Some(account))?, found).await?;
        adoption::of(&api, cluster).await
    }
}

/// Where the workers cannot be listed, each pool's summary stands in for them.
async fn show(api: &Api, estate: &Estate, spec: Option<&ClusterSpec>) -> CloudView {
    let nodes = match estate.cluster() {
        Some(cluster) => api.nodes(&cluster.cluster_id).await.unwrap_or_default(),
        None => Vec::new(),
    };
    view::of(estate, &nodes, spec)
}
