//! Upgrades, reboots and certificates.

use keelyard_model::Timestamp;
use serde_json::{Value, json};

use crate::support::{Lab, at_version, mentions, on_own_machines, spec, succeeded};

async fn versions(lab: &Lab) -> Vec<String> {
    lab.rig
        .observe("lab")
        .await
        .machines
        .into_iter()
        .map(|machine| machine.version.unwrap()[..5].into())
        .collect()
}

#[test]
fn an_upgrade_takes_servers_first_and_stops_at_the_first_that_fails() {
    on_own_machines(async |lab| {
        let mut spec = spec("s1 s2 s3", "w1");
        spec.pools.reverse();
        lab.apply(&spec).await;
        lab.world.edit("s2", |machine| machine.fails_at = Some("v1.35.1+k3s1"));
        let failed = lab.try_apply(&at_version("v1.35", spec.clone())).await;
        mentions(failed.error.as_ref().unwrap(), "k3s did not start on s2");
        assert!(!failed.can_roll_back);
        assert_eq!(lab.world.calls("stop"), ["s1", "s2"]);
        assert_eq!(lab.world.calls("take_snapshot").len(), 1);
        mentions(&lab.plan(&spec).await.unwrap_err(), "cannot go back");

        lab.world.edit("s2", |machine| machine.fails_at = None);
        succeeded(lab.retry(&failed).await);
        assert_eq!(lab.world.calls("stop"), ["s1", "s2", "s2", "s3", "w1"]);
        assert_eq!(versions(&lab).await, ["v1.35"; 4]);
    });
}

#[test]
fn no_server_is_restarted_while_another_is_down() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "")).await;
        lab.world.edit("s3", |machine| machine.is_off = true);
        let failed = lab.try_apply(&at_version("v1.35", spec("s1 s2 s3", ""))).await;
        mentions(&failed.error.unwrap(), "The server s3 is not Ready, so s1 was left as it is");
        assert_eq!(lab.world.calls("stop"), [""; 0]);

        // Nothing was upgraded, so the old version can still be had.
        lab.apply(&spec("s1 s2 s3", "")).await;
        assert_eq!(versions(&lab).await, ["v1.34"; 3]);
    });
}

#[test]
fn a_node_that_is_added_with_an_upgrade_comes_after_it() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "")).await;
        lab.apply(&at_version("v1.35", spec("s1", "w1"))).await;
        assert_eq!(lab.world.calls("start"), ["s1", "s1", "w1"]);
        assert_eq!(versions(&lab).await, ["v1.35"; 2]);
    });
}

#[test]
fn a_reboot_drains_each_node_and_keeps_a_cordon_that_is_not_its_own() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1 w2")).await;
        lab.add_pod("web", "w1", |_| {});
        let mut cordoned = lab.get("nodes/w2");
        cordoned["spec"]["unschedulable"] = json!(true);
        lab.world.put("nodes/w2", cordoned);
        succeeded(lab.act("reboot").await);
        assert_eq!(lab.world.calls("reboot_machine"), ["s1", "w1", "w2"]);
        assert_eq!(lab.get("namespaces/shop/pods/web"), Value::Null);
        let is_cordoned = |node| lab.get(&format!("nodes/{node}"))["spec"]["unschedulable"] == true;
        assert_eq!(["s1", "w1", "w2"].map(is_cordoned), [false, false, true]);
    });
}

#[test]
fn a_broken_server_can_be_rebooted_without_the_api() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1")).await;
        lab.world.edit("s1", |machine| machine.running = None);
        let cluster = lab.rig.cluster("lab").await;
        mentions(&lab.rig.journal.act(cluster.id(), "reboot").await.err().unwrap(), "s1 is not healthy");
        succeeded(lab.act("reboot/s1").await);
        assert_eq!(lab.problems().await, [""; 0]);
    });
}

#[test]
fn certificates_are_flagged_early_and_their_renewal_stores_a_new_kubeconfig() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1")).await;
        for (name, days) in [("s1", 80), ("w1", 200)] {
            let expiry = Timestamp::now().as_second() + days * 86_400 + 3600;
            let mut parameters = rcgen::CertificateParams::default();
            parameters.not_after = time::OffsetDateTime::from_unix_timestamp(expiry).unwrap();
            let pem = parameters.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap().pem();
            let body: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
            lab.world.edit(name, |machine| machine.quirks.push(format!("certificate={body}")));
        }
        assert_eq!(lab.problems().await, ["s1: Its certificates expire in 80 days. Renew them."]);
        succeeded(lab.act("renew-certificates").await);
        assert_eq!(lab.world.calls("discard_certificates"), ["s1", "w1"]);
        assert!(lab.rig.kubeconfig().unwrap().expose().contains("certificate-1"));
    });
}
