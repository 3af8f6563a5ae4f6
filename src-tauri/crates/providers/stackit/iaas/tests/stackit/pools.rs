//! Scaling and rolling, and the servers that are in no pool.

use keelyard_clouds::stackit::{PROJECT_ID, UBUNTU_IMAGE};
use serde_json::json;

use crate::support::*;

#[test]
fn the_balancer_follows_as_the_control_plane_grows_rolls_and_shrinks() {
    in_project_with(slow(), async |lab| {
        let guarded = |spec| with(json!({"allowedRanges": "203.0.113.7"}), spec);
        lab.apply(&guarded(spec(1, 1))).await;
        lab.apply(&guarded(spec(3, 1))).await;
        lab.consists_of(&["servers-1", "servers-2", "servers-3", "workers-1"]);

        lab.world.take_peak();
        let rolled = |servers| {
            pool_with(1, json!({"bootVolumeSize": 60}), typed(0, "g2i.2", guarded(spec(servers, 1))))
        };
        lab.apply(&rolled(3)).await;
        lab.consists_of(&["servers-4", "servers-5", "servers-6", "workers-2"]);
        assert_eq!(lab.world.take_peak(), 5, "one at a time");

        succeeded(lab.act("replace/lab-workers-2").await);
        lab.apply(&rolled(1)).await;
        lab.consists_of(&["servers-4", "workers-1"]);
        assert_eq!(["nic", "volume", "public_ip"].map(|kind| lab.all(kind).len()), [2, 2, 3]);
        // An address that was given up may be anyone's next.
        let sources = lab.the("load_balancer")["options"]["accessControl"]["allowedSourceRanges"].clone();
        let own = lab.all("server").into_iter().map(|server| server["nics"][0]["publicIp"].clone());
        let expected = own.chain([json!("203.0.113.7"), lab.the("network")["ipv4"]["publicIp"].clone()]);
        let expected = sorted(expected.map(|address| format!("{}/32", address.as_str().unwrap())));
        assert_eq!(sources, json!(expected));
        lab.destroy_all().await;
    });
}

#[test]
fn only_what_a_pool_means_replaces_its_machines() {
    in_project(async |lab| {
        let spec = |settings| pool_with(1, settings, at_public_ip(1));
        lab.apply(&spec(json!({"serverLabels": {"a": "1", "b": "2"}, "allowedAddresses": ["10.9.9.9"]})))
            .await;
        let same = json!({
            "serverLabels": "b=2\na=1", "allowedAddresses": "10.9.9.9/32", "zone": "EU01-1", "deleteBootVolume": "yes",
            "userData": " ", "volumes": [], "image": null,
        });
        assert_eq!(lab.plan(&spec(same)).await.unwrap().steps, []);
        let other = lab
            .plan(&spec(json!({"serverLabels": {"a": "1"}, "allowedAddresses": ["10.9.9.9"]})))
            .await
            .unwrap();
        assert_eq!(Vec::from_iter(other.removes.iter().map(|it| it.name.as_str())), ["lab-workers-1"]);
    });
}

#[test]
fn a_strays_node_is_found_by_each_form_of_provider_id() {
    in_project(async |lab| {
        lab.apply(&at_public_ip(0)).await;
        let (cluster, before) = (lab.id().await, lab.kinds());
        let add_node = |name: &str, provider_id: String| {
            let spec = json!({"taints": [], "providerID": provider_id});
            lab.put(
                &format!("nodes/{name}"),
                json!({"metadata": {"name": name, "resourceVersion": "1"}, "spec": spec}),
            );
        };
        // It has the stray's name, and is another server's.
        add_node("extra", "stackit://11111111-2222-4333-8444-555555555555".into());
        for start in ["stackit://".to_owned(), format!("stackit://{PROJECT_ID}/"), "openstack://eu01/".into()]
        {
            let stray = json!({
                "name": "extra", "machineType": "g2i.1", "imageId": UBUNTU_IMAGE, "labels": {"keelyard-cluster": cluster},
                "networking": {"networkId": lab.the("network")["id"]},
            });
            add_node("named-otherwise", format!("{start}{}", id(&lab.make("servers", stray))));
            one_mentions(&lab.view().await.drift, &["extra", "no known pool"]);
            assert_eq!(lab.plan(&at_public_ip(0)).await.unwrap().steps, []);

            succeeded(lab.act("delete/extra").await);
            let nodes = lab.nodes().into_iter().map(|node| node["metadata"]["name"].clone());
            assert_eq!(
                (Vec::from_iter(nodes), lab.kinds()),
                (vec![json!("extra"), json!("lab-servers-1")], before.clone()),
                "{start}"
            );
        }
    });
}
