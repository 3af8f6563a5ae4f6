//! What a spec would cost, and how that differs from now.

use std::time::Duration;

use keelyard_model::{CloudView, ClusterSpec, Error, Estimate, Money, Quote, Result};

use crate::{App, within};

const PATIENCE: Duration = Duration::from_secs(30);

impl App {
    /// Takes a half-filled draft too. `None` where the provider bills nothing, or no account is chosen yet.
    pub async fn estimate(&self, draft: &ClusterSpec) -> Result<Option<Estimate>> {
        let provider = self.journal.provider(&draft.provider)?;
        let (Some(cloud), Some(_)) = (provider.cloud(), &draft.account) else { return Ok(None) };
        let account = self.journal.account_fields(self.account_of(draft).await?.as_ref()).await?;
        cloud.estimate(draft, &account.unwrap_or_default()).await.map(Some)
    }

    /// Never fails, as a missing price must not stand in the way of a change: the estimate then has no
    /// total, and its note says why.
    pub async fn quote(&self, spec: &ClusterSpec) -> Quote {
        let (estimate, before) = tokio::join!(
            within(PATIENCE, "The cloud", self.estimate(spec)),
            within(PATIENCE, "The cloud", self.monthly_now(spec))
        );
        let unpriced = |error: Error| Some(Estimate { note: error.message, ..Estimate::default() });
        let (estimate, monthly_before) = (estimate.unwrap_or_else(unpriced), before.ok().flatten());
        let after = estimate.as_ref().and_then(|estimate| estimate.monthly.as_ref());
        let monthly_change =
            after.zip(monthly_before.as_ref()).and_then(|(after, before)| after.minus(before));
        Quote { estimate, monthly_before, monthly_change }
    }

    async fn monthly_now(&self, spec: &ClusterSpec) -> Result<Option<Money>> {
        if self.is_unbilled(&spec.provider) {
            return Ok(None);
        }
        match self.store.cluster_named(&spec.name).await? {
            Some(record) if record.spec.is_some() && self.is_at_cloud(&record) => {
                Ok(monthly_of_spec(&self.read_cloud(&record).await?))
            }
            _ => Ok(None),
        }
    }
}

/// Without what the cluster's controllers made, which no estimate holds either.
fn monthly_of_spec(view: &CloudView) -> Option<Money> {
    let mut prices = view.monthly.iter().chain(view.resources.iter().flat_map(|resource| &resource.monthly));
    let counted = view.resources.iter().filter(|resource| resource.billed && resource.follows_spec);
    Money::total(&prices.next()?.currency, counted.map(|resource| resource.monthly.as_ref()))
}
