//! A refusal, an outage or another operation must not cost a machine or a network.

use keelyard_clouds::threefold::{Spoil, node};
use keelyard_matrix::threefold::{spec, with_pool};
use keelyard_model::ClusterSpec;
use serde_json::json;

use crate::desk::{at_desk, edited};
use crate::lab::{says, succeeded};

#[test]
fn neither_a_nodes_refusal_nor_a_silent_api_cancels_a_running_machine() {
    at_desk(async |desk| {
        desk.apply_once(&spec(0)).await;
        desk.sim(|sim| sim.spoil_reply("zos.deployment.changes", Spoil::Error("busy".into())));
        says(&desk.fails(&spec(1)).await.error.unwrap().message, "its contract is billed");
        let contract = desk.machine("labworkers1").contract_id;
        desk.sim(|sim| sim.spoil_reply("zos.deployment.deploy", Spoil::Error("is not verified".into())));
        desk.apply_once(&spec(1)).await;
        assert_eq!(desk.machine("labworkers1").contract_id, contract);
    });
    at_desk(async |desk| {
        desk.apply_once(&spec(1)).await;
        desk.world.guests.set_reachable(false);
        let failed = desk.fails(&edited(spec(1), json!({"/pools/1/settings/cores": 2}))).await;
        assert!(failed.can_roll_back);
        assert_eq!(desk.machine("labworkers1").state, "ok");
    });
}

#[test]
fn two_clusters_that_extend_one_network_take_turns() {
    at_desk(async |desk| {
        desk.sim(|sim| sim.seed_network("shared", "10.99.0.0/16", &[node::ACCESS]));
        let start = async |name: &str, node| {
            let spec =
                edited(with_pool("far", 1, Some(node), spec(0)), json!({"/settings/network": "shared"}));
            let spec = ClusterSpec { name: name.into(), ..spec };
            desk.rig.journal.apply(&spec, desk.rig.account(), false).await.unwrap().unwrap()
        };
        let (one, other) = (start("lab", node::HIDDEN).await, start("shop", node::SECOND_ACCESS).await);
        let (one, other) = tokio::join!(one.finish(), other.finish());
        succeeded(one.unwrap());
        succeeded(other.unwrap());
        desk.peers_connect("labfar1");
        assert_ne!(desk.machine("labmaster1").private_ip, desk.machine("shopmaster1").private_ip);
    });
}
