//! Creating a cluster.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use keelyard_matrix::Rig;
use keelyard_matrix::hetzner::{self, HetznerWorld, Setup};
use keelyard_model::OperationState;
use keelyard_testbed::assert_no_secret_in;
use serde_json::json;

use crate::support::{at_version, marked, mentions, on_own_machines, spec, succeeded};

#[test]
fn one_server_founds_the_cluster_and_the_others_join_it() {
    on_own_machines(async |lab| {
        lab.world.edit("w2", |machine| machine.quirks.push("architecture=aarch64".into()));
        lab.world.edit("s2", |machine| machine.quirks.push("interface=s2 eth1".into()));
        let spec = marked(&[("tier", "gpu")], &["gpu=true:NoSchedule"], spec("s1 s2 s3", "w1 w2"));
        let steps = lab.plan(&spec).await.unwrap().steps;
        let waits_for = |id: &str| steps.iter().find(|step| step.id == id).unwrap().after.clone();
        assert_eq!(waits_for("join/s3"), ["join/s2"]);
        assert_eq!([waits_for("join/w1"), waits_for("join/w2")], [["join/s3"], ["join/s3"]]);
        lab.apply(&spec).await;

        assert_eq!((lab.members(), lab.nodes()), ("s1 s2 s3".into(), "s1 s2 s3 w1 w2".into()));
        assert_eq!(lab.problems().await, [""; 0]);
        assert_eq!(lab.get("nodes/w1")["metadata"]["labels"], json!({"tier": "gpu"}));
        assert!(lab.rig.kubeconfig().unwrap().expose().contains("https://api.test:6443"));
        let state = lab.world.state();
        let config = |name: &str| &state.machines[name].config;
        assert_eq!(state.etcds.len(), 1);
        assert_eq!(config("s1")["secrets-encryption"], true);
        assert_eq!(config("s2")["flannel-iface"], "eth1");
        assert_eq!(config("w1")["node-taint"], json!(["gpu=true:NoSchedule"]));
        assert!(!config("w1").to_string().contains(&state.etcds[0].token));
        assert!(state.scripts.iter().any(|script| script.contains("v1.34.3%2Bk3s1/k3s-arm64")));
    });
}

#[test]
fn a_lone_server_needs_no_stable_address() {
    on_own_machines(async |lab| {
        let mut spec = spec("s1", "w1");
        spec.settings.remove("apiAddress");
        lab.apply(&spec).await;
        assert!(lab.rig.kubeconfig().unwrap().expose().contains("https://s1:6443"));
        spec.pools[0].hosts = vec!["s2".into()];
        assert_eq!(lab.plan(&spec).await.unwrap_err().field.unwrap(), "settings.apiAddress");
    });
}

#[test]
fn one_unfit_machine_keeps_k3s_off_all() {
    on_own_machines(async |lab| {
        let cases = [
            ("memory=300000", "292 MiB of memory"),
            ("lacks=systemd", "lacks systemd"),
            ("architecture=riscv64", "architecture riscv64"),
            ("foreign=/usr/local/bin/k3s", "already has k3s"),
        ];
        for (quirk, words) in cases {
            lab.world.edit("w2", |machine| machine.quirks = vec![quirk.into()]);
            mentions(&lab.try_apply(&spec("s1", "w1 w2")).await.error.unwrap(), words);
        }
        mentions(&lab.try_apply(&spec("s1", "nowhere")).await.error.unwrap(), "does not answer");
        lab.world.state().aliases.insert("twin".into(), "w1".into());
        mentions(&lab.try_apply(&spec("s1", "w1 twin")).await.error.unwrap(), "are the same machine");
        assert_eq!(lab.world.state().calls, [""; 0]);

        lab.apply(&spec("s1", "w1")).await;
        mentions(
            &lab.try_apply(&spec("s1", "twin")).await.error.unwrap(),
            "w1 and twin are the same machine",
        );
    });
}

#[test]
fn a_failed_node_shows_its_log_and_no_token_gets_out() {
    on_own_machines(async |lab| {
        lab.world.edit("w1", |machine| machine.fails_at = Some("v1.34.3+k3s1"));
        let failed = lab.try_apply(&spec("s1", "w1")).await;
        mentions(failed.error.as_ref().unwrap(), "fatal: cannot start with the token K10");
        let log =
            lab.rig.call("lab", async |k3s, subject| k3s.machine_log(subject, "w1", 50).await).await.unwrap();
        assert!(log.ends_with("::node:[token]\n"), "{log}");
        lab.world.edit("w1", |machine| machine.fails_at = None);
        succeeded(lab.retry(&failed).await);

        let detail = lab.rig.observe("lab").await.detail.to_string();
        let etcd = lab.world.state().etcd().clone();
        let secrets = [&*etcd.token, &etcd.agent_token, &format!("key-{}", etcd.ca)];
        assert_no_secret_in(lab.rig.store.folder(), &secrets);
        for text in lab.world.state().scripts.iter().chain([&detail]) {
            assert!(secrets.iter().all(|secret| !text.contains(secret)));
        }
    });
}

#[test]
fn a_wrong_api_address_can_be_corrected_until_the_cluster_is_handed_over() {
    on_own_machines(async |lab| {
        let mut mistyped = spec("s1 s2 s3", "");
        mistyped.settings.insert("apiAddress".into(), json!("apy.test"));
        let failed = lab.try_apply(&mistyped).await;
        assert_eq!(failed.state, OperationState::Failed);
        assert_eq!(failed.error.unwrap().field.unwrap(), "settings.apiAddress");
        lab.apply(&spec("s2 s1 s3", "")).await;
        assert_eq!((lab.members(), lab.world.state().etcds.len()), ("s1 s2 s3".into(), 1));
    });
}

#[test]
fn a_cluster_keeps_its_release_when_the_channel_moves_or_is_down() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "")).await;
        lab.world.state().channels.insert("stable", "v1.35.1+k3s1");
        let fetches = lab.world.state().fetches;
        lab.apply(&spec("s1", "w1")).await;
        assert_eq!(lab.world.state().machines["w1"].running.as_deref(), Some("v1.34.3+k3s1"));
        assert_eq!(lab.world.state().fetches, fetches);

        lab.world.state().channels.clear();
        mentions(&lab.plan(&at_version("v1.35", spec("s1", "w1"))).await.unwrap_err(), "The mirror is down");
        succeeded(lab.act("snapshot").await);
        succeeded(lab.destroy(true).await);
    });
}

#[test]
fn every_script_passes_shellcheck_as_it_is_sent() {
    // Only a machine that starts from user data is sent boot.sh.
    let world = |faults| HetznerWorld::new(faults, Setup::default());
    let sent_in_a_cloud = Rig::run_in(world, async |rig, world| {
        succeeded(rig.apply(&hetzner::spec(1, 0)).await.unwrap().unwrap());
        world.machines.state().scripts.clone()
    });
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "")).await;
        succeeded(lab.act("snapshot").await);
        succeeded(lab.destroy(true).await);
        let mut seen = BTreeSet::new();
        let mut scripts = [lab.world.state().scripts.clone(), sent_in_a_cloud].concat();
        scripts.retain(|script| seen.insert(script.trim_end().rsplit_once('\n').unwrap().0.to_owned()));
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts")).unwrap().count();
        assert_eq!(scripts.len(), files - 1, "each is sent after common.sh");
        for script in scripts {
            // Joined, the files need none of the exceptions for variables that are set elsewhere.
            let script = script.replace(" disable=SC2154", "");
            let shellcheck =
                Command::new("shellcheck").args(["--shell=sh", "-"]).stdin(Stdio::piped()).spawn();
            let mut shellcheck = shellcheck.expect("shellcheck must be installed");
            shellcheck.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
            assert!(shellcheck.wait().unwrap().success());
        }
    });
}
