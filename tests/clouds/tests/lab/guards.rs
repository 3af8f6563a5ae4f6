use std::fs;
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;
use std::time::Duration;

use keelyard_clouds::HetznerLab;
use keelyard_clouds::hetzner::tcp_service;
use keelyard_testbed::{Scratch, eventually};
use serde_json::{Value, json};

use crate::{create_server, link_to, public_address, stdout};

/// The private and the public half.
fn new_key(folder: &Scratch, name: &str) -> [String; 2] {
    let path = folder.path().join(name);
    stdout(Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-C", "", "-f"]).arg(&path));
    [path.clone(), path.with_extension("pub")].map(|path| fs::read_to_string(path).unwrap())
}

pub fn greets(address: Ipv4Addr) -> bool {
    let Ok(stream) = TcpStream::connect_timeout(&(address, 22).into(), Duration::from_secs(2)) else {
        return false;
    };
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    BufReader::new(stream).lines().next().is_some_and(|line| line.is_ok_and(|line| line.starts_with("SSH-")))
}

/// Tied to the testbed's link, as the host's own routes would lead a private address elsewhere.
fn connects_on_link(link: &str, address: &str) -> bool {
    let script = "import socket, sys\ns = socket.socket()\ns.settimeout(2)\n\
                  s.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, sys.argv[1].encode())\n\
                  print(s.connect_ex((sys.argv[2], 22)))";
    stdout(Command::new("/usr/bin/python3").args(["-c", script, link, address])) == "0"
}

fn allow(port: &str, source: &str) -> Value {
    json!({"direction": "in", "protocol": "tcp", "port": port, "source_ips": [source]})
}

#[test]
fn machines_firewalls_and_balancers_follow_the_api() {
    let Some(lab) = HetznerLab::start() else { return };
    let (simulator, folder) = (lab.simulator(), Scratch::create());
    let change = |method, path: &str, body| {
        simulator.call(method, path, body);
        lab.settle();
    };
    let ([host_private, host_public], [_, client]) = (new_key(&folder, "host"), new_key(&folder, "client"));
    let key = simulator.make("ssh_key", json!({"name": "key", "public_key": client.trim()}));
    let subnet = json!({"type": "cloud", "network_zone": "eu-central", "ip_range": "10.0.0.0/24"});
    let network =
        simulator.make("network", json!({"name": "net", "ip_range": "10.0.0.0/16", "subnets": [subnet]}));
    let host = format!("{}/32", lab.host_address());
    let firewall = simulator.make("firewall", json!({"name": "wall", "rules": [allow("22", &host)]}));
    let keys = json!({"ssh_keys": {"ed25519_private": host_private, "ed25519_public": host_public}});
    let order = json!({
        "name": "front", "ssh_keys": [key], "networks": [network], "firewalls": [{"firewall": firewall}],
        "user_data": format!("#cloud-config\n{keys}"), "labels": {"behind": "balancer"},
    });
    let front = create_server(&lab.account_json(), order);
    let (address, private) =
        (public_address(&front), lab.machine("front").wiring().private.clone().unwrap().1);

    let mut ssh = Command::new("ssh");
    let known = folder.write("known_hosts", format!("{address} {host_public}"));
    ssh.args(["-F", "none", "-oBatchMode=yes", "-oStrictHostKeyChecking=yes", "-oIdentityAgent=none"]);
    ssh.arg(format!("-oUserKnownHostsFile={}", known.display())).arg("-i").arg(folder.path().join("client"));
    let facts = stdout(ssh.arg(format!("root@{address}")).arg("hostname; ip -br -4 address show enp7s0"));
    assert!(facts.starts_with("front\n") && facts.ends_with(&format!(" {private}/16")), "{facts}");
    let link = link_to(address).unwrap();
    assert_eq!([address, private].map(|to| connects_on_link(&link, &to.to_string())), [true, false]);
    assert_eq!(stdout(Command::new("ip").args(["route", "show", "dev", &link])).lines().count(), 1);

    let target =
        json!({"type": "label_selector", "label_selector": {"selector": "behind"}, "use_private_ip": true});
    let balancer = json!({
        "name": "lb", "load_balancer_type": "lb11", "location": "fsn1", "network": network,
        "services": [tcp_service(22)], "targets": [target],
    });
    let balancer = format!("/load_balancers/{}", simulator.make("load_balancer", balancer));
    let balanced = public_address(&simulator.call("GET", &balancer, Value::Null)["load_balancer"]);
    let set_rules =
        |rules| change("POST", &format!("/firewalls/{firewall}/actions/set_rules"), json!({"rules": rules}));
    set_rules(vec![allow("22", "203.0.113.0/24"), allow("23-80", &host)]);
    assert_eq!([address, balanced].map(greets), [false, true]);
    let download = format!("curl -fsS --max-time 20 {}/v1-release/channels", lab.mirror());
    lab.machine("front").stdout(&download);
    set_rules(vec![allow("20-22", "0.0.0.0/0")]);
    let server = format!("/servers/{}", front["id"]);
    change("PUT", &server, json!({"labels": {}}));
    assert_eq!([address, balanced].map(greets), [true, false]);

    let order = json!({
        "name": "back", "networks": [network], "public_net": {"enable_ipv4": false, "enable_ipv6": false},
        "user_data": "#cloud-config\nbootcmd: [ip route add default via 10.0.0.1]\npackage: [vim]",
        "labels": {"behind": "balancer"},
    });
    create_server(&lab.account_json(), order);
    assert!(lab.take_problems().concat().ends_with("unknown key package"));
    let back = lab.machine("back");
    assert!(greets(balanced) && !back.run(&download).status.success());
    let route = json!({"destination": "0.0.0.0/0", "gateway": private});
    change("POST", &format!("/networks/{network}/actions/add_route"), route);
    eventually("the way out", || back.run(&download).status.success().then_some(()));
    back.stdout(&format!("timeout 20 bash -c 'head -c 4 </dev/tcp/{balanced}/22' | grep SSH-"));

    set_rules(vec![]);
    let machine = lab.machine("front");
    machine.stdout(
        "printf '[Service]\nExecStart=/bin/sleep 600\nExecStopPost=/bin/touch /root/stopped\n' \
           > /etc/systemd/system/work.service && systemctl start work",
    );
    change("POST", &format!("{server}/actions/shutdown"), Value::Null);
    eventually("the shutdown", || (!machine.is_on()).then_some(()));
    change("POST", &format!("{server}/actions/poweron"), Value::Null);
    machine.stdout("test -e /root/stopped");
    assert!(!greets(address), "the firewall outlasts a power cycle");
    change("DELETE", &server, Value::Null);
    assert!(!machine.is_on());

    // More than the network has, so they must be used again; never one that is still held.
    for _ in 0..300 {
        let ip =
            simulator.call("POST", "/primary_ips", json!({"name": "ip", "type": "ipv4", "location": "fsn1"}));
        assert_ne!(ip["primary_ip"]["ip"], balanced.to_string());
        change("DELETE", &format!("/primary_ips/{}", ip["primary_ip"]["id"]), Value::Null);
    }
}

#[test]
fn machines_find_their_mirror_at_another_networks_address_only_when_told() {
    let (Some(lab), Some(other)) = (HetznerLab::start(), keelyard_testbed::Network::start()) else { return };
    create_server(&lab.account_json(), json!({"name": "one"}));
    let fetch = format!("curl -fs --max-time 20 {}/v1-release/channels || echo failed", other.mirror());
    assert_eq!(lab.machine("one").stdout(&fetch).trim(), "failed");
    lab.mirror_also_at(other.mirror().trim_start_matches("http://").parse().unwrap());
    assert!(lab.machine("one").stdout(&fetch).contains("stable"));
}
