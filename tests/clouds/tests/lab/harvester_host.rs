//! The Harvester stand-in keeps the traps that tests on it rely on.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use keelyard_clouds::harvester::{Delays, Host, Trouble, User};
use keelyard_clouds::{Metal, Power, Topology};
use keelyard_testbed::eventually;
use serde_json::{Value, json};

const JSON: &str = "application/json";
const TEMPLATES: &str = "harvesterhci.io/volumeClaimTemplates";

/// A namespace of the shared host, stepped by hand.
struct Place(&'static Host, &'static str);

impl Place {
    fn new(name: &'static str) -> Self {
        Host::shared().add_namespace(name);
        Self(Host::shared(), name)
    }

    fn at(&self, seconds: u64) {
        self.0.reconcile_sent(self.1, Duration::from_secs(seconds));
    }

    fn path(&self, rest: &str) -> String {
        let api = match rest {
            _ if rest.starts_with("virtual") => "apis/kubevirt.io/v1",
            _ if rest.starts_with("load") => "apis/loadbalancer.harvesterhci.io/v1beta1",
            _ => "api/v1",
        };
        format!("/{api}/namespaces/{}/{rest}", self.1)
    }

    fn get(&self, rest: &str) -> Value {
        self.0.get(&self.path(rest)).unwrap_or_default()
    }

    fn shown(&self, vm: &str) -> Value {
        self.get(&format!("virtualmachines/{vm}"))["status"]["printableStatus"].take()
    }

    fn left(&self) -> Vec<String> {
        self.0.resources(self.1).iter().map(|it| format!("{} {}", it.kind, it.name)).collect()
    }

    /// Creates a VM, after `change`, and the Secret that it owns.
    fn add_vm(&self, name: &str, image: &str, change: impl FnOnce(&mut Value)) {
        let debian = "/apis/harvesterhci.io/v1beta1/namespaces/default/virtualmachineimages/debian-12";
        let class = self.0.get(debian).unwrap()["status"]["storageClassName"].take();
        let mut vm = vm(name, image, &class);
        change(&mut vm);
        let uid = self.0.create(&self.path("virtualmachines"), &vm)["metadata"]["uid"].take();
        let owner =
            json!({"apiVersion": "kubevirt.io/v1", "kind": "VirtualMachine", "name": name, "uid": uid});
        let metadata = json!({"name": name, "ownerReferences": [owner]});
        self.0
            .create(&self.path("secrets"), &json!({"metadata": metadata, "stringData": {"userdata": "#!"}}));
    }

    fn add_balancer(&self, name: &str, ipam: &str, pool: Option<&str>) {
        let spec = json!({
            "ipam": ipam, "ipPool": pool, "backendServerSelector": {"vm": ["one"]},
            "listeners": [{"port": 6443, "backendPort": 6443, "protocol": "TCP"}],
        });
        let version = "loadbalancer.harvesterhci.io/v1beta1";
        let balancer =
            json!({"apiVersion": version, "kind": "LoadBalancer", "metadata": {"name": name}, "spec": spec});
        self.0.create(&self.path("loadbalancers"), &balancer);
    }
}

fn vm(name: &str, image: &str, class: &Value) -> Value {
    let claims = json!([{
        "metadata": {"name": name, "annotations": {"harvesterhci.io/imageId": image}},
        "spec": {"accessModes": ["ReadWriteMany"], "storageClassName": class, "resources": {"requests": {"storage": "9Gi"}}},
    }]);
    let devices =
        json!({"disks": [{"name": "root"}, {"name": "init"}], "interfaces": [{"name": "nic", "bridge": {}}]});
    let spec = json!({
        "domain": {"resources": {"limits": {"cpu": "2", "memory": "3Gi"}}, "devices": devices},
        "networks": [{"name": "nic", "multus": {"networkName": "default/vlan10"}}],
        "volumes": [
            {"name": "root", "persistentVolumeClaim": {"claimName": name}},
            {"name": "init", "cloudInitNoCloud": {"secretRef": {"name": name}}},
        ],
    });
    json!({
        "apiVersion": "kubevirt.io/v1", "kind": "VirtualMachine",
        "metadata": {"name": name, "annotations": {TEMPLATES: claims.to_string()}},
        "spec": {"runStrategy": "RerunOnFailure", "template": {"metadata": {"labels": {"vm": name}}, "spec": spec}},
    })
}

#[derive(Default)]
struct Recorder {
    world: Mutex<Topology>,
    has_agent: Mutex<bool>,
    addresses_used: AtomicU8,
}

impl Metal for Recorder {
    fn sync(&self, world: &Topology) {
        self.world.lock().unwrap().clone_from(world);
    }

    fn public_address(&self) -> Ipv4Addr {
        Ipv4Addr::new(239, 255, 9, self.addresses_used.fetch_add(1, Ordering::Relaxed) + 1)
    }

    fn is_up(&self, server_id: u64) -> bool {
        self.world.lock().unwrap().servers.iter().any(|it| it.id == server_id && it.power == Power::On)
    }

    fn has_guest_agent(&self, _: u64) -> bool {
        *self.has_agent.lock().unwrap()
    }
}

#[test]
fn the_real_crds_refuse_a_misspelt_field() {
    let Some(host) = Host::shared_strict() else { return };
    let mut vm = vm("one", "default/debian-12", &json!("fast"));
    let path = "/apis/kubevirt.io/v1/namespaces/vms/virtualmachines?dryRun=All&fieldValidation=Strict";
    assert_eq!(host.send(User::Owner, "POST", path, JSON, vm.to_string().as_bytes()).0, 201);
    vm["spec"]["template"]["spec"]["volumes"][1]["cloudInitNoCloud"] =
        json!({"userDataSecretRef": {"name": "one"}});
    let (status, reply) = host.send(User::Owner, "POST", path, JSON, vm.to_string().as_bytes());
    assert!(status == 400 && reply["message"].as_str().unwrap().contains("userDataSecretRef"), "{reply}");
}

#[test]
fn a_vm_has_an_address_only_with_its_agent_and_takes_only_the_named_disks_along() {
    let (place, metal) = (Place::new("life"), Arc::new(Recorder::default()));
    let Place(host, namespace) = place;
    host.set_metal(namespace, metal.clone());
    host.set_delays(namespace, Delays::all(Duration::from_secs(10)));
    place.add_vm("one", "default/debian-12", |_| {});
    place.add_balancer("api", "pool", None);
    for (seconds, shown) in [(0, "Provisioning"), (10, "Starting"), (60, "Running")] {
        place.at(seconds);
        assert_eq!(place.shown("one"), shown);
    }
    let domain = &place.get("virtualmachines/one")["spec"]["template"]["spec"]["domain"];
    assert_eq!(domain["resources"]["requests"], json!({"cpu": "200m", "memory": "2048Mi"}));
    let interfaces = || place.get("virtualmachineinstances/one")["status"]["interfaces"].take();
    assert!(interfaces()[0]["ipAddresses"].is_null() && interfaces()[0]["mac"].is_string());
    let status = || place.get("loadbalancers/api")["status"].take();
    assert_eq!([&status()["address"], &status()["conditions"][0]["status"]], ["239.255.9.1", "False"]);

    *metal.has_agent.lock().unwrap() = true;
    place.at(60);
    assert_eq!([&interfaces()[1]["name"], &interfaces()[1]["ipAddresses"][2]], ["nic", "239.255.9.2/24"]);
    assert_eq!(status()["conditions"][0]["status"], "True");
    let world = metal.world.lock().unwrap().clone();
    assert_eq!((world.servers[0].user_data.as_str(), world.servers[0].memory_mib), ("#!", 3072));
    assert_eq!(world.balancers[0].targets, [world.servers[0].public_ip.unwrap()]);

    host.seed_csi_volume(namespace, "pvc-1", Some("one"));
    let removed =
        json!({"metadata": {"annotations": {"harvesterhci.io/removedPersistentVolumeClaims": "one"}}});
    host.patch(&place.path("virtualmachines/one"), &removed);
    host.delete(&place.path("virtualmachines/one?propagationPolicy=Foreground"));
    host.delete(&place.path("loadbalancers/api"));
    place.at(60);
    assert_eq!(place.shown("one"), "Terminating");
    assert!(place.left().contains(&"PersistentVolumeClaim one".into()), "the instance still uses it");
    place.at(70);
    assert_eq!(place.left(), ["PersistentVolumeClaim pvc-1"]);
    assert_eq!(*metal.world.lock().unwrap(), Topology::default());
    assert_eq!(host.take_problems(namespace), [""; 0]);
}

#[test]
fn troubles_show_as_harvester_shows_them_and_bad_orders_are_reported() {
    let place = Place::new("troubles");
    let Place(host, namespace) = place;
    for (name, trouble, shown) in [
        ("big", Trouble::Unschedulable, "ErrorUnschedulable"),
        ("over", Trouble::OverQuota, "Stopped"),
        ("crash", Trouble::CrashLoop, "CrashLoopBackOff"),
    ] {
        host.fail_next_vm(namespace, trouble);
        place.add_vm(name, "default/debian-12", |_| {});
        place.at(0);
        assert_eq!(place.shown(name), shown);
    }
    let annotations = &place.get("virtualmachines/over")["metadata"]["annotations"];
    assert!(annotations["harvesterhci.io/insufficient-resource-quota"].is_string());
    place.add_vm("lost", "default/no-such-image", |_| {});
    host.heal(namespace);
    host.add_pool("one-left", 1);
    for (name, ipam) in [("first", "pool"), ("second", "pool"), ("third", "dhcp")] {
        place.add_balancer(name, ipam, Some("one-left"));
    }
    place.at(3600);
    let shown = ["big", "over", "crash", "lost"].map(|name| place.shown(name));
    assert_eq!(shown, ["Running", "Stopped", "Running", "ErrorPvcNotFound"]);
    let has_address =
        |name: &str| place.get(&format!("loadbalancers/{name}"))["status"]["address"].is_string();
    assert_eq!(["first", "second", "third"].map(has_address), [true, false, true]);
    host.delete(&place.path("loadbalancers/first"));
    host.delete(&place.path("virtualmachines/big"));
    place.at(3700);
    assert!(has_address("second"));
    let of_big: Vec<_> = place.left().into_iter().filter(|it| it.ends_with(" big")).collect();
    assert_eq!(of_big, ["PersistentVolumeClaim big"], "without the annotation the disk stays");
    assert_eq!(host.take_problems(namespace), [""; 0]);

    place.add_vm("bad", "default/debian-12", |vm| {
        vm["metadata"]["annotations"][TEMPLATES] = "[{".into();
        let spec = &mut vm["spec"]["template"]["spec"];
        spec["networks"][0]["multus"]["networkName"] = "vlan10".into();
        spec["volumes"][1]["cloudInitNoCloud"] = json!({"userData": "#".repeat(2049)});
    });
    place.at(3700);
    let problems = host.take_problems(namespace).join("\n");
    for expected in ["no JSON list", "over 2048 bytes", "has no namespace"] {
        assert!(problems.contains(expected), "{problems}");
    }
}

#[test]
fn a_followed_namespace_runs_what_others_made_without_machines() {
    let (place, metal) = (Place::new("followed"), Arc::new(Recorder::default()));
    let Place(host, namespace) = place;
    host.set_metal(namespace, metal.clone());
    host.follow(namespace);
    host.seed_foreign_guest(namespace, "shop", 1);
    host.seed_guest_balancer(namespace, "shop-web", "shop");
    host.seed_look_alike(namespace, "demo");
    let runs = |vm: &str| place.shown(vm) == "Running";
    eventually("the VMs to run", || (runs("shop-pool1-1") && runs("demo")).then_some(()));
    // kubectl does not go through the host, so the controller has to notice by itself.
    host.plane().kubectl(&["delete", "--raw", &place.path("virtualmachines/shop-pool1-1")]);
    eventually("the VM's Secret to go", || {
        place.get("secrets/shop-pool1-1-cloudinit").is_null().then_some(())
    });
    host.unfollow(namespace);
    assert_eq!(*metal.world.lock().unwrap(), Topology::default());
    assert_eq!(host.take_problems(namespace), [""; 0]);
}
