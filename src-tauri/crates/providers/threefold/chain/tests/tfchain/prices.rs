use keelyard_model::Decimal;
use keelyard_tfchain::{Prices, Resources, days_covered, discount_percent};
use serde_json::Value;

use crate::support::{cases, vectors};

const GIB: u64 = 1 << 30;

fn exactly(number: impl ToString) -> Decimal {
    number.to_string().parse().unwrap()
}

#[test]
fn units_are_the_official_calculators() {
    let bytes = |gib: &Value| (exactly(gib) * Decimal::from(GIB)).try_into().unwrap();
    for case in cases(&vectors("pricing_units")["cases"]) {
        let resources = Resources {
            cores: exactly(&case["cru"]).try_into().unwrap(),
            memory_bytes: bytes(&case["mru"]),
            ssd_bytes: bytes(&case["sru"]),
            hdd_bytes: bytes(&case["hru"]),
            public_ipv4s: 0,
        };
        assert_eq!((resources.cu(), resources.su()), (exactly(&case["cu"]), exactly(&case["su"])));
    }
    assert_eq!(Resources { hdd_bytes: 600 * GIB, ..Resources::default() }.su(), exactly("0.5"));
}

#[test]
fn a_month_costs_what_the_policy_says() {
    let prices = Prices { cu: 100_000, su: 50_000, nu: 15_000, ipu: 40_000, tft_millis: 50 };
    let machine =
        Resources { cores: 2, memory_bytes: 4 * GIB, ssd_bytes: 22 * GIB, hdd_bytes: 0, public_ipv4s: 1 };
    let usd = prices.monthly_usd(&machine);
    assert_eq!((usd, prices.in_tft(usd)), (exactly("10.476"), Some(exactly("209.52"))));
    assert_eq!(prices.usd_per_gb(), exactly("0.0015"));
    assert_eq!(Prices { tft_millis: 0, ..prices }.in_tft(usd), None);

    let (many, much) = (u32::MAX, u64::MAX);
    let most =
        Resources { cores: many, memory_bytes: much, ssd_bytes: much, hdd_bytes: much, public_ipv4s: many };
    assert!(Prices { cu: many, su: many, ipu: many, ..prices }.monthly_usd(&most) > usd);
}

#[test]
fn the_discount_follows_the_balance() {
    let monthly = exactly(100);
    for (balance, percent) in [(0, 0), (149, 0), (150, 20), (299, 20), (300, 30), (600, 40), (1800, 60)] {
        assert_eq!(discount_percent(exactly(balance), monthly), percent);
    }
    assert_eq!(days_covered(exactly(100), monthly), Some(exactly(30)));
    // 80 TFT at 20% off last a month, and the last 150 a month and a half.
    assert_eq!(days_covered(exactly(230), monthly), Some(exactly(75)));
    assert_eq!(days_covered(exactly(100), Decimal::ZERO), None);
}
