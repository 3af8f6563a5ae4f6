use keelyard_model::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const CLEAN: &str = "# café\nname: demo\nprovider: local\nversion: 1.30\nlabels:\n  tier: 1\n  public: no\n";

#[test]
fn scalars_stay_as_they_were_typed() {
    let spec = ClusterSpec::parse(CLEAN.as_bytes()).unwrap();
    assert_eq!(spec.version.as_deref(), Some("1.30"));
    assert_eq!((spec.labels["tier"].as_str(), spec.labels["public"].as_str()), ("1", "no"));
    assert_eq!(
        ClusterSpec::parse(b"{name: demo, provider: local}").unwrap(),
        ClusterSpec::new("demo", "local")
    );
}

#[test]
fn every_way_of_saving_it_gives_the_same_spec() {
    let utf16 =
        |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let saved = [
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.replace('\n', "\n    ").into_bytes(),
        format!("---\n{CLEAN}account:\nsettings:\n").into_bytes(),
        CLEAN.chars().map(|character| character as u8).collect(),
        utf16(format!("\u{feff}{CLEAN}"), u16::to_le_bytes),
        utf16(format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
        utf16(CLEAN.into(), u16::to_le_bytes),
        format!("\u{feff}{CLEAN}").chars().flat_map(|character| u32::from(character).to_le_bytes()).collect(),
    ];
    for (number, bytes) in saved.iter().enumerate() {
        assert_eq!(ClusterSpec::parse(bytes), ClusterSpec::parse(CLEAN.as_bytes()), "case {number}");
    }
}

#[test]
fn each_fault_has_its_own_message() {
    let cases: [(&[u8], &str); 9] = [
        (b"# nothing\n", "empty"),
        (b"name: demo", "no provider"),
        (b"name: demo\nprovider: local\nnmae: x", "\"nmae\""),
        (b"name: a\nname: b\nprovider: local", "line 2"),
        (b"name: a\nprovider: local\n---\nname: b\nprovider: local", "cannot be read"),
        (b"specVersion: 2\nfuture: true", "specVersion 2"),
        (b"\xFF\xFEn\0a", "cut short"),
        (b"\x7FELF\x02\x01\0\0", "binary"),
        (&[b' '; MAX_DOCUMENT_BYTES + 1], "1 MiB"),
    ];
    for (bytes, expected) in cases {
        let error = ClusterSpec::parse(bytes).unwrap_err();
        assert!(error.message.contains(expected), "{expected}: {error}");
    }
    for name in ["", "Demo", "-a", "a-", "a.b", "../a", &"a".repeat(41)] {
        assert_eq!(ClusterSpec::new(name, "local").faults()[0].field.as_deref(), Some("name"), "{name}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_yaml_shown_reads_back_as_the_same_spec(
        name in "[a-z0-9]{1,5}|null|true|1e3|0x1f",
        value in "\\PC{0,12}|null|~|no|1\\.10|[-:#&*!|>'\"%@` ]{1,4}",
    ) {
        let mut spec = ClusterSpec::new(name, "local");
        spec.labels.insert("key".into(), value.clone());
        spec.settings.insert("text".into(), value.into());
        prop_assert_eq!(ClusterSpec::parse(spec.to_yaml().unwrap().as_bytes()), Ok(spec));
    }

    #[test]
    fn damage_gives_a_spec_or_advice(edits in prop::collection::vec((0..CLEAN.len(), any::<u8>()), 1..6)) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Err(error) = ClusterSpec::parse(&bytes) {
            prop_assert!(error.code == ErrorCode::Invalid && !error.action.is_empty());
        }
    }
}
