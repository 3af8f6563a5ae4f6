use keelyard_model::ErrorCode;
use keelyard_model::quantity::Quantity;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MAX: i64 = i64::MAX;

fn values(text: &str) -> Option<(i64, i64)> {
    text.parse::<Quantity>().ok().map(|quantity| (quantity.whole(), quantity.milli()))
}

#[test]
fn every_form_gives_its_whole_and_milli_value() {
    for (text, whole, milli) in [
        ("0", 0, 0),
        ("-0.0Gi", 0, 0),
        ("+007", 7, 7_000),
        (" 2\n", 2, 2_000),
        ("250m", 1, 250),
        ("-250m", -1, -250),
        ("1500u", 1, 2),
        ("123456789n", 1, 124),
        (".5", 1, 500),
        ("5.", 5, 5_000),
        ("1.G", 1_000_000_000, 1_000_000_000_000),
        ("0.1", 1, 100),
        ("1.1Ki", 1_127, 1_126_400),
        ("1.5Gi", 1_610_612_736, 1_610_612_736_000),
        ("12e6", 12_000_000, 12_000_000_000),
        ("12E+2", 1_200, 1_200_000),
        ("12e-2", 1, 120),
        ("2E", 2_000_000_000_000_000_000, MAX),
        ("7Ei", 7 << 60, MAX),
        ("9007199254740993", 9_007_199_254_740_993, 9_007_199_254_740_993_000),
        ("1.000000000000000000000000000000000000000000001Ki", 1_025, 1_024_001),
        ("0.000000000000000000867361737988403547205962240695953369140625Ei", 1, 1_000),
    ] {
        assert_eq!(values(text), Some((whole, milli)), "{text}");
    }
}

#[test]
fn extremes_saturate_or_round_up() {
    let zeros = "0".repeat(100_000);
    for (text, expected) in [
        ("8Ei".into(), (MAX, MAX)),
        ("-1e19".into(), (-MAX, -MAX)),
        ("1e2147483647".into(), (MAX, MAX)),
        (format!("1e1{zeros}"), (MAX, MAX)),
        (format!("1e-1{zeros}"), (1, 1)),
        (format!("0e1{zeros}"), (0, 0)),
        (format!("1{zeros}Ei"), (MAX, MAX)),
        (format!("1{zeros}e-100000"), (1, 1_000)),
        (format!("0.{zeros}3e100001"), (3, 3_000)),
    ] {
        assert_eq!(values(&text), Some(expected), "{text:.30}");
    }
}

#[test]
fn arithmetic_is_exact_until_it_saturates() {
    let parse = |text: &str| text.parse::<Quantity>().unwrap();
    assert_eq!(parse("0.1") + parse("0.2"), parse("300m"));
    assert_eq!((parse("400u") + parse("600u")).milli(), 1);
    assert_eq!((parse("8Ei") + parse("8Ei")).whole(), MAX);
    assert!(parse("1G") < parse("1Gi"));
}

#[test]
fn other_text_is_refused() {
    for text in
        ["", "-", ".", "Gi", "1K", "1ki", "1 Gi", "1GiB", "1e", "1e1.5", "1e3m", "1,5", "1..2", "--1", "٣"]
    {
        let error = text.parse::<Quantity>().unwrap_err();
        assert_eq!(error.code, ErrorCode::Invalid);
        assert!(error.message.contains(&format!("\"{text}\"")), "{error}");
    }
}

#[test]
fn json_may_hold_strings_or_numbers() {
    let quantities: Vec<Quantity> = serde_json::from_str(r#"["1k", 2, -3, 0.1]"#).unwrap();
    let millis: Vec<_> = quantities.into_iter().map(Quantity::milli).collect();
    assert_eq!(millis, [1_000_000, 2_000, -3_000, 100]);
    assert!(serde_json::from_str::<Quantity>(r#""lots""#).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1024),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn values_match_integer_arithmetic(
        digits in 0..10_u128.pow(12),
        places in 0..12_usize,
        (suffix, times, over) in prop::sample::select(vec![
            ("n", 1_u128, 1_000_000_000_u128), ("u", 1, 1_000_000), ("m", 1, 1_000), ("", 1, 1), ("k", 1_000, 1),
            ("M", 10_u128.pow(6), 1), ("G", 10_u128.pow(9), 1), ("T", 10_u128.pow(12), 1),
            ("P", 10_u128.pow(15), 1), ("E", 10_u128.pow(18), 1), ("e-5", 1, 100_000), ("E4", 10_000, 1),
            ("Ki", 1 << 10, 1), ("Mi", 1 << 20, 1), ("Gi", 1 << 30, 1), ("Ti", 1 << 40, 1),
            ("Pi", 1 << 50, 1), ("Ei", 1 << 60, 1),
        ]),
    ) {
        let mut text = format!("{digits:012}{suffix}");
        text.insert(12 - places, '.');
        let over = over * 10_u128.pow(places as u32);
        let expected = |per_unit: u128| i64::try_from((digits * times * per_unit).div_ceil(over)).unwrap_or(MAX);
        prop_assert_eq!(values(&text), Some((expected(1), expected(1_000))));
        prop_assert_eq!(values(&format!("-{text}")), Some((-expected(1), -expected(1_000))));
    }

    #[test]
    fn no_text_panics(text in "[-+]?[0-9.]{0,40}[eEinumkKMGTP]{0,2}[-+]?[0-9]{0,25}|\\PC{0,12}") {
        if let Some((whole, milli)) = values(&text) {
            prop_assert_eq!(whole.signum(), milli.signum());
            prop_assert!(whole.abs() <= milli.abs());
        }
    }
}
