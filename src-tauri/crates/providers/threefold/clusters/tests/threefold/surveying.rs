//! The cloud view of a created cluster, and the twin's other clusters.

use std::time::Duration;

use keelyard_clouds::threefold::{Layout, SEEDED_TOKEN, node};
use keelyard_matrix::checks::{mentions, one_mentions, sorted, succeeded};
use keelyard_matrix::threefold::{spec, with_pool};
use keelyard_model::{CloudView, ErrorCode, Instance, Result, Survey};

use crate::desk::{Desk, at_desk, price};

async fn survey(desk: &Desk) -> Survey {
    desk.ask_cloud(async |cloud, account| cloud.survey(account).await).await.unwrap()
}

async fn found(desk: &Desk, id: &str) -> Result<CloudView> {
    desk.ask_cloud(async |cloud, account| cloud.view_found(account, id).await).await
}

fn instances(view: &CloudView) -> Vec<Instance> {
    view.groups.iter().flat_map(|group| group.instances.clone()).collect()
}

fn details(view: &CloudView) -> Vec<String> {
    view.resources.iter().map(|resource| resource.detail.clone()).collect()
}

#[test]
fn the_view_shows_prices_silence_grace_and_strangers() {
    at_desk(async |desk| {
        let wanted = with_pool("far", 1, Some(node::SECOND_ACCESS), spec(1));
        succeeded(desk.rig.apply(&wanted).await.unwrap().unwrap());
        let whole = desk.view().await;
        let estimate = desk.ask_cloud(async |cloud, account| cloud.estimate(&wanted, account).await).await;
        assert_eq!(whole.monthly, estimate.unwrap().monthly);
        let contracts = desk.sim(|sim| sorted(sim.resources().iter().map(|it| it.id.to_string())));
        assert_eq!(sorted(whole.resources.iter().map(|it| it.id.clone())), contracts);
        assert!(whole.groups.iter().map(|it| (&*it.name, it.instances.len())).eq([
            ("master", 1),
            ("workers", 1),
            ("far", 1)
        ]));
        assert_eq!((whole.drift.len(), whole.deletes_instances), (0, false));

        let [master, worker, _] = &instances(&whole)[..] else { panic!() };
        assert_eq!(whole.api_address, master.public_address);
        desk.sim(|sim| {
            sim.seed_worker(&master.name, "guest", node::ACCESS);
            sim.set_online(node::SECOND_ACCESS, false);
            sim.chain().start_grace_period(worker.id.split_once('/').unwrap().0.parse().unwrap());
        });
        let troubled = desk.view().await;
        one_mentions(&details(&troubled), &["node 21", "unreachable, still billed"]);
        one_mentions(&details(&troubled), &["node 11", "grace period until 20"]);
        one_mentions(&troubled.drift, &["guest"]);
        assert!(troubled.groups.last().is_some_and(|it| it.is_stray && it.instances[0].name == "guest"));
        assert!(troubled.monthly.unwrap().amount > whole.monthly.unwrap().amount);

        let [cluster] = &survey(&desk).await.clusters[..] else { panic!() };
        assert_eq!(cluster.made_as.as_ref(), Some(desk.rig.cluster("lab").await.id()));
        assert_eq!((&*cluster.tool, cluster.machines, &cluster.monthly), ("Keelyard", 4, &None));
    });
}

#[test]
fn the_survey_sorts_every_contract_and_believes_the_chain() {
    at_desk(async |desk| {
        let (go, strays) = desk.sim(|sim| {
            sim.seed_cluster(Layout::TypeScript, "web");
            let mut strays = sim.seed_strays();
            strays.push(sim.chain().create_contract(sim.twin_id(), node::DOWN, [b'c'; 32], "", 0).unwrap());
            strays.extend(sim.seed_network("idle", "10.9.0.0/16", &[node::ACCESS]));
            (sim.seed_cluster(Layout::Go, "shop"), strays)
        });
        let all = survey(&desk).await;
        let rows = all
            .clusters
            .iter()
            .map(|it| format!("{} {} {} {}", it.id, it.tool, it.machines, price(&it.monthly)));
        // Go's two machines on one node are one contract, and so are priced by their sum.
        assert_eq!(
            Vec::from_iter(rows),
            [
                "kubernetes/shop Terraform or the Go SDK 3 17.85 USD",
                "kubernetes/web ThreeFold dashboard 3 17.85 USD"
            ]
        );
        assert_eq!(sorted(all.unclaimed.iter().map(|it| it.id.parse::<u64>().unwrap())), strays);
        let prices = sorted(all.unclaimed.iter().filter(|it| it.billed).map(|it| price(&it.monthly)));
        assert_eq!(prices, ["0.00 USD", "2.88 USD", "unknown"]);
        let shop = found(&desk, "kubernetes/shop").await.unwrap();
        assert_eq!(sorted(shop.resources.iter().map(|it| it.id.parse::<u64>().unwrap())), go.contracts);
        assert!(shop.api_address.is_some() && !format!("{all:?} {shop:?}").contains(SEEDED_TOKEN));

        desk.rig.let_pass(Duration::from_secs(90)).await;
        desk.sim(|sim| {
            sim.set_proxy_lag(Duration::from_secs(60));
            go.contracts.iter().for_each(|id| sim.chain().cancel_contract(*id));
            sim.make_pk_stale();
        });
        assert_eq!(found(&desk, "kubernetes/shop").await.unwrap_err().code, ErrorCode::NotFound);
        one_mentions(&found(&desk, "kubernetes/web").await.unwrap().drift, &["not asked"]);
        desk.sim(|sim| sim.fail_http("/proxy", Some(503)));
        assert!(found(&desk, "kubernetes/web").await.unwrap_err().is_transient());
    });
}

#[test]
fn only_contracts_that_hold_nothing_but_the_chosen_machines_are_cancelled() {
    at_desk(async |desk| {
        desk.sim(|sim| (sim.seed_cluster(Layout::Go, "shop"), sim.seed_cluster(Layout::TypeScript, "web")));
        let (shop, web) = (found(&desk, "kubernetes/shop").await, found(&desk, "kubernetes/web").await);
        let all = [instances(shop.as_ref().unwrap()), instances(&web.unwrap())].concat();
        let delete = async |names: &[&str]| {
            let id = |name: &&str| {
                all.iter().find(|it| it.name == *name).map_or(name.to_string(), |it| it.id.clone())
            };
            let ids = Vec::from_iter(names.iter().map(id));
            desk.ask_cloud(async |cloud, account| {
                cloud.delete_instances(account, "kubernetes/shop", &ids).await
            })
            .await
        };
        let network = shop.unwrap().resources.pop().unwrap();
        assert_eq!(network.name, "shopnet");
        mentions(&delete(&["shopw2", "shopw1"]).await.unwrap_err(), "also holds");
        for stranger in ["webw1", &network.id, "../1"] {
            mentions(&delete(&["shopw2", stranger]).await.unwrap_err(), "no machine of this cluster");
        }
        desk.sim(|sim| sim.set_silent(node::SECOND_ACCESS, true));
        mentions(&delete(&["shopw2"]).await.unwrap_err(), "could not be asked");
        desk.sim(|sim| sim.set_silent(node::SECOND_ACCESS, false));
        assert_eq!(desk.sim(|sim| sim.chain().extrinsics()), []);

        delete(&["shopw2"]).await.unwrap();
        delete(&["shopw2", "shop", "shopw1"]).await.unwrap();
        let left = desk.sim(|sim| sorted(sim.resources().into_iter().map(|it| it.name)));
        assert_eq!(left, ["shopnet", "shopnet", "web", "web", "web", "webnet", "webnet"]);
    });
}
