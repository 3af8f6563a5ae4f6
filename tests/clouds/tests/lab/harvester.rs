use std::net::Ipv4Addr;

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_clouds::HarvesterLab;
use keelyard_testbed::eventually;
use serde_json::{Value, json};

use crate::guards::greets;

const VMS: &str = "/apis/kubevirt.io/v1/namespaces/vms/virtualmachines";
const BALANCERS: &str = "/apis/loadbalancer.harvesterhci.io/v1beta1/namespaces/vms/loadbalancers";
const KEY: &str = "ssh-ed25519 AAAA own";

fn create_vm(lab: &HarvesterLab, name: &str, config: Value) {
    let data = json!({"userdata": format!("#cloud-config\n{config}")});
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data});
    lab.host().create("/api/v1/namespaces/vms/secrets", &secret);
    let instance = json!({
        "domain": {
            "resources": {"limits": {"cpu": "2", "memory": "4Gi"}},
            "devices": {
                "disks": [{"name": "seed", "disk": {"bus": "virtio"}}],
                "interfaces": [{"name": "nic-0", "model": "virtio", "bridge": {}}],
            },
        },
        "networks": [{"name": "nic-0", "multus": {"networkName": "default/vlan10"}}],
        "volumes": [{"name": "seed", "cloudInitNoCloud": {"secretRef": {"name": name}}}],
    });
    let template = json!({"metadata": {"labels": {"role": name}}, "spec": instance});
    let vm = json!({
        "apiVersion": "kubevirt.io/v1", "kind": "VirtualMachine", "metadata": {"name": name},
        "spec": {"runStrategy": "RerunOnFailure", "template": template},
    });
    lab.host().create(VMS, &vm);
    eventually("the VM to run", || {
        (lab.host().get(&format!("{VMS}/{name}"))?["status"]["printableStatus"] == "Running").then_some(())
    });
}

fn reported_address(lab: &HarvesterLab, name: &str) -> Option<Ipv4Addr> {
    let instance =
        lab.host().get(&format!("/apis/kubevirt.io/v1/namespaces/vms/virtualmachineinstances/{name}"))?;
    let card = instance["status"]["interfaces"].as_array()?.iter().find(|card| card["name"] == "nic-0")?;
    let parse = |address: &Value| address.as_str()?.split('/').next()?.parse::<Ipv4Addr>().ok();
    card["ipAddresses"].as_array()?.iter().filter_map(parse).find(|address| !address.is_link_local())
}

#[test]
fn vms_show_an_address_only_with_the_agent_and_reach_harvester() {
    let Some(lab) = HarvesterLab::start() else { return };
    create_vm(&lab, "mute", json!({"packages": ["qemu-guest-agent", "vim"], "ssh_authorized_keys": [KEY]}));
    let mute = lab.machine("mute");
    mute.run("cloud-init status --wait");
    assert!(lab.take_problems().concat().ends_with("unknown package vim"));
    let config = json!({
        "package_update": true, "packages": ["qemu-guest-agent"], "disable_root": false,
        "runcmd": ["systemctl enable --now qemu-guest-agent"], "ssh_authorized_keys": [KEY],
    });
    create_vm(&lab, "good", config);
    let good = lab.machine("good");
    assert_eq!(eventually("an address", || reported_address(&lab, "good")), good.address());
    assert_eq!(reported_address(&lab, "mute"), None);
    let keys = "cat /root/.ssh/authorized_keys";
    assert!(good.stdout(keys) == KEY && mute.stdout(keys).contains("exit 142"));

    let authority = BASE64_STANDARD.encode(lab.host().plane().ca_pem());
    let vip = lab.host().get("/api/v1/namespaces/harvester-system/configmaps/vip").unwrap();
    let url = format!("https://{}:6443", vip["data"]["ip"].as_str().unwrap());
    assert_eq!(url, lab.guest_url());
    let ask = format!(
        "echo {authority} | base64 -d > ca.crt; curl -fsS --max-time 30 --cacert ca.crt {url}/readyz"
    );
    assert_eq!(good.stdout(&ask), "ok");

    let spec = json!({
        "workloadType": "vm", "ipam": "pool", "backendServerSelector": {"role": ["good"]},
        "listeners": [{"name": "ssh", "port": 22, "backendPort": 22, "protocol": "TCP"}],
    });
    let balancer = json!({
        "apiVersion": "loadbalancer.harvesterhci.io/v1beta1", "kind": "LoadBalancer",
        "metadata": {"name": "ssh"}, "spec": spec,
    });
    lab.host().create(BALANCERS, &balancer);
    let balanced: Ipv4Addr = eventually("the balancer's address", || {
        lab.host().get(&format!("{BALANCERS}/ssh"))?["status"]["address"].as_str()?.parse().ok()
    });
    eventually("the balancer to forward", || greets(balanced).then_some(()));

    lab.host().delete(&format!("{VMS}/good"));
    eventually("the machine to end", || (!good.is_on()).then_some(()));
    assert!(!greets(balanced) && greets(mute.address()));
}
