//! Accounts found in the environment and in the aliyun CLI's file.

use keelyard_alibaba::{account_in_environment, accounts_in_cli_config};
use keelyard_operations::FoundAccount;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn described(found: &FoundAccount) -> String {
    let fields = found.fields.iter().map(|(key, value)| format!(" {key}={}", value.expose()));
    found.source.clone() + &String::from_iter(fields)
}

fn read(config: &Value, chosen: Option<&str>) -> Vec<FoundAccount> {
    accounts_in_cli_config(config.to_string().as_bytes(), "The file", chosen).unwrap()
}

#[test]
fn profiles_with_a_key_are_found_and_the_others_are_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("ran");
    let config = json!({"current": "temporary", "profiles": [
        {"name": "default", "mode": "AK", "access_key_id": "a", "access_key_secret": "b", "sts_token": "stale",
         "ram_role_arn": "stale", "region_id": "r1"},
        {"name": "temporary", "mode": "ststoken", "access_key_id": "c", "access_key_secret": "d", "sts_token": "e"},
        {"name": "role", "mode": "RamRoleArn", "access_key_id": "f", "access_key_secret": "g", "ram_role_arn": "h",
         "ram_session_name": "i", "external_id": "j", "expired_seconds": 900},
        {"name": "chained", "mode": "ChainableRamRoleArn", "source_profile": "default", "ram_role_arn": "k"},
        {"name": "loop", "mode": "ChainableRamRoleArn", "source_profile": "loop", "ram_role_arn": "k"},
        {"name": "program", "mode": "External", "access_key_id": "l", "access_key_secret": "m",
         "process_command": format!("touch {}", trace.display())},
        {"name": "machine", "mode": "EcsRamRole", "ram_role_name": "n"},
    ]});
    assert_eq!(
        Vec::from_iter(read(&config, None).iter().map(described)),
        [
            "aliyun/temporary accessKeyId=c accessKeySecret=d securityToken=e",
            "aliyun/default accessKeyId=a accessKeySecret=b region=r1",
            "aliyun/role accessKeyId=f accessKeySecret=g externalId=j roleArn=h roleSessionName=i",
            "aliyun/chained accessKeyId=a accessKeySecret=b region=r1 roleArn=k",
        ]
    );
    assert_eq!(read(&config, Some("role"))[0].name, "role");
    assert!(!trace.exists());
}

#[test]
fn the_environment_gives_an_account_if_it_has_both_halves_of_a_key() {
    let all = |name: &str| Some(name.strip_prefix("ALIBABA_CLOUD_")?.to_lowercase());
    assert_eq!(
        described(&account_in_environment(all).unwrap()),
        "ALIBABA_CLOUD_ACCESS_KEY_ID accessKeyId=access_key_id accessKeySecret=access_key_secret \
         region=region_id securityToken=security_token"
    );
    assert!(account_in_environment(|name| all(name).filter(|_| !name.ends_with("SECRET"))).is_none());
}

fn profile() -> impl Strategy<Value = Value> {
    let modes = vec![
        json!("AK"),
        json!("ak"),
        json!("StsToken"),
        json!("External"),
        json!("OIDC"),
        json!(7),
        Value::Null,
    ];
    ("[ab\u{1b}é]{0,2}", prop::sample::select(modes), "[A-Z]{0,2}", "SECRET[a-z\"\\\\]{8}").prop_map(
        |(name, mode, id, secret)| json!({"name": name, "mode": mode, "access_key_id": id, "access_key_secret": secret}),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_usable_profile_is_found_once_with_its_own_key(profiles in prop::collection::vec(profile(), 0..6)) {
        let mut expected = Vec::<(String, &str)>::new();
        for profile in &profiles {
            let name = profile["name"].as_str().unwrap().replace('\u{1b}', "\u{FFFD}");
            let has_key = profile["mode"] != "External" && profile["mode"] != "OIDC" && profile["access_key_id"] != "";
            if has_key && !name.is_empty() && expected.iter().all(|(earlier, _)| *earlier != name) {
                expected.push((name, profile["access_key_secret"].as_str().unwrap()));
            }
        }
        let found = read(&json!({"profiles": profiles}), None);
        let found = found.iter().map(|found| (found.name.clone(), found.fields["accessKeySecret"].expose()));
        prop_assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn a_damaged_file_is_refused_without_quoting_it(
        profiles in prop::collection::vec(profile(), 1..4),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let mut bytes = serde_json::to_vec_pretty(&json!({"profiles": profiles})).unwrap();
        let place = place.index(bytes.len());
        let cut = accounts_in_cli_config(&bytes[..place], "The file", None).err();
        prop_assert!(cut.is_some());
        bytes[place] = byte;
        for error in cut.into_iter().chain(accounts_in_cli_config(&bytes, "The file", None).err()) {
            prop_assert!(error.message.starts_with("The file") && !error.to_string().contains("SECRET"), "{}", error);
        }
    }
}
