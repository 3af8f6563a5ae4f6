use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock};

use keelyard_model::Secret;
use keelyard_tfchain::{Identity, KeyType};
use keelyard_zos::{Cidr, Data, Deployment, GIB, K3sMachine, Mesh, Network, Site, WireGuardKey};
use serde_json::Value;

pub const TOKEN: &str = "testToken123";
pub const SSH_KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

pub static VECTORS: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../../../../tests/vectors/threefold.json")).unwrap()
});

pub fn cases(group: &str) -> &'static [Value] {
    let cases = VECTORS[group]["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    cases
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(text(value)).unwrap()
}

/// "user" or "node".
pub fn identity(role: &str, key_type: KeyType) -> Arc<Identity> {
    let case = cases("identities").iter().find(|case| case["role"] == role).unwrap();
    Identity::parse(text(&case["mini_secret"]), key_type).unwrap()
}

pub fn vector_json(name: &str) -> Value {
    cases("deployments").iter().find(|case| case["name"] == name).unwrap()["deployment"].clone()
}

pub fn vector(name: &str) -> Deployment {
    serde_json::from_value(vector_json(name)).unwrap()
}

/// As in the vector `k3s_master`.
pub fn master() -> K3sMachine {
    K3sMachine {
        name: "master".into(),
        flist: "https://hub.grid.tf/tf-official-apps/threefolddev-k3s-v1.31.0.flist".into(),
        cores: 2,
        memory: 4 * GIB,
        disk: 20 * GIB,
        network: "demonet".into(),
        ip: Ipv4Addr::new(10, 20, 3, 2),
        public_ipv4: true,
        public_ipv6: false,
        planetary: false,
        mycelium_seed: Some("0A0B0C0D0E0F".into()),
        ssh_keys: vec![format!("{SSH_KEY} laptop,K3S_URL=x\n")],
        token: Secret::new(TOKEN),
        server: None,
    }
}

pub fn site(node_id: u32, endpoint: Option<&str>) -> Site {
    Site { node_id, endpoint: endpoint.map(|address| address.parse().unwrap()), used_ports: Vec::new() }
}

pub fn new_mesh() -> Mesh {
    Mesh::new("demonet", "10.20.0.0/16".parse().unwrap())
}

pub fn network_on(mesh: &Mesh, node: u32) -> Network {
    let Data::Network(network) = mesh.workload(node).unwrap().data else { panic!("not a network") };
    network
}

pub fn public_key(network: &Network) -> String {
    WireGuardKey::parse(&network.wireguard_private_key).unwrap().public().unwrap()
}

pub fn texts(ranges: &[Cidr]) -> Vec<String> {
    ranges.iter().map(Cidr::to_string).collect()
}
