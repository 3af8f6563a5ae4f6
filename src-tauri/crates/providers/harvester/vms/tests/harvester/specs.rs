//! The wizard's choices, and the faults of a spec.

use keelyard_clouds::harvester::User;
use keelyard_matrix::World;
use keelyard_model::{ClusterSpec, Control, ErrorCode, Field, FormPage};
use serde_json::json;

use crate::support::*;

async fn form(lab: &Lab, draft: &ClusterSpec, user: User) -> Vec<Field> {
    let account = lab.world.account_of(user);
    let pages: Vec<FormPage> = lab.rig.ask(async |it| it.form(draft, Some(&account)).await).await.unwrap();
    pages.into_iter().flat_map(|page| page.fields).collect()
}

/// `None` where the user has to type.
fn choices(fields: &[Field], setting: &str) -> Option<Vec<String>> {
    match &fields.iter().find(|field| field.key == format!("settings.{setting}")).unwrap().control {
        Control::Choice { choices } => Some(sorted(choices.iter().map(|choice| choice.value.clone()))),
        _ => None,
    }
}

#[test]
fn the_wizard_offers_only_what_can_be_used_and_its_suggestions_make_a_valid_spec() {
    in_namespace(async |lab| {
        let mut draft = lab.world.place(&ClusterSpec { pools: Vec::new(), ..spec(0, 0) });
        draft.settings.retain(|key, _| key != "network" && key != "image");
        let fields = form(&lab, &draft, User::Admin).await;
        let offered = |setting| choices(&fields, setting).unwrap();
        assert_eq!(offered("image"), ["default/debian-12", "default/rocky-9", "harvester-public/ubuntu-24"]);
        assert_eq!(offered("network"), ["default/vlan10"]);
        assert_eq!(offered("sshKeys"), ["default/ops"]);
        assert_eq!(offered("storageClass"), ["fast", "harvester-longhorn", "lvm"]);
        let namespaces = offered("namespace");
        assert!(
            namespaces.contains(&lab.namespace().to_owned())
                && namespaces.iter().all(|it| !it.ends_with("-system"))
        );

        let mut suggested = draft.clone();
        for field in fields.into_iter().filter(|field| field.required) {
            match (field.control, field.key.strip_prefix("settings.")) {
                (Control::MachinePools { suggested: pools, .. }, _) => suggested.pools = pools,
                (_, Some(key)) => drop(suggested.settings.insert(key.into(), field.default)),
                _ => {}
            }
        }
        let account = lab.world.account_of(User::Admin);
        assert_eq!(lab.rig.ask(async |it| it.validate(&suggested, Some(&account)).await).await.unwrap(), []);
        let estimate = lab.rig.ask(async |it| it.cloud().unwrap().estimate(&suggested, &account).await);
        let estimate = estimate.await.unwrap();
        assert_eq!(Vec::from_iter(estimate.items.iter().map(|item| item.quantity)), [12, 24, 240]);
        assert_eq!(estimate.monthly, None);

        // After a 403 on the whole cluster's lists, the draft's namespace and the public one are asked.
        let fields = form(&lab, &draft, User::Owner).await;
        assert_eq!(choices(&fields, "image").unwrap(), ["harvester-public/ubuntu-24"]);
        assert_eq!([choices(&fields, "namespace"), choices(&fields, "network")], [None, None]);
        let fields = form(&lab, &with(json!({"namespace": "default"}), draft), User::Owner).await;
        assert_eq!(
            choices(&fields, "image").unwrap(),
            ["default/debian-12", "default/rocky-9", "harvester-public/ubuntu-24"]
        );
        assert_eq!(choices(&fields, "network").unwrap(), ["default/vlan10"]);
    });
}

#[test]
fn a_fault_is_refused_at_its_field_before_anything_is_made() {
    in_namespace(async |lab| {
        let full = format!("full-{}", lab.namespace());
        lab.host().add_pool(&full, 0);
        let of_cluster = [
            ("namespace", json!({"namespace": "nowhere"})),
            ("namespace", json!({"namespace": "../kube-system"})),
            ("network", json!({"network": "default/vlan20"})),
            ("network", json!({"network": "harvester-system/storagenetwork-x7k2p"})),
            ("image", json!({"image": "default/importing"})),
            ("image", json!({"image": "Debian 12"})),
            ("sshKeys", json!({"sshKeys": ["default/ops", "default/unchecked"]})),
            ("storageClass", json!({"storageClass": "longhorn-static"})),
            ("csi", json!({"csi": "maybe"})),
            ("credentialDays", json!({"credentialDays": 0})),
            ("ipPool", json!({"ipPool": full})),
            ("ipPool", json!({"ipam": "dhcp", "ipPool": "api-pool"})),
            ("virtualIp", json!({"apiAccess": "kube-vip"})),
            ("virtualIp", json!({"apiAccess": "kube-vip", "virtualIp": "192.0.2.10"})),
        ];
        let of_cluster = of_cluster.map(|(key, it)| (format!("settings.{key}"), with(it, spec(1, 1))));
        let of_pool = [
            ("image", json!({"image": "default/broken"})),
            ("memoryGib", json!({"memoryGib": 1})),
            ("cores", json!({"cores": -2})),
            ("colour", json!({"colour": "red"})),
        ];
        let of_pool =
            of_pool.map(|(key, it)| (format!("pools.0.settings.{key}"), pool_with(0, it, spec(1, 1))));
        for (field, spec) in of_cluster.into_iter().chain(of_pool) {
            let refusal = lab.refusal(&spec).await;
            assert_eq!(refusal.field, Some(field), "{refusal}");
        }
    });
}

#[test]
fn a_name_that_somebody_else_has_is_refused_and_never_adopted() {
    in_namespace(async |lab| {
        // The first is a machine's name, and the second the ServiceAccount's.
        for (taken, pool) in [("lab-workers-1", "workers"), ("prov-lab", "others")] {
            lab.host().seed_look_alike(lab.namespace(), taken);
            let mut spec = spec(1, 1);
            spec.pools[1].name = pool.into();
            let refusal = lab.refusal(&spec).await;
            assert_eq!((refusal.code, refusal.field.as_deref()), (ErrorCode::Conflict, Some("name")));
            mentions(&refusal, taken);
        }
    });
}

#[test]
fn only_the_pool_that_harvester_would_choose_counts() {
    in_namespace(async |lab| {
        let name = format!("scoped-{}", lab.namespace());
        lab.host().add_pool(&name, 0);
        let select = |network: &str, project: &str| {
            let scope = json!([{"namespace": lab.namespace(), "project": project}]);
            let path = format!("/apis/loadbalancer.harvesterhci.io/v1beta1/ippools/{name}");
            lab.host().patch(&path, &json!({"spec": {"selector": {"network": network, "scope": scope}}}));
        };
        select("", "*");
        mentions(&lab.refusal(&spec(1, 0)).await, &format!("{name} has no free address"));
        for (network, project) in [("default/vlan10", "*"), ("", "c-1/p-1")] {
            select(network, project);
            assert_ne!(lab.plan(&spec(1, 0)).await.unwrap().steps, []);
        }
    });
}
