//! Prices in words. One that is not known says so, and is never a zero.

use std::time::Duration;

use keelyard_model::{CloudLink, CloudResource, Cluster, Money, Operation, Quote, Result, Timestamp};

use crate::Cli;
use crate::output::{ago, note, price_table};

/// An open window refreshes costs more often than this.
const FRESH: Duration = Duration::from_hours(2);

impl Cli {
    /// A cloud on the user's own hardware has no prices, so none is shown or missed.
    pub fn is_priced(&self, provider: &str) -> bool {
        !self.app.is_unbilled(provider)
    }

    pub async fn is_account_priced(&self, account: &str) -> Result<bool> {
        Ok(self.provider_of_account(account).await?.is_none_or(|info| !info.is_unbilled))
    }

    /// False too for one that is at no cloud.
    pub async fn is_cluster_priced(&self, cluster: &Cluster) -> Result<bool> {
        match &cluster.cloud {
            Some(link) => self.is_account_priced(&link.account).await,
            None => Ok(false),
        }
    }

    /// To put prices beside what a plan removes, which must not depend on having them.
    pub async fn priced_resources(&self, cluster: &Cluster) -> Vec<CloudResource> {
        if !self.is_cluster_priced(cluster).await.unwrap_or_default() {
            return Vec::new();
        }
        self.app.cloud_resources(&cluster.id).await.unwrap_or_default()
    }

    pub async fn note_cost_after(&self, operation: &Operation) {
        if let Ok(Cluster { cloud: Some(link), forgotten_at, .. }) =
            self.app.cluster(&operation.cluster_id).await
            && link.checked_at >= operation.finished_at
            && let Some(monthly) = link.monthly
        {
            note(match forgotten_at {
                Some(_) => format!("What was kept costs {monthly} a month; see `keelyard list --forgotten`."),
                None => format!("{} now costs {monthly} a month.", operation.cluster_name),
            });
        }
    }
}

pub fn price(monthly: Option<&Money>) -> String {
    monthly.map_or_else(|| "not available".into(), Money::to_string)
}

pub fn a_month(monthly: Option<&Money>) -> String {
    monthly.map_or_else(|| "price not available".into(), |monthly| format!("{monthly} a month"))
}

/// What the prices include and leave out.
pub fn note_lines(note: &str, is_priced: bool) -> Vec<String> {
    note.lines().filter(|_| is_priced).map(str::to_owned).collect()
}

/// With its age, once that matters.
pub fn last_known(link: &CloudLink) -> Option<String> {
    let age = link.checked_at.filter(|at| *at + FRESH < Timestamp::now()).map(|at| format!(" ({})", ago(at)));
    Some(format!("{}{}", link.monthly.as_ref()?, age.unwrap_or_default()))
}

/// `None` where nothing is billed.
pub fn summary(quote: &Quote) -> Option<String> {
    let estimate = quote.estimate.as_ref()?;
    let after = estimate.monthly.as_ref();
    let aside = estimate.aside.as_ref().map(|aside| format!(" ({aside})")).unwrap_or_default();
    let change = match (&quote.monthly_before, &quote.monthly_change) {
        (_, Some(change)) if change.amount.is_zero() => ", as now".into(),
        (Some(before), Some(change)) => {
            let direction = if change.amount.is_sign_negative() { "less" } else { "more" };
            format!(
                ", {} {direction} than the {before} now",
                Money::new(change.amount.abs(), &change.currency)
            )
        }
        _ => String::new(),
    };
    Some(after.map_or_else(
        || "Price not available.".into(),
        |after| format!("Price: {after} a month{aside}{change}."),
    ))
}

pub fn quote_lines(quote: &Quote, is_priced: bool) -> Vec<String> {
    let Some(estimate) = &quote.estimate else { return Vec::new() };
    let row = |item: &keelyard_model::PriceItem| {
        vec![item.title.clone(), item.quantity.to_string(), price(item.monthly.as_ref())]
    };
    let items = price_table(&["ITEM", "COUNT", "MONTHLY"], estimate.items.iter().map(row), is_priced);
    let total = summary(quote).filter(|_| is_priced);
    items.into_iter().chain(total).chain(note_lines(&estimate.note, is_priced)).collect()
}
