//! Names of letters and digits: the Grid forbids hyphens, and Kubernetes underscores.

use std::collections::BTreeSet;

use keelyard_model::ClusterId;

const MAX_MACHINE: usize = 32;
const MAX_POOL: usize = 12;
const MAX_NETWORK_START: usize = 20;
const ID_DIGITS: usize = 8;

fn plain(name: &str, length: usize) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).take(length).collect::<String>().to_ascii_lowercase()
}

/// With the lowest number that is not `taken`, to which it is added.
pub fn machine(cluster: &str, pool: &str, taken: &mut BTreeSet<String>) -> String {
    let mut number = 0;
    loop {
        number += 1;
        let ending = format!("{}{number}", plain(pool, MAX_POOL));
        let name = format!("{}{ending}", plain(cluster, MAX_MACHINE - ending.len()));
        if taken.insert(name.clone()) {
            return name;
        }
    }
}

/// All of a twin's deployments on a node share its network names, so this one has part of the cluster's id.
pub fn network(cluster: &str, id: &ClusterId) -> String {
    format!("{}net{}", plain(cluster, MAX_NETWORK_START), plain(id.as_str(), ID_DIGITS))
}

pub fn is_network_of(name: &str, id: &ClusterId) -> bool {
    name.ends_with(&network("", id))
}

/// Whether a name from a node can stand in a path and on a screen.
pub fn is_legal(name: &str) -> bool {
    (1..=63).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
