//! The workloads of one machine that boots ThreeFold's k3s image.

use std::net::Ipv4Addr;

use keelyard_model::{Error, Result, Secret};

use super::data::{Compute, Interface, MachineNetwork, Mount, MyceliumAddress};
use super::{Data, Machine, Workload};
use crate::names::{check_machine_name, check_mycelium_seed, check_network_name};

pub const GIB: u64 = 1 << 30;
const MIB: u64 = 1 << 20;
const DATA_DIR: &str = "/mydisk";

#[derive(Clone, Debug)]
pub struct K3sMachine {
    pub name: String,
    pub flist: String,
    pub cores: u8,
    pub memory: u64,
    pub disk: u64,
    pub network: String,
    pub ip: Ipv4Addr,
    pub public_ipv4: bool,
    pub public_ipv6: bool,
    pub planetary: bool,
    pub mycelium_seed: Option<String>,
    /// Public keys for `root`.
    pub ssh_keys: Vec<String>,
    pub token: Secret,
    /// The master's private address. The master itself has none.
    pub server: Option<Ipv4Addr>,
}

/// What a node gives a machine that asks for no size.
pub fn root_disk(cores: u8, memory: u64) -> u64 {
    if u64::from(cores).saturating_mul(memory) < 8 * GIB { 500 * MIB } else { 2 * GIB }
}

impl K3sMachine {
    pub fn workloads(&self) -> Result<Vec<Workload>> {
        self.check()?;
        let disk = Workload::new(format!("{}disk", self.name), Data::Disk { size: self.disk });
        let (v4, v6) = (self.public_ipv4, self.public_ipv6);
        let public_ip =
            (v4 || v6).then(|| Workload::new(format!("{}ip", self.name), Data::PublicIp { v4, v6 }));
        let env = [
            ("SSH_KEY", self.authorized_keys()?),
            ("K3S_TOKEN", self.token.expose().into()),
            ("K3S_DATA_DIR", DATA_DIR.into()),
            ("K3S_FLANNEL_IFACE", "eth0".into()),
            ("K3S_NODE_NAME", self.name.clone()),
            ("K3S_URL", self.server.map(|server| format!("https://{server}:6443")).unwrap_or_default()),
        ];
        let mycelium = |seed: &String| MyceliumAddress {
            network: self.network.clone(),
            hex_seed: seed.to_ascii_lowercase(),
        };
        let machine = Machine {
            flist: self.flist.clone(),
            network: MachineNetwork {
                public_ip: public_ip.as_ref().map(|workload| workload.name.clone()).unwrap_or_default(),
                planetary: self.planetary,
                interfaces: vec![Interface { network: self.network.clone(), ip: Some(self.ip.into()) }],
                mycelium: self.mycelium_seed.as_ref().map(mycelium),
            },
            compute_capacity: Compute { cpu: self.cores, memory: self.memory },
            mounts: vec![Mount { name: disk.name.clone(), mountpoint: DATA_DIR.into() }],
            entrypoint: "/sbin/zinit init".into(),
            env: env.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            ..Machine::default()
        };
        Ok([disk]
            .into_iter()
            .chain(public_ip)
            .chain([Workload::new(&self.name, Data::Machine(machine))])
            .collect())
    }

    fn check(&self) -> Result<()> {
        check_machine_name(&self.name)?;
        check_network_name(&self.network)?;
        self.mycelium_seed.as_deref().map(check_mycelium_seed).transpose()?;
        if self.cores == 0 || self.memory < 250 * MIB || self.disk == 0 {
            return Err(Error::invalid(
                format!("The machine {} is too small for the Grid.", self.name),
                "Give it at least one core, 250 MiB of memory and a disk.",
            ));
        }
        Ok(())
    }

    /// Without comments, because a node splits the text at commas too.
    fn authorized_keys(&self) -> Result<String> {
        let is_plain = |word: &str| word.bytes().all(|c| c.is_ascii_alphanumeric() || b"+/=@.-".contains(&c));
        let bare = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [kind, key, ..] if key.starts_with("AAAA") && is_plain(kind) && is_plain(key) => {
                Ok(format!("{kind} {key}"))
            }
            _ => Err(Error::invalid(
                "An SSH key is not a public key.",
                "Give the line from a .pub file, which starts with a type such as ssh-ed25519.",
            )),
        };
        let lines = self.ssh_keys.iter().flat_map(|keys| keys.lines()).filter(|line| !line.trim().is_empty());
        Ok(lines.map(bare).collect::<Result<Vec<_>>>()?.join("\n"))
    }
}
