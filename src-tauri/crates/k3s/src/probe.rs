//! What a machine says about itself.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{EtcdSnapshot, Timestamp, text};
use serde::{Deserialize, Serialize};

use crate::snapshots::is_snapshot_name;
use crate::version::Version;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Probe {
    pub boot: String,
    /// Equal where two addresses lead to one machine.
    pub identity: String,
    pub architecture: String,
    pub memory_mib: u64,
    pub lacks: Vec<String>,
    /// cloud-init failed at something, such as the user's own user data.
    pub has_boot_errors: bool,
    /// Names, by IPv4 address.
    pub interfaces: BTreeMap<String, String>,
    /// A file of an installation that is not this cluster's.
    pub foreign: Option<String>,
    /// The node of this cluster that it is marked as. What follows is known only if there is one.
    pub node: Option<String>,
    pub generation: u32,
    pub has_etcd_data: bool,
    /// As systemd says it.
    pub service: String,
    pub restarts: u32,
    /// Of the program on disk, which need not be the one that runs.
    pub version: Option<Version>,
    pub certificates_expire_at: Option<Timestamp>,
    pub snapshots: Vec<EtcdSnapshot>,
}

impl Probe {
    pub fn parse(machine: &str, output: &str) -> Self {
        let mut probe = Self::default();
        for (key, value) in output.lines().filter_map(|line| line.split_once('=')) {
            let value = text::one_line(value.trim());
            match key {
                "boot" => probe.boot = value,
                "identity" => probe.identity = value,
                "architecture" => probe.architecture = architecture(value),
                "memory" => probe.memory_mib = value.parse::<u64>().unwrap_or(0) / 1024,
                "boot_errors" => probe.has_boot_errors = true,
                "lacks" => probe.lacks.push(value),
                "interface" => {
                    probe.interfaces.extend(value.split_once(' ').map(|(ip, name)| (ip.into(), name.into())))
                }
                "foreign" if !value.is_empty() => probe.foreign = Some(value),
                "node" => probe.node = Some(value),
                "generation" => probe.generation = value.parse().unwrap_or(0),
                "etcd" => probe.has_etcd_data = true,
                "service" => probe.service = value,
                "restarts" => probe.restarts = value.parse().unwrap_or(0),
                "version" => probe.version = Version::parse(&value),
                "certificate" => {
                    probe.certificates_expire_at =
                        probe.certificates_expire_at.into_iter().chain(expiry(&value)).min();
                }
                "snapshot" => probe.snapshots.extend(snapshot(machine, &value)),
                _ => {}
            }
        }
        probe
    }

    /// Whether k3s has told systemd that it is ready.
    pub fn is_running(&self) -> bool {
        self.service == "active"
    }

    pub fn has_joined(&self) -> bool {
        self.generation > 0
    }
}

fn architecture(machine: String) -> String {
    match machine.as_str() {
        "x86_64" => "amd64".into(),
        "aarch64" => "arm64".into(),
        _ => machine,
    }
}

fn expiry(base64: &str) -> Option<Timestamp> {
    let der = STANDARD.decode(base64).ok()?;
    let (_, certificate) = x509_parser::parse_x509_certificate(&der).ok()?;
    Timestamp::from_second(certificate.validity().not_after.timestamp()).ok()
}

fn snapshot(machine: &str, line: &str) -> Option<EtcdSnapshot> {
    let mut words = line.splitn(3, ' ');
    Some(EtcdSnapshot {
        bytes: words.next()?.parse().ok()?,
        created_at: Timestamp::from_second(words.next()?.parse().ok()?).ok()?,
        name: words.next().filter(|name| is_snapshot_name(name))?.into(),
        machine: machine.into(),
    })
}
