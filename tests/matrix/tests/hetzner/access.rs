//! Who may reach the cluster, and getting back in from another address.

use std::net::Ipv4Addr;

use keelyard_clouds::Protocol;
use keelyard_clouds::hetzner::Simulator;
use keelyard_matrix::HOME;
use keelyard_model::ClusterSpec;
use serde_json::json;

use crate::support::*;

const HOTEL: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 9);

fn only_from(address: Ipv4Addr, spec: ClusterSpec) -> ClusterSpec {
    with(json!({"allowedRanges": [format!("{address}/32")]}), spec)
}

/// The TCP ports that each server has open to the address. They must be the same for all.
pub fn open_ports(lab: &Lab, address: Ipv4Addr) -> Vec<u16> {
    let of_server = |server: keelyard_clouds::ServerPlan| {
        let rules = server.inbound.unwrap_or_else(|| panic!("{} has no firewall", server.name)).into_iter();
        let admitting = rules.filter(|rule| {
            rule.protocol == Protocol::Tcp && rule.sources.iter().any(|range| range.contains(&address))
        });
        sorted(admitting.flat_map(|rule| rule.ports.unwrap()))
    };
    let mut ports: Vec<_> = lab.cloud(Simulator::topology).servers.into_iter().map(of_server).collect();
    ports.dedup();
    assert_eq!(ports.len(), 1, "{ports:?}");
    ports.remove(0)
}

async fn problems(lab: &Lab) -> usize {
    lab.rig.observe("lab").await.machines.iter().filter(|machine| machine.problem.is_some()).count()
}

#[test]
fn only_public_ports_are_open_beyond_the_allowed_ranges() {
    in_project(async |lab| {
        lab.apply(&spec(1, 1)).await;
        assert_eq!(open_ports(&lab, HOTEL), [22, 6443]);
        lab.apply(&with(json!({"publicPorts": [80, "443"]}), only_from(HOME, spec(1, 1)))).await;
        assert_eq!(open_ports(&lab, HOME), [22, 80, 443, 6443]);
        assert_eq!(open_ports(&lab, HOTEL), [80, 443]);
    });
}

#[test]
fn a_user_at_a_new_address_gets_back_in_through_the_cloud_alone() {
    for base in [at_primary_ip, |workers| spec(3, workers)] {
        in_project_with(slow(), async |lab| {
            lab.apply(&only_from(HOME, base(1))).await;
            let servers = lab.servers();
            lab.world.move_to(HOTEL);
            assert_eq!(problems(&lab).await, servers.len());

            let calls = lab.world.machines.state().calls.len();
            let plan = lab.plan(&only_from(HOTEL, base(1))).await.unwrap();
            assert_eq!((plan.steps.len(), removed(&plan)), (1, vec![]), "{plan:?}");
            lab.apply(&only_from(HOTEL, base(1))).await;
            assert_eq!(lab.world.machines.state().calls.len(), calls);
            assert_eq!((problems(&lab).await, lab.servers()), (0, servers));
            assert_eq!((open_ports(&lab, HOTEL), open_ports(&lab, HOME)), (vec![22, 6443], vec![]));
        });
    }
}

#[test]
fn a_new_range_and_a_new_worker_together_lose_no_machine() {
    for base in [at_primary_ip, |workers| spec(1, workers)] {
        in_project(async |lab| {
            lab.apply(&only_from(HOME, base(1))).await;
            lab.world.move_to(HOTEL);
            let wanted = only_from(HOTEL, base(2));
            assert_eq!(removed(&lab.plan(&wanted).await.unwrap()), [""; 0]);
            succeeded(lab.try_apply(&wanted).await);
            if let Some(rest) = lab.rig.apply(&wanted).await.unwrap() {
                succeeded(rest);
            }
            lab.consists_of(&["servers-1", "workers-1", "workers-2"]);
        });
    }
}

#[test]
fn a_create_that_locks_this_computer_out_says_so_and_can_be_corrected() {
    in_project(async |lab| {
        mentions(failed(&lab.try_apply(&only_from(HOTEL, spec(1, 1))).await), "allowedRanges");
        lab.apply(&only_from(HOME, spec(1, 1))).await;
        lab.consists_of(&["servers-1", "workers-1"]);
        assert_eq!(lab.cloud(Simulator::deletions).len(), 0);
    });
}

#[test]
fn the_review_warns_that_the_balancer_ignores_the_ranges() {
    in_project(async |lab| {
        let warns = async |spec| {
            let notes = lab.plan(&spec).await.unwrap().notes;
            notes.iter().any(|note| note.contains("load balancer ignores the allowed"))
        };
        assert!(warns(only_from(HOME, spec(1, 0))).await);
        assert!(!warns(only_from(HOME, at_primary_ip(0))).await);
        lab.apply(&spec(1, 0)).await;
        assert!(warns(only_from(HOME, spec(1, 0))).await, "a change is reviewed too");
    });
}

#[test]
fn workers_join_a_named_primary_ip_although_the_firewall_keeps_their_addresses_out() {
    in_project(async |lab| {
        let world = lab.world.clone();
        lab.world.before_each_request(move |cloud, method, path| {
            if (method, path) == ("POST", "/servers") {
                world
                    .point("k8s.test", cloud.list("primary_ips")[0]["ip"].as_str().unwrap().parse().unwrap());
            }
        });
        lab.apply(&with(json!({"apiAddress": "k8s.test"}), only_from(HOME, at_primary_ip(1)))).await;
        lab.consists_of(&["servers-1", "workers-1"]);
        assert!(lab.rig.kubeconfig().unwrap().expose().contains("https://k8s.test:6443"));
    });
}
