//! What somebody changes in Hetzner's console: how it shows, and what an apply does about it.

use std::net::Ipv4Addr;

use keelyard_clouds::hetzner::Simulator;
use serde_json::{Value, json};

use crate::access::open_ports;
use crate::support::*;

/// Runs on a cluster of one server and two workers that has no drift.
fn after_create(test: impl AsyncFnOnce(&Lab)) {
    in_project_with(slow(), async |lab| {
        lab.apply(&spec(1, 2)).await;
        assert_eq!(lab.view().await.drift, [""; 0]);
        test(&lab).await;
        lab.destroy_all().await;
    });
}

async fn shows_and_is_mended(lab: &Lab, words: &[&str]) {
    one_mentions(&lab.view().await.drift, words);
    lab.apply(&spec(1, 2)).await;
    assert_eq!(lab.view().await.drift, [""; 0]);
}

#[test]
fn an_edited_detached_or_deleted_firewall_is_put_back() {
    after_create(async |lab| {
        let rule =
            json!({"direction": "in", "protocol": "tcp", "port": "10250", "source_ips": ["0.0.0.0/0"]});
        let mut rules = lab.the("firewall")["rules"].take();
        rules.as_array_mut().unwrap().push(rule);
        for rules in [rules, json!([])] {
            lab.console("firewall", &lab.the("firewall"), "set_rules", json!({"rules": rules}));
            shows_and_is_mended(lab, &["firewall"]).await;
            assert_eq!(open_ports(lab, Ipv4Addr::LOCALHOST), [22, 6443]);
        }
        for is_deleted in [false, true] {
            let mut firewall = lab.the("firewall");
            let mut applied = firewall["applied_to"].take();
            for entry in applied.as_array_mut().unwrap() {
                entry.as_object_mut().unwrap().remove("applied_to_resources");
            }
            lab.console("firewall", &firewall, "remove_from_resources", json!({"remove_from": applied}));
            if is_deleted {
                lab.delete_in_console("firewall", &firewall);
            }
            shows_and_is_mended(lab, &["firewall"]).await;
            assert_eq!(open_ports(lab, Ipv4Addr::LOCALHOST), [22, 6443]);
        }
    });
}

#[test]
fn a_server_that_was_switched_off_is_started_and_not_replaced() {
    after_create(async |lab| {
        for name in ["lab-workers-1", "lab-servers-1"] {
            lab.console("server", &lab.server(name), "poweroff", Value::Null);
            shows_and_is_mended(lab, &[name, "off"]).await;
            lab.consists_of(&["servers-1", "workers-1", "workers-2"]);
        }
        assert_eq!(lab.cloud(Simulator::deletions).len(), 0);
    });
}

#[test]
fn a_server_that_was_deleted_is_made_again() {
    after_create(async |lab| {
        lab.delete_in_console("server", &lab.server("lab-workers-1"));
        shows_and_is_mended(lab, &["workers"]).await;
        assert_eq!((lab.servers().len(), lab.ready_nodes()), (3, lab.servers()));
    });
}

#[test]
fn a_resized_server_shows_with_its_real_type_and_is_not_replaced_unasked() {
    after_create(async |lab| {
        let server = lab.server("lab-workers-1");
        lab.console("server", &server, "poweroff", Value::Null);
        lab.console("server", &server, "change_type", json!({"server_type": "cx43", "upgrade_disk": false}));
        lab.console("server", &server, "poweron", Value::Null);
        let view = lab.view().await;
        one_mentions(&view.drift, &["lab-workers-1", "cx43"]);
        assert!(view.groups[1].instances.iter().any(|instance| instance.machine_type == "cx43"));
        assert_eq!(removed(&lab.plan(&spec(1, 2)).await.unwrap()), ["lab-workers-1"]);
        assert_eq!(removed(&lab.plan(&typed(1, "cx43", spec(1, 2))).await.unwrap()), ["lab-workers-2"]);
        succeeded(lab.act("replace/lab-workers-1").await);
        assert_eq!(lab.view().await.drift, [""; 0]);
    });
}

#[test]
fn a_renamed_server_is_still_the_same_machine() {
    after_create(async |lab| {
        let path = format!("/servers/{}", lab.server("lab-workers-2")["id"]);
        lab.cloud(|cloud| cloud.call("PUT", &path, json!({"name": "pet"})));
        one_mentions(&lab.view().await.drift, &["lab-workers-2", "pet"]);
        assert_eq!(lab.plan(&spec(1, 2)).await.unwrap().steps, []);
        lab.apply(&spec(1, 1)).await;
        lab.consists_of(&["servers-1", "workers-1"]);
    });
}

#[test]
fn a_balancer_gets_its_service_and_its_targets_back() {
    after_create(async |lab| {
        let before = lab.cloud(Simulator::topology).balancers;
        let balancer = lab.the("load_balancer");
        lab.console("load_balancer", &balancer, "delete_service", json!({"listen_port": 6443}));
        shows_and_is_mended(lab, &["load balancer"]).await;
        let target =
            json!({"type": "label_selector", "label_selector": balancer["targets"][0]["label_selector"]});
        lab.console("load_balancer", &balancer, "remove_target", target);
        shows_and_is_mended(lab, &["load balancer"]).await;
        assert_eq!(lab.cloud(Simulator::topology).balancers, before);
    });
}

#[test]
fn a_balancer_that_was_made_private_is_made_public_again() {
    for shows_address in [false, true] {
        let mut setup = slow();
        setup.cloud.private_balancers_show_address = shows_address;
        in_project_with(setup, async |lab| {
            lab.apply(&spec(1, 2)).await;
            let before = lab.view().await.api_address;
            lab.console("load_balancer", &lab.the("load_balancer"), "disable_public_interface", Value::Null);
            shows_and_is_mended(&lab, &["load balancer"]).await;
            assert_eq!(lab.view().await.api_address, before);
        });
    }
}

/// A new one would have another address, which neither the certificates nor the workers know.
#[test]
fn a_deleted_balancer_is_not_silently_made_anew() {
    after_create(async |lab| {
        lab.delete_in_console("load_balancer", &lab.the("load_balancer"));
        let view = lab.view().await;
        one_mentions(&view.drift, &["load balancer"]);
        assert_eq!(view.api_address, None);
        mentions(&lab.refusal(&spec(1, 2)).await, "address");
    });
}

#[test]
fn a_deleted_ssh_key_or_placement_group_stops_neither_a_start_nor_a_new_machine() {
    after_create(async |lab| {
        lab.apply(&spec(1, 0)).await;
        lab.delete_in_console("ssh_key", &lab.the("ssh_key"));
        lab.console("server", &lab.the("server"), "poweroff", Value::Null);
        succeeded(lab.try_apply(&spec(1, 0)).await);
        lab.consists_of(&["servers-1"]);
        for group in lab.all("placement_group").iter().filter(|group| group["servers"] == json!([])) {
            lab.delete_in_console("placement_group", group);
        }
        lab.apply(&spec(1, 1)).await;
        lab.consists_of(&["servers-1", "workers-1"]);
    });
}
