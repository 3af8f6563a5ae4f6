//! Prices, all invented. Amounts are net cents a month in the cheapest location.

use serde_json::{Value, json};

use super::catalogue::Catalogue;
use super::locations::{LOCATIONS, Location};
use super::project::merged;

pub(super) const INCLUDED_TRAFFIC: u64 = 20 << 40;
const VAT_PERCENT: u64 = 19;
/// Fewer than a month has, so that the monthly price is a cap and not 730 times the hourly one.
const BILLED_HOURS: u64 = 625;

/// From millionths of the currency.
fn amount(net: u64) -> Value {
    let decimal = |millionths: u64| format!("{}.{:06}0000", millionths / 1_000_000, millionths % 1_000_000);
    json!({"net": decimal(net), "gross": decimal(net * (100 + VAT_PERCENT) / 100)})
}

fn by_the_hour(location: &Location, cents: u64) -> Value {
    let monthly = cents * 100 * location.price_percent;
    json!({"location": location.name, "price_hourly": amount(monthly / BILLED_HOURS), "price_monthly": amount(monthly)})
}

pub(super) fn with_traffic(location: &Location, cents: u64) -> Value {
    let traffic = json!({"included_traffic": INCLUDED_TRAFFIC, "price_per_tb_traffic": amount(1_000_000)});
    merged(by_the_hour(location, cents), traffic)
}

pub(super) fn pricing(catalogue: &Catalogue) -> Value {
    let summaries = |types: &[Value]| -> Value {
        types.iter().map(|it| json!({"id": it["id"], "name": it["name"], "prices": it["prices"]})).collect()
    };
    let primary = |cents| LOCATIONS.iter().map(|location| by_the_hour(location, cents)).collect::<Value>();
    let floating = |cents: u64| -> Value {
        LOCATIONS
            .iter()
            .map(|it| json!({"location": it.name, "price_monthly": amount(cents * 10_000)}))
            .collect()
    };
    json!({"pricing": {
        "currency": "EUR",
        "vat_rate": format!("{VAT_PERCENT}.00"),
        "primary_ips": [{"type": "ipv4", "prices": primary(50)}, {"type": "ipv6", "prices": primary(0)}],
        "floating_ips": [{"type": "ipv4", "prices": floating(300)}, {"type": "ipv6", "prices": floating(100)}],
        "floating_ip": {"price_monthly": amount(3_000_000)},
        "image": {"price_per_gb_month": amount(10_000)},
        "volume": {"price_per_gb_month": amount(50_000)},
        "server_backup": {"percentage": "20.00"},
        "server_types": summaries(&catalogue.server_types),
        "load_balancer_types": summaries(&catalogue.balancer_types),
    }})
}
