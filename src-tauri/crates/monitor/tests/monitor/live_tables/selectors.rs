//! Label selectors. `real.rs` holds them against the API server's own.

use std::collections::BTreeMap;

use keelyard_monitor::Selector;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const KEY: &str = "(x\\.io/)?(a|b|in)";
const VALUE: &str = "(|1|20|a-b|in)";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_selector_means_what_its_terms_say(
        labels in btree_map(KEY, VALUE, 0..5),
        terms in vec((KEY, 0..8_u8, VALUE, VALUE, " ?"), 0..3),
    ) {
        let labels: BTreeMap<String, String> = labels;
        let (written, truths): (Vec<_>, Vec<_>) = terms.iter().map(|(key, form, one, other, gap)| {
            let value = labels.get(key);
            let is_either = value == Some(one) || value == Some(other);
            match form {
                0 => (format!("{gap}{key}"), value.is_some()),
                1 => (format!("!{gap}{key}"), value.is_none()),
                2 => (format!("{key}{gap}={gap}{one}"), value == Some(one)),
                3 => (format!("{key}=={one}{gap}"), value == Some(one)),
                4 => (format!("{key}{gap}!={one}"), value != Some(one)),
                5 => (format!("{key} in{gap}({one},{gap}{other})"), is_either),
                6 => (format!("{key} notin{gap}({gap}{one},{other})"), !is_either),
                _ => (format!("{key}>{gap}3"), value.is_some_and(|value| value == "20")),
            }
        }).unzip();
        let selector = Selector::parse(&written.join(",")).unwrap();
        prop_assert_eq!(selector.matches(|key| labels.get(key).map(String::as_str)), !truths.contains(&false));
    }

    #[test]
    fn a_refusal_is_plain_text_about_the_labels(text in "([a=!,()<> /é\u{1B}]|in|notin){0,12}") {
        if let Err(error) = Selector::parse(&text) {
            prop_assert_eq!(error.field.as_deref(), Some("labels"));
            prop_assert!(!error.message.contains(char::is_control));
        }
    }
}
