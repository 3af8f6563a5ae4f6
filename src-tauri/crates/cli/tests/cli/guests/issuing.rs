use std::os::unix::fs::PermissionsExt;

use keelyard_clouds::harvester::User;
use keelyard_model::Timestamp;
use serde_json::json;

use super::{DAY, Site, add_account};

pub fn a_refusal_creates_nothing(site: &Site) {
    add_account(&site.computer, "owner", &site.host.account_json(User::Owner), &[]).ok();
    let refusal = site.run("guest issue shop --account owner -n vms").fails("\n- ");
    assert!(refusal.to_lowercase().contains("clusterrolebinding"), "{refusal}");
    assert!(refusal.contains("reach beyond the namespace"), "{refusal}");
    site.run("guest issue Shop! --account test -n vms").fails("guest: ");
    site.run("guest issue shop --account test -n vms --lifetime 1m").fails("lifetime: ");
    for lifetime in ["30", "1.5d", "99999d"] {
        assert_eq!(
            site.run(&format!("guest issue shop --account test -n vms --lifetime {lifetime}")).code,
            2
        );
    }
    assert_eq!(site.json("guest list"), json!([]));
    assert!(site.made_in("vms").is_empty());
}

pub fn a_token_is_scoped_capped_rotated_and_revoked(site: &Site) {
    let computer = &site.computer;
    let before = Timestamp::now();
    let issued = site.json("guest issue shop --account test -n vms --lifetime 30d");
    let end: Timestamp = issued["grant"]["expiresAt"].as_str().unwrap().parse().unwrap();
    assert!(end.as_second() >= (before + DAY).as_second() && end <= Timestamp::now() + DAY, "{issued}");
    assert!(site.run("guest list").ok().contains(&end.strftime("%Y-%m-%d %H:%M").to_string()));
    let stored = site.json("vault credentials");
    let row = stored.as_array().unwrap().iter().find(|row| row["guest"] == issued["id"]).unwrap();
    assert_eq!(row["expiresAt"], issued["grant"]["expiresAt"]);
    assert!(site.run("attention").ok().contains("The scoped credential of shop expires on"));
    site.run("guest issue shop --account test -n vms").fails("already has a credential");

    site.run("guest kubeconfig shop --file shop.yaml").ok();
    site.run("guest kubeconfig shop --file shop.yaml").fails("--force");
    assert_eq!(std::fs::metadata(computer.path("shop.yaml")).unwrap().permissions().mode() & 0o777, 0o600);
    computer
        .kubectl(&[
            "--kubeconfig",
            "shop.yaml",
            "get",
            "--raw",
            "/apis/kubevirt.io/v1/namespaces/vms/virtualmachines",
        ])
        .ok();
    computer.kubectl(&["--kubeconfig", "shop.yaml", "get", "secrets"]).fails("in the namespace \"vms\"");

    let namesake = site.json("guest issue shop --account test -n other-vms --no-storage");
    assert_eq!(namesake["grant"]["expiresAt"], json!(null));
    assert_eq!(site.made_in("other-vms"), ["RoleBinding", "Secret", "ServiceAccount"]);
    assert_eq!(site.run("guest revoke shop --yes").code, 2);
    assert_eq!(site.run("guest revoke shop -n vms").code, 2);
    site.run("guest forget shop -n vms").fails("may still work");

    let first = site.token(computer, "shop -n vms");
    let unconfirmed = site.run("guest rotate shop -n vms");
    assert!(unconfirmed.code == 2 && unconfirmed.stderr.contains("ends the old token"));
    assert!(site.token(computer, "shop -n vms") == first);
    assert_eq!(site.json("guest rotate shop -n vms --yes")["state"], "active");
    let second = site.token(computer, "shop -n vms");
    let namesakes = site.token(computer, "shop -n other-vms");
    site.run("guest revoke shop -n other-vms --yes").ok();
    site.wait_until_refused(&[&first, &namesakes]);
    assert_eq!(site.status_with(&second), 200);
    site.run("guest revoke shop --yes").ok();
    assert_eq!(site.json("guest list"), json!([]));
    assert!(site.made_in("vms").is_empty() && site.made_in("other-vms").is_empty());
}
