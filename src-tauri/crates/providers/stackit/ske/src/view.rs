//! Clusters as the cloud view and the survey show them, and what a spec is billed for.

use keelyard_model::{
    CloudResource, CloudView, ClusterSpec, Estimate, FoundCluster, InstanceGroup, PriceItem, Role, text,
};

use crate::cluster::{Cluster, NodePool, State};
use crate::estate::Estate;
use crate::settings::{self, PoolSettings, USUAL_DISK_GB};
use crate::wanted::Changes;

pub const NO_PRICES: &str = "STACKIT's API gives no prices. It bills the cluster, its nodes and their disks, \
                             and any volumes and load balancers that workloads order.";

pub fn of_record(estate: &Estate, spec: &ClusterSpec) -> CloudView {
    let Some(cluster) = &estate.ours else {
        return CloudView {
            price_note: NO_PRICES.into(),
            drift: vec![estate.absence()],
            ..CloudView::default()
        };
    };
    let changes = Changes::between(cluster, spec, None);
    let drift = changes.map_or_else(|fault| vec![fault.message], |changes| changes.differences);
    CloudView { drift, ..of(cluster, Some(spec)) }
}

pub fn of(cluster: &Cluster, spec: Option<&ClusterSpec>) -> CloudView {
    let is_wanted = |pool: NodePool| spec.map(|spec| spec.pools.iter().any(|it| it.name == pool.name()));
    let version = cluster.version().map(|version| format!("Kubernetes {version}"));
    let problems = cluster.problems().into_iter().map(|problem| problem.text);
    let detail: Vec<_> = version.into_iter().chain([cluster.state_word()]).chain(problems).collect();
    let whole = CloudResource {
        kind: "SKE cluster".into(),
        id: cluster.found_id(),
        name: text::one_line(&cluster.name),
        detail: detail.join(", "),
        billed: true,
        monthly: None,
        follows_spec: spec.is_some(),
        created_at: cluster.created_at(),
    };
    let pool = |pool: NodePool| CloudResource {
        kind: "node pool".into(),
        id: text::one_line(pool.name()),
        name: text::one_line(pool.name()),
        detail: text::one_line(&format!(
            "{} of {} in {}",
            pool.size(),
            pool.machine_type(),
            pool.zones().join(", ")
        )),
        billed: cluster.state() != State::Hibernated,
        follows_spec: is_wanted(pool) == Some(true),
        ..CloudResource::default()
    };
    let group = |pool: NodePool| InstanceGroup {
        name: text::one_line(pool.name()),
        role: Some(Role::Worker),
        machine_type: Some(text::one_line(pool.machine_type())),
        min: Some(pool.minimum()),
        // Between the two, SKE's autoscaler decides, and its API does not say how.
        target: Some(pool.minimum()).filter(|least| *least == pool.maximum()),
        max: Some(pool.maximum()),
        is_stray: false,
        instances: Vec::new(),
        summary: Some(format!("{}, {}", pool.size(), cluster.state_word())),
    };
    let api_note = match cluster.is_private() {
        true => "It can be reached only from inside its STACKIT Network Area.",
        false => "SKE gives it only in the kubeconfig.",
    };
    CloudView {
        resources: [whole].into_iter().chain(cluster.pools().map(pool)).collect(),
        price_note: NO_PRICES.into(),
        api_note: Some(api_note.into()),
        groups: cluster.pools().map(group).collect(),
        ..CloudView::default()
    }
}

pub fn found(cluster: &Cluster) -> FoundCluster {
    let least = cluster.pools().map(NodePool::minimum).fold(0, u32::saturating_add);
    let stage = || match cluster.problems().first() {
        Some(problem) => format!("Held up by {}", problem.text),
        None => "Creating the control plane and nodes".into(),
    };
    FoundCluster {
        id: cluster.found_id(),
        name: text::one_line(&cluster.name),
        tool: if cluster.made_as().is_some() { "Keelyard" } else { "SKE" }.into(),
        made_as: cluster.made_as(),
        machines: if cluster.state() == State::Hibernated { 0 } else { least },
        state: Some(cluster.state_word()),
        creation: (cluster.state() == State::Creating).then(stage),
        location: Some(text::one_line(&cluster.zones().join(", "))).filter(|zones| !zones.is_empty()),
        version: cluster.version().map(|version| version.to_string()),
        ..FoundCluster::default()
    }
}

pub fn estimate(draft: &ClusterSpec) -> Estimate {
    let item = |title: String, quantity| PriceItem { title: text::one_line(&title), quantity, monthly: None };
    let mut items = vec![item("SKE cluster".into(), 1)];
    for pool in &draft.pools {
        let (least, most) = settings::bounds(pool);
        let disk = PoolSettings::of(pool).ok().and_then(|set| set.disk_gb).unwrap_or(USUAL_DISK_GB);
        let growth = if most > least { format!(", up to {most}") } else { String::new() };
        let kind = pool.machine_type.as_deref().unwrap_or("Node");
        items.push(item(format!("{kind} with a {disk} GB disk ({}{growth})", pool.name), least));
    }
    Estimate { items, monthly: None, aside: None, note: NO_PRICES.into() }
}
