//! A whole project: our clusters, those of kops, and what is billed but in no cluster.

use keelyard_clouds::hetzner::Simulator;
use keelyard_matrix::TWIN;
use keelyard_model::{Decimal, ErrorCode, Result, Role};
use serde_json::json;

use crate::support::*;
use crate::viewing::{euros, list_price};

const SHOP: &str = "kops/shop.k8s.local";

async fn delete(lab: &Lab, found: &str, ids: &[String]) -> Result<()> {
    lab.rig
        .ask(async |provider| provider.cloud().unwrap().delete_instances(&lab.account(), found, ids).await)
        .await
}

#[test]
fn clusters_are_found_by_their_labels_over_several_pages() {
    in_project(async |lab| {
        let kops = lab.cloud(|cloud| cloud.seed_kops("shop.k8s.local", 60));
        lab.add_server("twin", json!({"keelyard/cluster": TWIN, "keelyard/name": "lab"}));
        lab.apply(&spec(1, 1)).await;
        let survey = lab.survey().await;
        let found = survey.clusters.iter().map(|found| {
            (&*found.tool, &*found.name, found.machines, found.made_as.as_ref().map(ToString::to_string))
        });
        let (twin, id) = (Some(TWIN.into()), Some(lab.id().await));
        assert_eq!(
            sorted(found),
            [("Keelyard", "lab", 1, twin), ("Keelyard", "lab", 2, id), ("kops", "shop.k8s.local", 63, None)]
        );
        assert_eq!((&survey.unclaimed, &survey.unclaimed_monthly), (&vec![], &euros(Decimal::ZERO)));
        let ours = survey.clusters.iter().find(|found| found.machines == 2).unwrap();
        assert_eq!(ours.monthly, lab.view().await.monthly);
        assert!(!lab.view_found(&ours.id).await.unwrap().deletes_instances);

        let price =
            |section, name, quantity: u32| list_price(&lab, section, name, "fsn1") * Decimal::from(quantity);
        let total = price("server_types", "cx23", 1)
            + price("server_types", "cx33", 60)
            + price("server_types", "cpx22", 2)
            + price("primary_ips", "ipv4", 63)
            + price("load_balancer_types", "lb11", 1)
            + price("volume", "", 40);
        assert_eq!(survey.clusters.iter().find(|found| found.id == SHOP).unwrap().monthly, euros(total));
        let view = lab.view_found(SHOP).await.unwrap();
        assert_eq!(view.monthly, euros(total));
        assert!(view.deletes_instances && view.api_address.unwrap().contains(&kops.api_address));
        let servers = view.resources.iter().filter(|resource| resource.kind == "server");
        assert!(servers.map(|server| &server.name).eq(kops.servers.iter().rev()), "newest first");
        let groups = sorted(
            view.groups.iter().map(|it| (&*it.name, it.role == Some(Role::Worker), it.instances.len())),
        );
        assert_eq!(
            groups,
            [("control-plane-fsn1", false, 1), ("nodes-fsn1", true, 60), ("spare-fsn1", true, 2)]
        );
        let marked =
            view.groups.iter().flat_map(|group| &group.instances).filter(|it| it.needs_update == Some(true));
        assert_eq!(sorted(marked.map(|instance| instance.name.clone())), sorted(kops.needs_update));
        assert_eq!(lab.view_found("kops/shop").await.unwrap_err().code, ErrorCode::NotFound);
    });
}

#[test]
fn everything_billed_is_either_in_a_cluster_or_unclaimed() {
    in_project(async |lab| {
        // A server's row includes its address.
        let billed = lab.cloud(Simulator::seed_strays).into_iter();
        let billed = sorted(billed.map(|resource| resource.id.to_string()));
        lab.cloud(|cloud| cloud.seed_kops("shop.k8s.local", 1));
        lab.apply(&spec(1, 0)).await;
        let labels = json!({"hcloud-ccm/service-uid": "uid"});
        let network = lab.server("lab-servers-1")["private_net"][0]["network"].take();
        let balancer = json!({"name": "web", "load_balancer_type": "lb11", "location": "fsn1", "network": network, "labels": labels});
        lab.cloud(|cloud| cloud.make("load_balancer", balancer));

        let survey = lab.survey().await;
        assert_eq!(sorted(survey.unclaimed.iter().map(|resource| resource.id.clone())), billed);
        let price = |section, name| list_price(&lab, section, name, "fsn1");
        let snapshot: Decimal = lab.the("image")["image_size"].to_string().parse().unwrap();
        let total = price("server_types", "cx23")
            + price("primary_ips", "ipv4") * Decimal::TWO
            + price("floating_ips", "ipv4")
            + price("load_balancer_types", "lb11")
            + price("volume", "") * Decimal::ONE_HUNDRED
            + price("image", "") * snapshot;
        assert_eq!(survey.unclaimed_monthly, euros(total));
    });
}

#[test]
fn only_a_kops_clusters_own_instances_are_deleted_and_each_is_shut_down_first() {
    in_project_with(slow(), async |lab| {
        let foreign = lab.add_server("foreign", json!({"kops.k8s.io/cluster": "shop.k8s.local.other"}));
        lab.apply(&spec(1, 0)).await;
        let ours = lab.server("lab-servers-1")["id"].to_string();
        lab.fence_off();
        lab.cloud(|cloud| cloud.seed_kops("shop.k8s.local", 1));
        let groups = lab.view_found(SHOP).await.unwrap().groups;
        let spare = &groups.iter().find(|group| group.name == "spare-fsn1").unwrap().instances;
        let ids: Vec<_> = spare.iter().map(|instance| instance.id.clone()).collect();

        for other in [foreign.to_string(), ours.clone()] {
            delete(&lab, SHOP, &[ids[0].clone(), other]).await.unwrap_err();
        }
        let keelyards =
            lab.survey().await.clusters.into_iter().find(|found| found.made_as.is_some()).unwrap();
        delete(&lab, &keelyards.id, &[ours]).await.unwrap_err();
        let before = lab.own_names();
        let _ = delete(&lab, SHOP, &[format!("../volumes/{}", lab.all("volume")[0]["id"])]).await;
        assert_eq!((lab.servers().len(), lab.own_names()), (4, before));

        delete(&lab, SHOP, &ids).await.unwrap();
        delete(&lab, SHOP, &ids).await.expect("those that are gone are no fault");
        let deleted = lab.cloud(Simulator::deletions).into_iter().map(|it| (it.id.to_string(), it.was_off));
        assert_eq!(sorted(deleted), sorted(ids.into_iter().map(|id| (id, true))));
        assert_eq!((lab.servers().len(), lab.all("primary_ip").len()), (2, 2));
    });
}
