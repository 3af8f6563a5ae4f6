//! Deleting servers gently, and a destroy that leaves an empty bill.

use std::time::Duration;

use keelyard_clouds::hetzner::Simulator;
use keelyard_matrix::TWIN;
use serde_json::{Value, json};

use crate::support::*;

/// As the cloud controller makes one: with no mark of the cluster.
fn add_balancer(lab: &Lab, name: &str, more: Value) -> Value {
    let labels = json!({"hcloud-ccm/service-uid": format!("uid-{name}")});
    let mut body = json!({"name": name, "load_balancer_type": "lb11", "location": "fsn1", "labels": labels});
    body.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    json!({"id": lab.cloud(|cloud| cloud.make("load_balancer", body))})
}

fn add_service(lab: &Lab, name: &str) {
    let metadata = json!({"namespace": "shop", "name": name, "uid": format!("uid-{name}")});
    lab.put(
        &format!("namespaces/shop/services/{name}"),
        json!({"metadata": metadata, "spec": {"type": "LoadBalancer"}}),
    );
}

fn add_volume(lab: &Lab, name: &str, labels: Value, server: &Value) -> Value {
    let body = json!({"name": name, "size": 10, "server": server["id"], "labels": labels});
    json!({"id": lab.cloud(|cloud| cloud.make("volume", body))})
}

fn add_claim(lab: &Lab, name: &str, volume: &Value, is_provisioned: bool) {
    let mut metadata = json!({"name": name});
    if is_provisioned {
        metadata["annotations"] = json!({"pv.kubernetes.io/provisioned-by": "csi.hetzner.cloud"});
    }
    let csi = json!({"driver": "csi.hetzner.cloud", "volumeHandle": volume["id"].to_string()});
    lab.put(&format!("persistentvolumes/{name}"), json!({"metadata": metadata, "spec": {"csi": csi}}));
}

fn target(server: &Value) -> Value {
    json!({"type": "server", "server": {"id": server["id"]}})
}

fn silence(lab: &Lab) {
    lab.all("server").iter().for_each(|server| lab.console("server", server, "poweroff", Value::Null));
}

#[test]
fn a_server_is_shut_down_first_and_one_that_ignores_it_is_not_waited_for_long() {
    in_project_with(slow(), async |lab| {
        lab.apply(&spec(1, 2)).await;
        lab.cloud(|cloud| cloud.ignore_shutdown("lab-workers-1"));
        let stubborn = format!("/v1/servers/{}", lab.server("lab-workers-1")["id"]);
        lab.apply(&spec(1, 1)).await;
        lab.destroy_all().await;

        let deletions = sorted(lab.cloud(Simulator::deletions).into_iter().map(|it| (it.name, it.was_off)));
        let expected = [("lab-servers-1", true), ("lab-workers-1", false), ("lab-workers-2", true)];
        assert_eq!(deletions, expected.map(|(name, was_off)| (name.into(), was_off)));
        let writes = lab.writes();
        let at = |path: &str| writes.iter().find(|request| request.path == path).unwrap().at;
        let waited = at(&stubborn) - at(&format!("{stubborn}/actions/shutdown"));
        assert!((Duration::from_secs(30)..Duration::from_secs(300)).contains(&waited), "{waited:?}");
    });
}

#[test]
fn an_address_that_outlives_its_server_is_deleted_too() {
    let mut setup = slow();
    setup.cloud.implicit_ips_survive = true;
    in_project_with(setup, async |lab| {
        lab.apply(&spec(1, 2)).await;
        lab.apply(&spec(1, 1)).await;
        assert_eq!(lab.all("primary_ip").len(), 2);
        lab.delete_in_console("server", &lab.server("lab-workers-1"));
        assert_eq!(lab.all("primary_ip").len(), 2);
        lab.destroy_all().await;
    });
}

#[test]
fn an_address_that_was_moved_to_another_server_stays() {
    in_project(async |lab| {
        lab.apply(&spec(1, 1)).await;
        let (ours, theirs) = (lab.server("lab-workers-1"), lab.add_server("theirs", json!({})));
        for server in [&ours, &lab.server("theirs")] {
            lab.console("server", server, "poweroff", Value::Null);
            lab.console("primary_ip", &server["public_net"]["ipv4"], "unassign", Value::Null);
        }
        let address = &ours["public_net"]["ipv4"];
        lab.console(
            "primary_ip",
            address,
            "assign",
            json!({"assignee_type": "server", "assignee_id": theirs}),
        );
        succeeded(lab.destroy(true).await);
        assert_eq!(
            (lab.servers(), &lab.server("theirs")["public_net"]["ipv4"]["id"]),
            (vec!["theirs".into()], &address["id"])
        );
    });
}

#[test]
fn what_controllers_made_is_found_although_the_cluster_no_longer_answers() {
    in_crowded_project(async |lab| {
        lab.apply(&with_add_ons(spec(1, 1))).await;
        let worker = lab.server("lab-workers-2");
        add_balancer(&lab, "noted", json!({}));
        add_service(&lab, "noted");
        let unlabelled = add_volume(&lab, "noted-volume", json!({"managed-by": "csi-driver"}), &worker);
        add_claim(&lab, "noted-volume", &unlabelled, true);
        lab.rig.observe("lab").await;

        // These come after the last look at the cluster.
        add_balancer(&lab, "in-network", json!({"network": lab.the("network")["id"]}));
        add_balancer(&lab, "aimed-at-us", json!({"targets": [target(&worker)]}));
        add_volume(&lab, "labelled-volume", json!({"keelyard/cluster": lab.id().await}), &worker);
        silence(&lab);
        let plan = lab.destroy_plan(true).await.unwrap();
        for name in ["noted", "noted-volume", "in-network", "aimed-at-us", "labelled-volume"] {
            assert!(removed(&plan).contains(&name), "no {name} in {:?}", removed(&plan));
        }
        lab.destroy_all().await;
        assert_eq!(lab.rig.questions(), []);
    });
}

#[test]
fn what_is_made_while_the_destroy_runs_goes_too() {
    in_project(async |lab| {
        lab.apply(&with_add_ons(spec(1, 0))).await;
        let cluster = lab.rig.cluster("lab").await;
        let run = lab.rig.journal.destroy(cluster.id(), true).await.unwrap();
        add_balancer(&lab, "late", json!({"network": lab.the("network")["id"]}));
        succeeded(run.finish().await.unwrap());
        assert_eq!(lab.own_names(), [""; 0]);
    });
}

#[test]
fn volumes_stay_unless_they_are_to_be_deleted_and_the_cluster_is_then_not_lost_from_sight() {
    in_project(async |lab| {
        lab.apply(&with_add_ons(spec(1, 0))).await;
        add_volume(&lab, "data", json!({"keelyard/cluster": lab.id().await}), &lab.the("server"));
        let (plan, cluster) = (lab.destroy_plan(false).await.unwrap(), lab.rig.cluster("lab").await);
        assert_eq!(
            Vec::from_iter(plan.keeps.iter().map(|kept| (&*kept.name, kept.billed))),
            [("data", true)]
        );
        let ended = lab.destroy(false).await;
        assert_eq!((ended.leftovers.len(), lab.own_names()), (1, vec!["volume data".into()]));
        succeeded(ended);
        assert!(lab.rig.store.cluster(cluster.id()).await.unwrap().is_forgotten());

        succeeded(lab.rig.journal.destroy(cluster.id(), true).await.unwrap().finish().await.unwrap());
        assert_eq!(lab.own_names(), [""; 0]);
    });
}

#[test]
fn what_is_shared_with_another_cluster_or_was_brought_by_the_user_stays() {
    in_project(async |lab| {
        let theirs = json!({"id": lab.add_server("theirs", json!({"keelyard/cluster": TWIN}))});
        lab.apply(&with_add_ons(spec(1, 0))).await;
        let ours = lab.server("lab-servers-1");
        add_balancer(&lab, "shared", json!({"targets": [target(&ours), target(&theirs)]}));
        add_service(&lab, "shared");
        add_balancer(&lab, "by-hand", json!({"labels": {}, "network": lab.the("network")["id"]}));
        add_claim(&lab, "brought", &add_volume(&lab, "brought", json!({}), &ours), false);
        // As after a restore of the other cluster's snapshot here.
        add_claim(
            &lab,
            "twins",
            &add_volume(&lab, "twins", json!({"keelyard/cluster": TWIN}), &theirs),
            true,
        );
        add_claim(
            &lab,
            "in-use",
            &add_volume(&lab, "in-use", json!({"managed-by": "csi-driver"}), &theirs),
            true,
        );

        let notes = lab.destroy_plan(true).await.unwrap().notes;
        ["shared", "twins", "in-use"].into_iter().for_each(|name| one_mentions(&notes, &[name, "stays"]));
        succeeded(lab.destroy(true).await);
        let mut left = lab.own_names();
        left.retain(|line| !line.starts_with("primary_ip"));
        let balancers = ["load_balancer by-hand", "load_balancer shared"];
        assert_eq!(
            left,
            [&balancers[..], &["server theirs", "volume brought", "volume in-use", "volume twins"]].concat()
        );
        assert_eq!(lab.server("theirs")["volumes"].as_array().unwrap().len(), 2);
    });
}

#[test]
fn what_is_protected_is_reported_as_left_over_and_the_other_billed_things_go() {
    for kind in ["load_balancer", "server"] {
        in_project(async |lab| {
            lab.apply(&spec(1, 1)).await;
            let kept = lab.all(kind).remove(0);
            let protect = |on: bool| {
                let body = if kind == "server" {
                    json!({"delete": on, "rebuild": on})
                } else {
                    json!({"delete": on})
                };
                lab.console(kind, &kept, "change_protection", body);
            };
            protect(true);
            let stopped = lab.destroy(true).await;
            mentions(failed(&stopped), "protect");
            assert!(stopped.leftovers.iter().any(|left| left.name == kept["name"] && left.billed));
            assert_eq!(lab.all("server").len(), usize::from(kind == "server"));
            assert_eq!(lab.all(kind)[0]["protection"]["delete"], true);
            protect(false);
            succeeded(lab.retry(&stopped).await);
            assert_eq!(lab.own_names(), [""; 0]);
        });
    }
}
