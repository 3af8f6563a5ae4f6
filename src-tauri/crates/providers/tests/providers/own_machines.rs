//! What the provider `ssh` makes of a spec. The command line's `machines` tests drive it against machines.

use std::collections::HashSet;

use keelyard_k3s::{Holdings, Host, Slot, Supplier};
use keelyard_model::{ClusterSpec, Pool};
use keelyard_providers::ssh::OwnMachines;

fn slots(hosts: &[&str], held: &Holdings) -> Vec<Slot> {
    let pool = Pool {
        name: "all".into(),
        hosts: hosts.iter().map(|&host| host.into()).collect(),
        ..Pool::default()
    };
    let spec = ClusterSpec { pools: vec![pool], ..ClusterSpec::new("lab", "ssh") };
    OwnMachines::default().wanted(&spec, held).unwrap()
}

fn names(hosts: &[&str], held: &Holdings) -> Vec<String> {
    slots(hosts, held).into_iter().map(|slot| slot.name).collect()
}

#[test]
fn node_names_come_from_host_and_port() {
    let hosts = ["ops@10.0.0.1", "10.0.0.1:2222", "DB_1.example.com", "2001:db8::1", "1e3"];
    let expected = ["node-10-0-0-1", "node-10-0-0-1-2222", "db-1-example-com", "node-2001-db8-1", "node-1e3"];
    assert_eq!(names(&hosts, &Holdings::default()), expected);
}

#[test]
fn a_held_machine_keeps_its_name_from_a_lookalike() {
    let slot = slots(&["a.b"], &Holdings::default()).remove(0);
    let host = Host { slot, id: "a.b".into(), address: "a.b".into(), private_address: None, billed: false };
    let held = Holdings { machines: vec![host], ..Holdings::default() };
    let both = names(&["a-b", "other@A.B"], &held);
    assert!(both[0].starts_with("a-b-") && both[1] == "a-b", "{both:?}");
    assert_eq!(names(&["a-b"], &held), both[..1]);
}

#[test]
fn node_names_are_always_distinct_dns_labels() {
    let mut random = fastrand::Rng::with_seed(6);
    let pieces = ["a", "_", "7a", "a-", "a.a", "a-a", &format!("{}.a", "x".repeat(24))];
    let mut host =
        || (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    let hosts: HashSet<_> = (0..2_000).map(|_| host()).collect();
    let names = names(&hosts.iter().map(String::as_str).collect::<Vec<_>>(), &Holdings::default());
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), hosts.len());
    for name in names {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        assert!((1..=63).contains(&name.len()) && name.chars().all(is_allowed), "{name}");
        assert_eq!(name.trim_matches('-'), name);
    }
}
