//! The VirtualMachine that Keelyard asks for, and its cloud-init Secret.

use std::net::Ipv4Addr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_harvester_api::Object;
use keelyard_k3s::{Slot, UserData};
use keelyard_model::{Result, Role};
use serde_json::{Value, json};

use crate::recipe::Recipe;
use crate::site::Site;
use crate::vm::{CLAIM_TEMPLATES, NIC};
use crate::{kube_vip, labels};

/// Without it, Harvester does not learn a machine's address.
const AGENT: &str = "qemu-guest-agent";
const CLOUD_INIT_DISK: &str = "cloudinitdisk";

pub struct Order<'a> {
    pub site: &'a Site<'a>,
    pub slot: &'a Slot,
    pub recipe: &'a Recipe,
    pub image: &'a Value,
    /// Of the boot disk and the data disk.
    pub access_modes: [&'static str; 2],
}

impl Order<'_> {
    /// The same for every attempt, since an earlier request for the VM may still land.
    fn secret_name(&self) -> String {
        format!("{}-cloudinit-{}", self.slot.name, self.site.short_id())
    }

    fn part_labels(&self) -> Value {
        self.site.labels(&[(labels::MACHINE, &self.slot.name)])
    }

    fn virtual_ip(&self) -> Option<Ipv4Addr> {
        self.site.fixed.virtual_ip.filter(|_| self.slot.role == Role::ControlPlane)
    }

    pub async fn secret(&self, public_keys: Vec<String>) -> Result<Value> {
        let mut entries = vec![
            ("package_update", json!(true)),
            ("packages", json!([AGENT])),
            ("runcmd", json!([["systemctl", "enable", "--now", AGENT]])),
        ];
        entries.extend(self.virtual_ip().map(|address| ("write_files", json!([kube_vip::file(address)]))));
        let user_data =
            UserData::of_provider(entries, public_keys).write(self.site.subject, self.slot).await?;
        Ok(json!({
            "metadata": {"name": self.secret_name(), "labels": self.part_labels()},
            "data": {"userdata": STANDARD.encode(user_data.expose())},
        }))
    }

    /// Harvester reuses a claim of the same name with its old data, so each order has names of its own.
    fn claims(&self) -> Vec<Value> {
        let (size, random) = (self.recipe.size, fastrand::u32(..));
        let claim = |index: usize, gib: u32| {
            json!({
                "metadata": {"name": format!("{}-disk-{index}-{random:08x}", self.slot.name), "labels": self.part_labels()},
                "spec": {
                    "accessModes": [self.access_modes[index]],
                    "volumeMode": "Block",
                    "resources": {"requests": {"storage": format!("{gib}Gi")}},
                },
            })
        };
        let mut boot = claim(0, size.disk_gib);
        boot["metadata"]["annotations"] = json!({"harvesterhci.io/imageId": self.image.reference()});
        boot["spec"]["storageClassName"] = json!(self.image.text("/status/storageClassName"));
        let mut data = size.data_disk_gib.map(|gib| claim(1, gib));
        if let (Some(data), Some(class)) = (&mut data, &self.recipe.data_class) {
            data["spec"]["storageClassName"] = json!(class);
        }
        [boot].into_iter().chain(data).collect()
    }

    pub fn vm(&self) -> Value {
        let Self { site, slot, recipe, .. } = self;
        let marks = site.labels(&[
            (labels::MACHINE, &slot.name),
            (labels::POOL, &slot.pool),
            (labels::ROLE, labels::role(slot.role)),
            (labels::CREATOR, "keelyard"),
            (labels::GUEST, &site.guest_name()),
            (labels::NODE_POOL, &slot.pool),
            ("harvesterhci.io/vmName", &slot.name),
        ]);
        let claims = self.claims();
        let mut annotations =
            json!({CLAIM_TEMPLATES: json!(claims).to_string(), labels::INPUTS: recipe.inputs()});
        if let Some(address) = self.virtual_ip() {
            annotations[labels::VIRTUAL_IP] = json!(address);
        }
        let key_names: Value = recipe.keys.iter().map(ToString::to_string).collect();
        json!({
            "metadata": {"name": slot.name, "labels": marks, "annotations": annotations},
            "spec": {
                "runStrategy": "RerunOnFailure",
                "template": {
                    "metadata": {"labels": marks, "annotations": {"harvesterhci.io/sshNames": key_names.to_string()}},
                    "spec": self.instance(&claims),
                },
            },
        })
    }

    fn instance(&self, claims: &[Value]) -> Value {
        let disk = |name: &str| json!({"name": name, "disk": {"bus": "virtio"}});
        let (mut disks, mut volumes) = (Vec::new(), Vec::new());
        for (index, claim) in claims.iter().enumerate() {
            let name = format!("disk-{index}");
            disks.push(disk(&name));
            volumes.push(json!({"name": name, "persistentVolumeClaim": {"claimName": claim.name()}}));
        }
        disks.push(disk(CLOUD_INIT_DISK));
        volumes.push(
            json!({"name": CLOUD_INIT_DISK, "cloudInitNoCloud": {"secretRef": {"name": self.secret_name()}}}),
        );
        disks[0]["bootOrder"] = json!(1);
        let size = self.recipe.size;
        json!({
            "evictionStrategy": "LiveMigrateIfPossible",
            "affinity": self.spreading(),
            "domain": {
                "cpu": {"cores": size.cores, "sockets": 1, "threads": 1},
                "resources": {"limits": {"cpu": size.cores.to_string(), "memory": format!("{}Gi", size.memory_gib)}},
                "devices": {"disks": disks, "interfaces": [{"name": NIC, "model": "virtio", "bridge": {}}]},
            },
            "networks": [{"name": NIC, "multus": {"networkName": self.site.fixed.network}}],
            "volumes": volumes,
        })
    }

    /// Servers keep away from all other servers, and workers from their own pool. It is only preferred, so
    /// that a Harvester with few hosts takes them all.
    fn spreading(&self) -> Value {
        let (key, value) = match self.slot.role {
            Role::ControlPlane => (labels::ROLE, labels::role(Role::ControlPlane)),
            Role::Worker => (labels::POOL, self.slot.pool.as_str()),
        };
        let term = json!({
            "topologyKey": "kubernetes.io/hostname",
            "labelSelector": {"matchLabels": {labels::CLUSTER: self.site.subject.id, key: value}},
        });
        let preferred = json!([{"weight": 100, "podAffinityTerm": term}]);
        json!({"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}})
    }
}
