use keelyard_clouds::harvester::{Rancher, Trouble, User};
use serde_json::json;

use super::{Site, add_account, assert_no_price_in};
use crate::clouds::mirror;

/// Its only machine never starts, so neither that nor the virtual IP is dialled.
pub fn a_created_cluster_keeps_its_credential_to_itself(site: &Site) {
    let size = json!({"cores": 2, "memoryGib": 4, "diskGib": 40});
    let spec = json!({
        "name": "demo", "provider": "harvester", "account": "test",
        "pools": [{"name": "cp", "role": "control-plane", "count": 1, "settings": size}],
        "settings": {
            "namespace": "vms", "network": "default/vlan10", "image": "default/debian-12",
            "apiAccess": "kube-vip", "virtualIp": "198.18.0.200",
            "credentialDays": 30, "mirror": mirror::address(),
        },
    });
    site.computer.write("demo.json", spec);
    let plan = site.json("plan -f demo.json");
    let text = site.run("plan -f demo.json").ok();
    assert_no_price_in(&text);
    let mut items = plan["estimate"]["items"].as_array().unwrap().iter();
    assert!(items.len() > 0 && items.all(|item| text.contains(item["title"].as_str().unwrap())), "{text}");

    site.host.fail_next_vm("vms", Trouble::OverQuota);
    let progress = site.run("apply -f demo.json --yes").fails("quota has no room");
    assert_no_price_in(&progress);
    let mut notes = plan["notes"].as_array().unwrap().iter();
    assert!(notes.len() > 0 && notes.all(|note| progress.contains(note.as_str().unwrap())), "{progress}");

    let listed = &site.json("guest list")[0];
    assert!(listed["created"]["name"] == "demo" && listed["grant"]["expiresAt"].is_string(), "{listed}");
    site.run("guest revoke demo --yes").fails("keelyard run demo rotate-credential");
    site.run("guest kubeconfig demo").fails("created here");
    another_harvester_needs_consent(site);
    super::marks::read_only_waits_for_the_operation_of_a_guest(site, "demo");
    assert_no_price_in(&site.run("forget demo").stderr);
    site.run("guest rotate demo --yes").fails("forgotten cluster");
    let id = listed["id"].as_str().unwrap();
    site.host.delete("/api/v1/namespaces/vms/serviceaccounts/prov-demo");
    site.host.delete("/api/v1/namespaces/vms/secrets/prov-demo-token-1");
    site.host.delete("/apis/rbac.authorization.k8s.io/v1/namespaces/vms/rolebindings/prov-demo");
    site.host.delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/prov-demo.vms");
    site.run("guest issue demo --account test -n vms").ok();
    site.run(&format!("guest kubeconfig {id}")).fails("created here");
    site.run("guest revoke demo --yes").ok();
    site.run("restore demo").ok();
    site.run("destroy demo --yes").ok();
    assert_eq!(site.json("guest list"), json!([]));
    assert!(site.made_in("vms").is_empty());
}

fn another_harvester_needs_consent(site: &Site) {
    let (proxy, other) = (Rancher::start(&site.host), site.other.account_json(User::Admin));
    let replace = |fields: &str, flags: &[&str]| {
        add_account(&site.computer, "test", fields, &[&["--replace"], flags].concat())
    };
    replace(&proxy.account_json(User::Admin), &[]).ok();
    replace(&other, &["--assume-gone"]).fails("does not see the resources");
    proxy.expire(User::Admin);
    replace(&other, &[]).fails("--assume-gone");
    replace(&other, &["--assume-gone"]).ok();
    site.run("account add test --provider harvester -f account.yaml --replace").ok();
}
