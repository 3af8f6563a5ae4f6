//! The faults that a spec has whatever the cluster's state, and whoever supplies its machines.

use keelyard_model::{ClusterSpec, Error, Pool, Role, text};

use crate::marks::{Taint, is_dns_label, is_key, is_value};
use crate::{Terms, counted, settings, version};

const MAX_POOL_NAME: usize = 20;
/// Kubernetes or k3s sets these, and would set them back.
const SYSTEM_LABELS: [&str; 5] = [
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "kubernetes.io/arch",
    "node-role.kubernetes.io/control-plane",
    "node-role.kubernetes.io/etcd",
];

/// k3s installs a cloud controller from a server, in a job that tolerates only these.
const TOLERATED: [&str; 2] = ["CriticalAddonsOnly", "node-role.kubernetes.io/control-plane"];

pub fn cloud_controller_faults(spec: &ClusterSpec) -> Vec<Error> {
    let blocks = |taint: &Taint| {
        taint.effect != "PreferNoSchedule"
            && !(taint.effect == "NoSchedule" && TOLERATED.contains(&&*taint.key))
    };
    let servers = spec.pools.iter().enumerate().filter(|(_, pool)| pool.role == Role::ControlPlane);
    let faults = servers.filter_map(|(index, pool)| {
        let taint = pool.taints.iter().filter_map(|written| Taint::parse(written)).find(blocks)?;
        let message =
            format!("With the taint {}, the cloud controller could not be installed.", taint.written());
        let action = "Use node-role.kubernetes.io/control-plane:NoSchedule to keep pods off these machines.";
        Some(Error::invalid(message, action).at(format!("pools.{index}.taints")))
    });
    faults.collect()
}

/// The names and counts of pools that have no machine type.
pub fn counted_pool_faults(spec: &ClusterSpec) -> Vec<Error> {
    let terms = Terms { has_no_machine_types: true, ..Terms::default() };
    let of_pool = |(index, pool): (usize, &Pool)| {
        let name = name_fault(pool, spec.pools[..index].iter().any(|earlier| earlier.name == pool.name));
        let found = name.map(|fault| ("name", fault)).into_iter().chain(counted::fault(pool, &terms));
        found.map(move |(key, fault)| fault.at(format!("pools.{index}.{key}")))
    };
    spec.pools.iter().enumerate().flat_map(of_pool).collect()
}

pub fn faults(spec: &ClusterSpec, terms: &Terms) -> Vec<Error> {
    let mut faults = Vec::from_iter(version::asked(spec).err());
    for (index, pool) in spec.pools.iter().enumerate() {
        let is_repeated = spec.pools[..index].iter().any(|earlier| earlier.name == pool.name);
        let found = [
            ("name", name_fault(pool, is_repeated)),
            ("labels", label_fault(pool)),
            ("taints", taint_fault(pool)),
        ];
        faults.extend(
            found.into_iter().filter_map(|(key, fault)| Some(fault?.at(format!("pools.{index}.{key}")))),
        );
        let count_fault = counted::fault(pool, terms).filter(|_| terms.counts_machines);
        faults.extend(count_fault.map(|(key, fault)| fault.at(format!("pools.{index}.{key}"))));
    }

    let size = |pool: &Pool| pool.count.map_or(pool.hosts.len(), |count| count as usize);
    let servers: usize = spec.pools.iter().filter(|pool| pool.role == Role::ControlPlane).map(size).sum();
    if ![1, 3, 5].contains(&servers) {
        let message = format!("The spec has {}.", text::count(servers, "control-plane machine"));
        let action = "Give it 1, 3 or 5, in pools whose role is control-plane.";
        faults.push(Error::invalid(message, action).at("pools"));
    }
    match settings::api_address(spec) {
        Ok(None) if servers > 1 && !terms.supplies_api_address => faults.push(
            Error::invalid(
                "With more than one control-plane machine, the API needs an address that outlives any of them.",
                "Set apiAddress to a DNS name or balancer that leads to them on port 6443.",
            )
            .at(settings::API_ADDRESS),
        ),
        address => faults.extend(address.err()),
    }
    faults.extend(settings::mirror(spec).err());
    faults.extend(settings::drain_limit(spec).err());

    let known = [&settings::KEYS, terms.settings].concat();
    for key in
        spec.settings.keys().filter(|key| !known.contains(&key.as_str())).map(|key| text::one_line(key))
    {
        let action = format!("The settings are: {}.", known.join(", "));
        faults.push(
            Error::invalid(format!("There is no setting \"{key}\"."), action).at(format!("settings.{key}")),
        );
    }
    faults
}

fn name_fault(pool: &Pool, is_repeated: bool) -> Option<Error> {
    let name = text::one_line(&pool.name);
    if !is_dns_label(&pool.name) || pool.name.len() > MAX_POOL_NAME {
        let action = format!("Use up to {MAX_POOL_NAME} lower-case letters, digits and inner hyphens.");
        return Some(Error::invalid(format!("\"{name}\" cannot be a pool's name."), action));
    }
    is_repeated.then(|| Error::invalid(format!("Two pools are named \"{name}\"."), "Rename one."))
}

fn label_fault(pool: &Pool) -> Option<Error> {
    pool.labels.iter().find_map(|(key, value)| {
        if SYSTEM_LABELS.contains(&key.as_str()) {
            return Some(Error::invalid(format!("Kubernetes sets the label {key} itself."), "Remove it."));
        }
        (!is_key(key) || !is_value(value)).then(|| {
            Error::invalid(
                format!("\"{}\" is not a Kubernetes label.", text::one_line(&format!("{key}={value}"))),
                "For its key and its value, use up to 63 letters, digits and inner \"-\", \"_\" or \".\". \
                 The key may start with a domain and a slash.",
            )
        })
    })
}

fn taint_fault(pool: &Pool) -> Option<Error> {
    let mut earlier: Vec<Taint> = Vec::new();
    for written in &pool.taints {
        let Some(taint) = Taint::parse(written) else {
            return Some(Error::invalid(
                format!("\"{}\" is not a taint.", text::one_line(written)),
                "Write key=value:Effect or key:Effect, with NoSchedule, PreferNoSchedule or NoExecute.",
            ));
        };
        if earlier.iter().any(|other| taint.takes_place_of(other)) {
            let message = format!("Two taints have the key {} and the effect {}.", taint.key, taint.effect);
            return Some(Error::invalid(message, "Remove one."));
        }
        earlier.push(taint);
    }
    None
}
