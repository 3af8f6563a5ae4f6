//! Prices in words. One that is not known says so, and is never a zero.

use std::time::Duration;

use keelyard_model::{CloudLink, CloudResource, Cluster, Money, Operation, Quote, Timestamp};

use crate::Cli;
use crate::output::{ago, note, table};

/// An open window refreshes costs more often than this.
const FRESH: Duration = Duration::from_hours(2);

impl Cli {
    /// To put prices beside what a plan removes, which must not depend on having them.
    pub async fn priced_resources(&self, cluster: &Cluster) -> Vec<CloudResource> {
        if cluster.cloud.is_none() {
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

/// With its age, once that matters.
pub fn last_known(link: &CloudLink) -> Option<String> {
    let age = link.checked_at.filter(|at| *at + FRESH < Timestamp::now()).map(|at| format!(" ({})", ago(at)));
    Some(format!("{}{}", link.monthly.as_ref()?, age.unwrap_or_default()))
}

/// `None` where nothing is billed.
pub fn summary(quote: &Quote) -> Option<String> {
    let after = quote.estimate.as_ref()?.monthly.as_ref();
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
    Some(
        after.map_or_else(
            || "Price not available.".into(),
            |after| format!("Price: {after} a month{change}."),
        ),
    )
}

pub fn quote_lines(quote: &Quote) -> Vec<String> {
    let Some(estimate) = &quote.estimate else { return Vec::new() };
    let row = |item: &keelyard_model::PriceItem| {
        vec![item.title.clone(), item.quantity.to_string(), price(item.monthly.as_ref())]
    };
    let items = table(&["ITEM", "COUNT", "MONTHLY"], estimate.items.iter().map(row));
    items.into_iter().chain(summary(quote)).chain(estimate.note.lines().map(str::to_owned)).collect()
}
