//! What can be told about a Harvester through its API alone.

use async_trait::async_trait;
use keelyard_access::Connection;
use keelyard_model::{CloudView, ClusterSpec, Error, Estimate, Result, Survey, Timestamp};
use keelyard_operations::{AccountFields, Cloud, FoundAccount, Issuer, Subject};

use crate::estate::Estate;
use crate::site::Site;
use crate::{Harvester, survey, view};

#[async_trait]
impl Cloud for Harvester {
    async fn found_accounts(&self) -> Result<Vec<FoundAccount>> {
        Ok(Vec::new())
    }

    async fn accounts_in(&self, name: &str, cluster: &Connection) -> Result<Vec<FoundAccount>> {
        self.client.accounts_in(name, cluster).await
    }

    fn account_expiry(&self, account: &AccountFields) -> Option<Timestamp> {
        keelyard_harvester_api::account_expiry(account)
    }

    fn platform_addresses(&self, account: &AccountFields) -> Vec<String> {
        keelyard_harvester_api::platform_addresses(account)
    }

    fn issuer(&self) -> Option<&dyn Issuer> {
        Some(&self.credentials)
    }

    async fn estimate(&self, draft: &ClusterSpec, _: &AccountFields) -> Result<Estimate> {
        Ok(view::estimate(draft))
    }

    async fn view(&self, subject: &Subject) -> Result<CloudView> {
        let site = Site::open(&self.client, subject).await?;
        Ok(view::of(&site, &Estate::read(&site).await?))
    }

    async fn survey(&self, account: &AccountFields) -> Result<Survey> {
        survey::survey(&self.client.api(account)?).await
    }

    async fn view_found(&self, account: &AccountFields, found: &str) -> Result<CloudView> {
        survey::view_found(&self.client.api(account)?, found).await
    }

    async fn delete_instances(&self, _: &AccountFields, _: &str, _: &[String]) -> Result<()> {
        let action = "Delete them with the tool that made them, or in Harvester.";
        Err(Error::conflict("Keelyard deletes no VMs of a cluster that it only found.", action))
    }
}
