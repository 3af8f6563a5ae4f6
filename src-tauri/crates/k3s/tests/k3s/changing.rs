//! Adding, removing and replacing nodes, and their labels and taints.

use keelyard_model::{OperationState, Pool};
use serde_json::{Value, json};

use crate::support::{Lab, cloud_spec, marked, mentions, on_own_machines, spec, succeeded};
use crate::world::World;

#[test]
fn a_removal_evicts_what_may_leave_and_stops_at_a_budget() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1 w2")).await;
        lab.add_pod("web", "w2", |pod| pod["budget"] = json!("web-budget"));
        lab.add_pod("worker", "w2", |_| {});
        lab.add_pod("elsewhere", "w1", |_| {});
        lab.add_pod("daemon", "w2", |pod| {
            pod["metadata"]["ownerReferences"] = json!([{"kind": "DaemonSet"}])
        });
        lab.add_pod("mirror", "w2", |pod| {
            pod["metadata"]["annotations"]["kubernetes.io/config.mirror"] = json!("1")
        });
        lab.add_local_volume("data", "w2");
        lab.add_local_volume("kept", "w1");
        let removes = lab.plan(&spec("s1", "w1")).await.unwrap().removes;
        assert_eq!(Vec::from_iter(removes.iter().map(|resource| &resource.name)), ["w2", "shop/data"]);

        let blocked = lab.try_apply(&spec("s1", "w1")).await;
        mentions(
            blocked.error.as_ref().unwrap(),
            "shop/web cannot be evicted from w2. The disruption budget web-budget",
        );
        assert!(blocked.can_roll_back);
        assert_eq!(lab.get("nodes/w2")["spec"]["unschedulable"], Value::Null);
        assert_eq!(lab.world.calls("uninstall_k3s"), [""; 0]);

        lab.add_pod("web", "w2", |_| {});
        succeeded(lab.retry(&blocked).await);
        let exists = |pod| !lab.get(&format!("namespaces/shop/pods/{pod}")).is_null();
        assert_eq!(
            ["web", "worker", "elsewhere", "daemon", "mirror"].map(exists),
            [false, false, true, true, true]
        );
        assert_eq!((lab.nodes(), lab.world.calls("uninstall_k3s")), ("s1 w1".into(), vec!["w2".into()]));
    });
}

#[test]
fn a_drain_asks_before_it_deletes_pods_that_have_no_controller() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1")).await;
        lab.add_pod("lone", "w1", |_| {});
        lab.add_pod("replica", "w1", |pod| {
            pod["metadata"]["ownerReferences"] = json!([{"kind": "ReplicaSet", "controller": true}])
        });
        succeeded(lab.act("reboot").await);
        let [question] = &lab.rig.questions()[..] else { panic!("{:?}", lab.rig.questions()) };
        assert!(
            question.text.contains("1 pod that no controller will bring back: shop/lone.")
                && !question.foreseen
        );
    });
}

#[test]
fn removing_a_server_that_has_etcd_data_but_no_node_is_asked_about() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "")).await;
        lab.world.edit("s3", |machine| machine.quirks.push("etcd=true".into()));
        lab.world.state().etcd().objects.remove("/api/v1/nodes/s3");
        lab.apply(&spec("s1 s2 s4", "")).await;
        let [question] = &lab.rig.questions()[..] else { panic!("{:?}", lab.rig.questions()) };
        assert!(question.text.starts_with("s3 has etcd data but no Node") && !question.foreseen);
    });
}

#[test]
fn a_live_first_server_goes_after_its_successor_has_joined() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "")).await;
        let founder = lab.world.state().machines["s1"].config.clone();
        assert_eq!((&founder["cluster-init"], &founder["server"]), (&Value::Null, &json!("https://s3:6443")));
        lab.world.state().calls.clear();
        lab.apply(&spec("s4 s2 s3", "")).await;
        let expected = [
            "take_snapshot s2",
            "install_k3s s4",
            "configure s4",
            "start s4",
            "configure s1",
            "retire s1",
            "uninstall_k3s s1",
        ];
        assert_eq!(lab.world.state().calls, expected);
        assert_eq!((lab.members(), lab.world.state().etcds.len()), ("s2 s3 s4".into(), 1));
    });
}

#[test]
fn a_dead_first_server_leaves_etcd_before_its_successor_joins() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "")).await;
        lab.world.edit("s1", |machine| machine.is_off = true);
        assert_eq!(lab.problems().await, ["s1: s1 does not answer."]);
        assert_eq!(lab.plan(&spec("s1 s2 s3", "")).await.unwrap().steps, []);
        mentions(&lab.plan(&spec("s1 s2 s3 s4 s5", "")).await.unwrap_err(), "The server s1 is down");

        lab.apply(&spec("s4 s2 s3", "")).await;
        assert_eq!((lab.members(), lab.nodes()), ("s2 s3 s4".into(), "s2 s3 s4".into()));
        assert_eq!((lab.rig.questions().len(), lab.world.state().etcds.len()), (1, 1));

        // It comes back with its old data, and is wanted again.
        lab.world.edit("s1", |machine| (machine.is_off, machine.running) = (false, None));
        lab.apply(&spec("s1 s2 s3", "")).await;
        assert_eq!((lab.members(), lab.world.state().etcds.len()), ("s1 s2 s3".into(), 1));
    });
}

#[test]
fn a_changed_host_key_stops_every_change_but_the_machines_removal() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1")).await;
        lab.world.edit("w1", |machine| machine.has_new_host_key = true);
        assert_eq!(lab.problems().await, ["w1: Its host key has changed. Find out why."]);
        mentions(&lab.plan(&spec("s1", "w1")).await.unwrap_err(), "host key has changed");
        lab.apply(&spec("s1", "")).await;
        assert_eq!((lab.nodes(), lab.rig.questions().len()), ("s1".into(), 1));
    });
}

#[test]
fn a_server_is_not_removed_if_too_few_would_be_left() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "")).await;
        lab.world.edit("s1", |machine| machine.is_off = true);
        mentions(&lab.try_apply(&spec("s1", "")).await.error.unwrap(), "1 of 2 servers would be Ready");
        assert_eq!(lab.members(), "s1 s2 s3");
    });
}

#[test]
fn a_cluster_that_has_lost_its_servers_is_not_founded_anew() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1")).await;
        lab.world.state().wipe("s1");
        for spec in [spec("s1", "w1"), spec("s2", "w1")] {
            mentions(&lab.rig.apply(&spec).await.unwrap_err(), "never starts one anew");
        }
        assert_eq!(lab.problems().await.len(), 2);
    });
}

#[test]
fn stopped_wiped_and_deleted_nodes_are_brought_back() {
    on_own_machines(async |lab| {
        let spec = spec("s1", "w1 w2 w3");
        lab.apply(&spec).await;
        lab.add_local_volume("data", "w2");
        lab.world.edit("w1", |machine| machine.running = None);
        lab.world.state().wipe("w2");
        lab.world.state().etcd().objects.remove("/api/v1/nodes/w3");
        assert_eq!(lab.problems().await.len(), 3);
        assert_eq!(lab.plan(&spec).await.unwrap().removes[0].name, "shop/data");
        lab.apply(&spec).await;
        assert_eq!(lab.problems().await, [""; 0]);
    });
}

#[test]
fn machines_that_were_deleted_at_the_cloud_are_replaced_or_forgotten() {
    Lab::run(World::cloud, async |lab| {
        lab.apply(&cloud_spec(3, 1)).await;
        let is_gone = |name: &str| name.starts_with("lab-servers-1.") || name.starts_with("lab-workers-1.");
        lab.world.things().retain(|thing| !is_gone(&thing.id));
        lab.world.state().machines.retain(|address, _| !is_gone(address));
        lab.world.put("nodes/by-hand", json!({"metadata": {"name": "by-hand"}}));
        lab.apply(&cloud_spec(3, 0)).await;
        assert_eq!(lab.nodes(), "by-hand lab-servers-1 lab-servers-2 lab-servers-3");
        assert_eq!((lab.problems().await.len(), lab.world.state().etcds.len()), (0, 1));
    });
}

#[test]
fn labels_and_taints_follow_the_pool_and_leave_others_alone() {
    on_own_machines(async |lab| {
        lab.apply(&marked(&[("a", "1"), ("b", "1")], &["a:NoSchedule", "b=1:NoSchedule"], spec("s1", "w1")))
            .await;
        let theirs = json!({"key": "theirs", "effect": "NoExecute", "timeAdded": "2026-01-01T00:00:00Z"});
        let mut node = lab.get("nodes/w1");
        node["metadata"]["labels"]["theirs"] = json!("1");
        node["spec"]["taints"].as_array_mut().unwrap().push(theirs.clone());
        lab.world.put("nodes/w1", node);

        let mut moved = marked(&[("b", "2")], &["b=2:NoSchedule"], spec("s1", "w1"));
        moved.pools[1] = Pool { name: "renamed".into(), ..moved.pools[1].clone() };
        lab.apply(&moved).await;
        let node = lab.get("nodes/w1");
        assert_eq!(node["metadata"]["labels"], json!({"b": "2", "theirs": "1"}));
        assert_eq!(
            node["spec"]["taints"],
            json!([theirs, {"key": "b", "value": "2", "effect": "NoSchedule"}])
        );
        assert_eq!(lab.rig.observe("lab").await.machines[1].pool, "renamed");
        assert_eq!(lab.world.calls("start"), ["s1", "w1"]);
    });
}

#[test]
fn a_roll_back_leaves_what_an_earlier_operation_made() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "")).await;
        for name in ["w2", "w3"] {
            lab.world.edit(name, |machine| machine.fails_at = Some("v1.34.3+k3s1"));
        }
        lab.world.edit("w3", |machine| machine.has_volumes = true);
        assert_eq!(lab.try_apply(&spec("s1", "w1 w2")).await.state, OperationState::Failed);
        let failed = lab.try_apply(&spec("s1", "w1 w2 w3")).await;
        let undone = lab.rig.journal.roll_back(&failed.id).await.unwrap().finish().await.unwrap();
        assert_eq!(undone.state, OperationState::RolledBack);
        assert_eq!(lab.nodes(), "s1 w1");
        assert!(lab.world.state().machines["w3"].has_volumes);
        assert!(lab.world.calls("uninstall_k3s").iter().all(|node| node == "w3"));
        assert_eq!(lab.rig.observe("lab").await.machines.len(), 3);
    });
}
