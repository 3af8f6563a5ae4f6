//! One cluster's part of the account, and what a spec would order. ACK's API gives no prices.

use keelyard_model::{
    CloudResource, CloudView, ClusterSpec, Estimate, Instance, InstanceGroup, Pool, PriceItem, Resource,
    Role, Timestamp, text,
};

use crate::estate::{Estate, cluster_resource, pool_resource};
use crate::objects::{Node, NodePool};
use crate::offer::fits;
use crate::plan::unlisted_pools;
use crate::settings::{self, BASIC, DEFAULT_DISK_GB, Size};

pub const PRICE_NOTE: &str = "ACK's API gives no prices. Alibaba Cloud bills workers, disks, \
                              the NAT gateway, load balancers and traffic by use; see its price calculator.";

pub fn estimate(draft: &ClusterSpec) -> Estimate {
    let item = |title: String, quantity| PriceItem { title, quantity, monthly: None };
    let workers = |pool: &Pool| {
        let size = match settings::size(pool) {
            Ok(Some(Size::Type(name))) => format!("{name}, "),
            Ok(Some(Size::Shape { cores, memory_gb })) => format!("{cores} vCPU, {memory_gb} GiB, "),
            _ => String::new(),
        };
        let disk = settings::disk_gb(pool).ok().flatten().unwrap_or(DEFAULT_DISK_GB);
        item(
            text::one_line(&format!("Worker in {} ({size}{disk} GiB disk)", pool.name)),
            pool.count.unwrap_or_default(),
        )
    };
    let mut items = Vec::from_iter(draft.pools.iter().map(workers).filter(|item| item.quantity > 0));
    let is_pro = matches!(settings::edition(draft), Ok(Some(edition)) if edition != BASIC);
    items.extend(is_pro.then(|| item("ACK Pro control plane".into(), 1)));
    items.push(item("Load balancer and elastic IP of the Kubernetes API".into(), 1));
    items.push(item("NAT gateway with its elastic IP".into(), 1));
    Estimate { items, monthly: None, aside: None, note: PRICE_NOTE.into() }
}

/// There is no spec for a cluster that is only looked at.
pub fn of(estate: &Estate, nodes: &[Node], spec: Option<&ClusterSpec>) -> CloudView {
    let cluster = estate.cluster();
    let api_address =
        cluster.and_then(|cluster| cluster.public_address()).map(|address| text::one_line(&address));
    let api_note = cluster.filter(|_| api_address.is_none()).map(|cluster| match cluster.is_private() {
        true => "The Kubernetes API is reached only from within the cluster's VPC.".into(),
        false => "ACK has given the cluster no address yet.".into(),
    });
    CloudView {
        resources: resources(estate, spec),
        price_note: PRICE_NOTE.into(),
        api_address,
        api_note,
        groups: estate.pools.iter().map(|pool| group(pool, nodes, spec)).collect(),
        drift: spec.map(|spec| drift(estate, spec)).unwrap_or_default(),
        ..CloudView::default()
    }
}

fn resources(estate: &Estate, spec: Option<&ClusterSpec>) -> Vec<CloudResource> {
    let shown = |Resource { kind, id, name, billed, .. },
                 detail: &str,
                 follows_spec,
                 created_at: Option<Timestamp>| {
        let detail = text::one_line(detail.trim());
        CloudResource { kind, id, name, detail, billed, monthly: None, follows_spec, created_at }
    };
    let clusters = estate.clusters.iter().map(|cluster| {
        let detail = format!("{}, {}", cluster.current_version, cluster.state);
        shown(cluster_resource(cluster), &detail, spec.is_some(), cluster.created_at())
    });
    let pools = estate.pools.iter().rev().map(|pool| {
        let detail =
            format!("{} × {}", pool.status.total_nodes, pool.scaling_group.instance_types.join(" or "));
        shown(
            pool_resource(pool),
            &detail,
            wanted(pool, spec).is_some(),
            pool.nodepool_info.created.parse().ok(),
        )
    });
    let mut belongings = Vec::from_iter(estate.belongings.iter().map(|found| {
        let fate = if found.outlives_cluster() {
            "Stays when the cluster is deleted"
        } else {
            "Goes with the cluster"
        };
        shown(found.resource(), fate, spec.is_some() && !found.outlives_cluster(), None)
    }));
    belongings.sort_by(|a, b| a.kind.cmp(&b.kind));
    let foundations = estate.foundations.iter().map(|found| {
        shown(found.resource(), &format!("{} {}", found.range, found.zone), spec.is_some(), found.created_at)
    });
    let left_behind = estate.left_behind().into_iter();
    let left_behind = left_behind.map(|kept| shown(kept, "Kept when the cluster was deleted", false, None));
    clusters.chain(pools).chain(belongings).chain(left_behind).chain(foundations).collect()
}

fn wanted<'a>(pool: &NodePool, spec: Option<&'a ClusterSpec>) -> Option<&'a Pool> {
    spec?.pools.iter().find(|wanted| wanted.name == pool.name())
}

fn group(pool: &NodePool, nodes: &[Node], spec: Option<&ClusterSpec>) -> InstanceGroup {
    let instances =
        Vec::from_iter(nodes.iter().filter(|node| node.nodepool_id == pool.id()).map(|node| Instance {
            id: text::one_line(&node.instance_id),
            name: text::one_line(&node.node_name),
            state: text::one_line(&node.state),
            role: Some(Role::Worker),
            machine_type: text::one_line(&node.instance_type),
            private_address: node.ip_address.first().map(|address| text::one_line(address)),
            ..Instance::default()
        }));
    let (status, scaling) = (&pool.status, &pool.auto_scaling);
    let (min, max) = match scaling.enable {
        true => (Some(scaling.min_instances), Some(scaling.max_instances)),
        false => wanted(pool, spec).map_or((None, None), |wanted| (wanted.min, wanted.max)),
    };
    let summary = format!(
        "{} of {} healthy, {}",
        status.healthy_nodes,
        status.total_nodes,
        text::one_line(&status.state)
    );
    InstanceGroup {
        name: pool.name().into(),
        role: Some(Role::Worker),
        machine_type: pool.scaling_group.instance_types.first().map(|name| text::one_line(name)),
        min,
        target: Some(pool.size()),
        max,
        is_stray: false,
        summary: instances.is_empty().then_some(summary),
        instances,
    }
}

fn drift(estate: &Estate, spec: &ClusterSpec) -> Vec<String> {
    let Some(cluster) = estate.cluster() else { return vec!["ACK does not have this cluster.".into()] };
    let mut drift = Vec::new();
    if let Some(wanted) = spec.version.as_ref().filter(|wanted| !fits(&cluster.current_version, wanted)) {
        drift.push(format!(
            "The cluster has version {}, and its spec says {wanted}.",
            cluster.current_version
        ));
    }
    for pool in &spec.pools {
        match (estate.pool(&pool.name).map(NodePool::size), pool.count) {
            (None, _) => drift.push(format!("The pool {} is missing.", pool.name)),
            (Some(size), Some(count)) if size != count => {
                drift
                    .push(format!("The pool {} has a size of {size}, and its spec says {count}.", pool.name));
            }
            _ => {}
        }
    }
    drift.extend(
        unlisted_pools(spec, estate)
            .iter()
            .map(|pool| format!("The pool {} is not in the spec.", pool.name())),
    );
    drift.iter().map(|sentence| text::one_line(sentence)).collect()
}
