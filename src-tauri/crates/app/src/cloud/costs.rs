//! The last known monthly cost, which lets the fleet show one without asking any cloud.

use std::time::Duration;

use keelyard_model::{ClusterId, FleetCost, Money, Result, Timestamp};
use keelyard_store::ClusterRecord;

use super::is_gone;
use crate::{App, within};

const PATIENCE: Duration = Duration::from_secs(30);
/// Each write makes the window read again, and a read may lead to a write.
const REWRITE_AFTER: Duration = Duration::from_secs(60);

impl App {
    /// Whether the provider is a cloud on the user's own hardware, where no price is shown or missed.
    pub fn is_unbilled(&self, provider: &str) -> bool {
        self.journal.provider(provider).is_ok_and(|provider| provider.info().is_unbilled)
    }

    /// Of the clusters that are billed. Asks no cloud, and needs no vault.
    pub async fn fleet_cost(&self) -> Result<FleetCost> {
        let mut cost = FleetCost::default();
        let (accounts, mut records) = (self.accounts().await?, self.store.clusters().await?);
        let is_unbilled = |record: &ClusterRecord| {
            let account = accounts.iter().find(|account| record.account.as_ref() == Some(&account.id));
            account.is_some_and(|account| self.is_unbilled(&account.provider))
        };
        records.retain(|record| self.is_at_cloud(record) && !is_unbilled(record));
        for record in records {
            cost.clusters += 1;
            let Some(monthly) = record.cluster.cloud.and_then(|link| link.monthly) else {
                cost.unpriced += 1;
                continue;
            };
            match cost.monthly.iter_mut().find_map(|sum| Some((sum.plus(&monthly)?, sum))) {
                Some((raised, sum)) => *sum = raised,
                None => cost.monthly.push(monthly),
            }
        }
        cost.monthly.sort_by(|a, b| a.currency.cmp(&b.currency));
        Ok(cost)
    }

    /// Says whether the cloud answered. If not, the old figure stays, with its age.
    pub(crate) async fn refresh_cost(&self, id: &ClusterId) -> bool {
        let record = self.store.cluster(id).await.ok().filter(|record| self.is_at_cloud(record));
        let Some(record) = record else { return false };
        let read = within(PATIENCE, "The cloud", self.read_cloud(&record)).await;
        match read {
            Err(error) if !is_gone(&record, &error) => {
                tracing::warn!(cluster = %id, code = ?error.code, "a cost was not read");
                false
            }
            _ => true,
        }
    }

    /// `None` too if an operation has run since, as when a process ended before it could store the cost.
    pub(crate) async fn cost_read_at(&self, record: &ClusterRecord) -> Result<Option<Timestamp>> {
        let operation = self.store.latest_operation(record.id()).await?;
        let checked_at = record.cluster.cloud.as_ref().and_then(|link| link.checked_at);
        let is_after =
            |at: &Timestamp| operation.is_none_or(|latest| latest.finished_at.is_some_and(|end| end <= *at));
        Ok(checked_at.filter(is_after))
    }

    /// The figure is a convenience, so failing to store it fails nothing. An old one is better than none.
    pub(super) async fn remember_cost(&self, asked: &ClusterRecord, monthly: Option<&Money>, at: Timestamp) {
        let save = async {
            let mut change = self.store.change().await?;
            let now = change.cluster(asked.id()).await?;
            let is_same_link = now.account == asked.account && now.found() == asked.found();
            let is_news = now.cluster.cloud.is_some_and(|known| match known.checked_at {
                Some(last) if known.monthly.as_ref() == monthly => at > last + REWRITE_AFTER,
                Some(_) if monthly.is_none() => false,
                // A slow read must not overwrite a later one, unless the clock has been set back since.
                Some(last) => at > last || last > Timestamp::now(),
                None => true,
            });
            if is_same_link && is_news {
                change.save_cost(asked.id(), monthly, at).await?;
            }
            change.commit().await
        };
        if let Err(error) = save.await {
            tracing::warn!(%error, "a cost was not stored");
        }
    }
}
