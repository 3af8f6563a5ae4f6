//! A network card, and the port on the switch that it is plugged into.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::switch::Switch;

pub(super) struct Card {
    pub(super) address: Ipv4Addr,
    port: String,
    description: Value,
}

impl Card {
    /// On the bridge that the host and the mirror are on.
    pub(super) fn public(switch: &Switch, address: Ipv4Addr) -> Self {
        let port = switch.new_name("port");
        let description = json!({
            "name": "eth0", "mac": mac("02", address), "mtu": 1500, "address": format!("{address}/24"),
            "gateway": switch.address(), "bridge": "switch", "port": port,
        });
        Self { address, port, description }
    }

    pub(super) fn private(switch: &Switch, bridge: &str, address: Ipv4Addr, prefix_length: u8) -> Self {
        let port = switch.new_name("port");
        let description = json!({
            "name": "enp7s0", "mac": mac("86", address), "mtu": 1450,
            "address": format!("{address}/{prefix_length}"), "gateway": null, "bridge": bridge, "port": port,
        });
        Self { address, port, description }
    }

    pub(super) fn rename(&mut self, name: &str) {
        self.description["name"] = name.into();
    }

    /// As `python/lan/cards.py` takes them.
    pub(super) fn describe(cards: &[Self]) -> Value {
        cards.iter().map(|card| card.description.clone()).collect()
    }

    pub(super) fn unplug(&self, switch: &Switch) {
        // The link is gone already if the machine shut itself down.
        let _ = switch.ip(&format!("link delete {}", self.port)).output();
    }
}

/// It follows from the address, so that neighbours' caches stay right when an address is used again.
fn mac(first_byte: &str, address: Ipv4Addr) -> String {
    let [a, b, c, d] = address.octets();
    format!("{first_byte}:00:{a:02x}:{b:02x}:{c:02x}:{d:02x}")
}
