//! What guests and other tools leave in a namespace. It exists only in the API, and has no delays.

use serde_json::{Value, json};

use super::Host;
use super::claims::{IMAGE_ID, TEMPLATES};
use super::kind::{Kind, uid};
use super::seed::{DEBIAN_CLASS, STOCK_CLASS};

impl Host {
    /// A claim as a guest's CSI driver makes it: named after the guest's PersistentVolume, with no label.
    pub fn seed_csi_volume(&self, namespace: &str, name: &str, hotplugged_into: Option<&str>) {
        self.seed(namespace, Kind::Claim, claim(name, STOCK_CLASS));
        let Some(vm) = hotplugged_into else { return };
        let volume =
            json!({"name": name, "persistentVolumeClaim": {"claimName": name, "hotpluggable": true}});
        let disk = json!({"name": name, "disk": {"bus": "scsi"}});
        let patch = json!([
            {"op": "add", "path": "/spec/template/spec/volumes/-", "value": volume},
            {"op": "add", "path": "/spec/template/spec/domain/devices/disks/-", "value": disk},
        ]);
        self.demand(
            "PATCH",
            &Kind::Vm.path(namespace, vm),
            "application/json-patch+json",
            &patch.to_string(),
        );
    }

    /// A load balancer as the cloud provider of the guest `cluster` makes it for a Service.
    pub fn seed_guest_balancer(&self, namespace: &str, name: &str, cluster: &str) {
        let labels = json!({
            "cloudprovider.harvesterhci.io/cluster": cluster,
            "cloudprovider.harvesterhci.io/serviceNamespace": "default",
            "cloudprovider.harvesterhci.io/serviceName": "web",
        });
        let spec = json!({"workloadType": "cluster", "ipam": "pool"});
        self.seed(
            namespace,
            Kind::Balancer,
            json!({"metadata": {"name": name, "labels": labels}, "spec": spec}),
        );
    }

    /// VMs as Rancher's node driver makes them. Their disks come with the next pass.
    pub fn seed_foreign_guest(&self, namespace: &str, cluster: &str, vms: usize) {
        let labels = json!({
            "harvesterhci.io/creator": "docker-machine-driver-harvester",
            "harvesterhci.io/machineSetName": format!("{namespace}-{cluster}-pool1"),
            "guestcluster.harvesterhci.io/name": cluster,
            "nodepool.harvesterhci.io/name": "pool1",
        });
        for number in 1..=vms {
            let name = format!("{cluster}-pool1-{number}");
            let (disk, secret) = (format!("{name}-disk-0"), format!("{name}-cloudinit"));
            let vm = self.seed(namespace, Kind::Vm, vm(&name, &labels, &disk, &secret));
            let mut secret = cloud_init(&secret);
            secret["metadata"]["ownerReferences"] = json!([Kind::Vm.reference(&vm)]);
            self.seed(namespace, Kind::Secret, secret);
        }
    }

    /// A VM, a claim, a Secret, a load balancer and an account that have this name and no label.
    pub fn seed_look_alike(&self, namespace: &str, name: &str) {
        self.seed(namespace, Kind::Secret, cloud_init(name));
        self.seed(namespace, Kind::Claim, claim(name, DEBIAN_CLASS));
        self.seed(namespace, Kind::Vm, vm(name, &json!({}), name, name));
        self.seed(namespace, Kind::Account, json!({"metadata": {"name": name}}));
        let listener = json!({"name": "web", "port": 80, "backendPort": 80, "protocol": "TCP"});
        let spec = json!({"workloadType": "vm", "ipam": "dhcp", "listeners": [listener]});
        self.seed(namespace, Kind::Balancer, json!({"metadata": {"name": name}, "spec": spec}));
    }

    fn seed(&self, namespace: &str, kind: Kind, object: Value) -> Value {
        // Under the lock, or the controller might meet the object before it is known as seeded.
        self.with_space(namespace, |space| {
            let made = self.create(&kind.collection(namespace), &kind.typed(object));
            space.seeded.insert(uid(&made).to_owned());
            made
        })
    }
}

fn cloud_init(name: &str) -> Value {
    json!({"metadata": {"name": name}, "stringData": {"userdata": "#cloud-config\n"}})
}

fn claim(name: &str, class: &str) -> Value {
    let spec = json!({
        "accessModes": ["ReadWriteMany"], "volumeMode": "Block", "storageClassName": class,
        "resources": {"requests": {"storage": "10Gi"}},
    });
    json!({"metadata": {"name": name}, "spec": spec})
}

fn vm(name: &str, labels: &Value, disk: &str, secret: &str) -> Value {
    let mut template = claim(disk, DEBIAN_CLASS);
    template["metadata"]["annotations"] = json!({IMAGE_ID: "default/debian-12"});
    let devices = json!({
        "disks": [{"name": "disk-0", "disk": {"bus": "virtio"}}, {"name": "cloudinitdisk", "disk": {"bus": "virtio"}}],
        "interfaces": [{"name": "nic-0", "model": "virtio", "bridge": {}}],
    });
    let spec = json!({
        "domain": {"cpu": {"cores": 2}, "resources": {"limits": {"cpu": "2", "memory": "4Gi"}}, "devices": devices},
        "networks": [{"name": "nic-0", "multus": {"networkName": "default/vlan10"}}],
        "volumes": [
            {"name": "disk-0", "persistentVolumeClaim": {"claimName": disk}},
            {"name": "cloudinitdisk", "cloudInitNoCloud": {"secretRef": {"name": secret}}},
        ],
    });
    json!({
        "metadata": {"name": name, "labels": labels, "annotations": {TEMPLATES: json!([template]).to_string()}},
        "spec": {"runStrategy": "RerunOnFailure", "template": {"metadata": {"labels": labels}, "spec": spec}},
    })
}
