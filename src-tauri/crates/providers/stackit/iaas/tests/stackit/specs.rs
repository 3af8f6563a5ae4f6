//! The wizard, the estimate, and the faults of a spec.

use keelyard_model::{ClusterSpec, Control};
use serde_json::json;

use crate::support::*;

const UNKNOWN: &str = "11111111-2222-4333-8444-555555555555";

#[test]
fn the_wizard_has_live_choices_that_make_a_valid_spec_and_no_price_is_zero() {
    in_project(async |lab| {
        let draft = ClusterSpec { location: None, pools: Vec::new(), ..spec(0, 0) };
        let form =
            async |account| lab.rig.ask(async |provider| provider.form(&draft, account).await).await.unwrap();
        let account = lab.account();
        let (bare, pages) = (form(None).await, form(Some(&account)).await);
        assert_eq!(bare.len(), pages.len());
        let Control::MachinePools { types, fields, suggested, .. } = &pages[1].fields[0].control else {
            panic!()
        };
        assert!(types.iter().all(|it| it.monthly.is_none()));
        assert!(types.iter().any(|it| (&*it.name, it.cores, it.memory_gb) == ("g2i.4", 4, 16.0)));
        // The wizard puts those that are not required under "Advanced".
        assert!(fields.iter().all(|field| !field.required));
        let refusal = lab.refusal(&pool_with(1, json!({"colour": 1}), spec(1, 1))).await;
        let known = refusal.action.split_once(": ").unwrap().1.trim_end_matches('.').split(", ");
        assert_eq!(
            sorted(fields.iter().map(|field| field.key.clone())),
            sorted(known.map(|key| format!("settings.{key}")))
        );

        let location = pages[0].fields[0].default.as_str().map(Into::into);
        let spec = ClusterSpec { location, pools: suggested.clone(), ..draft.clone() };
        assert_eq!(lab.rig.ask(async |it| it.validate(&spec, Some(&account)).await).await.unwrap(), []);
        lab.plan(&spec).await.unwrap();
        let estimate =
            lab.rig.ask(async |it| it.cloud().unwrap().estimate(&spec, &account).await).await.unwrap();
        assert!(estimate.monthly.is_none() && estimate.items.iter().all(|item| item.monthly.is_none()));
        assert_eq!(Vec::from_iter(estimate.items.iter().map(|item| item.quantity)), [3, 3, 3, 3, 7, 1]);
        assert!(estimate.note.contains("no prices"));
    });
}

#[test]
fn a_fault_is_refused_at_its_field_before_anything_is_made() {
    in_project(async |lab| {
        let (volume, clashing) = (lab.make_volume("data"), lab.make_network("10.42.1.0/24"));
        let of_pool = [
            ("image", json!({"image": "Ubuntu 24.04 ARM64"})),
            ("zone", json!({"zone": "eu02-1"})),
            ("userData", json!({"userData": "echo hello"})),
            ("userData", json!({"userData": "#cloud-config\nssh_authorized_keys: []", "keyPair": "lab"})),
            ("bootVolumeSize", json!({"bootVolumeSize": "50 GB"})),
            ("bootVolumeSize", json!({"bootVolumeSize": 50, "bootVolumeSource": "ephemeral"})),
            ("bootVolumeClass", json!({"bootVolumeClass": "fast"})),
            ("bootVolumeSource", json!({"bootVolumeSource": "snapshot"})),
            ("deleteBootVolume", json!({"bootVolumeSource": volume["id"], "deleteBootVolume": true})),
            ("volumes", json!({"volumes": [volume["id"]], "zone": "eu01-2"})),
            ("volumes", json!({"volumes": ["../servers"]})),
            ("network", json!({"network": clashing["id"]})),
            ("nicIds", json!({"nicIds": UNKNOWN, "network": UNKNOWN})),
            ("nicIds", json!({"nicIds": UNKNOWN})),
            ("securityGroups", json!({"securityGroups": [UNKNOWN]})),
            ("allowedAddresses", json!({"allowedAddresses": "10.0.0.7/8"})),
            ("keyPair", json!({"keyPair": "no/such key"})),
            ("affinityGroup", json!({"affinityGroup": UNKNOWN})),
            ("serviceAccountMail", json!({"serviceAccountMail": "a@b.c, d@e.f"})),
            ("agent", json!({"agent": "maybe"})),
            ("serverLabels", json!({"serverLabels": {"keelyard-cluster": "other"}})),
            ("serverLabels", json!({"serverLabels": {"example.com/team": "shop"}})),
            ("metadata", json!({"metadata": "no value"})),
        ];
        let of_pool =
            of_pool.map(|(key, it)| (format!("pools.1.settings.{key}"), pool_with(1, it, spec(1, 1))));
        let others = [
            ("pools.1.settings.volumes", pool_with(1, json!({"volumes": volume["id"]}), spec(1, 2))),
            ("pools.1.machineType", typed(1, "g9.1", spec(1, 1))),
            ("pools.0.machineType", typed(0, "t2i.1", spec(1, 1))),
            ("location", ClusterSpec { location: Some("eu01".into()), ..spec(1, 1) }),
            ("pools", spec(1, 500)),
            ("settings.apiAccess", with(json!({"apiAccess": "public-ip"}), spec(3, 0))),
            ("settings.network", with(json!({"network": clashing["id"]}), spec(1, 0))),
            ("settings.network", with(json!({"network": UNKNOWN}), spec(1, 0))),
        ];
        for (field, spec) in of_pool.into_iter().chain(others.map(|(field, spec)| (field.into(), spec))) {
            let refusal = lab.refusal(&spec).await;
            assert_eq!(refusal.field, Some(field), "{refusal}");
        }
    });
}
