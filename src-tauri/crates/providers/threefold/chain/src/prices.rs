//! What contracts cost, worked out as the chain bills them.

use keelyard_model::Decimal;

const GIB: u64 = 1 << 30;
const HOURS_A_MONTH: u32 = 720;
const DAYS_A_MONTH: u32 = 30;
/// By the tenths of a month that the balance covers, the largest first.
const DISCOUNTS: [(i64, u32); 4] = [(180, 60), (60, 40), (30, 30), (15, 20)];

/// What one contract reserves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub cores: u32,
    pub memory_bytes: u64,
    /// With the root disk.
    pub ssd_bytes: u64,
    pub hdd_bytes: u64,
    pub public_ipv4s: u32,
}

impl Resources {
    /// Compute units.
    pub fn cu(&self) -> Decimal {
        let by = |gib: u64, cores: u32| {
            ratio(self.memory_bytes, gib * GIB).max(ratio(self.cores.into(), cores.into()))
        };
        by(4, 2).min(by(8, 1)).min(by(2, 4)).normalize()
    }

    /// Storage units.
    pub fn su(&self) -> Decimal {
        (ratio(self.ssd_bytes, 200 * GIB) + ratio(self.hdd_bytes, 1200 * GIB)).normalize()
    }
}

fn ratio(amount: u64, unit: u64) -> Decimal {
    Decimal::from(amount) / Decimal::from(unit)
}

/// The pricing policy, in 10^-7 USD: an hour of each unit, and a GB of public traffic (`nu`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prices {
    pub cu: u32,
    pub su: u32,
    pub nu: u32,
    pub ipu: u32,
    /// Thousandths of a USD for a TFT, as billed.
    pub tft_millis: u32,
}

impl Prices {
    /// Before any discount.
    pub fn monthly_usd(&self, resources: &Resources) -> Decimal {
        let addresses = Decimal::from(resources.public_ipv4s) * usd(self.ipu);
        let hourly = resources.cu() * usd(self.cu) + resources.su() * usd(self.su) + addresses;
        (hourly * Decimal::from(HOURS_A_MONTH)).normalize()
    }

    pub fn usd_per_gb(&self) -> Decimal {
        usd(self.nu).normalize()
    }

    pub fn usd_per_tft(&self) -> Decimal {
        Decimal::new(self.tft_millis.into(), 3).normalize()
    }

    /// `None` while the chain has no price for TFT.
    pub fn in_tft(&self, usd: Decimal) -> Option<Decimal> {
        usd.checked_div(self.usd_per_tft()).map(|tft| tft.normalize())
    }
}

fn usd(units: u32) -> Decimal {
    Decimal::new(units.into(), 7)
}

pub fn discount_percent(balance_tft: Decimal, monthly_tft: Decimal) -> u32 {
    let months = balance_tft.checked_div(monthly_tft).unwrap_or_default();
    DISCOUNTS.iter().find(|(tenths, _)| months >= Decimal::new(*tenths, 1)).map_or(0, |(_, percent)| *percent)
}

/// With the discount shrinking as the balance does. `None` if nothing is spent.
pub fn days_covered(balance_tft: Decimal, monthly_tft: Decimal) -> Option<Decimal> {
    let (mut undiscounted, mut months) = (balance_tft.checked_div(monthly_tft)?, Decimal::ZERO);
    for (tenths, percent) in DISCOUNTS {
        let above = (undiscounted - Decimal::new(tenths, 1)).max(Decimal::ZERO);
        months = months.checked_add(above.checked_div(Decimal::new((100 - percent).into(), 2))?)?;
        undiscounted -= above;
    }
    Some(months.checked_add(undiscounted)?.checked_mul(DAYS_A_MONTH.into())?.normalize())
}
