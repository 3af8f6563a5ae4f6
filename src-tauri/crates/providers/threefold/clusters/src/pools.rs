//! A pool's settings: the shape of its machines, and where they go.

use std::ops::RangeInclusive;

use keelyard_model::{Error, Pool, Result, Role, text};
use keelyard_provider_kit::settings::{self as read, fault, quoted};
use keelyard_tfchain::Resources;
use keelyard_zos::{GIB, check_mycelium_seed, root_disk};
use serde_json::{Value, json};

use crate::ledger::Shape;
use crate::settings::{Faults, checked};

pub const CORES: &str = "cores";
pub const MEMORY_GIB: &str = "memoryGib";
pub const DISK_GIB: &str = "diskGib";
pub const NODE: &str = "node";
pub const PUBLIC_IPV4: &str = "publicIpv4";
pub const PUBLIC_IPV6: &str = "publicIpv6";
pub const PLANETARY: &str = "planetary";
pub const MYCELIUM: &str = "mycelium";
pub const MYCELIUM_SEED: &str = "myceliumSeed";
pub const KEYS: [&str; 9] =
    [CORES, MEMORY_GIB, DISK_GIB, NODE, PUBLIC_IPV4, PUBLIC_IPV6, PLANETARY, MYCELIUM, MYCELIUM_SEED];

/// The value of `node` that leaves the choice to Keelyard.
pub const ANY_NODE: &str = "auto";
pub const CORE_COUNTS: RangeInclusive<u32> = 1..=255;
pub const DISK_SIZES: RangeInclusive<u32> = 1..=10240;
pub const MOST_MEMORY_GIB: u32 = 1024;
const LEAST_MEMORY_MIB: u64 = 250;

pub const USUAL: Shape = Shape {
    cores: 2,
    memory_mib: 4096,
    disk_gib: 20,
    public_ipv4: false,
    public_ipv6: false,
    planetary: false,
    mycelium: false,
};

#[derive(Clone, Debug)]
pub struct PoolSettings {
    pub name: String,
    pub role: Role,
    pub count: u32,
    pub shape: Shape,
    pub node: Option<u32>,
    pub mycelium_seed: Option<String>,
}

impl PoolSettings {
    /// The faults' fields start at the pool.
    pub fn read(pool: &Pool) -> (Self, Vec<Error>) {
        let (written, mut faults) = (&pool.settings, Faults::default());
        let mycelium_seed = faults.take(mycelium_seed(written));
        let shape = Shape {
            cores: faults.take(read::number(written, CORES, CORE_COUNTS)).unwrap_or(USUAL.cores),
            memory_mib: faults.take(checked(written, MEMORY_GIB, memory_mib)).unwrap_or(USUAL.memory_mib),
            disk_gib: faults
                .take(read::number(written, DISK_GIB, DISK_SIZES))
                .map_or(USUAL.disk_gib, u64::from),
            public_ipv4: faults.take(read::switch(written, PUBLIC_IPV4)).unwrap_or(false),
            public_ipv6: faults.take(read::switch(written, PUBLIC_IPV6)).unwrap_or(false),
            planetary: faults.take(read::switch(written, PLANETARY)).unwrap_or(false),
            mycelium: faults.take(read::switch(written, MYCELIUM)).unwrap_or(mycelium_seed.is_some()),
        };
        let node = faults.take(checked(written, NODE, node)).flatten();
        let (name, role, count) = (pool.name.clone(), pool.role, pool.count.unwrap_or(0));
        (Self { name, role, count, shape, node, mycelium_seed }, faults.0)
    }
}

/// Other tools make machines of half a GiB, so it takes fractions.
fn memory_mib(written: &str) -> Result<u64> {
    let fits = |mib: &f64| (LEAST_MEMORY_MIB as f64..=f64::from(MOST_MEMORY_GIB * 1024)).contains(mib);
    let mib = written.parse::<f64>().ok().map(|gib| (gib * 1024.0).round()).filter(fits);
    mib.map(|mib| mib as u64).ok_or_else(|| {
        let message = format!("The setting {MEMORY_GIB} cannot be {}.", quoted(written));
        Error::invalid(message, format!("Write a number from 0.25 to {MOST_MEMORY_GIB}."))
    })
}

fn node(written: &str) -> Result<Option<u32>> {
    match written.parse() {
        Ok(id @ 1..) => Ok(Some(id)),
        _ if written.eq_ignore_ascii_case(ANY_NODE) => Ok(None),
        _ => Err(Error::invalid(
            format!("{} is no node's id.", quoted(written)),
            "Write its number, or remove the setting to let Keelyard pick.",
        )),
    }
}

fn mycelium_seed(written: &read::Settings) -> Result<Option<String>> {
    // YAML drops a number's leading zeros, and reads an "e" as an exponent.
    if written.get(MYCELIUM_SEED).is_some_and(Value::is_number) {
        return Err(fault(MYCELIUM_SEED, "The mycelium seed was read as a number.", "Put it in quotes."));
    }
    checked(written, MYCELIUM_SEED, |seed| {
        let seed = seed.to_ascii_lowercase();
        check_mycelium_seed(&seed).map(|()| seed)
    })
}

/// What a spec without pools gets.
pub fn usual() -> Vec<Pool> {
    vec![
        pool_of("master", Role::ControlPlane, 1, Shape { public_ipv4: true, ..USUAL }, None),
        pool_of("workers", Role::Worker, 2, USUAL, None),
    ]
}

/// The pool that reads as these values.
pub fn pool_of(name: &str, role: Role, count: u32, shape: Shape, node: Option<u32>) -> Pool {
    let memory = match shape.memory_mib.is_multiple_of(1024) {
        true => json!(shape.memory_mib / 1024),
        false => json!(shape.memory_gib()),
    };
    let sizes = [(CORES, json!(shape.cores)), (MEMORY_GIB, memory), (DISK_GIB, json!(shape.disk_gib))];
    let switches = [
        (PUBLIC_IPV4, shape.public_ipv4),
        (PUBLIC_IPV6, shape.public_ipv6),
        (PLANETARY, shape.planetary),
        (MYCELIUM, shape.mycelium),
    ];
    let settings = (sizes.into_iter())
        .chain(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(key, is_on)| (key, json!(is_on))))
        .chain(node.map(|id| (NODE, json!(id))))
        .map(|(key, value)| (key.to_owned(), value));
    Pool { name: name.into(), role, count: Some(count), settings: settings.collect(), ..Pool::default() }
}

impl Shape {
    fn memory_gib(&self) -> f64 {
        self.memory_mib as f64 / 1024.0
    }

    pub fn describe(&self) -> String {
        let memory = (self.memory_gib() * 100.0).round() / 100.0;
        format!("{}, {memory} GiB, {} GiB disk", text::count(self.cores as usize, "core"), self.disk_gib)
    }

    /// What a machine takes from its node and is billed for, with its root disk.
    pub fn resources(&self) -> Resources {
        let memory_bytes = self.memory_mib.saturating_mul(1 << 20);
        let root = root_disk(u8::try_from(self.cores).unwrap_or(u8::MAX), memory_bytes);
        Resources {
            cores: self.cores,
            memory_bytes,
            ssd_bytes: self.disk_gib.saturating_mul(GIB).saturating_add(root),
            hdd_bytes: 0,
            public_ipv4s: self.public_ipv4.into(),
        }
    }
}
