//! What a simulator tells the part that makes its servers real.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use ipnet::Ipv4Net;

/// Runs the machines of a simulated cloud. It is called under the simulator's lock, so it must neither block
/// nor call the simulator.
pub trait Metal: Send + Sync {
    /// Called whenever the topology differs from the last one.
    fn sync(&self, world: &Topology);

    /// An unused address, for a server, a balancer or a reserved IP.
    fn public_address(&self) -> Ipv4Addr;

    /// Whether a server that was switched on has booted. Its action runs until then.
    fn is_up(&self, server_id: u64) -> bool;

    /// Whether qemu-guest-agent runs in it, for a platform that learns addresses in no other way.
    fn has_guest_agent(&self, server_id: u64) -> bool {
        self.is_up(server_id)
    }
}

/// Without what a simulator's `seed_…` functions made, which exists only in its API.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Topology {
    pub networks: Vec<NetworkPlan>,
    pub servers: Vec<ServerPlan>,
    pub balancers: Vec<BalancerPlan>,
    /// Every address from `Metal::public_address` that is still held, in use or not.
    pub held_addresses: Vec<Ipv4Addr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetworkPlan {
    pub id: u64,
    /// Its first address is the gateway.
    pub range: Ipv4Net,
    pub routes: Vec<Route>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    pub destination: Ipv4Net,
    pub gateway: Ipv4Addr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerPlan {
    pub id: u64,
    pub name: String,
    pub power: Power,
    pub memory_mib: u64,
    pub architecture: Architecture,
    pub public_ip: Option<Ipv4Addr>,
    pub private_ip: Option<Ipv4Addr>,
    pub network: Option<u64>,
    pub user_data: String,
    pub authorized_keys: Vec<String>,
    /// What may reach the public address. `None` without a firewall, when everything may.
    pub inbound: Option<Vec<InboundRule>>,
    /// For a machine of the ThreeFold Grid, which has this in place of user data and keys.
    pub grid: Option<GridBoot>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GridBoot {
    pub env: BTreeMap<String, String>,
    pub entrypoint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    On,
    /// Asked to shut down. It is `Off` when the simulator's delay has passed.
    ShuttingDown,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X86,
    Arm,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InboundRule {
    pub protocol: Protocol,
    /// For TCP and UDP only.
    pub ports: Option<RangeInclusive<u16>>,
    /// IPv6 sources are left out, so this may be empty.
    pub sources: Vec<Ipv4Net>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Tcp,
    Udp,
    Icmp,
    Esp,
    Gre,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BalancerPlan {
    pub id: u64,
    pub public_ip: Option<Ipv4Addr>,
    pub private_ip: Option<Ipv4Addr>,
    pub network: Option<u64>,
    pub services: Vec<Service>,
    /// The private or public address of each target, running or not.
    pub targets: Vec<Ipv4Addr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Service {
    pub listen_port: u16,
    pub destination_port: u16,
}
