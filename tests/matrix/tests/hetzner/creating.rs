//! What a create leaves in the project and in the cluster.

use keelyard_clouds::hetzner::{Aftermath, Quotas, Simulator};
use keelyard_matrix::machines::Keys;
use keelyard_model::{ClusterSpec, ErrorCode, OperationState};
use serde_json::{Value, json};

use crate::support::*;

fn api_server(lab: &Lab) -> Value {
    let kubeconfig: Value = serde_json::from_str(lab.rig.kubeconfig().unwrap().expose()).unwrap();
    kubeconfig["clusters"][0]["cluster"]["server"].clone()
}

fn url_of(address: &Value) -> String {
    format!("https://{}:6443", address.as_str().unwrap())
}

#[test]
fn three_and_three_are_labelled_walled_in_spread_and_balanced() {
    in_project_with(slow(), async |lab| {
        lab.apply(&typed(1, "cax11", spec(3, 3))).await;
        lab.consists_of(&["servers-1", "servers-2", "servers-3", "workers-1", "workers-2", "workers-3"]);
        let id = lab.id().await;
        for resource in lab.cloud(Simulator::resources) {
            assert_eq!(resource.labels.get("keelyard/cluster"), Some(&id), "{}", resource.name);
            assert_eq!(resource.labels["keelyard/name"], "lab");
        }
        let (network, firewall, balancer) =
            (lab.the("network"), lab.the("firewall"), lab.the("load_balancer"));
        assert_eq!(api_server(&lab), url_of(&balancer["public_net"]["ipv4"]["ip"]));
        assert_eq!(lab.all("primary_ip").len(), 6, "one IPv4 each, and no IPv6");

        let mut behind_balancer = Vec::new();
        for server in lab.all("server") {
            assert_eq!(server["private_net"][0]["network"], network["id"]);
            assert_eq!(server["public_net"]["firewalls"][0]["id"], firewall["id"]);
            let machine = lab.world.machines.state().machines[&server["id"].to_string()].clone();
            assert_eq!(machine.config["node-ip"], server["private_net"][0]["ip"]);
            assert_eq!(machine.config["flannel-iface"], "enp7s0");
            if machine.is_server {
                assert_eq!(server["placement_group"]["type"], "spread");
                behind_balancer.push(machine.setting("node-ip").to_owned());
            } else {
                assert_eq!(server["image"]["architecture"], "arm");
            }
        }
        let targets = lab.cloud(Simulator::topology).balancers.remove(0).targets;
        assert_eq!(sorted(targets.iter().map(ToString::to_string)), sorted(behind_balancer));
        assert_eq!(lab.rig.questions(), []);
        lab.destroy_all().await;
    });
}

#[test]
fn each_host_key_from_the_user_data_is_used_once() {
    in_project(async |lab| {
        lab.apply(&spec(1, 1)).await;
        let mut one_time = Vec::new();
        for (name, user_data) in lab.cloud(Simulator::user_data) {
            let config: Value = serde_saphyr::from_str(&user_data).unwrap();
            let public = config["ssh_keys"]["ed25519_public"].as_str().unwrap().to_owned();
            let key = lab.server(&name)["id"].to_string();
            let Keys { host, staged, .. } = lab.world.machines.state().machines[&key].keys.clone().unwrap();
            assert!(host != public && staged.is_none(), "{name} still has its first key");

            // Any pod can read that key, so whoever shows it is not the machine.
            lab.world.machines.edit(&key, |machine| machine.keys.as_mut().unwrap().host = public.clone());
            assert_eq!(lab.plan(&spec(1, 1)).await.unwrap_err().code, ErrorCode::Untrusted);
            lab.world.machines.edit(&key, |machine| machine.keys.as_mut().unwrap().host = host);
            one_time.push(public);
        }
        assert_ne!(one_time[0], one_time[1]);
    });
}

#[test]
fn a_primary_ip_stands_in_for_the_balancer_and_outlasts_scaling() {
    in_project_with(slow(), async |lab| {
        lab.apply(&at_primary_ip(1)).await;
        assert_eq!(lab.all("load_balancer"), [Value::Null; 0]);
        let address = lab.server("lab-servers-1")["public_net"]["ipv4"]["ip"].take();
        assert_eq!(api_server(&lab), url_of(&address));
        lab.apply(&at_primary_ip(2)).await;
        lab.consists_of(&["servers-1", "workers-1", "workers-2"]);
        lab.refusal(&spec(1, 2)).await;
        lab.refusal(&typed(0, "cx33", at_primary_ip(2))).await;
        lab.destroy_all().await;
    });
}

#[test]
fn a_quota_stops_the_create_at_once_and_a_retry_or_roll_back_ends_it() {
    in_project(async |lab| {
        lab.cloud(|cloud| cloud.set_quotas(Quotas { servers: 2, ..Quotas::default() }));
        let stopped = lab.try_apply(&spec(1, 2)).await;
        assert_eq!(failed(&stopped).code, ErrorCode::Quota);
        assert_eq!(lab.writes().iter().filter(|request| request.status == 403).count(), 1, "it is final");
        let undone = lab.rig.journal.roll_back(&stopped.id).await.unwrap().finish().await.unwrap();
        assert_eq!((undone.state, lab.own_names()), (OperationState::RolledBack, vec![]));

        let stopped = lab.try_apply(&spec(1, 2)).await;
        lab.cloud(|cloud| cloud.set_quotas(Quotas::default()));
        succeeded(lab.retry(&stopped).await);
        lab.consists_of(&["servers-1", "workers-1", "workers-2"]);
    });
}

#[test]
fn an_action_that_keeps_failing_is_reported_and_leaks_nothing() {
    in_project_with(slow(), async |lab| {
        for command in ["create_server", "start_server"] {
            lab.cloud(|cloud| cloud.fail_action(command, 1000, Aftermath::Remains));
            lab.cloud(|cloud| cloud.fail_action("start_server", 1000, Aftermath::Remains));
            mentions(failed(&lab.try_apply(&spec(1, 0)).await), "Action failed");
            assert!(lab.servers().len() <= 1);
            lab.cloud(Simulator::clear_faults);
            lab.destroy_all().await;
        }
    });
}

#[test]
fn two_clusters_share_a_project_without_touching_each_other() {
    in_crowded_project(async |lab| {
        let other = ClusterSpec { name: "lab-two".into(), ..with_add_ons(spec(1, 1)) };
        lab.apply(&other).await;
        lab.cloud(|cloud| (cloud.seed_kops("lab.k8s.local", 1), cloud.seed_strays()));
        lab.fence_off();
        lab.apply(&spec(1, 1)).await;
        // Others have lab-servers-1 and lab-workers-1.
        lab.consists_of(&["servers-2", "workers-2"]);
        lab.apply(&typed(1, "cx33", spec(3, 1))).await;
        lab.destroy_all().await;
        assert_eq!(lab.plan(&other).await.unwrap().steps, []);
    });
}

#[test]
fn a_server_that_takes_our_name_after_the_review_is_not_adopted() {
    in_project(async |lab| {
        let run = lab.rig.journal.apply(&spec(1, 1), lab.rig.account(), false).await.unwrap().unwrap();
        lab.add_server("lab-workers-1", json!({"keelyard/name": "lab", "keelyard/machine": "lab-workers-1"}));
        lab.fence_off();
        let stopped = run.finish().await.unwrap();
        mentions(failed(&stopped), "lab-workers-1");
        lab.destroy_all().await;
    });
}
