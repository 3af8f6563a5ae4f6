//! Node names. They come from a machine's address, so moving it in the spec does not rename it.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use keelyard_k3s::{Host, Slot};
use keelyard_model::{ClusterSpec, Result};
use keelyard_ssh::Address;
use sha2::{Digest, Sha256};

use super::spec;

const MAX_LABEL: usize = 63;
const HASH_BYTES: usize = 5;

pub fn slots(spec: &ClusterSpec, held: &[Host]) -> Result<Vec<Slot>> {
    let jump = spec::jump_host(spec)?;
    let held_names: HashMap<_, _> = held.iter().map(|host| (&host.id, &host.slot.name)).collect();
    let mut taken: HashSet<_> = held.iter().map(|host| host.slot.name.clone()).collect();
    let mut slots = Vec::new();
    for pool in &spec.pools {
        for host in spec::pool_hosts(pool) {
            let host = host?;
            let name = match held_names.get(&spec::place(&host)) {
                Some(name) => (*name).clone(),
                None => new_name(&host, &taken),
            };
            taken.insert(name.clone());
            let request = spec::write_request(&host, jump.as_ref());
            slots.push(Slot { name, pool: pool.name.clone(), role: pool.role, request });
        }
    }
    Ok(slots)
}

/// `node-10-0-0-1` or `db-example-com-2222`, with a hash where that is taken or too long.
fn new_name(host: &Address, taken: &HashSet<String>) -> String {
    let place = spec::place(host);
    let words = place.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let needs_prefix =
        host.host.parse::<IpAddr>().is_ok() || !place.starts_with(|c: char| c.is_ascii_alphabetic());
    let plain = needs_prefix.then_some("node").into_iter().chain(words).collect::<Vec<_>>().join("-");
    let stem = plain[..plain.len().min(MAX_LABEL - 1 - 2 * HASH_BYTES)].trim_end_matches('-');
    let (mut name, mut digest) = (plain.clone(), Sha256::digest(&place));
    while name.len() > MAX_LABEL || taken.contains(&name) {
        name = format!("{stem}-{}", hex::encode(&digest[..HASH_BYTES]));
        digest = Sha256::digest(digest);
    }
    name
}
