//! Clusters that were made elsewhere.

use std::time::Duration;

use http::Response;
use keelyard_clouds::ske::Simulator;
use serde_json::{Value, json};

use crate::support::{edited, in_lab, says, succeeded};

const LONG_NAME: &str = "the-old-shop-in-production";

#[test]
fn clusters_are_listed_and_one_is_connected_scaled_and_destroyed() {
    in_lab(async |lab| {
        assert_eq!(lab.survey().await.clusters, [], "SKE is not enabled yet");
        lab.sim(|sim| {
            sim.seed_running("shop");
            sim.add_unknown_fields("shop");
            sim.seed_creating("new");
        });
        let [new, shop] = lab.survey().await.clusters.try_into().unwrap();
        assert_eq!((&*new.name, new.creation.is_some()), ("new", true));
        assert_eq!((shop.state.as_deref(), shop.creation, shop.monthly), (Some("healthy"), None, None));
        says(lab.adoption(&shop.id).await.unwrap().kubeconfig.unwrap().expose(), "client-key-data");

        let (spec, mut expected) = (lab.adopt(&shop.id, LONG_NAME).await.spec, lab.body("shop"));
        assert_eq!(lab.review(&spec).await.unwrap().steps, []);
        assert!(lab.writes().is_empty());

        lab.apply_once(&edited(spec, |spec| spec.pools[0].max = Some(9))).await;
        expected["nodepools"][0]["maximum"] = json!(9);
        assert_eq!(lab.writes()[0].body, expected);

        says(&lab.destroy_plan_named(LONG_NAME, false).await.unwrap().notes[0], "did not create");
        succeeded(lab.destroy_named(LONG_NAME, false).await.unwrap());
        assert_eq!(lab.names(), ["new"]);
    });
}

#[test]
fn a_creation_under_way_can_be_connected_or_cancelled() {
    in_lab(async |lab| {
        for name in ["kept", "dropped"] {
            lab.sim(|sim| sim.seed_creating(name));
            assert!(lab.adoption(name).await.unwrap().kubeconfig.is_none());
            let spec = lab.adopt(name, name).await.spec;
            assert_eq!(lab.review(&spec).await.unwrap().steps, []);
        }
        succeeded(lab.destroy_named("dropped", false).await.unwrap());
        assert_eq!(lab.names(), ["kept"]);

        lab.sim(|sim| sim.finish_creating("kept"));
        lab.rig.let_pass(Duration::from_secs(3600)).await;
        let renewed = lab.rig.call("kept", async |ske, subject| ske.renew_kubeconfig(subject).await).await;
        says(renewed.unwrap().unwrap().expose(), "client-key-data");
    });
}

/// Much of it the simulator would not take, as SKE would not today.
fn oddities(mut cluster: Value) -> Vec<Value> {
    let usual = cluster["nodepools"][0].clone();
    let with = |differences: Value| {
        let mut pool = usual.clone();
        pool.as_object_mut().unwrap().extend(differences.as_object().unwrap().clone());
        pool
    };
    cluster["kubernetes"]["version"] = json!("1.30.14");
    cluster["labels"] = json!({"team": "shop", "keelyard/cluster": "0123456789abcdef0123456789abcdef"});
    cluster["nodepools"] = json!([
        with(
            json!({"name": "Old_Pool", "minimum": 0, "maximum": 1, "availabilityZones": ["eu01-9", "eu01-1"]})
        ),
        with(
            json!({"name": "123", "machine": {"type": "c1.2", "image": {"name": "gone", "version": "1.0.0"}}})
        ),
        with(json!({"name": "disk", "volume": {"size": 16}, "allowSystemComponents": false, "labels": null})),
        with(json!({"name": "marks", "labels": {"a b": "", "on": "true", "n": "1.10"}, "taints": [
            {"key": "a", "effect": "NoSchedule", "timeAdded": "never"},
            {"key": "a", "value": "b c", "effect": "Evict"},
            {"key": "empty", "value": "", "effect": "NoExecute"},
        ]})),
    ]);
    let acls = [
        json!({"enabled": true, "allowedCidrs": ["203.0.113.9/24"]}),
        json!({"enabled": true, "allowedCidrs": ["203.0.113.0/24", "10.0.0.0/8", "10.0.0.0/8"]}),
        json!({"enabled": true, "allowedCidrs": ["2001:db8::/32"]}),
        json!({"enabled": true, "allowedCidrs": []}),
        json!({"enabled": false, "allowedCidrs": ["10.0.0.0/8"]}),
    ];
    let states =
        ["STATE_UNHEALTHY", "STATE_HIBERNATED", "STATE_DELETING", "STATE_OF_THE_ART", "STATE_HEALTHY"];
    let vary = |(acl, state): (Value, &str)| {
        (cluster["extensions"], cluster["status"]["aggregated"]) = (json!({"acl": acl}), json!(state));
        cluster.clone()
    };
    acls.into_iter().zip(states).map(vary).collect()
}

#[test]
fn an_adopted_spec_plans_nothing_whatever_the_cluster_has() {
    in_lab(async |lab| {
        lab.in_portal("PUT", "shop", Simulator::sample_cluster()).await;
        for (index, cluster) in oddities(lab.document("shop")).into_iter().enumerate() {
            let shown = cluster.clone();
            lab.world.intercept(move |_, request| {
                let reply = match request.uri().path().rsplit('/').next() {
                    Some("shop") => shown.clone(),
                    Some("clusters") => json!({"items": [shown]}),
                    _ => return None,
                };
                Some(Response::new(reply.to_string().into_bytes()))
            });
            let name = format!("{LONG_NAME}-{index}");
            let spec = lab.adopt("shop", &name).await.spec;
            let plan = lab.review(&spec).await.unwrap();
            assert_eq!((plan.steps, plan.removes), (vec![], vec![]), "{cluster}");
            assert_eq!(lab.view_named(&name).await.unwrap().drift, [""; 0]);
            assert_eq!(Vec::from_iter(lab.adoption("shop").await.unwrap().labels.into_keys()), ["team"]);
        }
    });
}
