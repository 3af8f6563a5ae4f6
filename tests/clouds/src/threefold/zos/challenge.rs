//! The text whose MD5 a contract holds and a twin signs.

use serde::Deserialize;
use serde_json::Value;

use super::{Data, Deployment, Machine, Network, Result, Workload};

macro_rules! append {
    ($text:expr, $($part:expr),+) => {{ $($text.push_str(&$part.to_string());)+ }};
}

/// What a node would hash for this deployment.
pub fn deployment_challenge(deployment: &Value) -> Result<String> {
    Ok(Deployment::deserialize(deployment).map_err(|error| error.to_string())?.challenge())
}

impl Deployment {
    pub fn hash(&self) -> [u8; 16] {
        md5::compute(self.challenge()).0
    }

    /// The hash as the chain stores it: its hex digits.
    pub fn contract_hash(&self) -> [u8; 32] {
        hex::encode(self.hash()).as_bytes().try_into().expect("32 digits")
    }

    fn challenge(&self) -> String {
        let mut text = String::new();
        append!(text, self.version, self.twin_id, self.metadata, self.description, self.expiration);
        for workload in &self.workloads {
            append_workload(&mut text, workload);
        }
        let requirement = &self.signature_requirement;
        for request in &requirement.requests {
            append!(text, request.twin_id, request.required, request.weight);
        }
        append!(text, requirement.weight_required, requirement.signature_style);
        text
    }
}

fn append_workload(text: &mut String, workload: &Workload) {
    append!(text, workload.version, workload.name, workload.kind(), workload.metadata, workload.description);
    match &workload.data {
        Data::Zmount { size } => append!(text, size),
        Data::Ip { v4, v6 } => append!(text, v4, v6),
        Data::Network(network) | Data::NetworkLight(network) => append_network(text, network),
        Data::Zmachine(machine) => {
            append!(text, machine.flist, machine.network.public_ip, machine.network.planetary);
            append_machine(text, machine);
        }
        Data::ZmachineLight(machine) => {
            append!(text, machine.flist);
            append_machine(text, machine);
        }
    }
}

fn append_network(text: &mut String, network: &Network) {
    append!(text, network.ip_range, network.subnet);
    append!(text, network.wireguard_private_key, network.wireguard_listen_port);
    for peer in &network.peers {
        append!(text, peer.wireguard_public_key, peer.endpoint, peer.subnet);
        for range in &peer.allowed_ips {
            append!(text, range);
        }
    }
    if let Some(mycelium) = &network.mycelium {
        append!(text, hex::encode(&mycelium.hex_key.0), mycelium.peers.concat());
    }
}

fn append_machine(text: &mut String, machine: &Machine) {
    for interface in &machine.network.interfaces {
        append!(text, interface.network, interface.ip);
    }
    if let Some(mycelium) = &machine.network.mycelium {
        append!(text, mycelium.network, hex::encode(&mycelium.hex_seed.0));
    }
    append!(text, machine.size, machine.compute_capacity.cpu, machine.compute_capacity.memory);
    for mount in &machine.mounts {
        append!(text, mount.name, mount.mountpoint);
    }
    append!(text, machine.entrypoint);
    for (key, value) in &machine.env {
        append!(text, key, "=", value);
    }
    append!(text, machine.gpu.concat());
}
