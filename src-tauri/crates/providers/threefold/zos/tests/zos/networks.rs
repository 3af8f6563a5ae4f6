use std::collections::{BTreeMap, HashSet};
use std::net::Ipv4Addr;

use fastrand::Rng;
use keelyard_model::ErrorCode;
use keelyard_zos::{Mesh, Network, Site, WireGuardKey, is_public, parse_ip_range, tunnel_address};

use crate::support::{VECTORS, network_on, new_mesh, public_key, site, text, texts};

#[test]
fn keys_and_tunnel_addresses_match_the_official_client() {
    for case in VECTORS["wireguard"]["keys"].as_array().unwrap() {
        assert_eq!(WireGuardKey::parse(text(&case["private"])).unwrap().public().unwrap(), case["public"]);
    }
    for case in VECTORS["wireguard"]["routing_ip"].as_array().unwrap() {
        assert_eq!(tunnel_address(text(&case["subnet"]).parse().unwrap()).to_string(), case["ip"]);
    }
}

#[test]
fn ranges_and_endpoints_are_judged() {
    assert!(
        ["10.20.0.0/16", "172.16.0.0/16", "192.168.0.0/16"].iter().all(|range| parse_ip_range(range).is_ok())
    );
    for range in
        ["", "10.20.0.0/24", "10.20.1.0/16", "8.8.0.0/16", "10.42.0.0/16", "10.43.0.0/16", "fd00::/16"]
    {
        assert!(parse_ip_range(range).is_err(), "{range}");
    }
    assert!(["203.0.113.1", "2001:db8::1"].iter().all(|address| is_public(address.parse().unwrap())));
    for address in ["192.168.1.2", "100.70.0.1", "127.0.0.1", "0.0.0.0", "fe80::1", "fd00::1", "300::1"] {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn hidden_nodes_and_the_user_go_through_the_access_node() {
    let mut mesh = new_mesh();
    mesh.grant_user_access().unwrap();
    mesh.add_node(&site(12, None), false).unwrap();
    mesh.add_node(&site(22, Some("2001:db8::1")), false).unwrap();
    assert!(mesh.lacks_access_node() && mesh.workload(12).is_err() && mesh.wireguard_file().is_none());
    mesh.add_node(&site(11, Some("203.0.113.10")), true).unwrap();

    let [access, hidden, other] = [11, 12, 22].map(|node| network_on(&mesh, node));
    let endpoint = format!("203.0.113.10:{}", access.wireguard_listen_port);
    let peers = |network: &Network| -> Vec<String> {
        network
            .peers
            .iter()
            .map(|peer| format!("{} at {}", texts(&peer.allowed_ips).join(" "), peer.endpoint))
            .collect()
    };
    assert_eq!(peers(&hidden), [format!("10.20.0.0/16 100.64.0.0/16 at {endpoint}")]);
    let behind = "10.20.3.0/24 100.64.20.3/32 10.20.2.0/24 100.64.20.2/32";
    assert_eq!(peers(&other), [format!("10.20.5.0/24 100.64.20.5/32 {behind} at {endpoint}")]);
    let direct = format!("10.20.4.0/24 100.64.20.4/32 at [2001:db8::1]:{}", other.wireguard_listen_port);
    assert_eq!(
        peers(&access),
        [&direct, "10.20.2.0/24 100.64.20.2/32 at ", "10.20.3.0/24 100.64.20.3/32 at "]
    );
    assert!(access.mycelium.is_some() && hidden.mycelium.is_none());

    let file = mesh.wireguard_file().unwrap();
    let value = |key: &str| {
        file.expose().lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = ")).unwrap()
    };
    assert_eq!([value("Address"), value("Endpoint")], ["100.64.20.2/32", &endpoint]);
    assert_eq!(value("PublicKey"), public_key(&access));
    let private = value("PrivateKey");
    assert_eq!(WireGuardKey::parse(private).unwrap().public().unwrap(), access.peers[1].wireguard_public_key);
    let on_nodes = serde_json::to_string(&[11, 12, 22].map(|node| mesh.workload(node).unwrap())).unwrap();
    assert!(!on_nodes.contains(private));
    assert!(
        !format!("{mesh:?}").contains(private)
            && !format!("{mesh:?}").contains(&access.wireguard_private_key)
    );

    assert!(!mesh.can_remove(11) && mesh.remove_node(11).is_err());
    mesh.forget_node(11);
    assert!(mesh.lacks_access_node());
}

#[test]
fn ports_addresses_and_subnets_run_out_with_an_error() {
    let mut mesh = new_mesh();
    let crowded = Site { used_ports: (1024..1100).collect(), ..site(1, Some("203.0.113.1")) };
    mesh.add_node(&crowded, false).unwrap();
    let port = network_on(&mesh, 1).wireguard_listen_port;
    assert!((1100..=32767).contains(&port));
    mesh.avoid_used_port(&Site { used_ports: vec![port], ..crowded }).unwrap();
    assert_ne!(network_on(&mesh, 1).wireguard_listen_port, port);

    let taken = [Ipv4Addr::new(10, 20, 2, 3)];
    let hosts: Vec<_> =
        (0..252).map(|n| mesh.assign_host(1, &format!("m{n}"), &taken).unwrap().octets()[3]).collect();
    assert_eq!(hosts, [2].into_iter().chain(4..=254).collect::<Vec<u8>>());
    assert_eq!(mesh.assign_host(1, "last", &taken).unwrap_err().code, ErrorCode::Quota);

    (2..=253).for_each(|node| mesh.add_node(&site(node, None), false).unwrap());
    assert_eq!(mesh.subnet(253).unwrap().to_string(), "10.20.254.0/24");
    assert_eq!(mesh.add_node(&site(254, None), false).unwrap_err().code, ErrorCode::Quota);
}

/// Follows the allowed ranges from node to node, as WireGuard would.
fn assert_all_reach_each_other(networks: &BTreeMap<u32, Network>) {
    let by_key: BTreeMap<_, _> = networks.values().map(|network| (public_key(network), network)).collect();
    for (from, to) in networks.values().flat_map(|from| networks.values().map(move |to| (from, to))) {
        let (mut at, target) = (from, to.subnet.unwrap().0);
        for _ in 0..2 {
            if at.subnet != to.subnet {
                let next: Vec<_> = at
                    .peers
                    .iter()
                    .filter(|peer| peer.allowed_ips.iter().any(|range| range.0.contains(&target)))
                    .collect();
                assert_eq!(next.len(), 1);
                at = by_key[&next[0].wireguard_public_key];
            }
        }
        assert_eq!(at.subnet, to.subnet);
    }
}

#[test]
fn nothing_moves_while_nodes_and_machines_come_and_go() {
    for seed in 0..25 {
        let (mut random, mut mesh) = (Rng::with_seed(seed), new_mesh());
        if random.bool() {
            mesh.grant_user_access().unwrap();
        }
        let (mut parts, mut hosts, mut first_file) = (BTreeMap::new(), BTreeMap::new(), None);
        for step in 0..40 {
            let node = random.u32(1..=7);
            if random.u8(..5) < 3 {
                let endpoint = [None, Some("203.0.113.1"), Some("2001:db8::1")][node as usize % 3];
                mesh.add_node(&site(node, endpoint), true).unwrap();
                if mesh.lacks_access_node() {
                    mesh.add_node(&site(100, Some("203.0.113.100")), true).unwrap();
                }
                let name = format!("m{step}");
                hosts.insert(name.clone(), (node, mesh.assign_host(node, &name, &[]).unwrap()));
            } else {
                hosts.extract_if(.., |_, (on, _)| *on == node).for_each(|(name, _)| mesh.release_host(&name));
                if mesh.can_remove(node) {
                    mesh.remove_node(node).unwrap();
                    parts.remove(&node);
                }
            }
            mesh = serde_json::from_str::<Mesh>(&serde_json::to_string(&mesh).unwrap()).unwrap();

            let networks: BTreeMap<_, _> =
                mesh.node_ids().into_iter().map(|id| (id, network_on(&mesh, id))).collect();
            assert_all_reach_each_other(&networks);
            for (id, network) in networks {
                let own = Network { peers: Vec::new(), ..network };
                assert!(*parts.entry(id).or_insert(own.clone()) == own, "seed {seed}, node {id}");
            }
            for (name, (node, address)) in &hosts {
                assert_eq!(mesh.assign_host(*node, name, &[]).unwrap(), *address, "seed {seed}");
                assert!(mesh.subnet(*node).unwrap().contains(address));
            }
            assert_eq!(hosts.values().map(|(_, address)| address).collect::<HashSet<_>>().len(), hosts.len());
            let file = mesh.wireguard_file().map(|file| file.expose().to_owned());
            assert!(parts.is_empty() || first_file.is_none() || file == first_file, "seed {seed}");
            first_file = file;
        }
    }
}
