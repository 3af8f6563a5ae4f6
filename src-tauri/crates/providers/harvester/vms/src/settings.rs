//! Reads Harvester's part of a spec as people write it. A pool's part is a [`Recipe`](crate::recipe::Recipe).

use std::fmt;
use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use keelyard_k3s::marks::{is_dns_label, is_dns_name};
use keelyard_model::{ClusterSpec, Result};
use keelyard_provider_kit::settings::{Settings, fault, number, quoted, switch, word, words};

use crate::vm;

pub const KEYS: [&str; 11] = [
    "namespace",
    "network",
    "image",
    "sshKeys",
    "storageClass",
    "csi",
    "credentialDays",
    "apiAccess",
    "ipam",
    "ipPool",
    "virtualIp",
];
pub const BALANCER: &str = "load-balancer";
pub const KUBE_VIP: &str = "kube-vip";
pub const CREDENTIAL_DAYS: RangeInclusive<u32> = 1..=3650;
const MAX_KEYS: usize = 20;

/// Written as `namespace/name`, or as a name in the cluster's namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub namespace: String,
    pub name: String,
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// Where the balancer gets its address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ipam {
    /// Without a name, Harvester chooses.
    Pool(Option<String>),
    Dhcp,
}

pub fn namespace(spec: &ClusterSpec) -> Result<String> {
    let action = "Name the namespace of Harvester in which the machines are to be.";
    match word(&spec.settings, "namespace")? {
        Some(name) if is_dns_label(&name) => Ok(name),
        Some(name) => Err(fault("namespace", format!("{} cannot be a namespace.", quoted(&name)), action)),
        None => Err(fault("namespace", "The spec has no namespace.", action)),
    }
}

pub fn network(spec: &ClusterSpec) -> Result<Reference> {
    reference(spec, &spec.settings, "network")?.ok_or_else(|| {
        fault(
            "network",
            "The spec has no network.",
            "Name one of Harvester's VM networks, as namespace/name.",
        )
    })
}

/// `settings` are the spec's or a pool's.
pub fn reference(spec: &ClusterSpec, settings: &Settings, key: &str) -> Result<Option<Reference>> {
    word(settings, key)?.map(|written| read_reference(spec, key, &written)).transpose()
}

fn read_reference(spec: &ClusterSpec, key: &str, written: &str) -> Result<Reference> {
    let (namespace, name) = match written.split_once('/') {
        Some((namespace, name)) => (namespace.into(), name),
        None => (namespace(spec)?, written),
    };
    if !is_dns_label(&namespace) || !is_dns_name(name) {
        let action = "Write namespace/name, with the object's own name and not its display name.";
        return Err(fault(key, format!("{} names nothing in Harvester.", quoted(written)), action));
    }
    Ok(Reference { namespace, name: name.into() })
}

/// Sorted, each once.
pub fn ssh_keys(spec: &ClusterSpec) -> Result<Vec<Reference>> {
    let written = words(&spec.settings, "sshKeys", MAX_KEYS)?.unwrap_or_default();
    let mut keys =
        written.iter().map(|it| read_reference(spec, "sshKeys", it)).collect::<Result<Vec<_>>>()?;
    keys.sort();
    keys.dedup();
    Ok(keys)
}

pub fn storage_class(spec: &ClusterSpec) -> Result<Option<String>> {
    name(spec, "storageClass")
}

pub fn csi(spec: &ClusterSpec) -> Result<bool> {
    Ok(switch(&spec.settings, "csi")?.unwrap_or(true))
}

/// In seconds. `None` lasts until it is revoked.
pub fn credential_lifetime(spec: &ClusterSpec) -> Result<Option<u32>> {
    Ok(number(&spec.settings, "credentialDays", CREDENTIAL_DAYS)?.map(|days| days * 86_400))
}

/// `None` where the API has a balancer.
pub fn virtual_ip(spec: &ClusterSpec) -> Result<Option<Ipv4Addr>> {
    let action = "Give an IPv4 address of the machines' network that its DHCP server does not hand out.";
    let access = word(&spec.settings, "apiAccess")?.map(|access| access.to_lowercase());
    match (access.as_deref().unwrap_or(BALANCER), word(&spec.settings, "virtualIp")?) {
        (BALANCER, None) => Ok(None),
        (BALANCER, Some(_)) => Err(fault(
            "virtualIp",
            "Only kube-vip takes a virtual IP.",
            "Remove it, or set the API access to kube-vip.",
        )),
        (KUBE_VIP, None) => Err(fault("virtualIp", "kube-vip needs a virtual IP.", action)),
        (KUBE_VIP, Some(written)) => {
            let address = written.parse().ok().filter(|it| vm::is_usable(it) && !it.is_loopback());
            let refusal =
                || fault("virtualIp", format!("{} cannot be a virtual IP.", quoted(&written)), action);
            address.map(Some).ok_or_else(refusal)
        }
        (other, _) => Err(fault(
            "apiAccess",
            format!("{} is no way to the API.", quoted(other)),
            "Write load-balancer or kube-vip.",
        )),
    }
}

pub fn ipam(spec: &ClusterSpec) -> Result<Ipam> {
    let source = word(&spec.settings, "ipam")?.map(|source| source.to_lowercase());
    match (source.as_deref().unwrap_or("pool"), name(spec, "ipPool")?) {
        ("pool", pool) => Ok(Ipam::Pool(pool)),
        ("dhcp", None) => Ok(Ipam::Dhcp),
        ("dhcp", Some(_)) => Err(fault(
            "ipPool",
            "An address from DHCP comes from no IP pool.",
            "Remove it, or set ipam to pool.",
        )),
        (other, _) => {
            Err(fault("ipam", format!("{} is no source of addresses.", quoted(other)), "Write pool or dhcp."))
        }
    }
}

fn name(spec: &ClusterSpec, key: &str) -> Result<Option<String>> {
    match word(&spec.settings, key)? {
        Some(name) if !is_dns_name(&name) => {
            Err(fault(key, format!("{} names nothing in Harvester.", quoted(&name)), "Check its spelling."))
        }
        name => Ok(name),
    }
}
