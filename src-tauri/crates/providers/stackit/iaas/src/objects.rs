//! The things in a project, read loosely: a field that is missing or of another type is empty.

use std::fmt;

use ipnet::Ipv4Net;
use keelyard_model::{Resource, Timestamp, text};
use keelyard_operations::Subject;
use serde_json::Value;

use crate::labels;

/// In the order of their making, so that they can be deleted in reverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    KeyPair,
    Network,
    SecurityGroup,
    AffinityGroup,
    Nic,
    PublicIp,
    Volume,
    Snapshot,
    Backup,
    Balancer,
    Server,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        self.words().0
    }

    pub fn collection(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::KeyPair => ("key pair", "/v2/keypairs"),
            Self::Network => ("network", "~/networks"),
            Self::SecurityGroup => ("security group", "~/security-groups"),
            Self::AffinityGroup => ("affinity group", "~/affinity-groups"),
            Self::Nic => ("NIC", "~/nics"),
            Self::PublicIp => ("public IP", "~/public-ips"),
            Self::Volume => ("volume", "~/volumes"),
            Self::Snapshot => ("snapshot", "~/snapshots"),
            Self::Backup => ("backup", "~/backups"),
            Self::Balancer => ("load balancer", "~/load-balancers"),
            Self::Server => ("server", "~/servers"),
        }
    }

    pub fn is_billed(self) -> bool {
        self >= Self::PublicIp
    }

    /// Its name is unique, and takes the place of an id.
    pub fn goes_by_name(self) -> bool {
        matches!(self, Self::KeyPair | Self::Balancer)
    }
}

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub json: Value,
}

impl Object {
    /// A server's user data holds its one-time host key, so it is dropped at once.
    pub fn new(kind: Kind, mut json: Value) -> Self {
        if let Value::Object(fields) = &mut json {
            fields.shift_remove("userData");
        }
        Self { kind, json }
    }

    pub fn id(&self) -> &str {
        self.text(if self.kind.goes_by_name() { "/name" } else { "/id" })
    }

    pub fn name(&self) -> String {
        text::one_line(self.word("/name").or(self.word("/ip")).unwrap_or(self.id()))
    }

    pub fn status(&self) -> &str {
        self.text("/status")
    }

    pub fn text(&self, pointer: &str) -> &str {
        self.word(pointer).unwrap_or_default()
    }

    pub fn word(&self, pointer: &str) -> Option<&str> {
        self.json.pointer(pointer)?.as_str().filter(|word| !word.is_empty())
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        self.json.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn words(&self, pointer: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.items(pointer).iter().filter_map(Value::as_str)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.json["labels"][key].as_str()
    }

    pub fn is_of(&self, subject: &Subject) -> bool {
        self.label(labels::CLUSTER) == Some(subject.id.as_str())
    }

    pub fn is_api(&self) -> bool {
        self.label(labels::ROLE) == Some(labels::API)
    }

    pub fn created(&self) -> Option<Timestamp> {
        self.text("/createdAt").parse().ok()
    }

    /// Of a volume, a snapshot or a backup.
    pub fn gigabytes(&self) -> u64 {
        self.json["size"].as_u64().unwrap_or(0)
    }

    /// The id of the server that a NIC or a volume is attached to.
    pub fn holder(&self) -> Option<&str> {
        self.word("/device").or(self.word("/serverId"))
    }

    pub fn prefixes(&self) -> Vec<Ipv4Net> {
        self.words("/ipv4/prefixes").filter_map(|prefix| prefix.parse().ok()).collect()
    }

    pub fn is_in_network(&self, network: &str) -> bool {
        self.items("/networks").iter().any(|link| link["networkId"] == network)
    }

    // What follows is about servers.

    pub fn is_up(&self) -> bool {
        ["ACTIVE", "MIGRATING", "BACKING-UP", "SNAPSHOTTING", "UPDATING"].contains(&self.status())
    }

    pub fn is_off(&self) -> bool {
        ["INACTIVE", "DEALLOCATED"].contains(&self.status())
    }

    pub fn nic(&self, id: &str) -> Option<&Value> {
        self.items("/nics").iter().find(|nic| nic["nicId"] == id)
    }

    /// The one at which the cluster knows it.
    pub fn main_nic(&self) -> Option<&Value> {
        self.label(labels::NIC).map_or(self.items("/nics").first(), |id| self.nic(id))
    }

    pub fn private_address(&self) -> Option<&str> {
        self.main_nic()?["ipv4"].as_str().filter(|address| !address.is_empty())
    }

    pub fn public_address(&self) -> Option<&str> {
        self.main_nic()?["publicIp"].as_str().filter(|address| !address.is_empty())
    }

    /// Only one that was made for it, not one that the user supplied.
    pub fn own_boot_disk(&self) -> Option<&str> {
        self.label(labels::BOOT_DISK).and(self.word("/bootVolume/id"))
    }

    pub fn resource(&self, kind: &str, name: String) -> Resource {
        Resource {
            kind: kind.into(),
            id: self.id().into(),
            name,
            billed: self.kind.is_billed(),
            holds_data: false,
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.noun(), self.name())
    }
}
