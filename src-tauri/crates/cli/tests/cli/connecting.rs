use std::time::{Duration, Instant};

use keelyard_testbed::{SilentServer, assert_no_secret_in, unrelated_ca_pem};
use serde_json::json;

use crate::computer::*;

#[test]
fn a_connected_cluster_outlives_its_file_and_leaves_no_secret_in_the_clear() {
    let computer = Computer::new();
    let (user, key) = certificate_of("erin");
    let file = computer.write("config", kubeconfig("by-certificate", user));
    computer.ok(&["connect", &file]);
    std::fs::remove_file(file).unwrap();
    computer.connect("by-token", admin());

    assert_eq!((computer.user("by-certificate"), computer.user("by-token")), ("erin".into(), "admin".into()));
    let status = computer.json(&["status", "by-certificate"]);
    assert_eq!(
        (&status["name"], &status["health"], &status["reason"]),
        (&json!("by-certificate"), &json!("healthy"), &json!(null))
    );
    assert!(status["version"].as_str().unwrap().starts_with("v1.") && status["storageClasses"].is_array());
    assert!(["controlPlane", "workers", "ready"].iter().all(|count| status["nodes"][count].is_u64()));
    for resource in ["cpuMillis", "memoryBytes", "pods", "gpus"] {
        assert!(
            ["capacity", "allocatable", "requested"].iter().all(|figure| status[resource][figure].is_u64())
        );
    }
    assert_eq!(status["cpuMillis"].get("used"), Some(&json!(null)));
    assert_eq!(computer.json(&["status"]).as_array().unwrap().len(), 2);
    assert_eq!(computer.json(&["list"])[0]["status"]["health"], "healthy");
    assert_no_secret_in(&computer.data(), &[&key, server().admin_token(), PASSPHRASE]);
}

#[test]
fn each_way_of_failing_has_its_own_message_and_saves_nothing() {
    let computer = Computer::new();
    let silent = SilentServer::start();
    let with = |key: &str, value: String| {
        let mut config = kubeconfig("broken", admin());
        config["clusters"][0]["cluster"][key] = value.into();
        config.to_string()
    };
    let cases = [
        ("Dear colleague, here is the cluster.".to_owned(), "not a kubeconfig"),
        (with("certificate-authority-data", base64(&unrelated_ca_pem())), "certificate"),
        (kubeconfig("broken", json!({"token": "a-rejected-token"})).to_string(), "rejected"),
        (with("server", silent.url()), "answer"),
    ];
    for (text, expected) in cases {
        let started = Instant::now();
        let message = computer.pipe(&["connect", "-"], &text).fails(expected);
        // The stated deadline is 10 s; the rest allows for a busy machine.
        assert!(started.elapsed() < Duration::from_secs(20));
        assert!(!message.contains(server().admin_token()) && !message.contains("a-rejected-token"));
    }
    assert!(computer.names(&[]).is_empty());
    assert_no_secret_in(&computer.data(), &["a-rejected-token", server().admin_token()]);
}

#[test]
fn an_endless_input_is_refused() {
    Computer::new().run(&["connect", "/dev/zero"]).fails("32 MiB");
}

#[test]
fn files_that_pasted_text_names_are_read_only_with_consent() {
    let computer = Computer::new();
    let token = computer.write("token", server().user_token("alice"));
    let text = kubeconfig("pasted", json!({"tokenFile": token})).to_string();
    assert!(computer.pipe(&["connect", "-"], &text).fails("--allow-files").contains(&token));
    computer.pipe(&["connect", "-", "--allow-files"], &text).ok();
    std::fs::write(token, server().user_token("bob")).unwrap();
    computer.ok(&["status"]);
    assert_eq!(computer.user("pasted"), "alice", "consent was for one reading");
}

#[test]
fn importing_again_updates_and_never_overwrites_unasked() {
    let computer = Computer::new();
    let file = computer.write("config", kubeconfig("dev", token_of("alice")));
    computer.ok(&["connect", &file]);
    computer.ok(&["edit", "dev", "--name", "renamed", "-l", "team=a"]);
    assert!(computer.ok(&["connect", &file]).contains("Already connected"));

    computer.write("config", kubeconfig("dev", token_of("bob")));
    assert!(computer.run(&["status"]).stderr.contains("has changed"));
    assert_eq!(computer.user("renamed"), "alice");
    assert!(computer.ok(&["connect", &file]).contains("Updated renamed"));
    assert_eq!(computer.user("renamed"), "bob");
    assert_eq!(computer.json(&["list"])[0]["source"]["changed"], false);

    computer.write("config", kubeconfig("dev", certificate_of("erin").0));
    computer.run(&["connect", &file]).fails("--replace");
    computer.write("config", kubeconfig("dev", token_of("bob")));
    assert_eq!(
        computer.json(&["connect", &file, "-l", "zone=b"])[0]["labels"],
        json!({"team": "a", "zone": "b"})
    );

    let other = computer.write("other", kubeconfig("dev", token_of("carol")));
    computer.run(&["connect", &other]).fails("--replace");
    let bad = computer.write("bad", kubeconfig("x", json!({"token": "rejected"})));
    computer.run(&["connect", &bad, "--name", "renamed", "--replace"]).fails("rejected");
    computer
        .run(&["connect", &computer.write("new", kubeconfig("x", admin())), "--name", "renamed"])
        .fails("already exists");
    assert_eq!(computer.user("renamed"), "bob");

    computer.ok(&["connect", &other, "--name", "both"]);
    computer.ok(&["connect", &computer.path("new"), "--name", "renamed", "--replace"]);
    assert_eq!((computer.user("renamed"), computer.user("both")), ("admin".into(), "carol".into()));
    assert_eq!(computer.names(&["-l", "team=a"]), ["renamed"]);
}

#[test]
fn a_rotated_token_file_is_followed_if_the_server_accepts_it() {
    let computer = Computer::new();
    computer.write("token", server().user_token("alice"));
    computer.ok(&["connect", &computer.write("config", kubeconfig("dev", json!({"tokenFile": "token"})))]);
    computer.write("token", "half-writ");
    assert_eq!(computer.json(&["status", "dev"])["health"], "healthy");
    computer.write("token", format!("{}\n", server().user_token("bob")));
    assert_eq!(computer.json(&["credential", "dev"])["status"]["token"], server().user_token("bob"));
}

#[test]
fn one_bad_context_does_not_hide_the_rest_and_namesakes_stay_apart() {
    let computer = Computer::new();
    let mut first = kubeconfig("same", token_of("alice"));
    first["contexts"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "orphan", "context": {"cluster": "missing"}}));
    let file = computer.write("config", format!("{first}\n---\n{}", kubeconfig("same", token_of("bob"))));
    for _ in 0..2 {
        assert!(computer.run(&["connect", &file, "--all"]).fails("1 of 3").contains("orphan"));
        assert_eq!(computer.names(&[]), ["same-2", "same"]);
    }
    assert_eq!((computer.user("same"), computer.user("same-2")), ("alice".into(), "bob".into()));
    computer.run(&["connect", &file, "--context", "absent"]).fails("same, orphan");
}

#[test]
fn two_thousand_contexts_import_without_asking_a_server() {
    let computer = Computer::new();
    let silent = SilentServer::start();
    let mut config = many_contexts((0..2000).map(|number| format!("context-{number}")));
    config["clusters"][0]["cluster"]["server"] = silent.url().into();
    let file = computer.write("config", config);
    for _ in 0..2 {
        computer.ok(&["connect", &file, "--all"]);
        assert_eq!(computer.names(&[]).len(), 2000);
    }
}

#[test]
fn connects_from_a_secret_and_from_a_hub() {
    let computer = Computer::new();
    computer.connect("hub", admin());
    let secret = |name: &str, metadata: serde_json::Value, data| {
        let mut manifest =
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data});
        (manifest["metadata"]["name"], manifest["metadata"]["namespace"]) =
            (name.into(), "vela-system".into());
        server().apply(&manifest.to_string());
    };
    assert!(computer.ok(&["namespace", "create", "hub", "vela-system"]).contains("Created"));
    assert!(computer.ok(&["namespace", "create", "hub", "vela-system"]).contains("already exists"));
    secret(
        "guest-kubeconfig",
        json!({}),
        json!({"value": kubeconfig("guest", token_of("alice")).to_string()}),
    );
    let marks = json!({
        "labels": {"cluster.core.oam.dev/cluster-credential-type": "ServiceAccountToken", "region": "north"},
        "annotations": {"cluster.core.oam.dev/cluster-alias": "The edge"},
    });
    secret(
        "edge",
        marks,
        json!({"endpoint": server().url(), "ca.crt": server().ca_pem(), "token": server().user_token("bob")}),
    );

    computer.ok(&["connect", "--from", "hub", "--secret", "vela-system/guest-kubeconfig", "--name", "guest"]);
    let member = &computer.json(&["connect", "--from", "hub", "--members"])[0];
    assert_eq!((&member["alias"], &member["labels"]), (&json!("The edge"), &json!({"region": "north"})));
    assert_eq!((computer.user("guest"), computer.user("edge")), ("alice".into(), "bob".into()));
    computer.run(&["namespace", "create", "guest", "mine"]).fails("namespaces");
    assert_eq!(computer.json(&["status", "guest"])["nodes"]["ready"], json!(null));
}
