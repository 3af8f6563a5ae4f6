//! What is checked before any contract, and where machines go.

use keelyard_clouds::threefold::{FLIST_MD5, Kyc, node};
use keelyard_matrix::checks::{mentions, sorted, succeeded};
use keelyard_matrix::threefold::{spec, with_pool};
use keelyard_model::ClusterSpec;
use serde_json::{Value, json};

use crate::desk::{Desk, at_desk, edited};

/// With the field at fault, and words of the refusal.
fn misfits() -> Vec<(Value, &'static str, &'static str)> {
    let on = |node: u32| json!({"/pools/1/settings/node": node});
    let node = "pools.1.settings.node";
    vec![
        (json!({"/settings/flist": "http://127.0.0.1:1/hub/none.flist"}), "settings.flist", "no flist"),
        (json!({"/settings/flistChecksum": "0".repeat(32)}), "settings.flistChecksum", FLIST_MD5),
        (json!({"/settings/network": "absent"}), "settings.network", "no network"),
        (on(999), node, "does not exist"),
        (on(node::LIGHT), node, "light node"),
        (on(node::STANDBY), node, "standby"),
        (on(node::DOWN), node, "not up"),
        (on(node::IPV6_ONLY), node, "does not answer"),
        (on(node::NEARLY_FULL), node, "of memory"),
        (json!({"/pools/1/settings/cores": 17}), node, "cores number 16"),
        // Each of the two would fit.
        (json!({"/pools/1/settings/memoryGib": 30}), node, "of memory"),
        (json!({"/pools/1/settings/diskGib": 600}), node, "of disk"),
        (json!({"/pools/1/settings/publicIpv4": true, "/pools/1/count": 9}), node, "no public IPv4 left"),
        (json!({"/pools/1/settings/publicIpv6": true, "/pools/1/settings/node": node::HIDDEN}), node, "IPv6"),
        (json!({"/pools/1/settings/node": null, "/settings/country": "Atlantis"}), node, "No node in"),
    ]
}

async fn refuses_every_misfit(desk: &Desk, has_fields: bool) {
    let mut serial = 0;
    let mut refuses = async |edits: Value, field: &str, words: &str| {
        serial += 1;
        let error =
            desk.refusal(&ClusterSpec { name: format!("try{serial}"), ..edited(spec(2), edits) }).await;
        mentions(&error, words);
        assert!(!has_fields || error.field.as_deref() == Some(field), "{error:?}");
    };
    desk.sim(|sim| sim.set_silent(node::IPV6_ONLY, true));
    for (edits, field, words) in misfits() {
        refuses(edits, field, words).await;
    }
    for state in [Kyc::Pending, Kyc::Unknown] {
        desk.sim(|sim| sim.set_kyc(state));
        refuses(json!({}), "account", "has not passed KYC").await;
    }
    desk.sim(|sim| sim.set_kyc(Kyc::Verified));
    desk.set_balance(1);
    refuses(json!({}), "account", "The balance is 1 TFT").await;
    desk.set_balance(1000);
}

#[test]
fn every_check_refuses_before_any_contract() {
    at_desk(async |desk| {
        refuses_every_misfit(&desk, true).await;
        // Now validation cannot know what is new, and leaves it to the plan and its first step.
        let checked = edited(spec(0), json!({"/settings/flistChecksum": FLIST_MD5.to_uppercase()}));
        succeeded(desk.rig.apply(&checked).await.unwrap().unwrap());
        refuses_every_misfit(&desk, false).await;

        desk.sim(|sim| sim.set_kyc(Kyc::Down));
        assert!(desk.refusal(&ClusterSpec { name: "unasked".into(), ..spec(0) }).await.is_transient());
    });
}

#[test]
fn a_name_that_another_tool_uses_is_refused() {
    at_desk(async |desk| {
        let long = ClusterSpec { name: format!("{}-end", "a-very-long-name-".repeat(2)), ..spec(1) };
        succeeded(desk.rig.apply(&long).await.unwrap().unwrap());
        succeeded(desk.rig.apply(&spec(0)).await.unwrap().unwrap());
        let master = desk.sim(|sim| sim.machines().pop().unwrap().name).replace("lab", "shop");
        desk.sim(|sim| sim.seed_cluster(keelyard_clouds::threefold::Layout::Go, &master));
        let error = desk.refusal(&ClusterSpec { name: "shop".into(), ..spec(0) }).await;
        mentions(&error, &format!("named {master} already"));
    });
}

#[test]
fn a_change_is_not_refused_for_what_the_cluster_holds() {
    at_desk(async |desk| {
        let with = |workers, far| {
            let large = edited(spec(workers), json!({"/pools/0/settings/memoryGib": 50}));
            with_pool("far", far, Some(node::SECOND_ACCESS), large)
        };
        succeeded(desk.rig.apply(&with(1, 1)).await.unwrap().unwrap());
        desk.sim(|sim| sim.set_online(node::SECOND_ACCESS, false));
        succeeded(desk.rig.apply(&with(2, 1)).await.unwrap().unwrap());
        desk.set_balance(1);
        desk.sim(|sim| (sim.set_kyc(Kyc::Rejected), sim.fail_http("/hub", Some(404))));
        succeeded(desk.rig.apply(&with(1, 1)).await.unwrap().unwrap());
        assert_eq!(desk.sim(|sim| sim.resources().iter().filter(|it| it.kind == "machine").count()), 3);
    });
}

#[test]
fn machines_are_spread_over_answering_nodes_as_the_plan_said() {
    at_desk(async |desk| {
        desk.sim(|sim| sim.set_silent(node::HIDDEN, true));
        let free = edited(spec(3), json!({"/pools/0/settings/node": "auto", "/pools/1/settings/node": null}));
        let reviewed = desk.rig.journal.plan_apply(&free, desk.rig.account()).await.unwrap();
        let shown =
            format!("{:?} {:?}", Vec::from_iter(reviewed.steps.iter().map(|it| &it.title)), reviewed.notes);
        succeeded(desk.rig.apply(&free).await.unwrap().unwrap());
        let machines = desk.sim(|sim| sim.machines());
        assert_eq!(sorted(machines.iter().map(|machine| machine.node_id)), [11, 21, 22, 31]);
        for machine in machines {
            assert!(shown.contains(&format!("{} on node {}", machine.name, machine.node_id)), "{shown}");
        }
    });
}
