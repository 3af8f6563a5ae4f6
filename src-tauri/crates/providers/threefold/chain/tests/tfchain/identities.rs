use std::sync::Arc;

use bip39::Mnemonic;
use keelyard_tfchain::{Identity, KeyType};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{MNEMONIC, cases, text, user, vectors};

#[test]
fn keys_and_addresses_are_the_official_clients() {
    for case in cases(&vectors("identities")["cases"]) {
        let seed = text(&case["mini_secret"]);
        let prefixed = format!("\u{feff} 0X{}\r\n{}\n", seed[..40].to_uppercase(), &seed[40..]);
        for (secret, key_type) in
            [text(&case["mnemonic"]), seed, &prefixed].iter().flat_map(|it| KeyType::ALL.map(|key| (it, key)))
        {
            let (identity, name) = (Identity::parse(secret, key_type).unwrap(), key_type.name());
            assert_eq!(hex::encode(identity.account_id().0), case[format!("{name}_public")]);
            assert_eq!(identity.account_id().to_string(), case[format!("{name}_address")]);
            assert_eq!(hex::encode(identity.e2e_public()), case["e2e_public"]);
        }
    }
}

#[test]
fn both_twins_derive_the_official_shared_key() {
    let node =
        Identity::parse(text(&vectors("identities")["cases"][1]["mnemonic"]), KeyType::Ed25519).unwrap();
    for (ours, theirs) in [(&user(), &node), (&node, &user())] {
        assert_eq!(
            hex::encode(*ours.shared_key(&theirs.e2e_public()).unwrap()),
            vectors("e2e")["shared_key"]
        );
    }
    assert!([&[][..], &[0], &[9; 33]].iter().all(|damaged| user().shared_key(damaged).is_err()));
}

#[test]
fn a_signature_holds_only_for_its_message_account_and_type() {
    for (key_type, tag, other_tag) in [(KeyType::Sr25519, b's', b'e'), (KeyType::Ed25519, b'e', b's')] {
        let identity = Identity::parse(MNEMONIC, key_type).unwrap();
        let stranger = Identity::parse(&"11".repeat(32), key_type).unwrap().account_id();
        let (account, typed) = (identity.account_id(), identity.sign_typed(b"message"));
        assert_eq!((typed[0], typed.len()), (tag, 65));
        assert!(
            account.verify_typed(b"message", &typed) && account.verify(key_type, b"message", &typed[1..])
        );
        assert!(!account.verify_typed(b"massage", &typed) && !stranger.verify_typed(b"message", &typed));
        for damaged in [&[], &typed[..64], &[&[other_tag], &typed[1..]].concat()] {
            assert!(!account.verify_typed(b"message", damaged));
        }
    }
}

#[test]
fn keys_are_shared_while_in_use_and_kept_no_longer() {
    let parse = || Identity::parse(&"22".repeat(32), KeyType::Sr25519).unwrap();
    let held = parse();
    assert!(Arc::ptr_eq(&held, &parse()));
    let weak = Arc::downgrade(&held);
    drop(held);
    assert!(weak.upgrade().is_none());
}

#[test]
fn a_table_copied_row_by_row_is_read_by_its_numbers() {
    let words: Vec<_> = MNEMONIC.split(' ').collect();
    let row = |row: usize| format!("{}. {}\t{}. {}", row + 1, words[row], row + 7, words[row + 6]);
    let table = (0..6).map(row).collect::<Vec<_>>().join("\n");
    assert_eq!(Identity::parse(&table, KeyType::Sr25519).unwrap().account_id(), user().account_id());
}

#[test]
fn a_bad_secret_is_explained_and_not_quoted() {
    for (secret, said) in [
        (MNEMONIC.replace(" walk", ""), "11 words"),
        (MNEMONIC.replace("bottom drive", "drive bottom"), "checksum"),
        (MNEMONIC.replace("lake", "läke"), "Word 4 "),
        (format!("{MNEMONIC}//Alice"), "derivation path"),
        (MNEMONIC.repeat(100), "too long"),
        ("0xfac7959d".into(), "64 hexadecimal"),
        ("fac7959d".repeat(9), "64 hexadecimal"),
        ("0".repeat(64), "No key"),
        (String::new(), "0 words"),
    ] {
        let error = Identity::parse(&secret, KeyType::Sr25519).err().unwrap();
        assert!(error.message.contains(said) && error.field.as_deref() == Some("mnemonic"), "{error}");
        assert!(["bottom", "läke", "Alice", "fac7"].iter().all(|part| !error.to_string().contains(part)));
    }
}

fn mnemonics() -> impl Strategy<Value = Mnemonic> {
    (any::<[u8; 32]>(), select(&[16, 20, 24, 28, 32][..]))
        .prop_map(|(entropy, length)| Mnemonic::from_entropy(&entropy[..length]).unwrap())
}

proptest! {
    #![proptest_config(Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_mnemonic_gives_substrates_account_however_it_is_pasted(
        mnemonic in mnemonics(),
        gap in select(&[" ", "  ", "\n", "\r\n", "\t", "\u{a0}", ", ", " \u{200b}", "\u{3000}"][..]),
        start in select(&["", "\u{feff}", "\"", "\n "][..]),
        numbering in proptest::option::of(select(&[". ", ".", ") ", "\n", ""][..])),
        capitals in any::<u32>(),
    ) {
        let write = |(index, word): (usize, &str)| {
            let number = numbering.map(|mark| format!("{}{mark}", index + 1)).unwrap_or_default();
            let word = if capitals >> index & 1 == 1 { word.to_uppercase() } else { word.into() };
            format!("{number}{word}{gap}")
        };
        let pasted = format!("{start}{}", mnemonic.words().enumerate().map(write).collect::<String>());
        let expected = subxt_signer::sr25519::Keypair::from_phrase(&mnemonic, None).unwrap().public_key();
        prop_assert_eq!(Identity::parse(&pasted, KeyType::Sr25519).unwrap().account_id().0, expected.0);
    }

    #[test]
    fn a_misspelt_word_is_named_by_its_position(mnemonic in mnemonics(), at in 0..12usize, typo in "qx[a-z]{1,6}") {
        let mut words: Vec<&str> = mnemonic.words().collect();
        words[at] = &typo;
        let error = Identity::parse(&words.join(" "), KeyType::Ed25519).err().unwrap();
        let expected = format!("Word {} of the mnemonic is not in the English word list.", at + 1);
        prop_assert_eq!(error.message, expected);
    }

    #[test]
    fn any_other_text_is_refused_at_its_field(text in "(\\PC|\\s|0x|[0-9]{1,30}){0,40}") {
        let error = Identity::parse(&text, KeyType::Sr25519).err().unwrap();
        prop_assert_eq!(error.field.as_deref(), Some("mnemonic"));
    }
}
