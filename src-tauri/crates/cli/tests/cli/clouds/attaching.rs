use keelyard_testbed::ControlPlane;
use serde_json::{Value, json};

use super::{Project, amount, line, named};
use crate::computer::{Computer, admin};

const SHOP: &str = "kops/shop.k8s.local";

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn a_survey_reads_every_page_and_tells_clusters_from_strays() {
    let (project, computer) = Project::with_computer();
    assert!(computer.ok(&["account", "survey", "test"]).contains("Billed, but in no cluster: nothing"));
    project.half_create(&computer);
    let kops = project.simulator.seed_kops("shop.k8s.local", 60);
    let strays = project.simulator.seed_strays();
    computer.ok(&["edit", "demo", "--name", "renamed"]);

    let survey = computer.json(&["account", "survey", "test"]);
    let (shop, demo) = (named(&survey["clusters"], "shop.k8s.local"), named(&survey["clusters"], "demo"));
    assert_eq!((&shop["id"], &shop["machines"], &shop["entry"]), (&json!(SHOP), &json!(63), &Value::Null));
    assert_eq!((length(&survey["clusters"]), &demo["entry"]["name"]), (2, &json!("renamed")));
    for stray in &strays {
        assert_eq!(named(&survey["unclaimed"], &stray.name)["billed"], true);
    }
    let unclaimed = survey["unclaimed"].as_array().unwrap();
    assert_eq!(unclaimed.len(), strays.len(), "{unclaimed:#?}");
    assert_eq!(
        amount(&survey["unclaimedMonthly"]),
        unclaimed.iter().map(|one| amount(&one["monthly"])).sum()
    );
    let text = computer.ok(&["account", "survey", "test"]);
    assert!(line(&text, SHOP).contains("kops 63") && line(&text, "volume").contains("stray-volume 5.95 EUR"));

    let view = computer.json(&["account", "survey", "test", SHOP]);
    assert!(view["apiAddress"].as_str().unwrap().contains(&kops.api_address));
    let workers = named(&view["groups"], "nodes-fsn1")["instances"].as_array().unwrap();
    assert_eq!(workers.len(), 60);
    for worker in workers {
        assert_eq!(worker["needsUpdate"], kops.needs_update.iter().any(|name| worker["name"] == *name));
    }

    computer.connect("twin", admin());
    computer.run(&["attach", "twin", "test", demo["id"].as_str().unwrap()]).fails("already in Keelyard");
    computer.run(&["attach", "renamed", "test", SHOP]).fails("created here");
    computer.run(&["detach", "renamed"]).fails("created here");
    computer.run(&["delete-machines", "renamed", "--pool", "workers", "--yes"]).fails("keelyard run renamed");
}

#[test]
fn an_attached_cluster_shows_its_nodes_and_loses_only_the_machines_asked_for() {
    let ((project, computer), cluster) = (Project::with_computer(), ControlPlane::start());
    let servers = project.simulator.seed_kops("shop.k8s.local", 2).servers;
    project.simulator.seed_kops("other.k8s.local", 1);
    for name in ["shop", "twin"] {
        computer.pipe(&["connect", "-", "--name", name], &cluster.kubeconfig(name)).ok();
    }
    computer.run(&["cloud", "shop"]).fails("not attached");
    computer.run(&["attach", "shop", "test", "kops/nothing"]).fails(SHOP);
    let attached = computer.run(&["attach", "shop", "test", SHOP]);
    assert!(attached.code == 0 && attached.stderr.contains("not the same cluster"), "{}", attached.stderr);
    computer.run(&["attach", "shop", "test", "kops/other.k8s.local"]).fails("Detach it first");
    computer.run(&["attach", "twin", "test", SHOP]).fails("\"shop\" is already attached");
    computer.run(&["destroy", "shop", "--yes"]).fails("cannot change or destroy");
    computer.run(&["account", "remove", "test"]).fails("detach shop");
    assert_eq!(
        named(&computer.json(&["account", "survey", "test"])["clusters"], "shop.k8s.local")["entry"]["name"],
        "shop"
    );

    let address =
        named(&project.simulator.list("servers").into(), &servers[1])["private_net"][0]["ip"].clone();
    let status = json!({"addresses": [{"type": "InternalIP", "address": address}]});
    cluster.add_node(&servers[0], true, "2", "4Gi");
    cluster.apply(
        &json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "alias"}, "status": status})
            .to_string(),
    );
    let pools = computer.ok(&["pools", "shop"]);
    assert!(line(&pools, &servers[0]).ends_with("up to date ready"), "{pools}");
    assert!(line(&pools, &servers[1]).ends_with("needs update not ready, as alias"), "{pools}");
    assert!(line(&pools, &servers[2]).ends_with("not joined"), "{pools}");

    cluster.kill_api_server();
    let before = computer.json(&["cloud", "shop"]);
    assert_eq!(named(&before["groups"], "nodes-fsn1")["instances"][0]["node"], json!({"kind": "unknown"}));
    let unasked = computer.run(&["delete-machines", "shop", &servers[1]]);
    assert!(unasked.code == 2 && unasked.stderr.contains(&format!("{SHOP} in the account test")));
    computer.run(&["delete-machines", "shop", &servers[1], "typo", "--yes"]).fails("nothing was deleted");
    assert_eq!(project.simulator.deletions().len(), 0);
    computer.ok(&["delete-machines", "shop", &servers[1], "--yes"]);
    computer.ok(&["delete-machines", "shop", "--pool", "spare-fsn1", "--yes"]);
    let mut deleted: Vec<_> =
        project.simulator.deletions().into_iter().map(|deletion| deletion.name).collect();
    let mut wanted = [1, 3, 4].map(|position| servers[position].clone());
    deleted.sort();
    wanted.sort();
    assert_eq!(deleted, wanted);
    let listed = amount(&named(&computer.json(&["list"]), "shop")["cloud"]["monthly"]);
    assert!(listed < amount(&before["monthly"]));
    assert_eq!(listed, amount(&computer.json(&["cloud", "shop"])["monthly"]));

    let left = project.simulator.resources();
    computer.ok(&["forget", "shop"]);
    assert_eq!(computer.json(&["list", "--forgotten"]), json!([]));
    computer.ok(&["account", "remove", "test"]);
    assert_eq!(project.simulator.resources(), left);
}

#[test]
fn backups_carry_attachments_and_costs_and_older_ones_still_restore() {
    let ((project, old), new) = (Project::with_computer(), Computer::new());
    project.half_create(&old);
    project.simulator.seed_kops("shop.k8s.local", 1);
    old.connect("shop", admin());
    old.ok(&["attach", "shop", "test", SHOP]);
    let identity = age::pq::Identity::generate();
    old.ok(&["backup", "create", "all.age", "--recipient", &identity.to_public().to_string()]);
    let key = old.write("key", age::secrecy::ExposeSecret::expose_secret(&identity.to_string()));
    let link = |computer: &Computer, name| named(&computer.json(&["list"]), name)["cloud"].clone();

    let plain = age::decrypt(&identity, &std::fs::read(old.path("all.age")).unwrap()).unwrap();
    let mut older: Value = serde_json::from_slice(&plain).unwrap();
    for cluster in older["clusters"].as_array_mut().unwrap() {
        let ownership = cluster["ownership"].as_object_mut().unwrap();
        for newer in ["found", "monthly", "monthlyCheckedAt"] {
            ownership.remove(newer).unwrap();
        }
    }
    new.home.write("older.age", age::encrypt(&identity.to_public(), older.to_string().as_bytes()).unwrap());
    new.ok(&["backup", "restore", "older.age", "--identity", &key]);
    assert_eq!(link(&new, "shop"), Value::Null);
    assert_eq!(
        link(&new, "demo"),
        json!({"account": "test", "found": null, "monthly": null, "checkedAt": null})
    );

    new.ok(&["backup", "restore", &old.path("all.age"), "--identity", &key]);
    for name in ["shop", "demo"] {
        assert_eq!(link(&new, name), link(&old, name));
        assert_eq!(new.json(&["cloud", name])["monthly"], link(&old, name)["monthly"]);
    }
}
