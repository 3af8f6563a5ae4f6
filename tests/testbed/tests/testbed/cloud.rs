//! Cloud machines without a simulator. The tests of `keelyard-clouds` cover keys, firewalls and balancers.

use std::net::Ipv4Addr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use keelyard_testbed::{CloudMachine, CloudMachineOptions, Network, Wiring, eventually};

fn boot(network: &Network, wiring: Wiring, user_data: &str) -> CloudMachine {
    network
        .cloud_machine(wiring, &CloudMachineOptions { user_data: user_data.to_owned(), ..Default::default() })
}

fn public(network: &Network) -> Wiring {
    Wiring { public: Some(network.reserve_address()), private: None }
}

#[test]
fn user_data_runs_in_order_once_and_its_faults_show() {
    let Some(network) = Network::start() else { return };
    let script = BASE64_STANDARD.encode("#!/bin/sh\nsleep 1; echo per-instance >> /root/order\n");
    let user_data = format!(
        "#cloud-config
ssh_pwauth: true
ssh_authorized_keys: [ssh-ed25519 AAAA own]
runcmd: [[sh, -c, 'echo run $0 >> /root/order', it's]]
write_files:
  - {{path: /var/lib/cloud/scripts/per-instance/a, encoding: b64, content: {script}, permissions: '0700'}}
  - {{path: /root/order, content: \"file\\n\", append: true}}
bootcmd: ['echo boot >> /root/order']"
    );
    let machine = boot(&network, public(&network), &user_data);
    let order = "cloud-init status --wait && cat /root/order";
    let first = "status: done\nboot\nfile\nper-instance\nrun it's";
    assert_eq!(machine.stdout(order), first);
    assert_eq!(machine.stdout("cat /root/.ssh/authorized_keys; ls /home"), "ssh-ed25519 AAAA own");
    assert_eq!(machine.stdout("sshd -T | grep ^passwordauth"), "passwordauthentication yes");
    assert!(machine.refusals().is_empty());

    let host_key = machine.host_public_key();
    machine.shut_down();
    eventually("the shutdown", || (!machine.is_on()).then_some(()));
    machine.power_on();
    assert_eq!((machine.stdout(order), machine.host_public_key()), (format!("{first}\nboot"), host_key));

    for (user_data, refusal) in [
        ("#cloud-config\nssh_pwauht: false", Some("unknown key ssh_pwauht")),
        ("#cloud-config\nwrite_files: [{path: /a, mode: '600'}]", Some("unknown key write_files.mode")),
        ("#cloud-config\nruncmd: [", Some("not YAML")),
        ("#!/bin/sh\nexit 3", None),
    ] {
        let faulty = boot(&network, public(&network), user_data);
        let status = faulty.run("cloud-init status --wait");
        assert_eq!(
            (status.status.code(), &status.stdout[..]),
            (Some(1), &b"status: error\n"[..]),
            "{user_data}"
        );
        let refusals = faulty.refusals().concat();
        assert!(refusal.map_or(refusals.is_empty(), |words| refusals.contains(words)), "{refusals}");
    }
}

#[test]
fn a_private_machine_gets_out_only_with_both_routes_and_networks_stay_apart() {
    let Some(network) = Network::start() else { return };
    let [ours, twin] = [(); 2].map(|()| network.cloud_network(Ipv4Addr::new(10, 0, 0, 1), 16));
    let on = |cloud, last| Wiring { public: None, private: Some((cloud, Ipv4Addr::new(10, 0, 0, last))) };
    let routed =
        boot(&network, on(ours.clone(), 2), "#cloud-config\nbootcmd: [ip route add default via 10.0.0.1]");
    let unrouted = boot(&network, on(ours.clone(), 3), "");
    let stranger = boot(&network, on(twin, 4), "");
    let reaches = |machine: &CloudMachine, address: Ipv4Addr| {
        machine.run(&format!("timeout 2 bash -c ': </dev/tcp/{address}/22'")).status.success()
    };
    assert_eq!([&unrouted, &stranger].map(|other| reaches(&routed, other.address())), [true, false]);

    let download = format!("curl -fsS --connect-timeout 2 {}/v1-release/channels", network.mirror());
    let gets_out = |machine: &CloudMachine| machine.run(&download).status.success();
    assert!(!gets_out(&routed));
    ours.set_way_out(true);
    eventually("the way out", || gets_out(&routed).then_some(()));
    assert!(!gets_out(&unrouted));
    ours.set_way_out(false);
    assert!(!gets_out(&routed));
}

#[test]
fn a_released_address_serves_a_new_machine() {
    let Some(network) = Network::start() else { return };
    let wiring = public(&network);
    let old = boot(&network, wiring.clone(), "");
    let (address, old_key) = (old.address(), old.host_public_key());
    drop(old);
    network.release_address(address);
    assert!((0..245).any(|_| network.reserve_address() == address));
    let new = boot(&network, wiring, "");
    let scan = std::process::Command::new("ssh-keyscan").arg(address.to_string()).output().unwrap();
    let served = String::from_utf8(scan.stdout).unwrap();
    assert!(served.contains(&new.host_public_key()) && !served.contains(&old_key), "{served}");
}

#[test]
fn a_grid_machine_takes_its_keys_and_its_role_from_its_environment() {
    let Some(network) = Network::start() else { return };
    let (private, public) = (Ipv4Addr::new(10, 20, 2, 3), network.reserve_address());
    let wiring = Wiring {
        public: Some(public),
        private: Some((network.cloud_network(Ipv4Addr::new(10, 20, 0, 1), 16), private)),
    };
    let env = [
        ("SSH_KEY", "ssh-ed25519 AAAA desk, at home\nssh-ed25519 BBBB"),
        ("K3S_URL", "https://10.20.2.2:6443"),
    ];
    let grid_env = Some(env.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect());
    let machine = network.cloud_machine(wiring, &CloudMachineOptions { grid_env, ..Default::default() });
    assert_eq!(
        machine.stdout("cat /root/.ssh/authorized_keys"),
        "ssh-ed25519 AAAA desk\nat home\nssh-ed25519 BBBB"
    );
    for (card, address) in [("eth0", private), ("eth1", public)] {
        assert!(
            machine.stdout(&format!("ip address show {card}")).contains(&format!(" {address}/")),
            "{card}"
        );
    }
    eventually("the agent to miss its token", || {
        machine.stdout("journalctl -u k3s").contains("--token is required").then_some(())
    });
}
