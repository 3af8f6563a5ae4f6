//! The request for a new server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_k3s::Slot;
use keelyard_model::Result;
use keelyard_operations::Subject;
use serde_json::{Value, json};

use crate::catalogue::Image;
use crate::labels;
use crate::recipe::{BootSource, DEFAULT_DISK_GB, Recipe};

pub struct Order<'a> {
    pub slot: &'a Slot,
    pub recipe: &'a Recipe,
    /// Missing where it boots from a volume of the user's.
    pub image: Option<&'a Image>,
    pub cluster_key: &'a str,
    /// It has the security groups, as STACKIT puts none on a NIC that it did not make.
    pub main_nic: &'a str,
}

impl Order<'_> {
    /// It holds the machine's one-time host key, so it is never stored or shown.
    pub async fn body(&self, subject: &Subject) -> Result<Value> {
        let Self { slot, recipe, image, .. } = *self;
        let further_nics = recipe.nics.iter().skip(1).map(String::as_str);
        let mut body = json!({
            "name": slot.name,
            "machineType": recipe.machine_type,
            "availabilityZone": recipe.zone,
            "labels": self.labels(subject),
            "networking": {"nicIds": Vec::from_iter([self.main_nic].into_iter().chain(further_nics))},
            "keypairName": recipe.key_pair.as_deref().unwrap_or(self.cluster_key),
            "userData": STANDARD.encode(recipe.user_data()?.write(subject, slot).await?.expose()),
            "imageId": image.filter(|_| recipe.boot_source == BootSource::Ephemeral).map(|image| &image.id),
            "bootVolume": self.boot_volume(),
            "volumes": recipe.volumes,
            "affinityGroup": recipe.affinity_group,
            "serviceAccountMails": Vec::from_iter(&recipe.service_account),
            "agent": recipe.agent.map(|provisioned| json!({"provisioned": provisioned})),
            "configDrive": recipe.config_drive.then_some(true),
            "metadata": recipe.metadata,
        });
        if let Value::Object(fields) = &mut body {
            fields.retain(|_, value| ![json!(null), json!([]), json!({})].contains(value));
        }
        Ok(body)
    }

    fn labels(&self, subject: &Subject) -> Value {
        let Self { slot, recipe, .. } = *self;
        let inputs = recipe.inputs();
        let mut marks: Vec<_> =
            recipe.labels.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        marks.extend([
            (labels::MACHINE, slot.name.as_str()),
            (labels::POOL, &slot.pool),
            (labels::ROLE, labels::role(slot.role)),
            (labels::INPUTS, &inputs),
            (labels::NIC, self.main_nic),
        ]);
        if recipe.boot_source == BootSource::Image {
            marks.push((labels::BOOT_DISK, if recipe.keeps_disk { labels::KEEP } else { labels::DELETE }));
        }
        labels::of(subject, &marks)
    }

    fn boot_volume(&self) -> Value {
        match (&self.recipe.boot_source, self.image) {
            (BootSource::Volume(id), _) => json!({"source": {"type": "volume", "id": id}}),
            (BootSource::Image, Some(image)) => {
                // STACKIT's default is to leave the disk behind.
                let mut volume = json!({
                    "source": {"type": "image", "id": image.id},
                    "size": disk_gb(self.recipe, image),
                    "deleteOnTermination": !self.recipe.keeps_disk,
                });
                if let Some(class) = &self.recipe.disk_class {
                    volume["performanceClass"] = json!(class);
                }
                volume
            }
            _ => Value::Null,
        }
    }
}

pub fn disk_gb(recipe: &Recipe, image: &Image) -> u64 {
    recipe.disk_gb.map_or(image.least_disk_gb.max(DEFAULT_DISK_GB.into()), Into::into)
}
