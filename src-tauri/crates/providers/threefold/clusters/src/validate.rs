//! The faults of a spec: those that show in what is written, then those that the Grid tells.

use keelyard_k3s::counted_pool_faults;
use keelyard_model::{ClusterSpec, Error, Result, Role, text};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::settings::{fault, in_pool, unknown_keys};
use keelyard_zos::check_token;

use crate::grid::Grid;
use crate::placement::{self, Need};
use crate::settings::{self, PoolSettings, Settings};
use crate::{ThreeFold, checks, contracts, pools};

const MAX_MACHINES: u64 = 200;
const MASTER_MEMORY_MIB: u64 = 1024;

pub async fn validate(
    provider: &ThreeFold,
    spec: &ClusterSpec,
    account: Option<&AccountFields>,
) -> Result<Vec<Error>> {
    let (settings, mut faults) = Settings::read_draft(spec);
    faults.extend(cluster_faults(spec, &settings));
    faults.extend(pool_faults(spec, &settings));
    if account.is_none() {
        faults.push(Error::invalid("The Grid needs an account.", "Add one, and name it here.").at("account"));
    }
    if !faults.is_empty() {
        return Ok(faults);
    }
    grid_faults(&provider.grid(account).await?, &settings).await
}

/// A spec does not say whether its cluster exists, perhaps under an earlier name, and one that does must not
/// be refused for what it holds already. So while the twin may have it, the plan and its check step, which
/// know what is new, are left to ask.
async fn grid_faults(grid: &Grid, settings: &Settings) -> Result<Vec<Error>> {
    let Ok(held) = contracts::list(grid).await else { return Ok(Vec::new()) };
    if held.iter().any(|contract| contract.made_as().is_some()) {
        return Ok(Vec::new());
    }
    let needs: Vec<_> = (settings.pools.iter())
        .flat_map(|pool| (0..pool.count).map(|_| Need { shape: pool.shape, node: pool.node }))
        .collect();
    let shapes: Vec<_> = needs.iter().map(|need| need.shape).collect();
    let (kyc, balance, flist, nodes) = tokio::join!(
        checks::kyc(grid),
        checks::balance(grid, &shapes),
        checks::flist(grid, settings),
        placement::place(grid, settings, &needs, &[]),
    );
    let outcomes = [kyc, balance, flist, checks::existing_network(settings, &held), nodes.map(drop)];
    // What could not be asked is no fault of the spec, and is asked again before any contract.
    Ok(outcomes.into_iter().filter_map(Result::err).filter(|error| error.field.is_some()).collect())
}

fn cluster_faults(spec: &ClusterSpec, settings: &Settings) -> Vec<Error> {
    let mut faults = unknown_keys(&spec.settings, &settings::KEYS);
    faults.extend(settings::checked(&spec.settings, settings::TOKEN, check_token).err());
    let is_set = |value: &Option<String>| value.as_ref().is_some_and(|value| !value.trim().is_empty());
    if is_set(&spec.location) {
        let action = "Use the settings country and farm, or a pool's setting node.";
        faults.push(Error::invalid("The Grid has no locations.", action).at("location"));
    }
    if is_set(&spec.version) {
        let action = "Remove it. For another version, give another flist.";
        faults.push(Error::invalid("On the Grid, the flist decides the version.", action).at("version"));
    }
    if settings.network.is_some() && settings.ip_range.is_some() {
        let action = "Remove either the range or the network.";
        faults.push(fault(settings::IP_RANGE, "An existing network has its range already.", action));
    }
    let total = |role: Option<Role>| {
        let counted = settings.pools.iter().filter(|pool| role.is_none_or(|role| role == pool.role));
        counted.map(|pool| u64::from(pool.count)).sum::<u64>()
    };
    let masters = total(Some(Role::ControlPlane));
    if masters != 1 {
        let masters = text::count(masters as usize, "control-plane machine");
        let message = format!("The spec has {masters}, and the Grid's image runs exactly one.");
        let action = "Give it one pool with the role control-plane and a count of 1.";
        faults.push(Error::invalid(message, action).at("pools"));
    }
    if total(None) > MAX_MACHINES {
        let message = format!("The spec has over {MAX_MACHINES} machines.");
        faults.push(Error::invalid(message, "Use fewer and larger ones.").at("pools"));
    }
    faults
}

fn pool_faults(spec: &ClusterSpec, settings: &Settings) -> Vec<Error> {
    let mut faults = counted_pool_faults(spec);
    for (index, (pool, read)) in spec.pools.iter().zip(&settings.pools).enumerate() {
        let mut own = unknown_keys(&pool.settings, &pools::KEYS);
        if pool.machine_type.as_ref().is_some_and(|name| !name.trim().is_empty()) {
            let action = "Give the pool the settings cores, memoryGib and diskGib instead.";
            own.push(Error::invalid("The Grid has no machine types.", action).at("machineType"));
        }
        for (key, is_set) in [("labels", !pool.labels.is_empty()), ("taints", !pool.taints.is_empty())] {
            let message = format!("The Grid's image cannot give a node {key}.");
            own.extend(is_set.then(|| Error::invalid(message, "Set them with kubectl instead.").at(key)));
        }
        own.extend(seed_fault(read, &settings.pools[..index]));
        if read.role == Role::ControlPlane {
            own.extend(master_fault(read, settings));
        }
        faults.extend(own.into_iter().map(|fault| in_pool(index, fault)));
    }
    faults
}

fn seed_fault(pool: &PoolSettings, earlier: &[PoolSettings]) -> Option<Error> {
    let seed = pool.mycelium_seed.as_ref()?;
    let (message, action) = if !pool.shape.mycelium {
        ("The pool has a mycelium seed, but mycelium is off.", "Turn it on, or remove the seed.")
    } else if pool.count > 1 {
        ("A mycelium seed is one machine's address, and the pool has several.", "Remove the seed.")
    } else if earlier.iter().any(|other| other.mycelium_seed.as_ref() == Some(seed)) {
        ("Two pools have the same mycelium seed.", "Change or remove one.")
    } else {
        return None;
    };
    Some(fault(pools::MYCELIUM_SEED, message, action))
}

fn master_fault(PoolSettings { shape, .. }: &PoolSettings, settings: &Settings) -> Option<Error> {
    if shape.memory_mib < MASTER_MEMORY_MIB {
        return Some(fault(pools::MEMORY_GIB, "The master has too little memory.", "Give it 1 GiB or more."));
    }
    let ways = [shape.public_ipv4, shape.public_ipv6, shape.planetary, shape.mycelium, settings.wireguard];
    (!ways.contains(&true)).then(|| {
        let action = "Give it a public IPv4, or turn on IPv6, mycelium, planetary or WireGuard.";
        fault(pools::PUBLIC_IPV4, "This computer would have no way to reach the master.", action)
    })
}
