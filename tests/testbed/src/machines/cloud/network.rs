//! A cloud's private network: a bridge with no address, so that neither the host nor the switch is on it.

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use super::appliance::Appliance;
use crate::machines::card::Card;
use crate::machines::switch::{Switch, lock};
use crate::process::stdout_of;

/// The addresses of a machine or a balancer.
#[derive(Clone, Default)]
pub struct Wiring {
    /// From [`Network::reserve_address`](crate::Network::reserve_address). It is on `eth0`.
    pub public: Option<Ipv4Addr>,
    /// It is on `enp7s0`.
    pub private: Option<(Arc<CloudNetwork>, Ipv4Addr)>,
}

impl Wiring {
    pub(super) fn cards(&self, switch: &Switch) -> Vec<Card> {
        let public = self.public.map(|address| Card::public(switch, address));
        public
            .into_iter()
            .chain(self.private.as_ref().map(|(network, address)| network.card(*address)))
            .collect()
    }
}

pub struct CloudNetwork {
    switch: Arc<Switch>,
    bridge: String,
    gateway: Ipv4Addr,
    prefix_length: u8,
    way_out: Mutex<Option<(Appliance, Ipv4Addr)>>,
}

impl CloudNetwork {
    pub(in crate::machines) fn create(switch: Arc<Switch>, gateway: Ipv4Addr, prefix_length: u8) -> Self {
        let bridge = switch.new_name("cloud");
        stdout_of(&mut switch.ip(&format!("link add name {bridge} type bridge")));
        stdout_of(&mut switch.ip(&format!("link set {bridge} arp off addrgenmode none up")));
        Self { switch, bridge, gateway, prefix_length, way_out: Mutex::default() }
    }

    /// While on, the gateway leads to the mirror and to public addresses, from a public address of its own.
    /// A machine still needs a default route through it.
    pub fn set_way_out(&self, open: bool) {
        let mut way_out = lock(&self.way_out);
        if open && way_out.is_none() {
            let public = self.switch.new_address();
            let cards = vec![Card::public(&self.switch, public), self.card(self.gateway)];
            *way_out = Some((Appliance::start(self.switch.clone(), cards, "gateway"), public));
        } else if let Some((gateway, public)) = way_out.take_if(|_| !open) {
            drop(gateway);
            self.switch.release_address(public);
        }
    }

    fn card(&self, address: Ipv4Addr) -> Card {
        Card::private(&self.switch, &self.bridge, address, self.prefix_length)
    }
}

impl Drop for CloudNetwork {
    fn drop(&mut self) {
        self.set_way_out(false);
        let _ = self.switch.ip(&format!("link delete {}", self.bridge)).output();
    }
}
