//! What a Harvester offers before anybody makes a VM.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::Host;
use super::kind::{condition, name};
use super::pools::{GLOBAL_LABEL, POOLS};
use crate::kit::text;

pub(super) const CLASSES: &str = "/apis/storage.k8s.io/v1/storageclasses";
pub(super) const STOCK_CLASS: &str = "harvester-longhorn";
pub(super) const DEBIAN_CLASS: &str = "lh-5d0c6a0e-7b1f-4c58-9a43-0d6f1e2b8c71";
const UBUNTU_CLASS: &str = "longhorn-ubuntu-24";
const LVM_CLASS: &str = "lvm";
pub(super) const LVM: &str = "lvm.driver.harvesterhci.io";
const HARVESTER: &str = "harvesterhci.io/v1beta1";
/// Nobody holds its private half.
const PUBLIC_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGSweDG6Wcn1gqvk5aCz4D9Y+QIZJpU1bA3C4nJxsQPC ops";

pub(super) fn images(namespace: &str) -> String {
    format!("/apis/{HARVESTER}/namespaces/{namespace}/virtualmachineimages")
}

pub(super) fn networks(namespace: &str) -> String {
    format!("/apis/k8s.cni.cncf.io/v1/namespaces/{namespace}/network-attachment-definitions")
}

impl Host {
    pub(super) fn seed_catalogue(&self) {
        self.seed_classes();
        self.seed_images();
        self.seed_network("default", "vlan10", 10, true);
        self.seed_network("default", "vlan20", 20, false);
        self.seed_network("harvester-system", "storagenetwork-x7k2p", 30, true);
        self.seed_key("ops", true);
        self.seed_key("unchecked", false);
        self.seed_pool("api-pool", json!({GLOBAL_LABEL: "true"}), 4000, 0);
        self.add_config_map(
            "harvester-system",
            "vip",
            json!({"ip": self.0.core.options.vip(), "mode": "static"}),
        );
        let version = json!({
            "apiVersion": HARVESTER, "kind": "Setting", "metadata": {"name": "server-version"}, "value": "v1.8.2",
        });
        self.apply(&format!("/apis/{HARVESTER}/settings"), &version);
    }

    /// Unlike a POST, this is not held back for two seconds while its CRD is new.
    pub(super) fn apply(&self, collection: &str, object: &Value) -> Value {
        let path = format!("{collection}/{}?fieldManager=testbed&fieldValidation=Strict", name(object));
        self.demand("PATCH", &path, "application/apply-patch+yaml", &object.to_string())
    }

    fn seed_classes(&self) {
        for (name, backing_image) in [
            (STOCK_CLASS, None),
            ("fast", None),
            ("longhorn-static", None),
            ("vmstate-persistence", None),
            (DEBIAN_CLASS, Some("default-debian-12")),
            (UBUNTU_CLASS, Some("harvester-public-ubuntu-24")),
        ] {
            let mut class = json!({
                "metadata": {"name": name},
                "provisioner": "driver.longhorn.io",
                "parameters": {"migratable": "true", "numberOfReplicas": "3"},
            });
            if name == STOCK_CLASS {
                class["metadata"]["annotations"] =
                    json!({"storageclass.kubernetes.io/is-default-class": "true"});
            }
            if let Some(image) = backing_image {
                class["parameters"]["backingImage"] = image.into();
            }
            self.create(CLASSES, &class);
        }
        self.create(CLASSES, &json!({"metadata": {"name": LVM_CLASS}, "provisioner": LVM}));
    }

    fn seed_images(&self) {
        let imported = |class: &str, virtual_mib: u64| {
            json!({
                "conditions": [condition("Initialized", true), condition("Imported", true)],
                "progress": 100, "size": 450 << 20, "virtualSize": virtual_mib << 20, "storageClassName": class,
            })
        };
        let importing = json!({"conditions": [{"type": "Imported", "status": "Unknown"}], "progress": 40});
        let broken =
            json!({"conditions": [condition("Imported", false), condition("RetryLimitExceeded", true)]});
        for (namespace, name, shown, status) in [
            ("default", "debian-12", "Debian 12", imported(DEBIAN_CLASS, 3072)),
            ("harvester-public", "ubuntu-24", "Ubuntu 24.04", imported(UBUNTU_CLASS, 3584)),
            ("default", "rocky-9", "Rocky 9", imported(LVM_CLASS, 10_240)),
            ("default", "importing", "Still importing", importing),
            ("default", "broken", "Failed download", broken),
        ] {
            let url = format!("https://images.invalid/{name}.qcow2");
            let mut image = json!({
                "apiVersion": HARVESTER, "kind": "VirtualMachineImage", "metadata": {"name": name},
                "spec": {"displayName": shown, "sourceType": "download", "url": url}, "status": status,
            });
            if image["status"]["storageClassName"] == LVM_CLASS {
                image["spec"]["backend"] = "cdi".into();
            }
            self.apply(&images(namespace), &image);
        }
    }

    fn seed_network(&self, namespace: &str, name: &str, vlan: u16, is_ready: bool) {
        // The range of the testbed's machines.
        let route =
            json!({"mode": "auto", "cidr": "198.18.0.0/15", "gateway": "198.18.0.1", "connectivity": "true"});
        let config =
            json!({"cniVersion": "0.3.1", "name": name, "type": "bridge", "bridge": "mgmt-br", "vlan": vlan});
        let network = json!({
            "apiVersion": "k8s.cni.cncf.io/v1",
            "kind": "NetworkAttachmentDefinition",
            "metadata": {
                "name": name,
                "labels": {
                    "network.harvesterhci.io/clusternetwork": "mgmt",
                    "network.harvesterhci.io/ready": is_ready.to_string(),
                    "network.harvesterhci.io/type": "L2VlanNetwork",
                    "network.harvesterhci.io/vlan-id": vlan.to_string(),
                },
                "annotations": {"network.harvesterhci.io/route": route.to_string()},
            },
            "spec": {"config": config.to_string()},
        });
        self.apply(&networks(namespace), &network);
    }

    fn seed_key(&self, name: &str, is_validated: bool) {
        let mut key = json!({
            "apiVersion": HARVESTER, "kind": "KeyPair", "metadata": {"name": name},
            "spec": {"publicKey": if is_validated { PUBLIC_KEY } else { "not a key" }},
            "status": {"conditions": [condition("validated", is_validated)]},
        });
        if is_validated {
            let digest = md5::compute(text(&key["spec"]["publicKey"]));
            key["status"]["fingerPrint"] = digest.0.map(|byte| format!("{byte:02x}")).join(":").into();
        }
        self.apply(&format!("/apis/{HARVESTER}/namespaces/default/keypairs"), &key);
    }

    /// An IPPool that only a load balancer which names it draws from.
    pub fn add_pool(&self, name: &str, free: u32) {
        self.seed_pool(name, json!({}), free, 1);
    }

    fn seed_pool(&self, name: &str, labels: Value, free: u32, taken: u32) {
        assert!(free <= 4000, "a pool has at most 4000 free addresses");
        // Multicast, so a connection to one fails at once and sends nothing.
        let nth = |n: u32| Ipv4Addr::from_bits(Ipv4Addr::new(239, 255, 128, 2).to_bits() + n).to_string();
        let range = json!({
            "subnet": "239.255.128.0/20", "gateway": "239.255.128.1",
            "rangeStart": nth(0), "rangeEnd": nth(free + taken - 1),
        });
        let allocated: Value = (0..taken).map(|n| (nth(n), format!("elsewhere/balancer-{n}"))).collect();
        let pool = json!({
            "apiVersion": "loadbalancer.harvesterhci.io/v1beta1", "kind": "IPPool",
            "metadata": {"name": name, "labels": labels},
            "spec": {"ranges": [range]},
            "status": {
                "total": free + taken, "available": free, "lastAllocated": "", "allocated": allocated,
                "conditions": [condition("Ready", true)],
            },
        });
        self.apply(POOLS, &pool);
    }
}
