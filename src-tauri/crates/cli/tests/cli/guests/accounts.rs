use keelyard_clouds::harvester::{Rancher, User, seed_cloud_credentials};
use serde_json::json;

use super::{Site, add_account, assert_no_price_in};
use crate::computer::{admin, kubeconfig};

/// Leaves the cluster `rancher` connected.
pub fn come_from_a_cluster_or_from_rancher(site: &Site) {
    let Site { host, other, computer, .. } = site;
    site.run("connect harvester.yaml --name below").ok();
    let itself = "account add itself --provider harvester --from-cluster below";
    site.run(&format!("{itself} --address 127.0.0.1:7443")).ok();
    site.run(&format!("{itself} --replace")).ok();
    let issued = site.json("guest issue far --account itself -n vms --no-storage --lifetime 1h");
    assert_eq!(issued["grant"]["server"], "https://127.0.0.1:7443");
    site.run("guest revoke far --yes").ok();
    site.run("account add wrong --provider hetzner --from-cluster below")
        .fails("takes no account from a cluster");
    computer.pipe(&["connect", "-"], &kubeconfig("plain", admin()).to_string()).ok();
    site.run("account add none --provider harvester --from-cluster plain").fails("neither is nor holds");

    let proxy = Rancher::start(host);
    seed_cloud_credentials(other.plane(), &proxy.kubeconfig(User::Admin));
    computer.pipe(&["connect", "-", "--name", "rancher"], &other.kubeconfig(User::Admin)).ok();
    let found = site.json("account found --in-cluster rancher");
    assert!(!found.to_string().contains(proxy.token(User::Admin)));
    let sources = found.as_array().unwrap().iter().map(|found| found["source"].as_str().unwrap());
    let held: Vec<_> = sources.filter(|source| source.contains("cc-")).collect();
    assert_eq!(held.len(), 2, "{found}");
    site.run("account add held --provider harvester --from-cluster rancher").fails(held[1]);
    computer.ok(&[
        "account",
        "add",
        "held",
        "--provider",
        "harvester",
        "--from-cluster",
        "rancher",
        "--from",
        held[0],
    ]);
    proxy.expire(User::Admin);
    assert_eq!(site.run("account test held").code, 1);
    site.tokens.borrow_mut().push(proxy.token(User::Admin).into());
}

pub fn show_no_price(site: &Site) {
    site.host.add_namespace("foreign");
    site.host.seed_foreign_guest("foreign", "blog", 1);
    let found = site.json("account survey test")["clusters"][0]["id"].as_str().unwrap().to_owned();
    site.run(&format!("attach plain test {found}")).ok();
    let commands = ["account survey test", &format!("account survey test {found}"), "cloud plain"];
    for command in commands.into_iter().chain(["list"]) {
        let ran = site.run(command);
        let text = format!("{}{}", ran.stderr.clone(), ran.ok());
        assert!(text.contains(if command == "list" { "plain" } else { "blog" }), "{command}: {text}");
        assert_no_price_in(&text);
    }
    site.run("forget plain").ok();
}

pub fn stay_tied_to_the_installation_that_issued(site: &Site) {
    let Site { host, other, computer, .. } = site;
    let proxy = Rancher::start(host);
    let replace = |fields: &str, flags: &[&str]| {
        add_account(computer, "test", fields, &[&["--replace"], flags].concat())
    };
    site.run("guest issue tied --account test -n vms").ok();
    let token = site.token(computer, "tied");
    site.run("account remove test").fails("issued credentials to tied");
    replace(&proxy.account_json(User::Admin), &[]).ok();
    replace(&other.account_json(User::Admin), &["--assume-gone"]).fails("Revoke what it issued first");
    proxy.expire(User::Admin);
    replace(&other.account_json(User::Admin), &[]).fails("--assume-gone");
    replace(&other.account_json(User::Admin), &["--assume-gone"]).ok();

    site.run("guest rotate tied --yes").fails("another installation");
    site.run("guest revoke tied --yes").fails("another installation");
    assert_eq!(site.status_with(&token), 200);
    assert!(other.resources("vms").is_empty());

    replace(&host.account_json(User::Admin), &[]).ok();
    assert_eq!(site.json("guest revoke tied --yes"), json!({"left": []}));
    assert!(site.made_in("vms").is_empty());
    site.run("account remove test").ok();
}
