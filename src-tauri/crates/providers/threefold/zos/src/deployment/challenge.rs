//! The text whose MD5 a contract holds. A node builds the same text, so no byte of it is ours to choose.

use std::fmt::Display;

use keelyard_model::{Error, Result};

use super::{Data, Deployment, Machine, Network, Workload};

#[derive(Default)]
struct Text(String);

impl Text {
    fn add(&mut self, part: impl Display) -> &mut Self {
        self.0 += &part.to_string();
        self
    }

    fn all(&mut self, parts: impl IntoIterator<Item = impl Display>) -> &mut Self {
        parts.into_iter().fold(self, Self::add)
    }

    /// Go prints a missing address so.
    fn address(&mut self, address: Option<impl Display>) -> &mut Self {
        match address {
            Some(address) => self.add(address),
            None => self.add("<nil>"),
        }
    }

    fn network(&mut self, network: &Network) -> &mut Self {
        self.address(network.ip_range).address(network.subnet);
        self.add(&network.wireguard_private_key).add(network.wireguard_listen_port);
        for peer in &network.peers {
            self.add(&peer.wireguard_public_key)
                .add(&peer.endpoint)
                .address(peer.subnet)
                .all(&peer.allowed_ips);
        }
        if let Some(mycelium) = &network.mycelium {
            self.add(&mycelium.hex_key).all(&mycelium.peers);
        }
        self
    }

    /// From the interfaces on, light and full machines are alike.
    fn machine(&mut self, machine: &Machine) -> &mut Self {
        for interface in &machine.network.interfaces {
            self.add(&interface.network).address(interface.ip);
        }
        if let Some(mycelium) = &machine.network.mycelium {
            self.add(&mycelium.network).add(&mycelium.hex_seed);
        }
        self.add(machine.size).add(machine.compute_capacity.cpu).add(machine.compute_capacity.memory);
        for mount in &machine.mounts {
            self.add(&mount.name).add(&mount.mountpoint);
        }
        self.add(&machine.entrypoint);
        self.all(machine.env.iter().map(|(key, value)| format!("{key}={value}"))).all(&machine.gpu)
    }
}

impl Workload {
    /// It holds the workload's secrets.
    pub fn challenge(&self) -> Result<String> {
        let mut text = Text::default();
        text.add(self.version)
            .add(&self.name)
            .add(self.data.kind())
            .add(&self.metadata)
            .add(&self.description);
        match &self.data {
            Data::Disk { size } => text.add(size),
            Data::PublicIp { v4, v6 } => text.add(v4).add(v6),
            Data::Network(network) | Data::LightNetwork(network) => text.network(network),
            Data::Machine(machine) => {
                let network = &machine.network;
                text.add(&machine.flist).add(&network.public_ip).add(network.planetary).machine(machine)
            }
            Data::LightMachine(machine) => text.add(&machine.flist).machine(machine),
            Data::Other { kind, .. } => {
                return Err(Error::conflict(
                    format!("Keelyard cannot sign the workload {:?}, which is of type {kind:?}.", self.name),
                    "Change this deployment with the tool that made it.",
                ));
            }
        };
        Ok(text.0)
    }
}

impl Deployment {
    /// It holds the workloads' secrets.
    pub fn challenge(&self) -> Result<String> {
        let mut text = Text::default();
        text.add(self.version)
            .add(self.twin_id)
            .add(&self.metadata)
            .add(&self.description)
            .add(self.expiration);
        for workload in &self.workloads {
            text.add(workload.challenge()?);
        }
        let requirement = &self.signature_requirement;
        for request in &requirement.requests {
            text.add(request.twin_id).add(request.required).add(request.weight);
        }
        text.add(requirement.weight_required).add(&requirement.signature_style);
        Ok(text.0)
    }
}
