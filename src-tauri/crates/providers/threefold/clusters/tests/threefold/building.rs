//! Creating a cluster, and changing its workers.

use keelyard_clouds::threefold::{Simulator, node};
use keelyard_matrix::threefold::{spec, with_pool};
use keelyard_model::{ClusterSpec, ErrorCode, OperationState};
use serde_json::{Value, json};

use crate::desk::{at_desk, edited};
use crate::lab::{says, succeeded};

#[test]
fn a_cluster_grows_and_shrinks_across_hidden_nodes_and_keeps_its_addresses_and_secrets() {
    at_desk(async |desk| {
        let first = with_pool("far", 1, Some(node::HIDDEN), spec(1));
        let created = desk.apply_once(&first).await;
        assert_eq!(desk.contracts(), ["machine 11", "machine 11", "machine 12", "network 11", "network 12"]);
        assert_eq!(
            desk.sim(|sim| sim.chain().extrinsics().len()),
            2,
            "a batch of networks, and one of machines"
        );
        assert_eq!(desk.kubernetes_nodes(), ["labfar1", "labmaster1", "labworkers1"]);
        desk.peers_connect("labmaster1");
        assert!(desk.rig.questions().is_empty() && desk.is_met(&first).await);
        let (master, tunnel) = (desk.machine("labmaster1"), desk.wireguard_file().await);
        let kubeconfig: Value = serde_json::from_str(desk.rig.kubeconfig().unwrap().expose()).unwrap();
        assert_eq!(kubeconfig["clusters"][0]["cluster"]["tls-server-name"], "kubernetes");
        assert_eq!(
            kubeconfig["clusters"][0]["cluster"]["server"],
            format!("https://{}:6443", master.public_ip.unwrap())
        );

        let stored = desk.rig.store.operation(&created.id).await.unwrap();
        let outputs: Vec<_> = stored.steps.values().map(|step| &step.output).collect();
        let clear = format!("{:?} {:?} {outputs:?}", desk.rig.observe("lab").await, stored.plan);
        let deployed = desk.sim(Simulator::deployments);
        let keys = deployed
            .iter()
            .filter_map(|it| it.json["workloads"][0]["data"]["wireguard_private_key"].as_str());
        let users_key = tunnel.lines().find_map(|line| line.strip_prefix("PrivateKey = ")).unwrap();
        let secrets: Vec<_> = keys.chain([users_key, &master.env["K3S_TOKEN"]]).collect();
        assert_eq!(secrets.iter().filter(|secret| !clear.contains(**secret)).count(), 4);

        let far = desk.machine("labfar1");
        let grown = with_pool("six", 1, Some(node::IPV6_ONLY), edited(first, json!({"/pools/1/count": 2})));
        desk.apply_once(&grown).await;
        desk.peers_connect("labmaster1");
        let kept = desk.machine("labfar1");
        assert_eq!((kept.contract_id, kept.private_ip), (far.contract_id, far.private_ip));
        assert_eq!(desk.wireguard_file().await, tunnel);

        let bigger = edited(spec(1), json!({"/pools/1/settings/cores": 2}));
        let unagreed = desk.rig.journal.apply(&bigger, desk.rig.account(), false).await.err().unwrap();
        says(&unagreed.message, "machine labworkers1");
        desk.apply_once(&bigger).await;
        assert_eq!(desk.contracts(), ["machine 11", "machine 11", "network 11"]);
        assert_eq!(desk.kubernetes_nodes(), ["labmaster1", "labworkers3"]);
        assert!(
            desk.world.guests.requests().contains(&"PATCH /api/v1/nodes/labfar1".into()),
            "it was cordoned"
        );
        assert_eq!(desk.wireguard_file().await, tunnel);

        for (path, value, field) in [
            ("/pools/0/settings/cores", json!(2), "pools.0"),
            ("/settings/ipRange", json!("10.77.0.0/16"), "settings.ipRange"),
            ("/settings/wireguard", json!(false), "settings.wireguard"),
        ] {
            let error = desk.unplannable(&edited(bigger.clone(), json!({path: value}))).await;
            assert_eq!(error.field.unwrap(), field);
        }

        assert_eq!(desk.spec_after("replace/labworkers3").await, bigger);
        assert_eq!(desk.kubernetes_nodes(), ["labmaster1", "labworkers4"]);
        assert_eq!(desk.spec_after("delete/labworkers4").await.pools[1].count, Some(0));
        succeeded(desk.destroy(false).await);
        assert!(desk.contracts().is_empty() && desk.rig.store.clusters().await.unwrap().is_empty());
    });
}

#[test]
fn a_master_behind_nat_gets_an_access_node_and_its_first_host_key_is_kept() {
    at_desk(async |desk| {
        let edits = json!({"/pools/0/settings/node": node::HIDDEN, "/pools/0/settings/publicIpv4": false});
        let hidden = edited(spec(0), edits);
        let plan = desk.rig.journal.plan_apply(&hidden, desk.rig.account()).await.unwrap();
        says(&plan.notes.join(" "), "needs the network's WireGuard tunnel");
        desk.apply_once(&hidden).await;
        assert_eq!(desk.contracts().len(), 3, "{:?}", desk.contracts());
        desk.wireguard_file().await;
        assert!(desk.is_met(&hidden).await);
        says(
            desk.rig.kubeconfig().unwrap().expose(),
            &format!("{}:6443", desk.machine("labmaster1").private_ip),
        );

        let renew =
            || desk.rig.call("lab", async |provider, subject| provider.renew_kubeconfig(subject).await);
        assert!(renew().await.unwrap().is_some());
        desk.world.guests.replace_host_keys();
        assert_eq!(renew().await.unwrap_err().code, ErrorCode::Untrusted);
        succeeded(desk.destroy(false).await);
        assert!(desk.contracts().is_empty());
    });
}

#[test]
fn the_twin_is_changed_only_when_needed_and_after_asking() {
    at_desk(async |desk| {
        let updates = || {
            let sent = desk.sim(|sim| sim.chain().extrinsics());
            sent.iter().flat_map(|it| &it.calls).filter(|call| call.ends_with("update_twin")).count()
        };
        desk.sim(Simulator::make_pk_stale);
        desk.apply_once(&spec(0)).await;
        says(&desk.rig.questions()[0].text, "affects your other ThreeFold tools");
        desk.apply_once(&spec(1)).await;
        assert_eq!((updates(), desk.rig.questions().len()), (1, 1));

        desk.sim(Simulator::make_relay_stale);
        says(&desk.problem("labmaster1").await, "still billed");
        assert!(desk.is_met(&spec(1)).await);
        succeeded(desk.act("update-twin").await);
        assert_eq!((updates(), desk.problem("labmaster1").await), (2, String::new()));

        desk.sim(Simulator::make_pk_stale);
        succeeded(desk.destroy(false).await);
        assert_eq!((updates(), desk.contracts().len()), (2, 0));
    });
}

#[test]
fn of_two_clusters_at_once_one_fails_alone_and_its_failed_machine_is_not_billed() {
    at_desk(async |desk| {
        let journal = &desk.rig.journal;
        desk.sim(|sim| sim.fail_workload_named("shopworkers1", "no space left"));
        let shop = ClusterSpec { name: "shop".into(), ..spec(1) };
        let start = async |spec| journal.apply(spec, desk.rig.account(), false).await.unwrap().unwrap();
        let lab = spec(1);
        let (one, other) = (start(&lab).await, start(&shop).await);
        let (one, other) = tokio::join!(one.finish(), other.finish());
        succeeded(one.unwrap());
        let failed = other.unwrap();
        says(&failed.error.unwrap().message, "no space left");
        assert_eq!(desk.contracts(), ["machine 11", "machine 11", "machine 11", "network 11", "network 11"]);

        succeeded(journal.retry(&failed.id).await.unwrap().finish().await.unwrap());
        assert_eq!(desk.kubernetes_nodes().len(), 4);

        let before = desk.sim(Simulator::resources).iter().map(|it| it.id).collect::<Vec<_>>();
        desk.sim(|sim| sim.fail_workload_named("shopfar2", "no space left"));
        let failed = desk.fails(&with_pool("far", 2, Some(node::HIDDEN), shop.clone())).await;
        let undone = journal.roll_back(&failed.id).await.unwrap().finish().await.unwrap();
        assert_eq!(undone.state, OperationState::RolledBack, "{:?}", undone.error);
        assert_eq!(desk.sim(Simulator::resources).iter().map(|it| it.id).collect::<Vec<_>>(), before);
        desk.peers_connect("shopmaster1");
        assert!(desk.is_met(&shop).await && desk.is_met(&lab).await);
    });
}

#[test]
fn a_master_that_never_came_up_can_move_and_takes_its_workers_along() {
    at_desk(async |desk| {
        desk.sim(|sim| sim.fail_workload(1, "port is in use"));
        says(&desk.fails(&spec(1)).await.error.unwrap().message, "network could not be deployed");
        assert!(desk.contracts().is_empty());
        desk.sim(|sim| sim.fail_workload_named("labmaster1", "no space left"));
        desk.fails(&spec(1)).await;
        let moved = edited(spec(1), json!({"/pools/0/settings/node": node::SECOND_ACCESS}));
        desk.apply_once(&moved).await;
        assert_eq!(desk.contracts(), ["machine 11", "machine 21", "network 11", "network 21"]);
        assert_eq!(desk.kubernetes_nodes(), ["labmaster2", "labworkers2"]);
        desk.peers_connect("labmaster2");
        assert!(desk.is_met(&moved).await);
    });
}

#[test]
fn an_existing_network_is_extended_and_left_as_it_was() {
    at_desk(async |desk| {
        let theirs =
            desk.sim(|sim| sim.seed_network("shared", "10.99.0.0/16", &[node::ACCESS, node::HIDDEN]));
        let shared = json!({"/settings/network": "shared"});
        let lab = edited(with_pool("far", 1, Some(node::SECOND_ACCESS), spec(0)), shared.clone());
        desk.apply_once(&lab).await;
        desk.peers_connect("labmaster1");
        assert!(desk.is_met(&lab).await);
        let sent = desk.sim(|sim| sim.chain().extrinsics().len());
        desk.apply_once(&ClusterSpec { name: "shop".into(), ..edited(spec(0), shared) }).await;
        assert_eq!(desk.sim(|sim| sim.chain().extrinsics().len()), sent + 1, "the network needed no update");
        assert_ne!(desk.machine("shopmaster1").private_ip, desk.machine("labmaster1").private_ip);

        succeeded(desk.destroy_named("shop", false).await.unwrap());
        succeeded(desk.destroy(false).await);
        assert_eq!(desk.sim(Simulator::resources).iter().map(|it| it.id).collect::<Vec<_>>(), theirs);
        desk.sim(|sim| sim.check_network("shared")).unwrap();
        assert!(desk.rig.store.clusters().await.unwrap().is_empty());
    });
}
