use keelyard_zos::{Deployment, Mesh, Site};

use crate::support::{network_on, new_mesh, site, texts, vector};

fn of_another_tool() -> [(Site, Deployment); 2] {
    [
        (site(11, Some("203.0.113.10")), vector("network_access_node")),
        (site(12, None), vector("network_hidden_node")),
    ]
}

#[test]
fn another_tools_network_is_extended_with_its_user_kept() {
    let deployed = of_another_tool();
    let mut mesh = Mesh::rebuild(&deployed).unwrap();
    for (site, deployment) in &deployed {
        assert_eq!(deployment.updated(vec![mesh.workload(site.node_id).unwrap()]).unwrap(), None);
    }
    assert_eq!((mesh.access_node(), mesh.has_user_access(), mesh.can_remove(11)), (Some(11), false, false));

    mesh.add_node(&site(21, Some("203.0.113.21")), false).unwrap();
    mesh.grant_user_access().unwrap();
    assert_eq!(mesh.subnet(21).unwrap().to_string(), "10.20.5.0/24");
    assert!(mesh.wireguard_file().unwrap().expose().contains("Address = 100.64.20.6/32"));

    let (before, after) = (deployed[0].1.network().unwrap(), network_on(&mesh, 11));
    assert!(before.1.peers.iter().all(|peer| after.peers.contains(peer)));
    assert_eq!(mesh.workload(11).unwrap().metadata, before.0.metadata);
    assert!(!mesh.workload(21).unwrap().metadata.contains("private_key"));
    let routes = texts(&network_on(&mesh, 21).peers[0].allowed_ips);
    assert!([2, 3, 4, 6].iter().all(|subnet| routes.contains(&format!("10.20.{subnet}.0/24"))), "{routes:?}");
}

#[test]
fn our_own_network_comes_back_as_it_was() {
    let sites = [
        site(5, Some("2001:db8::1")),
        site(12, None),
        site(21, Some("203.0.113.21")),
        site(11, Some("203.0.113.10")),
    ];
    let mut mesh = new_mesh();
    mesh.grant_user_access().unwrap();
    sites.iter().for_each(|site| mesh.add_node(site, true).unwrap());
    let deployed = sites.map(|site| {
        let workloads = vec![mesh.workload(site.node_id).unwrap()];
        (site, Deployment::new(42, String::new(), workloads))
    });
    let mut rebuilt = Mesh::rebuild(&deployed).unwrap();
    rebuilt.keep_user_access_of(&mesh);
    assert_eq!(rebuilt, mesh);
}

#[test]
fn parts_that_do_not_make_one_network_are_refused() {
    let [access, hidden] = of_another_tool();
    let mut renamed = hidden.clone();
    renamed.1.workloads[0].name = "other".into();
    for (parts, why) in [
        (vec![], "no node has it"),
        (vec![hidden], "no longer has it"),
        (vec![access.clone(), renamed], "another name"),
        (vec![access.clone(), (site(13, None), access.1)], "shares its subnet"),
        (vec![(site(23, None), vector("network_light"))], "light"),
        (vec![(site(11, None), vector("k3s_master"))], "missing"),
    ] {
        let error = Mesh::rebuild(&parts).unwrap_err();
        assert!(error.message.contains(why), "{error}");
    }
}

#[test]
fn a_network_that_failed_is_sent_again_as_a_new_version() {
    let [(_, mut held), _] = of_another_tool();
    let wanted = held.workloads.clone();
    assert_eq!(held.updated(wanted.clone()).unwrap(), None);
    held.workloads[0].result.state = keelyard_zos::State::Error;
    let next = held.updated(wanted).unwrap().unwrap();
    assert_eq!((next.version, next.workloads[0].version), (held.version + 1, held.version + 1));
}
