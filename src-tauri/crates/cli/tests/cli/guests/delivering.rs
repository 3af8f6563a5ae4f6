use keelyard_clouds::harvester::{Rancher, User};
use serde_json::{Value, json};

use super::Site;
use crate::computer::base64;

const SECRETS: &str = "/api/v1/namespaces/fleet-default/secrets";

fn copy(site: &Site, guest: &str) -> Option<Value> {
    site.other.get(&format!("{SECRETS}/harvesterconfig-{guest}"))
}

#[track_caller]
fn assert_delivered(site: &Site, guest: &str) {
    let exported = site.run(&format!("guest kubeconfig {guest}")).ok();
    assert!(
        copy(site, guest).unwrap()["data"]["credential"] == base64(&exported),
        "another kubeconfig was delivered"
    );
}

pub fn rancher_gets_each_token_and_a_failure_is_resumed(site: &Site) {
    let issued = site.json("guest issue shop --account test -n vms --deliver-to rancher");
    assert_eq!(issued["deliveredTo"], "rancher");
    assert_delivered(site, "shop");
    let first = site.token(&site.computer, "shop");

    // No check of rights foresees that a Secret cannot be changed.
    let path = format!("{SECRETS}/harvesterconfig-shop");
    site.other.patch(&path, &json!({"immutable": true}));
    site.run("guest rotate shop --yes").fails("unfinished");
    assert_eq!(site.json("guest list")[0]["state"], "unfinished");
    let second = site.token(&site.computer, "shop");
    assert!(first != second);
    assert_eq!(site.made_in("vms").iter().filter(|kind| **kind == "Secret").count(), 2);
    assert_eq!([&first, &second].map(|token| site.status_with(token)), [200, 200]);

    site.other.delete(&path);
    assert_eq!(site.json("guest rotate shop --yes")["state"], "active");
    assert_delivered(site, "shop");
    assert_eq!(site.made_in("vms"), ["ClusterRoleBinding", "RoleBinding", "Secret", "ServiceAccount"]);
    site.run("guest revoke shop --yes").ok();
    assert!(copy(site, "shop").is_none() && site.made_in("vms").is_empty());
}

pub fn revoking_carries_on_without_rancher(site: &Site) {
    let proxy = Rancher::start(&site.other);
    site.run("forget rancher").ok();
    site.computer.pipe(&["connect", "-", "--name", "rancher"], &proxy.kubeconfig(User::Admin)).ok();
    site.run("guest issue wiki --account test -n vms --deliver-to rancher").ok();
    site.run("forget rancher").fails("gets the credentials of wiki");
    proxy.expire(User::Admin);
    assert_eq!(site.run("guest rotate wiki --yes").code, 1);
    site.run("guest revoke wiki --yes").fails("harvesterconfig-wiki");
    assert!(copy(site, "wiki").is_some() && site.made_in("vms").is_empty());
    let listed = &site.json("guest list")[0];
    assert_eq!(listed["state"], "partly-revoked");
    assert_eq!(listed["left"].as_array().unwrap().len(), 1, "{listed}");
    site.run("guest kubeconfig wiki").fails("partly revoked");
    site.run("guest rotate wiki --yes").fails("partly revoked");
    site.run("guest forget wiki").ok();
    site.run("forget rancher").ok();
    assert_eq!(site.json("guest list"), json!([]));
}
