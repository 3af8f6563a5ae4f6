//! Changes that are refused because they could cost the cluster.

use serde_json::json;

use crate::support::{at_version, mentions, on_own_machines, spec};

#[test]
fn the_server_that_is_the_api_address_cannot_be_removed() {
    on_own_machines(async |lab| {
        let at_first_server = |servers| {
            let mut spec = spec(servers, "w1");
            spec.settings.insert("apiAddress".into(), json!("s1"));
            spec
        };
        lab.apply(&at_first_server("s1 s2 s3")).await;
        mentions(&lab.plan(&at_first_server("s2 s3 s4")).await.unwrap_err(), "s1 cannot be removed");
        assert!(lab.plan(&at_first_server("s1 s2 s4")).await.is_ok());
    });
}

#[test]
fn an_old_etcd_is_patched_before_the_next_minor() {
    on_own_machines(async |lab| {
        lab.apply(&at_version("v1.33.6+k3s1", spec("s1", "w1"))).await;
        mentions(&lab.plan(&at_version("v1.34", spec("s1", "w1"))).await.unwrap_err(), "v1.33.7+k3s3");
        lab.apply(&at_version("v1.33", spec("s1", "w1"))).await;
        assert!(lab.plan(&at_version("v1.34", spec("s1", "w1"))).await.is_ok());
    });
}

#[test]
fn a_silent_api_alone_is_no_reason_to_restart_every_server() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "")).await;
        lab.world.edit("s1", |machine| machine.running = None);
        let cluster = lab.rig.cluster("lab").await;
        let refusal = lab.rig.journal.plan_action(&cluster, "renew-certificates").await.unwrap_err();
        mentions(&refusal, "No certificate has expired");
    });
}

#[test]
fn a_ready_status_from_before_the_restart_does_not_let_the_next_node_go() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "")).await;
        lab.world.edit("s1", |machine| machine.is_mute = true);
        mentions(&lab.act("renew-certificates").await.error.unwrap(), "s1 did not become Ready");
        assert!(lab.world.calls("discard_certificates").iter().all(|name| name == "s1"));
    });
}
