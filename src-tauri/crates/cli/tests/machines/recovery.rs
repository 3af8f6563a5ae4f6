//! After a crash, a failed node, or the loss of every machine.

use keelyard_testbed::{Machine, assert_no_secret_in, eventually};

use crate::lab::{Lab, assert_no_k3s, traces_of_k3s};

#[test]
fn a_killed_create_resumes_and_its_snapshot_outlives_the_cluster() {
    let Some(lab) = Lab::start() else { return };
    let [server, worker] = [(); 2].map(|()| lab.machine());
    let spec = lab.spec(&[&server], &[&worker]);

    let mut creator = lab.start_apply(&spec, &[]);
    let authority = eventually("the server to found the cluster", || {
        assert!(creator.try_wait().unwrap().is_none(), "the create ended early");
        Some(server.run("cat /var/lib/rancher/k3s/server/tls/server-ca.crt").stdout)
            .filter(|pem| !pem.is_empty())
    });
    creator.kill().unwrap();
    creator.wait().unwrap();
    assert_eq!(lab.computer.json(&["operation", "list"])[0]["state"], "interrupted");
    lab.apply(&spec, &[]).ok();
    lab.assert_nodes(&[&server, &worker]);
    assert_eq!(server.run("cat /var/lib/rancher/k3s/server/tls/server-ca.crt").stdout, authority);

    let broken = lab.machine();
    broken.break_k3s(true);
    lab.apply(&lab.spec(&[&server], &[&worker, &broken]), &[]).fails(Machine::K3S_FAILURE);
    assert_ne!(traces_of_k3s(&broken), "");
    lab.roll_back().ok();
    assert_no_k3s(&[&broken]);
    lab.assert_nodes(&[&server, &worker]);
    lab.assert_settled(&spec);

    lab.kubectl("create secret generic before --from-literal=word=kept-in-the-snapshot");
    let snapshot = lab.take_snapshot();
    lab.kubectl("delete secret before");
    lab.kubectl("create secret generic after");
    let downloads = lab.computer.home.path().join("downloads");
    std::fs::create_dir(&downloads).unwrap();
    let file = "downloads/snapshot.age";
    lab.computer.pipe(&["snapshot", "download", "lab", &snapshot, file], "the file's passphrase\n").ok();
    let token = server.stdout("sed 's/.*://' /var/lib/rancher/k3s/server/token");
    assert_no_secret_in(&downloads, &[&token, "/registry/secrets"]);

    let assert_restored = |machines: &[&Machine]| {
        lab.refresh_kubeconfig();
        assert_eq!(lab.kubectl("get secrets -o name"), "secret/before\n");
        let word = lab.kubectl("get secret before -o go-template={{.data.word|base64decode}}");
        assert_eq!(word, "kept-in-the-snapshot");
        lab.assert_nodes(machines);
    };
    lab.computer.ok(&["snapshot", "restore", "lab", &snapshot, "--yes"]);
    assert_restored(&[&server, &worker]);
    lab.destroy(&[&server, &worker]);

    let [server, worker] = [(); 2].map(|()| lab.machine());
    let spec = lab.spec(&[&server], &[&worker]);
    lab.apply(&spec, &[]).ok();
    let restore =
        |passphrase| lab.computer.pipe(&["snapshot", "restore", "lab", "--file", file, "--yes"], passphrase);
    restore("another passphrase\n").fails("passphrase");
    restore("the file's passphrase\n").ok();
    assert_restored(&[&server, &worker]);
    lab.assert_settled(&spec);
    assert_no_secret_in(&lab.computer.data(), &[&token]);
}

#[test]
fn a_failed_first_server_shows_its_log_and_roll_back_leaves_nothing() {
    let Some(lab) = Lab::start() else { return };
    let [server, worker] = [(); 2].map(|()| lab.machine());
    let spec = lab.spec(&[&server], &[&worker]);
    lab.network.corrupt_downloads(true);
    lab.apply(&spec, &[]).fails("SHA-256");
    server.stdout("test ! -e /usr/local/bin/k3s");
    lab.network.corrupt_downloads(false);

    server.break_k3s(true);
    lab.apply(&spec, &[]).fails(Machine::K3S_FAILURE);
    lab.roll_back().ok();
    assert_no_k3s(&[&server, &worker]);
    assert_eq!(lab.computer.names(&[]), [""; 0]);
}
