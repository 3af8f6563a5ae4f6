//! What a spec would cost by the chain's pricing policy, and how long the balance would last.

use keelyard_model::{ClusterSpec, Decimal, Estimate, Money, PriceItem, Result, text};
use keelyard_tfchain::{Prices, Resources, days_covered, discount_percent};

use crate::grid::Grid;
use crate::pools::{CORES, DISK_GIB, MEMORY_GIB};
use crate::settings::Settings;

pub const USD: &str = "USD";

pub fn monthly(prices: &Prices, resources: &Resources) -> Money {
    Money::new(prices.monthly_usd(resources), USD)
}

/// Rounded down, so that a balance never looks larger than it is.
pub fn tft(amount: Decimal) -> String {
    format!("{} TFT", amount.trunc_with_scale(2).normalize())
}

pub fn note(prices: &Prices) -> String {
    format!(
        "Prices are the chain's, for 720 hours, and are billed hourly in TFT at {} USD each. They leave out \
         public traffic, at {} USD a GB, and the discount of 20 to 60% for a balance that covers 1.5 to 18 \
         months. Machines on a node that the twin rents cost less than shown.",
        prices.usd_per_tft().normalize(),
        prices.usd_per_gb().normalize()
    )
}

pub async fn estimate(grid: &Grid, draft: &ClusterSpec) -> Result<Estimate> {
    let block = &grid.block;
    let (balance, prices) = tokio::try_join!(block.balance(grid.twin.account), block.prices())?;
    let (settings, faults) = Settings::read_draft(draft);
    let mut items = Vec::new();
    for (index, pool) in settings.pools.iter().enumerate() {
        let is_faulty =
            |key| faults.iter().any(|it| it.field == Some(format!("pools.{index}.settings.{key}")));
        let is_sized = ![CORES, MEMORY_GIB, DISK_GIB].into_iter().any(is_faulty);
        let is_counted = draft.pools.get(index).is_none_or(|written| written.count.is_some());
        let size = if is_sized { pool.shape.describe() } else { "Machine".into() };
        let each = monthly(&prices, &Resources { public_ipv4s: 0, ..pool.shape.resources() });
        items.push(PriceItem {
            title: text::one_line(&format!("{size} ({})", pool.name)),
            quantity: pool.count,
            monthly: each.times(pool.count).filter(|_| is_sized && is_counted),
        });
    }
    let public = settings.pools.iter().filter(|pool| pool.shape.public_ipv4);
    let quantity = public.map(|pool| pool.count).fold(0, u32::saturating_add);
    if quantity > 0 {
        let monthly =
            monthly(&prices, &Resources { public_ipv4s: 1, ..Resources::default() }).times(quantity);
        items.push(PriceItem { title: "Public IPv4".into(), quantity, monthly });
    }
    let total = Money::total(USD, items.iter().map(|item| item.monthly.as_ref()));
    let in_tft = total.as_ref().and_then(|total| prices.in_tft(total.amount));
    let mut note = note(&prices);
    if let Some(percent @ 1..) = in_tft.map(|monthly| discount_percent(balance.free_tft(), monthly)) {
        note += &format!(" For this cluster alone, today's balance would earn at least {percent}%.");
    }
    let aside = in_tft.and_then(|monthly| aside(balance.usable(), monthly));
    if aside.is_some() {
        note += " The twin's other contracts use the balance up sooner.";
    }
    Ok(Estimate { items, monthly: total, note, aside })
}

fn aside(balance: Decimal, monthly: Decimal) -> Option<String> {
    let days = usize::try_from(days_covered(balance, monthly)?.trunc()).unwrap_or(usize::MAX);
    let time = match days {
        0 => "under a day".into(),
        1..=90 => text::count(days, "day"),
        91..=3650 => text::count(days / 30, "month"),
        _ => "over 10 years".into(),
    };
    Some(format!("{} a month; the balance lasts {time}", tft(monthly.round_dp(2))))
}
