//! Whether a node can run a workload, and the result if so.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use serde_json::{Value, json};

use super::{Data, Deployment, Host, Machine, Network, Result, Surroundings, Workload, ensure};
use crate::threefold::chain::Contract;
use crate::threefold::mesh::{decode_key, public_key};

impl Host {
    /// `deployment` is the stored one, which still has the older workload if this one changes it.
    pub(super) fn provision(
        &self,
        deployment: &Deployment,
        workload: &Workload,
        contract: &Contract,
        around: &Surroundings,
    ) -> Result<Value> {
        let id = format!("{}-{}-{}", deployment.twin_id, contract.id, workload.name);
        let kind = workload.kind();
        let is_supported = kind == "zmount" || kind.ends_with("-light") == self.light;
        ensure(is_supported, format!("unknown workload type '{kind}' for reservation id '{id}'"))?;
        let older = deployment.workload(&workload.name).filter(|it| it.exists());
        match &workload.data {
            Data::Network(network) | Data::NetworkLight(network) => {
                self.check_network(network, older.and_then(Workload::network)).map(|()| Value::Null)
            }
            Data::Zmount { size } => {
                let held = match older.map(|it| &it.data) {
                    Some(Data::Zmount { size }) => *size,
                    _ => 0,
                };
                self.check_disk(size.checked_sub(held).ok_or("not safe to shrink a disk")?)?;
                Ok(json!({"volume_id": id}))
            }
            Data::Ip { v4, v6 } => {
                let (ip, gateway) =
                    if *v4 { reserved_ipv4(deployment, contract)? } else { Default::default() };
                let ip6 = if *v6 { format!("{}/64", unreachable_ipv6(6, &id)) } else { String::new() };
                Ok(json!({"ip": ip, "ip6": ip6, "gateway": gateway}))
            }
            Data::Zmachine(machine) | Data::ZmachineLight(machine) => {
                self.check_capacity(machine)?;
                self.check_interface(deployment.twin_id, machine)?;
                check_attachments(deployment, machine)?;
                let is_published = around.flists.keys().any(|path| machine.flist.ends_with(path));
                ensure(is_published, "failed to mount flist: fail to download flist: 404 Not Found")?;
                Ok(machine_result(&id, machine))
            }
        }
    }

    fn check_network(&self, network: &Network, older: Option<&Network>) -> Result {
        if network.wireguard_private_key.is_empty() {
            return Ok(());
        }
        let port = network.wireguard_listen_port;
        let is_own = older.is_some_and(|older| older.wireguard_listen_port == port);
        let is_free = is_own || !self.wireguard_ports().contains(&port);
        ensure(is_free, "wireguard listen port already in use, pick another one")?;
        ensure(
            public_key(&network.wireguard_private_key).is_some(),
            "failed to parse wireguard private key",
        )?;
        for peer in &network.peers {
            ensure(decode_key(&peer.wireguard_public_key).is_some(), "failed to parse wireguard public key")?;
            let parses = peer.endpoint.is_empty() || peer.endpoint.parse::<SocketAddr>().is_ok();
            ensure(parses, format!("failed to parse wireguard endpoint '{}'", peer.endpoint))?;
        }
        Ok(())
    }

    fn check_disk(&self, size: u64) -> Result {
        ensure(size <= self.total.ssd - self.used().ssd, "not enough space left in pools of this type ssd")
    }

    fn check_capacity(&self, machine: &Machine) -> Result {
        let (wanted, usable) = (machine.compute_capacity.memory, self.total.memory - self.used().memory);
        let message =
            format!("cannot fulfil required memory size {wanted} bytes out of usable {usable} bytes");
        ensure(wanted <= usable, message)?;
        ensure(u64::from(machine.compute_capacity.cpu) <= self.total.cores, "invalid cpu count")?;
        ensure(machine.gpu.is_empty(), "usage of GPU is not allowed unless node is rented")?;
        self.check_disk(machine.root())
    }

    fn check_interface(&self, twin: u32, machine: &Machine) -> Result {
        let (name, ip) = (&machine.interface().network, machine.interface().ip);
        let (_, network) = self.network(twin, name).ok_or("could not get network resource subnet")?;
        let IpAddr::V4(ipv4) = ip else { return Err("invalid IPv4 supplied to wg interface".to_owned()) };
        let is_inside = network.subnet.0.is_some_and(|subnet| subnet.contains(&ip));
        ensure(is_inside, format!("IP {ip} is not part of local nr subnet {}", network.subnet))?;
        ensure(ipv4.octets()[3] != 1, format!("ip {ip} is reserved"))?;
        ensure(!self.private_ips(twin, name).contains(&ip), format!("ip {ip} is already in use"))?;
        let Some(mycelium) = &machine.network.mycelium else { return Ok(()) };
        let has_mycelium = self.network(twin, &mycelium.network).is_some_and(|(_, it)| it.mycelium.is_some());
        ensure(has_mycelium, "network resource does not support mycelium")
    }
}

fn check_attachments(deployment: &Deployment, machine: &Machine) -> Result {
    for name in machine.mounts.iter().map(|mount| &mount.name) {
        let disk = deployment.workload(name).ok_or_else(|| format!("no workload with name '{name}'"))?;
        ensure(
            disk.kind() == "zmount",
            format!("expecting a reservation of type 'zmount' for disk '{name}'"),
        )?;
        ensure(disk.exists(), format!("invalid disk '{name}' state"))?;
    }
    let address = deployment.workload(&machine.network.public_ip);
    ensure(address.is_none_or(Workload::exists), "public ip workload is not okay")
}

/// The first of the contract's addresses that no workload holds, and its gateway.
fn reserved_ipv4<'a>(deployment: &Deployment, contract: &'a Contract) -> Result<(&'a str, &'a str)> {
    let wanted =
        deployment.workloads.iter().filter(|it| matches!(it.data, Data::Ip { v4: true, .. })).count();
    let reserved = contract.ips.len();
    ensure(wanted <= reserved, format!("required {wanted} ips while contract has {reserved} ip reserved"))?;
    let is_held = |ip: &str| deployment.workloads.iter().any(|it| it.result.data["ip"] == ip);
    let free = contract.ips.iter().find(|it| !is_held(&it.ip));
    let free = free.ok_or("could not allocate public IP address to workload")?;
    Ok((&free.ip, &free.gateway))
}

fn machine_result(id: &str, machine: &Machine) -> Value {
    let overlay =
        |on: bool, prefix| if on { unreachable_ipv6(prefix, id).to_string() } else { String::new() };
    let ip = machine.interface().ip.to_string();
    let (subnet, host) = ip.rsplit_once('.').unwrap_or_default();
    json!({
        "id": id,
        "ip": ip,
        "planetary_ip": overlay(machine.network.planetary, 0x300),
        "mycelium_ip": overlay(machine.network.mycelium.is_some(), 0x400),
        "console_url": format!("{subnet}.1:20{host:0>3}"),
    })
}

/// Multicast: the kernel refuses TCP to it, so no packet leaves.
fn unreachable_ipv6(prefix: u16, owner: &str) -> Ipv6Addr {
    let host = u128::from_be_bytes(md5::compute(owner).0) >> 64;
    Ipv6Addr::from_bits(Ipv6Addr::new(0xff15, prefix, 0, 0, 0, 0, 0, 0).to_bits() | host)
}
