//! Prices. One that is not known is `None`, never zero.

use std::fmt;

pub use rust_decimal::Decimal;
use rust_decimal::RoundingStrategy;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Money {
    /// Exact, and so a string in JSON.
    #[ts(type = "string")]
    pub amount: Decimal,
    /// An ISO 4217 code.
    pub currency: String,
}

impl Money {
    pub fn new(amount: Decimal, currency: &str) -> Self {
        Self { amount: amount.normalize(), currency: currency.into() }
    }

    pub fn times(&self, quantity: u32) -> Option<Self> {
        Some(Self::new(self.amount.checked_mul(quantity.into())?, &self.currency))
    }

    /// `None` for two currencies.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let amount = self.amount.checked_add(other.amount).filter(|_| self.currency == other.currency)?;
        Some(Self::new(amount, &self.currency))
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&Self::new(-other.amount, &other.currency))
    }

    /// `None` if any part is unknown, since the rest would pass for the whole.
    pub fn total<'a>(currency: &str, parts: impl IntoIterator<Item = Option<&'a Self>>) -> Option<Self> {
        parts.into_iter().try_fold(Self::new(Decimal::ZERO, currency), |sum, part| sum.plus(part?))
    }
}

/// To the cent, as `12.50 EUR`.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cents = self.amount.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero);
        write!(f, "{cents:.2} {}", self.currency)
    }
}

/// What a spec would cost.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Estimate {
    pub items: Vec<PriceItem>,
    pub monthly: Option<Money>,
    /// What the prices include and leave out, in full sentences.
    pub note: String,
    /// A few words for beside the total, such as the price in the account's own currency.
    #[serde(default)]
    pub aside: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PriceItem {
    pub title: String,
    pub quantity: u32,
    /// For the whole quantity.
    pub monthly: Option<Money>,
}
