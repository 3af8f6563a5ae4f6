//! What a pool asks of its servers. A fault's field starts at the pool.

use std::collections::BTreeSet;
use std::net::IpAddr;

use ipnet::IpNet;
use keelyard_k3s::{Slot, UserData};
use keelyard_model::{ClusterSpec, Error, Pool, Result};
use keelyard_provider_kit::settings::{Settings, fault, number, quoted, switch, word, words};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::pairs::{self, Pairs};
use crate::settings::{self, id, ids, is_uuid};

pub const KEYS: [&str; 20] = [
    "image",
    "zone",
    "userData",
    "bootVolumeSize",
    "bootVolumeClass",
    "bootVolumeSource",
    "deleteBootVolume",
    "volumes",
    "publicAddress",
    "network",
    "nicIds",
    "securityGroups",
    "allowedAddresses",
    "keyPair",
    "affinityGroup",
    "serviceAccountMail",
    "agent",
    "configDrive",
    "serverLabels",
    "metadata",
];
pub const DEFAULT_DISK_GB: u32 = 50;
pub const LEAST_DISK_GB: u32 = 10;
pub const MOST_DISK_GB: u32 = 16_000;
const MAX_ADDRESSES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BootSource {
    /// A new volume, made from the image.
    Image,
    /// The machine type's own disk.
    Ephemeral,
    Volume(String),
}

/// Its fields' names and forms go into the hash that servers carry, so they must stay as they are.
#[derive(Clone, Serialize)]
pub struct Recipe {
    #[serde(skip)]
    pub machine_type: String,
    pub zone: String,
    pub image: Option<String>,
    user_data: String,
    pub boot_source: BootSource,
    pub disk_gb: Option<u32>,
    pub disk_class: Option<String>,
    pub keeps_disk: bool,
    pub volumes: Vec<String>,
    pub is_public: bool,
    pub network: Option<String>,
    /// The cluster knows the machine at the first.
    pub nics: Vec<String>,
    pub security_groups: BTreeSet<String>,
    pub allowed_addresses: BTreeSet<String>,
    pub key_pair: Option<String>,
    pub affinity_group: Option<String>,
    pub service_account: Option<String>,
    pub agent: Option<bool>,
    pub config_drive: bool,
    pub labels: Pairs,
    pub metadata: Pairs,
}

impl Recipe {
    pub fn of(spec: &ClusterSpec, pool: &Pool) -> Result<Self> {
        let own = &pool.settings;
        let lower = |key| Ok::<_, Error>(word(own, key)?.map(|word| word.to_lowercase()));
        let mut recipe = Self {
            machine_type: machine_type(pool),
            zone: lower("zone")?.unwrap_or_else(|| settings::zone(spec)),
            image: lower("image")?,
            user_data: word(own, "userData")?.unwrap_or_default(),
            boot_source: boot_source(lower("bootVolumeSource")?)?,
            disk_gb: number(own, "bootVolumeSize", LEAST_DISK_GB..=MOST_DISK_GB)?,
            disk_class: lower("bootVolumeClass")?,
            keeps_disk: switch(own, "deleteBootVolume")? == Some(false),
            volumes: ids(own, "volumes")?,
            is_public: switch(own, "publicAddress")?.unwrap_or(true),
            network: id(own, "network")?,
            nics: ids(own, "nicIds")?,
            security_groups: ids(own, "securityGroups")?.into_iter().collect(),
            allowed_addresses: allowed_addresses(own)?,
            key_pair: word(own, "keyPair")?,
            affinity_group: id(own, "affinityGroup")?,
            service_account: service_account(own)?,
            agent: switch(own, "agent")?,
            config_drive: switch(own, "configDrive")?.unwrap_or(false),
            labels: pairs::server_labels(own, "serverLabels")?,
            metadata: pairs::metadata(own, "metadata")?,
        };
        recipe.user_data = recipe.user_data()?.own().into();
        Ok(recipe)
    }

    /// With its pool's place in the spec. `None` if the spec no longer asks for such a machine.
    pub fn for_slot(spec: &ClusterSpec, slot: &Slot) -> Option<(usize, Self)> {
        let index = spec.pools.iter().position(|pool| pool.name == slot.pool)?;
        let recipe = Self::of(spec, &spec.pools[index]).ok()?;
        (recipe.request() == slot.request).then_some((index, recipe))
    }

    /// A server takes one key pair, so beside the user's, the cluster's key goes into the user data.
    pub fn user_data(&self) -> Result<UserData> {
        let data = UserData::new(&self.user_data, false).map(UserData::opening_root);
        let data = if self.key_pair.is_some() { data.and_then(UserData::carrying_login_key) } else { data };
        data.map_err(|fault| fault.at("settings.userData"))
    }

    /// The user's own, which are never deleted.
    pub fn supplied_volumes(&self) -> impl Iterator<Item = &String> {
        let boot = if let BootSource::Volume(id) = &self.boot_source { Some(id) } else { None };
        boot.into_iter().chain(&self.volumes)
    }

    /// What was left open is left out, so that neither a newer default image nor a later release's
    /// new setting replaces anything.
    pub fn inputs(&self) -> String {
        let is_open = |value: &Value| [json!(null), json!(""), json!([]), json!({})].contains(value);
        let mut inputs = json!(self);
        if let Value::Object(entries) = &mut inputs {
            entries.retain(|_, value| !is_open(value));
            entries.sort_keys();
        }
        hex::encode(&Sha256::digest(inputs.to_string())[..12])
    }

    pub fn request(&self) -> String {
        request(&self.machine_type, &self.inputs())
    }
}

/// A `Slot::request`. A held server's has the type that it has now, so a resize in the Portal counts.
pub fn request(machine_type: &str, inputs: &str) -> String {
    format!("{} {inputs}", machine_type.to_lowercase())
}

pub fn machine_type(pool: &Pool) -> String {
    pool.machine_type.as_deref().unwrap_or_default().trim().to_lowercase()
}

/// An address is the range of only itself.
pub fn range(written: &str) -> Option<IpNet> {
    written.parse().or_else(|_| written.parse::<IpAddr>().map(IpNet::from)).ok()
}

fn boot_source(written: Option<String>) -> Result<BootSource> {
    match written.as_deref() {
        None | Some("image") => Ok(BootSource::Image),
        Some("ephemeral") => Ok(BootSource::Ephemeral),
        Some(id) if is_uuid(id) => Ok(BootSource::Volume(id.into())),
        Some(other) => Err(fault(
            "bootVolumeSource",
            format!("{} is nothing to boot from.", quoted(other)),
            "Write image, ephemeral, or the id of a volume of yours.",
        )),
    }
}

fn allowed_addresses(own: &Settings) -> Result<BTreeSet<String>> {
    let read = |written: String| match range(&written) {
        Some(found) if found == found.trunc() => Ok(found.to_string()),
        _ => Err(fault(
            "allowedAddresses",
            format!("{} is neither an address nor the start of a range.", quoted(&written)),
            "Write one such as 10.0.0.9 or 10.42.0.0/16.",
        )),
    };
    words(own, "allowedAddresses", MAX_ADDRESSES)?.unwrap_or_default().into_iter().map(read).collect()
}

fn service_account(own: &Settings) -> Result<Option<String>> {
    let is_one_address = |mail: &str| {
        mail.split('@').map(str::is_empty).eq([false, false])
            && !mail.contains(|c: char| c.is_whitespace() || ",;".contains(c))
    };
    match word(own, "serviceAccountMail")? {
        Some(mail) if !is_one_address(&mail) => Err(fault(
            "serviceAccountMail",
            format!("{} is not one e-mail address.", quoted(&mail)),
            "Give that of one service account.",
        )),
        mail => Ok(mail),
    }
}
