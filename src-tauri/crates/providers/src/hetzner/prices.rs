//! What a spec would cost, and what a thing costs. All prices are for a month and include the account's VAT.

use keelyard_model::{ClusterSpec, Decimal, Estimate, Money, PriceItem, text};
use serde::Deserialize;

use super::catalogue::{Amount, Catalogue, Priced};
use super::objects::{Kind, Object};
use super::settings::{self, ApiAccess};

pub const NO_PRICES: &str = "Hetzner did not give its prices.";

#[derive(Deserialize)]
pub struct PriceList {
    pub currency: String,
    vat_rate: Decimal,
    primary_ips: Vec<Priced>,
    floating_ips: Vec<Priced>,
    volume: PerGigabyte,
    image: PerGigabyte,
    server_backup: Surcharge,
}

#[derive(Deserialize)]
struct PerGigabyte {
    price_per_gb_month: Amount,
}

#[derive(Deserialize)]
struct Surcharge {
    percentage: Decimal,
}

impl PriceList {
    pub fn note(&self) -> String {
        let vat = match self.vat_rate.normalize() {
            rate if rate.is_zero() => "No VAT is charged".into(),
            rate => format!("Prices include {rate}% VAT"),
        };
        format!(
            "{vat}. Hetzner bills by the hour, up to the monthly price. Traffic beyond the allowance is extra."
        )
    }

    pub fn money(&self, amount: Decimal) -> Money {
        Money::new(amount, &self.currency)
    }

    fn ipv4(&self, location: &str) -> Option<Decimal> {
        address_price(&self.primary_ips, "ipv4", location)
    }

    /// `with_address` adds a server's own IPv4 address, which Hetzner bills apart.
    pub fn of(&self, object: &Object, with_address: bool) -> Option<Money> {
        let location = object.location();
        let of_type = || object.server_type.as_ref()?.monthly(location);
        let amount = match object.kind {
            Kind::Server => {
                let backups = if object.backup_window.is_some() {
                    self.server_backup.percentage
                } else {
                    Decimal::ZERO
                };
                let address = if with_address { self.ipv4(location)? } else { Decimal::ZERO };
                let factor = Decimal::ONE.checked_add(backups / Decimal::ONE_HUNDRED)?;
                of_type()?.checked_mul(factor)?.checked_add(address)?
            }
            Kind::Balancer => of_type()?,
            Kind::PrimaryIp if object.is_billed() => self.ipv4(location)?,
            Kind::FloatingIp => address_price(&self.floating_ips, &object.r#type, location)?,
            Kind::Volume => self.volume.price_per_gb_month.gross.checked_mul(object.gigabytes()?)?,
            Kind::Snapshot => self.image.price_per_gb_month.gross.checked_mul(object.gigabytes()?)?,
            _ => return None,
        };
        Some(self.money(amount))
    }
}

fn address_price(types: &[Priced], name: &str, location: &str) -> Option<Decimal> {
    types.iter().find(|found| found.name == name)?.monthly(location)
}

pub fn estimate(draft: &ClusterSpec, catalogue: &Catalogue) -> Estimate {
    let (location, prices) = (&settings::location(draft), catalogue.prices.as_ref());
    let item = |title: String, quantity: u32, each: Option<Decimal>| {
        let monthly = prices.zip(each).and_then(|(prices, each)| prices.money(each).times(quantity));
        PriceItem { title, quantity, monthly }
    };
    let (mut items, mut addresses) = (Vec::new(), 0u32);
    for pool in &draft.pools {
        let (count, name) = (pool.count.unwrap_or(0), settings::machine_type(pool));
        let each = catalogue.server_type(&name).and_then(|found| found.priced.monthly(location));
        items.push(item(text::one_line(format!("{} {name}", pool.name).trim()), count, each));
        if settings::has_public_address(pool).unwrap_or(true) {
            addresses = addresses.saturating_add(count);
        }
    }
    items.push(item("IPv4 address".into(), addresses, prices.and_then(|prices| prices.ipv4(location))));
    if settings::api_access(draft) != Ok(ApiAccess::PrimaryIp) {
        let each = catalogue.balancer_type(location).and_then(|found| found.monthly(location));
        items.push(item("API load balancer".into(), 1, each));
    }
    items.retain(|item| item.quantity > 0);
    let monthly = prices
        .and_then(|prices| Money::total(&prices.currency, items.iter().map(|item| item.monthly.as_ref())));
    let later = "So are balancers and volumes that the cluster orders later.";
    Estimate {
        aside: None,
        items,
        monthly,
        note: prices.map_or(NO_PRICES.into(), |prices| format!("{} {later}", prices.note())),
    }
}
