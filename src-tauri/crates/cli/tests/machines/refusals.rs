//! What is refused before any machine is changed.

use keelyard_testbed::MachineOptions;
use serde_json::json;

use crate::lab::{Lab, assert_no_k3s, fingerprint, hosts, traces_of_k3s};

#[test]
fn an_invalid_spec_is_refused_by_field_before_any_login() {
    let Some(lab) = Lab::start() else { return };
    let [a, b, c, d] = [(); 4].map(|()| lab.machine());
    let cases = [
        ("/pools/0", "hosts", hosts(&[&a, &c]), "pools"),
        ("/pools/0", "hosts", hosts(&[&a, &c, &d]), "settings.apiAddress"),
        ("/pools/0", "role", json!("worker"), "pools"),
        ("/pools/1", "hosts", json!([format!("root@{}:22", a.address())]), "pools.1.hosts"),
        ("/pools/1", "hosts", json!(["a;reboot"]), "pools.1.hosts"),
        ("/pools/1", "count", json!(2), "pools.1.count"),
        ("/pools/1", "name", json!("$(reboot)"), "pools.1.name"),
        ("/pools/1", "labels", json!({"tier": "a\nserver: b"}), "pools.1.labels"),
        ("/pools/1", "taints", json!(["a=`reboot`:NoSchedule"]), "pools.1.taints"),
        ("/pools/1", "taints", json!(["a=b:Sometimes"]), "pools.1.taints"),
        ("/settings", "jumpHost", json!("me:password@bastion"), "settings.jumpHost"),
        ("/settings", "jumphost", json!("bastion"), "settings.jumphost"),
        ("/settings", "apiAddress", json!("a b"), "settings.apiAddress"),
        ("", "version", json!("v1.34; reboot"), "version"),
        ("", "version", json!("v1.99"), "version"),
        ("", "location", json!("here"), "location"),
        ("", "account", json!("nobody"), "account"),
    ];
    for (parent, key, value, field) in cases {
        let mut spec = lab.spec(&[&a], &[&b]);
        spec.pointer_mut(parent).unwrap()[key] = value;
        lab.apply(&spec, &[]).fails(&format!("error: {field}"));
    }
    assert_eq!(lab.computer.names(&[]), [""; 0]);
    assert!(!a.stdout("cat /var/log/sshd.log").contains("Accepted"));
}

#[test]
fn one_unfit_machine_keeps_all_unchanged() {
    let Some(lab) = Lab::start() else { return };
    let [fit, taken] = [(); 2].map(|()| lab.machine());
    let small = lab.machine_with(MachineOptions { memory_mib: 256, ..MachineOptions::default() });
    taken.stdout("mkdir -p /var/lib/rancher/k3s/server/db; install /bin/true /usr/local/bin/k3s");
    let theirs = traces_of_k3s(&taken);
    let cases = [
        (taken.address().to_string(), "already"),
        (small.address().to_string(), "memory"),
        (format!("plain@{}", small.address()), "plain cannot"),
        (format!("guarded@{}", small.address()), "sudo password"),
        (format!("stranger@{}", small.address()), "did not accept the key"),
        (format!("{}:2222", small.address()), "Could not reach"),
    ];
    for (position, (host, cause)) in cases.into_iter().enumerate() {
        let mut spec = lab.spec(&[&fit], &[&small]);
        spec["pools"][1]["hosts"] = json!([host]);
        lab.apply(&spec, &[]).fails(cause);
        assert_no_k3s(&[&fit, &small]);
        if position % 2 == 0 {
            lab.roll_back().ok();
        } else {
            lab.destroy(&[&fit]);
        }
        assert_eq!(lab.computer.names(&[]), [""; 0]);
    }
    lab.apply(&lab.spec(&[&taken], &[]), &[]).fails("already");
    lab.destroy(&[]);
    assert_eq!(traces_of_k3s(&taken), theirs, "a k3s that is not ours stays");
}

#[test]
fn one_machine_under_two_addresses_is_refused() {
    let Some(lab) = Lab::start() else { return };
    let machine = lab.machine();
    machine.stdout("printf 'Port 22\\nPort 2222\\n' > /etc/ssh/sshd_config.d/ports.conf");
    machine.power_off();
    machine.power_on();
    let mut spec = lab.spec(&[&machine], &[&machine]);
    spec["pools"][1]["hosts"] = json!([format!("{}:2222", machine.address())]);
    lab.apply(&spec, &["--agree"]).fails("same machine");
    assert_no_k3s(&[&machine]);
}

#[test]
fn a_key_that_known_hosts_contradicts_or_revokes_cannot_be_agreed_to() {
    let Some(lab) = Lab::start() else { return };
    let machine = lab.machine();
    let (spec, old) = (lab.spec(&[&machine], &[]), fingerprint(&machine));
    machine.replace_host_key();
    let error = lab.apply(&spec, &["--agree"]).fails("has changed");
    assert!(error.contains(&old) && error.contains(&fingerprint(&machine)), "{error}");
    assert!(error.contains(&format!("ssh-keygen -R {}", machine.address())), "{error}");

    lab.computer.write(".ssh/known_hosts", format!("@revoked * {}\n", machine.host_public_key()));
    lab.apply(&spec, &["--agree"]).fails("is revoked");

    lab.computer.write(".ssh/known_hosts", format!("@cert-authority * {}\n", machine.host_public_key()));
    lab.apply(&spec, &[]).fails("does not check host certificates");
    assert!(!machine.stdout("cat /var/log/sshd.log").contains("ops"));
}

#[test]
fn an_account_that_cannot_work_is_refused_by_field() {
    let Some(lab) = Lab::start() else { return };
    let machine = lab.machine();
    let locked = machine.stdout("ssh-keygen -q -t ed25519 -N 'open sesame' -f /root/key; cat /root/key");
    let cases = [
        (json!({"privateKey": machine.host_public_key()}), "privateKey: This is a public key"),
        (json!({"privateKey": locked}), "keyPassphrase: This key is protected"),
        (
            json!({"privateKey": locked, "keyPassphrase": "shut"}),
            "keyPassphrase: The passphrase does not open",
        ),
        (json!({"keyPassphrase": "open sesame"}), "privateKey: There is a key passphrase"),
        (json!({"user": "ops"}), "privateKey: No SSH agent"),
        (json!({"user": "a b"}), "user: "),
        (json!({"sudoPassword": "one\ntwo"}), "sudoPassword: "),
    ];
    for (fields, fault) in cases {
        lab.add_account("other", fields).fails(fault);
    }
    assert_eq!(lab.computer.json(&["account", "list"]).as_array().unwrap().len(), 1);
}
