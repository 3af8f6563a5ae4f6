//! What a node checks in a deployment by itself.

use super::{Data, Deployment, MIB, Machine, Network, Result, Workload, ensure};
use crate::threefold::chain::{Chain, KeyType, verify};

impl Deployment {
    pub(super) fn check(&self) -> Result {
        for (index, workload) in self.workloads.iter().enumerate() {
            let Workload { name, version, .. } = workload;
            let own = self.version;
            ensure(
                *version <= own,
                format!(
                    "workload '{name}' version '{version}' cannot be higher than deployment version '{own}'"
                ),
            )?;
            check_name(name).map_err(|error| format!("name '{name}' is invalid: {error}"))?;
            let is_first = self.workloads[..index].iter().all(|earlier| earlier.name != *name);
            ensure(is_first, format!("multiple workloads with the same name '{name}'"))?;
            match &workload.data {
                Data::Zmount { size } => ensure(*size > 0, "invalid size"),
                Data::Ip { v4, v6 } => ensure(*v4 || *v6, "public ip workload with no selections"),
                Data::Network(network) => check_wireguard(network).and_then(|()| check_network(network)),
                Data::NetworkLight(network) => check_network(network),
                Data::Zmachine(machine) | Data::ZmachineLight(machine) => self.check_machine(machine),
            }?;
        }
        Ok(())
    }

    fn check_machine(&self, machine: &Machine) -> Result {
        let network = &machine.network;
        ensure(network.interfaces.len() == 1, "only one network private network is supported at the moment")?;
        ensure(machine.compute_capacity.cpu > 0, "cpu capacity can't be 0")?;
        ensure(machine.compute_capacity.memory >= 250 * MIB, "mem capacity can't be less that 250M")?;
        let least = machine.least_root();
        let fits = machine.size == 0 || machine.size >= least;
        ensure(fits, format!("disk size can't be less that {least}. Set to 0 for minimum"))?;
        if !network.public_ip.is_empty() {
            let address = self.workload(&network.public_ip);
            ensure(address.is_some_and(|it| it.kind() == "ip"), "public ip is not found")?;
            let machines = self.workloads.iter().filter_map(Workload::machine);
            let users = machines.filter(|it| it.network.public_ip == network.public_ip).count();
            ensure(users == 1, "public ip is assigned to multiple vms")?;
        }
        let name = machine.interface().network.as_str();
        ensure(!["ygg", "pub", "mycelium"].contains(&name), format!("'{name}' is reserved network name"))?;
        let has_seed = network.mycelium.as_ref().is_none_or(|it| it.hex_seed.0.len() == 6);
        ensure(has_seed, "invalid mycelium seed length expected 6 bytes")
    }

    pub(super) fn verify_signatures(&self, chain: &Chain) -> Result {
        let (requirement, hash) = (&self.signature_requirement, self.hash());
        for request in &requirement.requests {
            let twin = request.twin_id;
            let signature = (requirement.signatures.iter().find(|it| it.twin_id == twin))
                .ok_or_else(|| format!("missing required signature for twin '{twin}'"))?;
            let signer =
                chain.twin(twin).ok_or_else(|| format!("failed to get public key for twin '{twin}'"))?;
            let bytes = hex::decode(&signature.signature).map_err(|it| format!("invalid signature: {it}"))?;
            let scheme =
                if signature.signature_type == "sr25519" { KeyType::Sr25519 } else { KeyType::Ed25519 };
            ensure(verify(scheme, &signer.account, &hash, &bytes), "failed to verify signature")?;
        }
        let has_owner = requirement.requests.iter().any(|request| request.twin_id == self.twin_id);
        ensure(has_owner, "originator twin id must be in the signature requests")?;
        let weight = requirement.requests.iter().fold(0, |sum, request| request.weight.saturating_add(sum));
        ensure(weight >= requirement.weight_required, "required signature weight is not reached")
    }
}

fn check_name(name: &str) -> Result {
    ensure(!name.is_empty(), "name cannot be empty")?;
    ensure(name.len() <= 36, "name cannot exceed 36 characters")?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    ensure(is_plain, "unsupported character in workload name")?;
    ensure(name != "ygg", format!("invalid name '{name}' is reserved"))
}

fn check_wireguard(network: &Network) -> Result {
    ensure(network.ip_range.0.is_some(), "network IP range cannot be empty")?;
    ensure(!network.wireguard_private_key.is_empty(), "network resource wireguard private key cannot empty")
}

fn check_network(network: &Network) -> Result {
    ensure(network.subnet.0.is_some(), "network resource subnet cannot empty")?;
    for peer in &network.peers {
        ensure(peer.subnet.0.is_some(), "peer wireguard subnet cannot empty")?;
        ensure(!peer.allowed_ips.is_empty(), "peer wireguard allowedIPs cannot empty")?;
        ensure(!peer.wireguard_public_key.is_empty(), "peer wireguard public key cannot empty")?;
    }
    let Some(mycelium) = &network.mycelium else { return Ok(()) };
    ensure(mycelium.hex_key.0.len() == 32, "invalid mycelium key length, expected 32")?;
    ensure(mycelium.peers.is_empty(), "user defined peers list is not supported right now")
}
