//! A spec's faults. What the cluster already has is never one, even if SKE no longer offers it.

use keelyard_k3s::marks::{Taint, is_dns_label, is_key, is_value};
use keelyard_model::{ClusterSpec, Error, Pool, Result, Role};
use keelyard_provider_kit::settings::{self as read, fault, in_pool, quoted};

use crate::catalogue::{Catalogue, use_one_of};
use crate::cluster::{Cluster, NodePool};
use crate::settings::{self, CLUSTER_NAME, DISK_TYPE, PoolSettings, ZONES};

const MAX_NAME: usize = 11;
const MAX_POOL_NAME: usize = 15;
const MAX_POOLS: usize = 50;
const MAX_NODES: u32 = 1000;

pub fn is_cluster_name(name: &str) -> bool {
    name.len() <= MAX_NAME && is_dns_label(name)
}

/// Without a catalogue, what SKE offers is not checked.
pub fn faults(spec: &ClusterSpec, cluster: Option<&Cluster>, catalogue: Option<&Catalogue>) -> Vec<Error> {
    let checks = [
        name(spec),
        version(spec, cluster, catalogue),
        location(spec, cluster, catalogue),
        settings::allowed_ranges(spec).map(drop),
        all_pools(spec, cluster),
    ];
    let mut faults: Vec<_> = checks.into_iter().filter_map(Result::err).collect();
    faults.extend(read::unknown_keys(&spec.settings, &settings::KEYS));
    for (index, pool) in spec.pools.iter().enumerate().take(MAX_POOLS) {
        let now = cluster.and_then(|cluster| cluster.pool(&pool.name));
        let checks = [
            pool_name(pool, &spec.pools[..index], now),
            kind(pool),
            size(pool, now),
            machine_type(pool, now, catalogue),
            labels(pool, now),
            taints(pool, now),
            pool_settings(pool, now, catalogue),
        ];
        let unknown = read::unknown_keys(&pool.settings, &settings::POOL_KEYS);
        faults.extend(checks.into_iter().filter_map(Result::err).chain(unknown).map(|it| in_pool(index, it)));
    }
    faults
}

fn refuse(field: &str, message: impl Into<String>, action: impl Into<String>) -> Result<()> {
    Err(Error::invalid(message, action).at(field))
}

fn offered(field: &str, what: &str, wanted: &str, offers: Option<Vec<&str>>) -> Result<()> {
    match offers.filter(|offers| !offers.contains(&wanted)) {
        Some(offers) => {
            refuse(field, format!("SKE has no {what} {} here.", quoted(wanted)), use_one_of(&offers))
        }
        None => Ok(()),
    }
}

fn name(spec: &ClusterSpec) -> Result<()> {
    let rule = "up to 11 lower-case letters, digits and inner hyphens";
    match read::word(&spec.settings, CLUSTER_NAME)? {
        Some(name) if !is_cluster_name(&name) => Err(fault(
            CLUSTER_NAME,
            format!("SKE takes no name like {}.", quoted(&name)),
            format!("Use {rule}."),
        )),
        // Any other fault of the name is one for every provider.
        None if spec.name.len() > MAX_NAME => refuse(
            "name",
            "A name in SKE has 11 characters at most.",
            "Shorten it, or give its name in SKE as settings.clusterName.",
        ),
        _ => Ok(()),
    }
}

fn version(spec: &ClusterSpec, cluster: Option<&Cluster>, catalogue: Option<&Catalogue>) -> Result<()> {
    let wanted = settings::version(spec)?;
    if let Some(running) = cluster.and_then(Cluster::version) {
        let Some(wanted) = wanted.filter(|wanted| *wanted > running) else { return Ok(()) };
        if wanted.minor() > running.next_minor() {
            let message = format!("The cluster runs {running}, and cannot skip a minor version.");
            return refuse("version", message, format!("Upgrade to {} first.", running.next_minor()));
        }
    }
    catalogue.map_or(Ok(()), |catalogue| catalogue.version(wanted).map(drop))
}

/// It is the zone of each new pool that names none.
fn location(spec: &ClusterSpec, cluster: Option<&Cluster>, catalogue: Option<&Catalogue>) -> Result<()> {
    let is_new = |pool: &&Pool| cluster.is_none_or(|cluster| cluster.pool(&pool.name).is_none());
    let has_no_zone = |pool: &Pool| PoolSettings::of(pool).is_ok_and(|set| set.zones.is_none());
    let is_needed = spec.pools.iter().filter(is_new).any(has_no_zone);
    let is_in_use = |zone: &str| cluster.is_some_and(|cluster| cluster.zones().contains(&zone));
    match settings::location(spec) {
        Some(zone) if is_needed || !is_in_use(&zone) => {
            offered("location", "zone", &zone, catalogue.map(Catalogue::zones))
        }
        None if is_needed => {
            let action = catalogue.map_or("Give one, such as eu01-1.".into(), |it| use_one_of(&it.zones()));
            refuse("location", "The spec has no location, which is the zone of its nodes.", action)
        }
        _ => Ok(()),
    }
}

fn all_pools(spec: &ClusterSpec, cluster: Option<&Cluster>) -> Result<()> {
    let runs_system = |pool: &Pool| {
        let now = cluster.and_then(|cluster| cluster.pool(&pool.name)).map(NodePool::runs_system_components);
        PoolSettings::of(pool).ok().and_then(|set| set.system_components).or(now).unwrap_or(true)
    };
    let nodes: u64 = spec.pools.iter().map(|pool| u64::from(settings::bounds(pool).0)).sum();
    if !(1..=MAX_POOLS).contains(&spec.pools.len()) {
        let action = "Give 1 to 50, such as {name: workers, count: 2, machineType: g2i.2}.";
        return refuse("pools", format!("The spec has {} pools.", spec.pools.len()), action);
    }
    if nodes > MAX_NODES.into() {
        return refuse("pools", format!("The pools have {nodes} nodes together."), "SKE takes 1000 at most.");
    }
    if !spec.pools.iter().any(runs_system) {
        let action = "Set systemComponents to true in one.";
        return refuse("pools", "No pool may run SKE's system components.", action);
    }
    Ok(())
}

fn pool_name(pool: &Pool, earlier: &[Pool], now: Option<NodePool>) -> Result<()> {
    if earlier.iter().any(|other| other.name == pool.name) {
        return refuse("name", format!("Two pools are named {}.", quoted(&pool.name)), "Rename one.");
    }
    if now.is_none() && (pool.name.len() > MAX_POOL_NAME || !is_dns_label(&pool.name)) {
        let action = "Use up to 15 lower-case letters, digits and inner hyphens.";
        return refuse("name", format!("A pool cannot be named {}.", quoted(&pool.name)), action);
    }
    Ok(())
}

fn kind(pool: &Pool) -> Result<()> {
    if pool.role == Role::ControlPlane {
        return refuse(
            "role",
            "STACKIT runs the control plane.",
            "Remove this pool, or make it one of workers.",
        );
    }
    if !pool.hosts.is_empty() {
        return refuse("hosts", "SKE makes its own machines.", "Give a count and a machineType instead.");
    }
    Ok(())
}

fn size(pool: &Pool, now: Option<NodePool>) -> Result<()> {
    let (count, max) = settings::bounds(pool);
    if pool.count.is_none() {
        return refuse(
            "count",
            "The pool has no count.",
            "Give the least number of nodes that it is to have.",
        );
    }
    if let Some(min) = pool.min.filter(|min| count < *min) {
        return refuse(
            "count",
            format!("The count is below the pool's min of {min}."),
            "Raise it, or lower min.",
        );
    }
    if now.is_some_and(|now| (now.minimum(), now.maximum()) == (count, max)) {
        return Ok(());
    }
    if count > max {
        return refuse(
            "count",
            format!("The count is above the pool's max of {max}."),
            "Lower it, or raise max.",
        );
    }
    let field = if pool.max.is_some() { "max" } else { "count" };
    match max {
        0 => refuse(field, "A pool must be allowed one node.", "Give it a max of 1 or more, or remove it."),
        1..=MAX_NODES => Ok(()),
        _ => refuse(field, "A pool has 1000 nodes at most.", "Lower it."),
    }
}

fn machine_type(pool: &Pool, now: Option<NodePool>, catalogue: Option<&Catalogue>) -> Result<()> {
    let offers = catalogue.map(Catalogue::type_names);
    match (pool.machine_type.as_deref(), now) {
        (wanted, Some(now)) if wanted.is_none_or(|wanted| wanted == now.machine_type()) => Ok(()),
        (Some(wanted), _) => offered("machineType", "machine type", wanted, offers),
        (None, _) => {
            let action = offers.map_or("Choose one.".into(), |offers| use_one_of(&offers));
            refuse("machineType", "The pool has no machine type.", action)
        }
    }
}

fn labels(pool: &Pool, now: Option<NodePool>) -> Result<()> {
    let had = now.map(NodePool::labels).unwrap_or_default();
    let mut new = pool.labels.iter().filter(|(key, value)| had.get(*key) != Some(value));
    let Some((key, _)) = new.find(|(key, value)| !is_key(key) || !is_value(value)) else { return Ok(()) };
    let action = "Use letters, digits and inner - _ . in its name and value, up to 63 each.";
    refuse("labels", format!("Kubernetes takes no label like {}.", quoted(key)), action)
}

fn taints(pool: &Pool, now: Option<NodePool>) -> Result<()> {
    let is_new = |taint: &&String| now.is_none_or(|now| now.taints().all(|(had, _)| had != **taint));
    let mut earlier: Vec<Taint> = Vec::new();
    for written in pool.taints.iter().filter(is_new) {
        let Some(taint) = Taint::parse(written) else {
            let action = "Write key=value:Effect, with NoSchedule, PreferNoSchedule or NoExecute.";
            return refuse("taints", format!("{} is no taint.", quoted(written)), action);
        };
        if earlier.iter().any(|other| other.takes_place_of(&taint)) {
            return refuse("taints", format!("{} repeats a key and effect.", quoted(written)), "Remove one.");
        }
        earlier.push(taint);
    }
    Ok(())
}

fn pool_settings(pool: &Pool, now: Option<NodePool>, catalogue: Option<&Catalogue>) -> Result<()> {
    let PoolSettings { zones, image, disk_type, .. } = PoolSettings::of(pool)?;
    if let Some(zones) = zones {
        let had = now.map(NodePool::zones).unwrap_or_default();
        if let Some(left) = had.iter().find(|had| zones.iter().all(|zone| zone != *had)) {
            let action = "Keep it, or add a pool with another name and remove this one.";
            return Err(fault(ZONES, format!("A pool cannot leave its zone {}.", quoted(left)), action));
        }
        for zone in zones.iter().filter(|zone| !had.contains(&zone.as_str())) {
            offered("settings.zones", "zone", zone, catalogue.map(Catalogue::zones))?;
        }
    }
    if let Some(kind) = disk_type.filter(|kind| now.is_none_or(|now| now.disk_type() != kind)) {
        offered(&format!("settings.{DISK_TYPE}"), "disk type", &kind, catalogue.map(Catalogue::disk_types))?;
    }
    let is_kept = now.is_some_and(|now| image.as_ref().is_none_or(|image| image == now.image()));
    catalogue.filter(|_| !is_kept).map_or(Ok(()), |catalogue| catalogue.image(image.as_deref()).map(drop))
}
