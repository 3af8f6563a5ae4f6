//! What happens to a cluster without Keelyard: other tools, silent nodes, unpaid bills and old backups.

use std::time::Duration;

use keelyard_clouds::threefold::{Layout, Simulator, node};
use keelyard_matrix::threefold::{spec, with_pool};
use keelyard_model::{ClusterSpec, OperationState, Secret, Timestamp};
use serde_json::{Value, json};

use crate::desk::{Desk, at_desk, edited};
use crate::lab::{names, says, succeeded};

const LEDGER: &str = "threefold/ledger";

async fn restore(desk: &Desk, ledger: Secret) {
    desk.rig.call("lab", async |_, lab| lab.vault.store_secret(LEDGER, ledger).await).await.unwrap();
}

#[test]
fn a_worker_from_elsewhere_is_left_alone_until_a_refresh_adopts_it() {
    at_desk(async |desk| {
        desk.apply_once(&spec(2)).await;
        let tunnel = desk.wireguard_file().await;
        desk.sim(|sim| sim.seed_worker("labmaster1", "guest", node::SECOND_ACCESS));
        assert!(desk.is_met(&spec(2)).await);
        says(&desk.problem("guest").await, "Refresh");
        let plan = desk.destroy_plan(false).await.unwrap();
        assert_eq!(names(&plan.keeps, "machine"), ["guest"]);
        assert!(names(&plan.removes, "network").is_empty());

        // The other tool's peers survive our own update of the network.
        desk.apply_once(&with_pool("far", 1, Some(node::HIDDEN), spec(2))).await;
        desk.peers_connect("guest");
        assert_eq!(desk.wireguard_file().await, tunnel);

        let far = desk.machine("labfar1").contract_id;
        desk.sim(|sim| sim.chain().cancel_contract(far));
        says(&desk.problem("labfar1").await, "cancelled");
        let refreshed = desk.spec_after("refresh").await;
        let counts: Vec<_> = refreshed.pools.iter().map(|it| (it.name.as_str(), it.count.unwrap())).collect();
        assert_eq!(counts, [("master", 1), ("workers", 2), ("far", 0), ("adopted", 1)]);
        assert!(desk.faults(&refreshed).await.is_empty() && desk.is_met(&refreshed).await);
        assert_eq!(desk.kubernetes_nodes(), ["guest", "labmaster1", "labworkers1", "labworkers2"]);

        desk.sim(|sim| sim.set_online(node::SECOND_ACCESS, false));
        assert_eq!(desk.spec_after("delete-pool/adopted").await.pools.len(), 3);
        says(&desk.rig.questions()[0].text, "cannot see what else contract");
        desk.sim(|sim| sim.set_online(node::SECOND_ACCESS, true));
        assert_eq!(desk.contracts(), ["machine 11", "machine 11", "machine 11", "network 11"]);
        desk.wireguard_file().await;
    });
}

#[test]
fn a_network_that_another_cluster_uses_stays_and_the_plan_says_why() {
    at_desk(async |desk| {
        desk.apply_once(&spec(0)).await;
        let network = desk.machine("labmaster1").network;
        let shop =
            ClusterSpec { name: "shop".into(), ..edited(spec(1), json!({"/settings/network": network})) };
        desk.apply_once(&shop).await;
        assert_eq!(
            desk.rig.observe("lab").await.machines.len(),
            1,
            "shop's worker has another master and token"
        );

        let plan = desk.destroy_plan(false).await.unwrap();
        says(&plan.notes.join(" "), "needed by shopmaster1, shopworkers1");
        let id = desk.rig.cluster("lab").await.id().clone();
        succeeded(desk.destroy(false).await);
        assert_eq!(desk.contracts(), ["machine 11", "machine 11", "network 11"]);
        assert!(desk.rig.store.cluster(&id).await.unwrap().is_forgotten());

        succeeded(desk.destroy_named("shop", false).await.unwrap());
        assert_eq!(desk.contracts(), ["network 11"]);
        succeeded(desk.rig.journal.destroy(&id, false).await.unwrap().finish().await.unwrap());
        assert!(desk.contracts().is_empty());
    });
}

#[test]
fn silent_nodes_and_unpaid_bills_are_never_read_as_gone_and_hold_up_no_destroy() {
    at_desk(async |desk| {
        let lab =
            with_pool("far", 1, Some(node::HIDDEN), with_pool("near", 1, Some(node::SECOND_ACCESS), spec(1)));
        desk.apply_once(&lab).await;
        let unpaid = desk.machine("labworkers1").contract_id;
        desk.sim(|sim| sim.chain().start_grace_period(unpaid));
        desk.sim(|sim| sim.set_silent(node::HIDDEN, true));
        says(&desk.problem("labfar1").await, "unreachable, still billed");
        let ends = Timestamp::now() + Duration::from_secs(14 * 86_400);
        let shown = desk.rig.observe("lab").await.facts["Grace period ends"].replace(" UTC", "Z");
        assert!(shown.parse::<Timestamp>().unwrap().duration_since(ends).abs().as_secs() < 3600, "{shown}");
        assert!(desk.is_met(&lab).await);
        let id = desk.rig.cluster("lab").await.id().clone();
        assert!(desk.rig.journal.act(&id, "refresh").await.unwrap().is_none());
        assert_eq!(desk.rig.cluster("lab").await.spec.unwrap(), lab);

        desk.world.guests.set_reachable(false);
        succeeded(desk.act("delete/labfar1").await);
        assert_eq!(desk.contracts(), ["machine 11", "machine 11", "machine 21", "network 11", "network 21"]);
        says(&desk.rig.questions()[0].text, "labfar1 cannot be drained");
        assert_eq!(desk.rig.questions().len(), 1);

        let other = desk.sim(|sim| sim.seed_cluster(Layout::Go, "other"));
        desk.sim(|sim| [node::ACCESS, node::SECOND_ACCESS].map(|node| sim.set_online(node, false)));
        succeeded(desk.destroy(false).await);
        says(&desk.rig.questions()[1].text, "cannot tell whether something else uses the network");
        let left: Vec<_> = desk.sim(Simulator::resources).iter().map(|found| found.id).collect();
        assert!(left.len() == other.contracts.len() && left.iter().all(|id| other.contracts.contains(id)));
    });
}

#[test]
fn an_older_backup_or_another_account_or_a_silent_proxy_loses_no_contract() {
    at_desk(async |mut desk| {
        desk.apply_once(&spec(0)).await;
        let record = desk.rig.cluster("lab").await;
        let older =
            desk.rig.call("lab", async |_, lab| lab.vault.secret(LEDGER).await).await.unwrap().unwrap();
        let grown = with_pool("far", 1, Some(node::HIDDEN), spec(0));
        desk.apply_once(&grown).await;

        restore(&desk, older.clone()).await;
        says(&desk.unplannable(&grown).await.message, "records lack: labfar1");
        desk.sim(|sim| sim.set_silent(node::HIDDEN, true));
        says(&desk.unplannable(&spec(1)).await.message, "records lack: contract");
        desk.sim(|sim| sim.set_silent(node::HIDDEN, false));
        assert_eq!(desk.spec_after("refresh").await, grown);
        assert!(desk.is_met(&grown).await);

        let ours = desk.account();
        let another = desk.rig.now(|| desk.world.account_with(&[("keyType", "ed25519")]));
        desk.rig.set_account(&another).await;
        let refused = desk.rig.journal.destroy(record.id(), false).await.err().unwrap();
        assert_eq!(refused.field.unwrap(), "account");
        desk.rig.set_account(&ours).await;

        restore(&desk, older).await;
        desk.sim(|sim| sim.set_online(node::HIDDEN, false));
        desk.sim(|sim| sim.fail_http("/proxy", Some(503)));
        let unconfirmed = desk.destroy(false).await;
        assert_eq!(unconfirmed.state, OperationState::Failed);
        assert_eq!(desk.contracts(), ["machine 12", "network 12"]);
        desk.sim(|sim| sim.fail_http("/proxy", None));
        succeeded(desk.destroy(false).await);
        assert!(desk.contracts().is_empty());
    });
}

#[test]
fn a_backup_from_the_middle_of_a_create_neither_doubles_nor_replaces_the_cluster() {
    at_desk(async |desk| {
        desk.apply_once(&spec(1)).await;
        let ledger = desk.rig.call("lab", async |_, lab| lab.vault.secret(LEDGER).await).await;
        let mut ledger: Value = serde_json::from_str(ledger.unwrap().unwrap().expose()).unwrap();
        ledger["members"].as_array_mut().unwrap().iter_mut().for_each(|member| member["deal"] = json!({}));
        restore(&desk, Secret::new(ledger.to_string())).await;
        let sent = desk.sim(|sim| sim.chain().extrinsics().len());

        says(&desk.unplannable(&spec(1)).await.message, "records lack: labmaster1, labworkers1");
        assert_eq!(desk.spec_after("refresh").await, spec(1));
        assert!(desk.is_met(&spec(1)).await);
        assert_eq!(desk.sim(|sim| sim.chain().extrinsics().len()), sent);

        let no_access = Secret::new(
            json!({"contract": 0, "host": "", "keys": {"ca": "", "certificate": "", "key": ""}}).to_string(),
        );
        desk.rig
            .call("lab", async |_, lab| lab.vault.store_secret("threefold/access", no_access).await)
            .await
            .unwrap();
        let resized = edited(spec(1), json!({"/pools/0/settings/cores": 2}));
        says(&desk.unplannable(&resized).await.message, "The master cannot change");
        let shrunk = desk.apply_once(&spec(0)).await;
        assert!(shrunk.steps.iter().any(|step| step.id == "drain/labworkers1"));
    });
}

#[test]
fn an_existing_network_that_is_cancelled_under_a_worker_is_made_again() {
    at_desk(async |desk| {
        let nodes = [node::ACCESS, node::SECOND_ACCESS];
        let theirs = desk.sim(|sim| sim.seed_network("shared", "10.99.0.0/16", &nodes));
        let lab =
            edited(with_pool("far", 1, Some(nodes[1]), spec(0)), json!({"/settings/network": "shared"}));
        desk.apply_once(&lab).await;
        let address = desk.machine("labfar1").private_ip.to_string();
        desk.sim(|sim| sim.chain().cancel_contract(theirs[1]));
        says(&desk.problem("labfar1").await, "network's contract on node 21 has been cancelled");
        desk.apply_once(&lab).await;
        desk.peers_connect("labfar1");
        let remade = desk.sim(Simulator::deployments).into_iter().max_by_key(|it| it.contract_id).unwrap();
        assert_eq!(
            remade.json["workloads"][0]["data"]["subnet"],
            format!("{}.0/24", address.rsplit_once('.').unwrap().0)
        );

        let data =
            json!({"version": 3, "type": "kubernetes", "name": "shop", "projectName": "kubernetes/shop"});
        desk.sim(|sim| {
            sim.chain().create_contract(sim.twin_id(), nodes[1], [b'a'; 32], &data.to_string(), 0)
        })
        .unwrap();
        succeeded(desk.destroy(false).await);
        says(&desk.rig.questions()[0].text, "on node 21 is not deployed yet");
        assert_eq!(desk.contracts(), ["machine 21", "network 11"]);
    });
}
