//! Bad specs, each refused with its field before anything is made.

use keelyard_model::ClusterSpec;
use serde_json::{Value, json};

use crate::support::*;

fn edited(edit: impl FnOnce(&mut ClusterSpec)) -> ClusterSpec {
    let mut spec = spec(1, 1);
    edit(&mut spec);
    spec
}

#[test]
fn each_fault_names_its_field() {
    let setting =
        |key: &str, value: Value| (with(json!({key: value}), spec(1, 1)), format!("settings.{key}"));
    let of_workers = |key: &str, value: Value| {
        (pool_with(1, json!({key: value}), spec(1, 1)), format!("pools.1.settings.{key}"))
    };
    let other = |field: &str, edit: fn(&mut ClusterSpec)| (edited(edit), field.to_owned());
    let cases = [
        setting("apiAccess", json!("floating-ip")),
        setting("apiAccess", json!(7)),
        (with(json!({"apiAccess": "primary-ip"}), spec(3, 1)), "settings.apiAccess".into()),
        setting("allowedRanges", json!(["10.0.0.0/33"])),
        setting("allowedRanges", json!(["example.test"])),
        setting("allowedRanges", json!({"home": "203.0.113.7"})),
        setting("allowedRanges", (0..=255).map(|last| format!("203.0.113.{last}/32")).collect()),
        setting("publicPorts", json!([0])),
        setting("publicPorts", json!([65536])),
        setting("publicPorts", json!(["http"])),
        setting("publicPorts", json!([80.5])),
        setting("cloudController", json!("perhaps")),
        setting("csi", json!(1)),
        setting("network", json!(["a"])),
        setting("allowedRange", json!(["203.0.113.7"])),
        of_workers("image", json!("windows-95")),
        of_workers("image", json!(true)),
        of_workers("userData", json!("packages: [htop]")),
        of_workers("userData", json!("#cloud-config\nssh_keys: {}")),
        of_workers("userData", json!("#cloud-config\n- a list")),
        of_workers("userData", json!(format!("#!/bin/sh\n{}", "true\n".repeat(7000)))),
        of_workers("publicAddress", json!("no")),
        of_workers("userdata", json!("#!/bin/sh")),
        other("pools.0.settings.publicAddress", |it| {
            drop(it.pools[0].settings.insert("publicAddress".into(), json!(false)))
        }),
        other("location", |it| it.location = None),
        other("location", |it| it.location = Some("mars1".into())),
        other("pools.1.count", |it| it.pools[1].count = None),
        other("pools.1.min", |it| (it.pools[1].min, it.pools[1].max) = (Some(3), Some(2))),
        other("pools.1.machineType", |it| it.pools[1].machine_type = None),
        other("pools.1.hosts", |it| it.pools[1].hosts = vec!["w1".into()]),
        other("pools.1.name", |it| it.pools[1].name = "servers".into()),
        other("pools", |it| it.pools[0].count = Some(2)),
        other("pools", |it| it.pools[1].count = Some(u32::MAX)),
    ];
    in_project(async |lab| {
        for (spec, field) in cases {
            let fault = lab.refusal(&spec).await;
            // A pool that is too large may be blamed as a whole or by its count.
            let named = fault.field.as_deref().unwrap_or_default();
            assert!(named == field || (field == "pools" && named.starts_with("pools")), "{field}: {fault:?}");
            assert!(!fault.action.is_empty());
        }
        assert_eq!(lab.own_names(), [""; 0]);
    });
}

#[test]
fn every_fault_is_told_at_once() {
    in_project(async |lab| {
        let bad = with(json!({"publicPorts": ["x"]}), with(json!({"allowedRanges": ["x"]}), spec(1, 1)));
        let faults = lab.faults(&pool_with(1, json!({"userData": "x"}), bad)).await;
        let fields = sorted(faults.into_iter().map(|fault| fault.field.unwrap()));
        assert_eq!(fields, ["pools.1.settings.userData", "settings.allowedRanges", "settings.publicPorts"]);
    });
}

#[test]
fn the_longest_names_and_what_people_type_are_accepted_by_the_cloud_too() {
    in_project(async |lab| {
        let ranges = json!(["203.0.113.7", " 192.0.2.0/24 ", "192.0.2.0/24", "2001:db8::/32"]);
        let mut wanted =
            with(json!({"allowedRanges": ranges}), with(json!({"publicPorts": ["80", 80, 443]}), spec(1, 1)));
        wanted =
            pool_with(1, json!({"userData": format!("#!/bin/sh\r\n{}", "true\r\n".repeat(3300))}), wanted);
        wanted.name = "n".repeat(40);
        let is_valid = async |spec: &ClusterSpec| lab.faults(spec).await.is_empty();
        for length in (1..=63).rev() {
            wanted.pools[1].name = "p".repeat(length);
            if is_valid(&wanted).await {
                break;
            }
        }
        assert!(wanted.pools[1].name.len() >= 20, "{:?}", lab.faults(&wanted).await);
        lab.apply(&wanted).await;
        assert_eq!(lab.ready_nodes().len(), 2);
    });
}
