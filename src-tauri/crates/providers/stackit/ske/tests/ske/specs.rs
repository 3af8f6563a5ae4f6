//! The wizard, validation and the estimate.

use keelyard_model::{ClusterSpec, Control, Role};
use serde_json::{Value, json};

use crate::support::{Edit, edited, in_lab, pool, says, spec};

fn set(spec: &mut ClusterSpec, key: &str, value: Value) {
    spec.pools[0].settings.insert(key.into(), value);
}

#[test]
fn each_fault_names_its_field() {
    let cases: [(&str, Edit); 23] = [
        ("name", |spec| spec.name = "twelve-chars".into()),
        ("settings.clusterName", |spec| drop(spec.settings.insert("clusterName".into(), json!("../x")))),
        ("settings.allowedRanges", |spec| drop(spec.settings.insert("allowedRanges".into(), json!("home")))),
        ("settings.csi", |spec| drop(spec.settings.insert("csi".into(), json!(true)))),
        ("location", |spec| spec.location = None),
        ("location", |spec| spec.location = Some("eu01".into())),
        ("version", |spec| spec.version = Some("newest".into())),
        ("version", |spec| spec.version = Some("1.33.99".into())),
        ("pools", |spec| spec.pools.clear()),
        ("pools", |spec| set(spec, "systemComponents", json!(false))),
        ("pools.1.name", |spec| spec.pools.push(pool("workers", 1))),
        ("pools.0.name", |spec| spec.pools[0].name = "sixteen-letters1".into()),
        ("pools.0.role", |spec| spec.pools[0].role = Role::ControlPlane),
        ("pools.0.count", |spec| spec.pools[0].count = Some(0)),
        ("pools.0.count", |spec| spec.pools[0].max = Some(1)),
        ("pools.0.max", |spec| spec.pools[0].max = Some(u32::MAX)),
        ("pools.0.machineType", |spec| spec.pools[0].machine_type = Some("cx23".into())),
        ("pools.0.labels", |spec| drop(spec.pools[0].labels.insert("a b".into(), "c".into()))),
        ("pools.0.taints", |spec| spec.pools[0].taints.push("a=b".into())),
        ("pools.0.settings.zones", |spec| set(spec, "zones", json!("eu01-1, eu01-7"))),
        ("pools.0.settings.image", |spec| set(spec, "image", json!("windows"))),
        ("pools.0.settings.diskGb", |spec| set(spec, "diskGb", json!(19))),
        ("pools.0.settings.diskType", |spec| set(spec, "diskType", json!("floppy"))),
    ];
    in_lab(async |lab| {
        assert_eq!(lab.faults(&spec(2)).await, []);
        for (field, edit) in cases {
            let faults = lab.faults(&edited(spec(2), edit)).await;
            assert_eq!(Vec::from_iter(faults.iter().map(|fault| fault.field.as_deref())), [Some(field)]);
        }
    });
}

#[test]
fn a_pool_cannot_leave_its_zone_nor_a_cluster_its_name() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        let moved =
            lab.review(&edited(spec(2), |spec| set(spec, "zones", json!("eu01-2")))).await.unwrap_err();
        assert_eq!(moved.field.as_deref(), Some("pools.0.settings.zones"));
        let renamed =
            edited(spec(2), |spec| drop(spec.settings.insert("clusterName".into(), json!("other"))));
        says(&lab.review(&renamed).await.unwrap_err().message, "cannot rename");
    });
}

#[test]
fn the_wizards_suggestions_make_a_cluster_and_no_price_is_zero() {
    in_lab(async |lab| {
        let (mut draft, account) = (ClusterSpec::new("lab", "stackit-ske"), lab.account());
        assert_eq!(lab.rig.ask(async |ske| ske.form(&draft, None).await).await.unwrap().len(), 3);
        let pages = lab.rig.ask(async |ske| ske.form(&draft, Some(&account)).await).await.unwrap();
        for field in pages.into_iter().flat_map(|page| page.fields) {
            match (&*field.key, field.control) {
                ("location", _) => draft.location = field.default.as_str().map(Into::into),
                ("version", Control::Choice { choices }) => {
                    assert_eq!(Vec::from_iter(choices.iter().map(|it| &*it.value)), ["1.34", "1.33"]);
                }
                ("pools", Control::MachinePools { types, suggested, workers_only, .. }) => {
                    assert!(workers_only && types.len() > 2 && types.iter().all(|it| it.monthly.is_none()));
                    draft.pools = suggested;
                }
                _ => {}
            }
        }
        let estimate =
            lab.rig.ask(async |ske| ske.cloud().unwrap().estimate(&draft, &account).await).await.unwrap();
        assert_eq!(
            Vec::from_iter(estimate.items.iter().map(|it| (it.quantity, &it.monthly))),
            [(1, &None), (2, &None)]
        );
        assert_eq!(estimate.monthly, None);
        lab.apply_once(&draft).await;
    });
}
