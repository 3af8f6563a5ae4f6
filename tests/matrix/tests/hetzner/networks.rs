//! The user's own network, and workers without a public address.

use keelyard_model::ClusterSpec;
use serde_json::{Value, json};

use crate::support::*;

fn add_network(lab: &Lab, name: &str, zone: &str) -> Value {
    let subnet = json!({"type": "cloud", "network_zone": zone, "ip_range": "10.7.0.0/24"});
    let network = json!({"name": name, "ip_range": "10.7.0.0/16", "subnets": [subnet]});
    lab.cloud(|cloud| cloud.call("POST", "/networks", network))["network"].take()
}

fn add_gateway(lab: &Lab, network: &Value) {
    let gateway = json!({"id": lab.add_server("nat", json!({}))});
    lab.console("server", &gateway, "attach_to_network", json!({"network": network["id"], "ip": "10.7.0.2"}));
    lab.console("network", network, "add_route", json!({"destination": "0.0.0.0/0", "gateway": "10.7.0.2"}));
}

fn in_own_network(spec: ClusterSpec) -> ClusterSpec {
    with(json!({"network": "my-net"}), spec)
}

fn private(spec: ClusterSpec) -> ClusterSpec {
    pool_with(1, json!({"publicAddress": false}), spec)
}

#[test]
fn a_worker_with_no_way_to_the_internet_is_refused() {
    in_project(async |lab| {
        add_network(&lab, "my-net", "eu-central");
        for spec in [private(spec(1, 1)), private(in_own_network(spec(1, 1)))] {
            let refusal = lab.refusal(&spec).await;
            assert_eq!(refusal.field.as_deref(), Some("pools.1.settings.publicAddress"), "{refusal}");
            mentions(&refusal, "internet");
        }
    });
}

#[test]
fn private_workers_join_through_a_gateway_and_are_reached_through_a_server() {
    for base in [at_primary_ip, |workers| spec(1, workers)] {
        in_project_with(slow(), async |lab| {
            add_gateway(&lab, &add_network(&lab, "my-net", "eu-central"));
            let before = lab.own_names();
            let wanted = |workers| {
                with(json!({"allowedRanges": ["203.0.113.7"]}), private(in_own_network(base(workers))))
            };
            lab.apply(&wanted(2)).await;
            assert_eq!(lab.ready_nodes(), ["lab-servers-1", "lab-workers-1", "lab-workers-2"]);
            assert_eq!(lab.server("lab-workers-2")["public_net"]["ipv4"], Value::Null);
            assert!(lab.rig.observe("lab").await.machines.iter().all(|machine| machine.problem.is_none()));
            lab.apply(&typed(1, "cx33", wanted(1))).await;
            assert_eq!(lab.ready_nodes().len(), 2);
            succeeded(lab.destroy(true).await);
            assert_eq!(lab.own_names(), before);
        });
    }
}

#[test]
fn the_users_network_and_what_else_is_in_it_are_never_deleted() {
    in_project(async |lab| {
        let network = add_network(&lab, "my-net", "eu-central");
        let balancer = json!({
            "name": "another-clusters", "load_balancer_type": "lb11", "location": "fsn1",
            "network": network["id"], "labels": {"hcloud-ccm/service-uid": "not-ours"},
        });
        lab.cloud(|cloud| cloud.make("load_balancer", balancer));
        let before = lab.cloud(|cloud| cloud.resources());
        let wanted = with_add_ons(in_own_network(spec(1, 1)));

        lab.cloud(|cloud| cloud.fail_request("POST", "/servers", 1, "resource_unavailable"));
        let stopped = lab.try_apply(&wanted).await;
        lab.rig.journal.roll_back(&stopped.id).await.unwrap().finish().await.unwrap();
        assert_eq!(lab.cloud(|cloud| cloud.resources()), before);

        lab.apply(&wanted).await;
        assert_eq!(lab.server("lab-workers-1")["private_net"][0]["network"], lab.the("network")["id"]);
        assert_eq!(lab.refusal(&with_add_ons(spec(1, 1))).await.field.unwrap(), "settings.network");
        assert!(!removed(&lab.destroy_plan(true).await.unwrap()).contains(&"my-net"));
        succeeded(lab.destroy(true).await);
        assert_eq!(lab.cloud(|cloud| cloud.resources()), before);
    });
}

#[test]
fn a_network_that_is_missing_or_in_another_zone_is_refused() {
    in_project(async |lab| {
        let field = async || lab.refusal(&in_own_network(spec(1, 0))).await.field.unwrap();
        assert_eq!(field().await, "settings.network");
        add_network(&lab, "my-net", "us-east");
        assert_eq!(field().await, "settings.network");
    });
}
