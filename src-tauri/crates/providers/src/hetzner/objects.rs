//! The things in a project, cut down to what Keelyard reads.

use std::fmt;

use keelyard_model::{Decimal, Labels, Resource, Timestamp, text};
use serde::Deserialize;
use serde_json::Value;

use super::catalogue::Priced;

/// In the order of their making, so that each can be deleted once those after it are gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    SshKey,
    Network,
    PlacementGroup,
    Firewall,
    PrimaryIp,
    FloatingIp,
    Snapshot,
    Volume,
    Balancer,
    #[default]
    Server,
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::SshKey,
        Self::Network,
        Self::PlacementGroup,
        Self::Firewall,
        Self::PrimaryIp,
        Self::FloatingIp,
        Self::Snapshot,
        Self::Volume,
        Self::Balancer,
        Self::Server,
    ];

    /// The API's word, and ours.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::SshKey => ("ssh_key", "SSH key"),
            Self::Network => ("network", "network"),
            Self::PlacementGroup => ("placement_group", "placement group"),
            Self::Firewall => ("firewall", "firewall"),
            Self::PrimaryIp => ("primary_ip", "primary IP"),
            Self::FloatingIp => ("floating_ip", "floating IP"),
            Self::Snapshot => ("image", "snapshot"),
            Self::Volume => ("volume", "volume"),
            Self::Balancer => ("load_balancer", "load balancer"),
            Self::Server => ("server", "server"),
        }
    }

    pub fn key(self) -> &'static str {
        self.words().0
    }

    pub fn noun(self) -> &'static str {
        self.words().1
    }

    pub fn collection(self) -> String {
        format!("{}s", self.key())
    }

    pub fn path(self, id: i64) -> String {
        format!("/{}/{id}", self.collection())
    }

    /// What picks this kind out of its collection.
    pub fn filter(self) -> &'static [(&'static str, &'static str)] {
        if self == Self::Snapshot { &[("type", "snapshot")] } else { &[] }
    }
}

/// The kinds share most field names, so one shape reads them all. A field that a kind lacks is empty.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Object {
    #[serde(skip)]
    pub kind: Kind,
    pub id: i64,
    pub name: Option<String>,
    pub description: Option<String>,
    pub labels: Labels,
    pub created: Option<Timestamp>,
    pub status: String,
    pub protection: Protection,
    #[serde(alias = "home_location")]
    pub location: Option<Place>,

    // Servers and balancers
    #[serde(alias = "load_balancer_type")]
    pub server_type: Option<Priced>,
    pub public_net: PublicNet,
    pub private_net: Vec<PrivateNet>,
    pub backup_window: Option<String>,
    pub services: Vec<Value>,
    pub targets: Vec<Target>,

    // Networks and placement groups
    pub ip_range: String,
    pub subnets: Vec<Subnet>,
    pub routes: Vec<Value>,
    pub servers: Vec<i64>,
    pub load_balancers: Vec<i64>,

    // Firewalls and SSH keys
    pub rules: Vec<Value>,
    pub applied_to: Vec<Target>,
    pub fingerprint: String,

    // Addresses, volumes and snapshots
    pub ip: String,
    pub r#type: String,
    pub assignee: Option<Id>,
    pub assignee_id: Option<i64>,
    pub server: Option<i64>,
    #[serde(alias = "image_size")]
    pub size: Option<f64>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Protection {
    pub delete: bool,
}

#[derive(Clone, Deserialize)]
pub struct Place {
    pub name: String,
}

#[derive(Clone, Deserialize)]
pub struct Id {
    pub id: i64,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PublicNet {
    /// Only a balancer has this.
    pub enabled: Option<bool>,
    pub ipv4: Option<PublicAddress>,
}

#[derive(Clone, Deserialize)]
pub struct PublicAddress {
    pub id: Option<i64>,
    pub ip: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct PrivateNet {
    pub network: i64,
    pub ip: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Subnet {
    pub r#type: String,
    pub ip_range: String,
    pub network_zone: String,
    pub gateway: String,
}

/// What a balancer leads to, or a firewall is applied to.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Target {
    pub server: Option<Id>,
    pub label_selector: Value,
    /// What the selector stands for now.
    #[serde(alias = "applied_to_resources")]
    pub targets: Option<Vec<Target>>,
}

impl Object {
    pub fn name(&self) -> String {
        text::one_line(self.name.as_ref().or(self.description.as_ref()).unwrap_or(&self.id.to_string()))
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn location(&self) -> &str {
        self.location.as_ref().map_or("", |place| &place.name)
    }

    pub fn type_name(&self) -> &str {
        self.server_type.as_ref().map_or("", |found| &found.name)
    }

    pub fn public_address(&self) -> Option<&str> {
        self.public_net.ipv4.as_ref()?.ip.as_deref()
    }

    pub fn primary_ip(&self) -> Option<i64> {
        self.public_net.ipv4.as_ref()?.id
    }

    pub fn address_in(&self, network: i64) -> Option<&str> {
        self.private_net.iter().find(|link| link.network == network).map(|link| link.ip.as_str())
    }

    /// What an address or a volume is attached to.
    pub fn holder(&self) -> Option<i64> {
        self.assignee.as_ref().map(|assignee| assignee.id).or(self.assignee_id).or(self.server)
    }

    /// The servers that a balancer leads to, or that a firewall guards.
    pub fn reached_servers(&self) -> impl Iterator<Item = i64> {
        let direct = self.targets.iter().chain(&self.applied_to);
        let all = direct.flat_map(|target| [target].into_iter().chain(target.targets.iter().flatten()));
        all.filter_map(|target| Some(target.server.as_ref()?.id))
    }

    pub fn gigabytes(&self) -> Option<Decimal> {
        Decimal::try_from(self.size?).ok()
    }

    pub fn is_billed(&self) -> bool {
        match self.kind {
            Kind::SshKey | Kind::Network | Kind::PlacementGroup | Kind::Firewall => false,
            Kind::PrimaryIp => self.r#type != "ipv6",
            _ => true,
        }
    }

    pub fn resource(&self, kind: &str) -> Resource {
        let (id, holds_data) = (self.id.to_string(), self.kind == Kind::Volume);
        Resource { kind: kind.into(), id, name: self.name(), billed: self.is_billed(), holds_data }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.noun(), self.name())
    }
}
