//! The spec's JSON Schema.

use std::sync::LazyLock;
use std::{env, fs};

use serde_json::{Value, json};

use crate::fixture::Fixture;
use crate::user::{User, in_docs, yaml};

/// As the program prints it, with neither a passphrase nor a keychain.
static PRINTED: LazyLock<String> = LazyLock::new(|| {
    let mut user = User::new();
    user.computer.env.clear();
    let printed = user.ok("schema");
    assert!(!user.computer.data().exists());
    printed
});

pub fn schema() -> Value {
    serde_json::from_str(&PRINTED).unwrap()
}

pub fn validate(spec: &Value) -> Result<(), String> {
    const NAME: &str = "file:///spec.schema.json";
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource(NAME, schema()).unwrap();
    let index = compiler.compile(NAME, &mut schemas).unwrap();
    schemas.validate(spec, index).map_err(|error| format!("{error:#}"))
}

#[test]
fn the_committed_schema_is_the_one_that_is_printed() {
    let file = in_docs("spec.schema.json");
    if env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(&file, &*PRINTED).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == *PRINTED,
        "it has changed: run this with INSTA_UPDATE=always"
    );
}

#[test]
fn it_accepts_every_spec_that_a_release_has_stored() {
    for expected in Fixture::all().iter().map(Fixture::expected) {
        let rows =
            ["clusters", "operations"].into_iter().flat_map(|table| expected[table].as_array().unwrap());
        for spec in rows.map(|row| &row["spec"]).filter(|spec| !spec.is_null()) {
            assert_eq!(validate(spec), Ok(()), "{spec}");
        }
    }
}

#[test]
fn it_accepts_values_as_people_write_them() {
    for rest in [
        "provider: local, version: 1.34, labels: {n: 1, empty: }, pools: , settings: {port: '16443'}",
        "provider: hetzner, settings: {csi: yes, cloudController: 'Off', network: 4711, publicPorts: 443}",
        "provider: hetzner, settings: {allowedRanges: '203.0.113.7, 198.51.100.0/24', publicPorts: [80, 90-99]}",
        "provider: stackit, pools: [{settings: {agent: false, serverLabels: {a: b}, metadata: 'a=b'}}]",
        "provider: harvester, settings: {sshKeys: [a/b, c/d], apiAccess: kube-vip, virtualIp: 192.0.2.1}",
        "provider: threefold, settings: {farm: 1}, pools: [{role: server, settings: {node: 11, memoryGib: 0.5}}]",
    ] {
        assert_eq!(validate(&yaml(&format!("{{name: demo, {rest}}}"))), Ok(()), "{rest}");
    }
}

#[test]
fn it_refuses_unknown_keys_and_wrong_kinds() {
    for (rest, culprit) in [
        ("provider: nowhere", "provider"),
        ("provider: local, setings: {}", "setings"),
        ("provider: local, specVersion: 99", "specVersion"),
        ("provider: local, settings: {mirror: x}", "mirror"),
        ("provider: local, settings: {port: high}", "port"),
        ("provider: hetzner, settings: {csi: maybe}", "csi"),
        ("provider: hetzner, settings: {network: [a]}", "network"),
        ("provider: hetzner, pools: [{size: 3}]", "size"),
        ("provider: hetzner, pools: [{role: master}]", "role"),
        ("provider: hetzner, pools: [{settings: {cores: 2}}]", "cores"),
        ("provider: ssh, pools: [{settings: {image: x}}]", "image"),
    ] {
        let refusal = validate(&yaml(&format!("{{name: demo, {rest}}}"))).unwrap_err();
        assert!(refusal.contains(culprit), "{rest}: {refusal}");
    }
    assert!(validate(&json!({"provider": "local"})).is_err());
    assert!(validate(&json!({"name": "No_Label", "provider": "local"})).is_err());
}
