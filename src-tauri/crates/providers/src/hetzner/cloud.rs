//! What can be told about a project through Hetzner's API alone.

use async_trait::async_trait;
use keelyard_model::{CloudView, ClusterSpec, Error, Estimate, Result, Survey};
use keelyard_operations::{AccountFields, Cloud, FoundAccount, Subject};

use super::catalogue::Catalogue;
use super::estate::Estate;
use super::prices::PriceList;
use super::survey::{self, Sorted};
use super::{Hetzner, account, prices, view};

#[async_trait]
impl Cloud for Hetzner {
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>> {
        tokio::task::spawn_blocking(account::found).await.map_err(Error::internal)?
    }

    async fn estimate(&self, draft: &ClusterSpec, account: &AccountFields) -> Result<Estimate> {
        Ok(prices::estimate(draft, &*self.api(Some(account))?.catalogue().await?))
    }

    async fn view(&self, subject: &Subject) -> Result<CloudView> {
        let api = self.api(subject.account.as_ref())?;
        let (estate, catalogue) = tokio::join!(Estate::read(&api, subject), api.catalogue());
        Ok(view::of(subject, &estate?, price_list(catalogue.as_deref())))
    }

    async fn survey(&self, account: &AccountFields) -> Result<Survey> {
        let api = self.api(Some(account))?;
        let (sorted, catalogue) = tokio::join!(Sorted::read(&api), api.catalogue());
        Ok(sorted?.survey(price_list(catalogue.as_deref())))
    }

    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView> {
        let api = self.api(Some(account))?;
        let (sorted, catalogue) = tokio::join!(Sorted::read(&api), api.catalogue());
        sorted?.view(found, price_list(catalogue.as_deref()))
    }

    async fn delete_instances(&self, account: &AccountFields, found: &str, ids: &[String]) -> Result<()> {
        survey::delete_instances(&self.api(Some(account))?, found, ids).await
    }
}

/// What exists is worth showing even without its price.
fn price_list<'a>(catalogue: Result<&'a Catalogue, &Error>) -> Option<&'a PriceList> {
    catalogue.ok()?.prices.as_ref()
}
