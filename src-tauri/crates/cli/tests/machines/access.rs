//! Jump hosts, the agent, passphrases, sudo and host keys, on one cluster.

use keelyard_testbed::{Machine, MachineOptions, SshAgent, assert_no_secret_in};
use serde_json::json;

use crate::lab::{Lab, assert_no_k3s, fingerprint, node_name};

#[test]
fn a_private_worker_joins_through_a_jump_host_once_the_keys_are_approved() {
    let Some(mut lab) = Lab::start() else { return };
    let [bastion, server] = [(); 2].map(|()| lab.network.add(MachineOptions::default()));
    let worker = lab.network.add(MachineOptions { private: true, ..MachineOptions::default() });
    let key = bastion.stdout("ssh-keygen -q -t ecdsa -a 2 -N 'open sesame ' -f /root/key; cat /root/key");
    for machine in [&bastion, &server, &worker] {
        machine.authorize(&bastion.stdout("cat /root/key.pub"));
    }
    let fields = json!({
        "user": "guarded", "privateKeyFile": lab.computer.write("id_ecdsa", &key),
        "keyPassphrase": "open sesame ", "sudoPassword": Machine::SUDO_PASSWORD,
    });
    lab.add_account("guarded", fields).ok();
    let mut spec = lab.spec(&[&server], &[&worker]);
    spec["account"] = json!("guarded");
    spec["settings"]["jumpHost"] = json!(format!("plain@{}", bastion.address()));

    lab.apply(&spec, &[]).fails(&fingerprint(&bastion));
    assert!(!bastion.stdout("cat /var/log/sshd.log").contains("plain"), "--yes approves no host key");
    let created = lab.apply(&spec, &["--agree"]);
    let asked = created.stderr.clone();
    created.ok();
    assert_eq!(asked.matches("Keelyard has not seen").count(), 2, "the jump host, then the rest: {asked}");
    assert!(asked.contains(&fingerprint(&server)) && asked.contains(&fingerprint(&worker)), "{asked}");
    assert_eq!(lab.known_hosts(), "");
    lab.assert_nodes(&[&server, &worker]);
    assert_no_k3s(&[&bastion]);
    assert_no_secret_in(&lab.computer.data(), &[&key, "open sesame", Machine::SUDO_PASSWORD]);

    // From here on the agent logs in. The first of its keys is one that no machine knows.
    let agent = SshAgent::start(&(bastion.stdout("cat /etc/ssh/ssh_host_ed25519_key") + "\n"));
    agent.add(lab.network.client_key());
    lab.computer.env.extend(agent.env());
    lab.computer
        .pipe(&["account", "add", "guarded", "--provider", "ssh", "--replace", "-f", "-"], "user: ops")
        .ok();
    lab.assert_settled(&spec);

    let old = fingerprint(&worker);
    reinstall(&worker);
    let error = lab.apply(&spec, &["--agree"]).fails("has changed");
    assert!(error.contains(&old) && error.contains(&fingerprint(&worker)), "{error}");
    lab.computer.run(&["logs", "lab", &node_name(&worker)]).fails("has changed");
    assert!(lab.report_on(&worker)["problem"].as_str().unwrap().contains("has changed"));

    assert_no_k3s(&[&worker]);

    follow_the_way_out(&lab, &error);
    lab.apply(&spec, &[]).ok();
    assert_eq!(worker.stdout("systemctl is-active k3s-agent"), "active");
    lab.assert_nodes(&[&server, &worker]);
    lab.assert_settled(&spec);

    // The jump host moves to a machine of the cluster, and the old one goes away.
    drop(bastion);
    spec["settings"]["jumpHost"] = json!(server.address().to_string());
    lab.apply(&spec, &[]).ok();
    lab.assert_settled(&spec);
    lab.destroy(&[&server, &worker]);
}

fn reinstall(worker: &Machine) {
    worker.stdout(
        "systemctl stop k3s-agent; systemctl disable k3s-agent; \
         rm -rf /etc/rancher /var/lib/rancher /usr/local/bin/k3s /etc/systemd/system/k3s*; systemctl daemon-reload",
    );
    worker.replace_host_key();
}

/// Runs the ssh command that the error names. Its settings stand for a user who types yes.
fn follow_the_way_out(lab: &Lab, error: &str) {
    let advised = error.split('`').find_map(|part| part.strip_prefix("ssh ")).unwrap();
    let known_hosts = lab.computer.path(".ssh/known_hosts");
    let settings =
        format!("UserKnownHostsFile {known_hosts}\nStrictHostKeyChecking accept-new\nHashKnownHosts yes\n");
    let command = format!("ssh -F {} {advised} true", lab.computer.write("ssh_config", settings));
    let output = lab.computer.program("sh").args(["-c", &command]).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
}
