//! Makes, powers and removes in-process machines as the simulator says.

mod cabling;

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use cabling::Cabling;
pub use cabling::allows;
use keelyard_clouds::{Architecture, Metal, Power, ServerPlan, Topology};
use serde_json::Value;
use tokio::time::Instant;

use crate::machines::{Keys, Machine, Machines, PRIVATE_INTERFACE};

/// Where this computer is at first.
pub const HOME: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 7);
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);

pub struct Plant {
    machines: Machines,
    until_power: Duration,
    boot: Duration,
    floor: Mutex<Floor>,
}

struct Floor {
    cabling: Cabling,
    addresses: u32,
    peak: usize,
    built: BTreeMap<u64, Built>,
}

struct Built {
    has_default_route: bool,
    /// Until it is first switched on, which the simulator tells only when it is next asked.
    first_boot_ends: Option<Instant>,
}

impl Plant {
    pub fn new(machines: Machines, until_power: Duration, boot: Duration) -> Self {
        let cabling = Cabling { topology: Topology::default(), computer: HOME, names: BTreeMap::new() };
        machines.state().wiring = Some(Box::new(cabling.clone()));
        let floor = Mutex::new(Floor { cabling, addresses: 0, peak: 0, built: BTreeMap::new() });
        Self { machines, until_power, boot, floor }
    }

    pub fn rewire(&self, edit: impl FnOnce(&mut Cabling)) {
        let cabling = &mut self.floor().cabling;
        edit(cabling);
        self.machines.state().wiring = Some(Box::new(cabling.clone()));
    }

    pub fn take_peak(&self) -> usize {
        let floor = &mut *self.floor();
        std::mem::replace(&mut floor.peak, floor.cabling.topology.servers.len())
    }

    fn floor(&self) -> MutexGuard<'_, Floor> {
        self.floor.lock().unwrap()
    }
}

impl Metal for Plant {
    fn sync(&self, world: &Topology) {
        let (floor, state) = (&mut *self.floor(), &mut *self.machines.state());
        floor.cabling.topology = world.clone();
        floor.peak = floor.peak.max(world.servers.len());
        state.wiring = Some(Box::new(floor.cabling.clone()));
        state.machines.retain(|key, _| world.servers.iter().any(|server| key.parse() == Ok(server.id)));
        for server in &world.servers {
            let key = server.id.to_string();
            let built = floor.built.entry(server.id).or_insert_with(|| {
                let config: Value = serde_saphyr::from_str(&server.user_data).unwrap_or_default();
                let machine = first_boot(server, &config, state.next_serial());
                state.machines.insert(key.clone(), machine);
                Built {
                    has_default_route: config["bootcmd"].to_string().contains("default"),
                    first_boot_ends: Some(Instant::now() + self.until_power + self.boot),
                }
            });
            let machine = state.machines.get_mut(&key).unwrap();
            machine.hardware = hardware(server);
            machine.is_cut_off_from_internet = server.public_ip.is_none()
                && !(built.has_default_route && floor.cabling.gateway_of(server).is_some());
            let was_off = std::mem::replace(&mut machine.is_off, server.power == Power::Off);
            if was_off && !machine.is_off {
                let first = built.first_boot_ends.take();
                machine.booted_at = first.or(Some(Instant::now() + self.boot));
                if first.is_none() {
                    state.reboot(&key);
                }
            }
        }
    }

    fn public_address(&self) -> Ipv4Addr {
        let addresses = &mut self.floor().addresses;
        *addresses += 1;
        Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + *addresses)
    }

    /// As at a cloud, "running" says nothing about sshd.
    fn is_up(&self, _: u64) -> bool {
        true
    }
}

/// As on Ubuntu's cloud images, root takes no key unless the user data says so.
pub fn run_cloud_init(server: &mut ServerPlan) {
    let entry = |key: &str| {
        let mut lines = server.user_data.lines();
        lines.find_map(|line| serde_json::from_str(line.strip_prefix(key)?).ok()).unwrap_or(Value::Null)
    };
    let (further, is_open) = (entry("ssh_authorized_keys: "), entry("disable_root: ") == false);
    server
        .authorized_keys
        .extend(further.as_array().into_iter().flatten().filter_map(Value::as_str).map(Into::into));
    server.authorized_keys.retain(|_| is_open);
}

fn first_boot(server: &ServerPlan, config: &Value, serial: usize) -> Machine {
    let half = |name: &str| config.get("ssh_keys")?[name].as_str();
    let host = match half("ed25519_private").zip(half("ed25519_public")) {
        Some((private, public)) if server.user_data.starts_with("#cloud-config\n") => {
            assert!(Keys::is_pair(private, public), "{}: the host key's halves do not match", server.name);
            public.into()
        }
        _ => Keys::invent(serial),
    };
    let keys = Keys { host, staged: None, authorized: server.authorized_keys.clone() };
    Machine { keys: Some(keys), is_off: true, ..Machine::bare(serial) }
}

fn hardware(server: &ServerPlan) -> Vec<String> {
    let architecture = if server.architecture == Architecture::Arm { "aarch64" } else { "x86_64" };
    let interfaces = [(server.public_ip, "eth0"), (server.private_ip, PRIVATE_INTERFACE)];
    let interfaces =
        interfaces.into_iter().filter_map(|(ip, name)| Some(format!("interface={} {name}", ip?)));
    interfaces
        .chain([format!("architecture={architecture}"), format!("memory={}", server.memory_mib * 1000)])
        .collect()
}
