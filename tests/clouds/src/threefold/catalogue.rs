//! The farms, nodes and twins that every simulated grid starts with.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Ipv6Addr};

use super::chain::{self, Chain, Farm, KeyType, PublicConfig, PublicIp, Signer, TFT, Twin};
use super::rmb::{E2eKey, sha256};
use super::zos::{Capacity, GIB, Host};
use crate::Metal;

/// The public development phrase of Substrate.
pub const MNEMONIC: &str = "bottom drive obey lake curtain smoke basket hold race lonely fit walk";
/// The mini secret of `MNEMONIC`.
pub const SEED_HEX: &str = "fac7959dbfe72f052e5a0c3c8d6530f202b02fd8f9f5ca3580ec8deb7797479e";
pub const FLIST_PATH: &str = "/tf-official-apps/threefolddev-k3s-v1.31.0.flist";
pub const FLIST_MD5: &str = "f25c9e75e8df3b4fab3ee4de25fa5e17";

pub(super) const RELAY_HOST: &str = "127.0.0.1";
const FARMER: u32 = 1;

/// Node ids. The first digit is the farm.
pub mod node {
    pub const ACCESS: u32 = 11;
    pub const HIDDEN: u32 = 12;
    pub const NEARLY_FULL: u32 = 13;
    pub const SECOND_ACCESS: u32 = 21;
    /// Reachable from outside by IPv6 only.
    pub const IPV6_ONLY: u32 = 22;
    pub const LIGHT: u32 = 23;
    /// An access node whose farm has no addresses for machines.
    pub const NO_FREE_IPS: u32 = 31;
    pub const STANDBY: u32 = 32;
    pub const DOWN: u32 = 33;
}

/// Name, country, city and the number of public addresses.
const FARMS: [(&str, &str, &str, u8); 3] = [
    ("scheldt", "Belgium", "Ghent", 8),
    ("danube", "Austria", "Vienna", 4),
    ("saimaa", "Finland", "Mikkeli", 0),
];

/// With the last byte of an access node's address.
const NODES: [(u32, Option<u8>); 9] = [
    (node::ACCESS, Some(10)),
    (node::HIDDEN, None),
    (node::NEARLY_FULL, None),
    (node::SECOND_ACCESS, Some(20)),
    (node::IPV6_ONLY, None),
    (node::LIGHT, None),
    (node::NO_FREE_IPS, Some(30)),
    (node::STANDBY, None),
    (node::DOWN, None),
];

pub(super) fn user_secret() -> [u8; 32] {
    hex::FromHex::from_hex(SEED_HEX).expect("32 bytes of hex")
}

pub(super) fn user_twin(key_type: KeyType) -> u32 {
    match key_type {
        KeyType::Sr25519 => 42,
        KeyType::Ed25519 => 43,
    }
}

pub(super) fn node_twin(node_id: u32) -> u32 {
    100 + node_id
}

pub(super) fn put_twins(chain: &Chain) {
    let pk = E2eKey::new(user_secret()).public();
    for key_type in [KeyType::Sr25519, KeyType::Ed25519] {
        let account = Signer::new(key_type, user_secret()).account();
        let relay = Some(RELAY_HOST.to_owned());
        chain.put_twin(Twin { id: user_twin(key_type), account, relay, pk: Some(pk.clone()) });
        chain.set_balance(account, 10_000 * TFT);
    }
    let account = Signer::new(KeyType::Ed25519, sha256(b"farmer")).account();
    chain.put_twin(Twin { id: FARMER, account, relay: None, pk: None });
}

/// Returns the farms' addresses. Without metal they are multicast: the kernel refuses TCP to them, so no
/// packet leaves.
pub(super) fn put_farms(chain: &Chain, metal: Option<&dyn Metal>) -> Vec<Ipv4Addr> {
    let mut all = Vec::new();
    for (id, (name, _, _, count)) in (1_u8..).zip(FARMS) {
        let address = |n| metal.map_or(Ipv4Addr::new(239, 255, id, n + 2), Metal::public_address);
        let addresses: Vec<_> = (0..count).map(address).collect();
        let ips = addresses.iter().map(|address| {
            let [a, b, c, _] = address.octets();
            PublicIp { ip: format!("{address}/24"), gateway: format!("{a}.{b}.{c}.1"), contract: 0 }
        });
        let ips = ips.collect();
        chain.put_farm(Farm { id: id.into(), name: name.to_owned(), twin: FARMER, dedicated: false, ips });
        all.extend(addresses);
    }
    all
}

pub(super) fn put_nodes(chain: &Chain) -> BTreeMap<u32, Host> {
    NODES.into_iter().map(|(id, access)| (id, put_node(chain, id, access))).collect()
}

fn put_node(chain: &Chain, id: u32, access: Option<u8>) -> Host {
    let mut host = Host::new(id, node_twin(id), sha256(format!("node {id}").as_bytes()));
    host.ipv4 = access.map(|last| Ipv4Addr::new(203, 0, 113, last));
    host.ipv6 = (id != node::HIDDEN).then(|| Ipv6Addr::new(0x2001, 0xdb8, id as u16, 0, 0, 0, 0, 2));
    host.light = id == node::LIGHT;
    host.online = ![node::STANDBY, node::DOWN].contains(&id);
    host.total = Capacity { cores: 16, memory: 64 * GIB, ssd: 1000 * GIB };
    host.taken = match id {
        node::NEARLY_FULL => Capacity { cores: 15, memory: 63 * GIB, ssd: 992 * GIB },
        _ => Capacity { cores: 0, memory: 6 * GIB, ssd: 20 * GIB },
    };

    let (relay, pk) = (Some(RELAY_HOST.to_owned()), Some(host.e2e.public()));
    chain.put_twin(Twin { id: host.twin, account: host.signer.account(), relay, pk });
    let farm = id / 10;
    let (_, country, city, _) = FARMS[farm as usize - 1];
    chain.put_node(chain::Node {
        id,
        farm,
        twin: host.twin,
        cru: host.total.cores,
        mru: host.total.memory,
        sru: host.total.ssd,
        country: country.to_owned(),
        city: city.to_owned(),
        public_config: host.ipv4.map(|ipv4| PublicConfig {
            ipv4: format!("{ipv4}/24"),
            gw4: "203.0.113.1".to_owned(),
            ipv6: host.ipv6.map(|ipv6| (format!("{ipv6}/64"), format!("2001:db8:{id:x}::1"))),
            domain: None,
        }),
        certified: id == node::SECOND_ACCESS,
        standby: id == node::STANDBY,
        ..chain::Node::default()
    });
    host
}
