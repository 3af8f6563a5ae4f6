use std::time::Duration;

use keelyard_clouds::harvester::{Rancher, User};
use keelyard_store::Store;

use super::{Site, add_account};
use crate::marks::wants_name;

#[tokio::main(flavor = "current_thread")]
pub async fn read_only_waits_for_the_operation_of_a_guest(site: &Site, guest: &str) {
    site.run("connect harvester.yaml --name platform").ok();
    let store = Store::open(&site.computer.data()).await.unwrap();
    let id = store.cluster_named(guest).await.unwrap().unwrap().cluster.id;
    let running = store.lock(&format!("cluster-{id}"), Duration::ZERO).await.unwrap().unwrap();
    site.run("mark platform --read-only").fails(&format!("running on its guest \"{guest}\""));
    site.computer.pipe(&["connect", "-", "--name", "apart"], &site.other.kubeconfig(User::Admin)).ok();
    site.run("mark apart --read-only").ok();
    drop(running);
    for words in ["mark platform --read-only", "forget apart", "forget platform"] {
        site.run(words).ok();
    }
}

pub fn guard_the_platform_the_manager_and_the_guest(site: &Site) {
    let issue = "guest issue blog --account test -n vms --deliver-to rancher";
    site.run("connect harvester.yaml --name platform").ok();
    site.computer.pipe(&["connect", "-", "--name", "blog"], &site.other.kubeconfig(User::Admin)).ok();
    let while_read_only = |name: &str, commands: &[&str]| {
        site.run(&format!("mark {name} --read-only")).ok();
        for words in commands {
            site.run(words).fails(&format!("\"{name}\" is marked read-only"));
        }
        site.run(&format!("mark {name} --no-read-only")).ok();
    };
    let spec = "{name: inner, provider: harvester, account: test}";
    site.computer.write("inner.yaml", spec);
    while_read_only("platform", &[issue, "apply -f inner.yaml --yes"]);
    while_read_only("rancher", &[issue]);
    let proxy = Rancher::start(&site.host);
    add_account(&site.computer, "proxied", &proxy.account_json(User::Admin), &[]).ok();
    while_read_only("platform", &["guest issue blog --account proxied -n vms"]);
    site.run("account remove proxied").ok();
    assert!(site.made_in("vms").is_empty());

    site.run(issue).ok();
    let listed = site.json("guest list");
    for name in ["platform", "rancher", "blog"] {
        while_read_only(name, &["guest rotate blog --yes", "guest revoke blog --yes"]);
    }
    site.run("mark blog --production").ok();
    wants_name(site.run("guest revoke blog --yes"), "blog");
    assert_eq!(site.json("guest list"), listed);
    for words in ["guest revoke blog --yes --confirm blog", "forget blog", "forget platform"] {
        site.run(words).ok();
    }
}
