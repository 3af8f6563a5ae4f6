//! A whole project, sorted into Keelyard's clusters and what is billed but in none.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use keelyard_model::{
    CloudView, ClusterId, Error, ErrorCode, FoundCluster, Instance, InstanceGroup, Result, Survey, text,
};
use keelyard_provider_kit::groups::by_pool;

use crate::estate::SERVICE_PREFIX;
use crate::objects::{Kind, Object};
use crate::project::Project;
use crate::{bill, labels};

/// Not key pairs: they belong to the service account, and say nothing about this project or region.
const KINDS: [Kind; 9] = [
    Kind::Network,
    Kind::SecurityGroup,
    Kind::Nic,
    Kind::PublicIp,
    Kind::Volume,
    Kind::Snapshot,
    Kind::Backup,
    Kind::Balancer,
    Kind::Server,
];
/// Stored with attached clusters, so it must stay the same in later releases.
const ID_PREFIX: &str = "keelyard/";

#[derive(Default)]
pub struct Sorted {
    /// By cluster id.
    clusters: BTreeMap<String, Vec<Object>>,
    rest: Vec<Object>,
}

impl Sorted {
    pub async fn read(project: &Project) -> Result<Self> {
        let objects = try_join_all(KINDS.map(|kind| project.list(kind))).await?.concat();
        let marked: Vec<_> = objects.iter().filter(|object| mark(object).is_some()).collect();
        let mut sorted = Self::default();
        for object in &objects {
            match mark(object).or_else(|| mark(marked.iter().find(|other| serves(object, other))?)) {
                Some(cluster) => sorted.clusters.entry(cluster.into()).or_default().push(object.clone()),
                None if object.kind.is_billed() => sorted.rest.push(object.clone()),
                None => {}
            }
        }
        Ok(sorted)
    }

    pub fn survey(&self) -> Survey {
        let found = |(id, objects): (&String, &Vec<Object>)| FoundCluster {
            id: format!("{ID_PREFIX}{id}"),
            name: text::one_line(objects.iter().find_map(|object| object.label(labels::NAME)).unwrap_or(id)),
            tool: "Keelyard".into(),
            made_as: ClusterId::try_from(id.clone()).ok(),
            machines: objects.iter().filter(|object| object.kind == Kind::Server).count() as u32,
            api_address: bill::view(objects, |_| false).api_address,
            ..FoundCluster::default()
        };
        let mut clusters: Vec<_> = self.clusters.iter().map(found).collect();
        clusters.sort_by(|a, b| a.name.cmp(&b.name));
        let CloudView { resources, price_note, .. } = bill::view(&self.rest, |_| false);
        Survey { clusters, unclaimed: resources, unclaimed_monthly: None, price_note }
    }

    pub fn view(&self, found: &str) -> Result<CloudView> {
        let objects =
            found.strip_prefix(ID_PREFIX).and_then(|id| self.clusters.get(id)).ok_or_else(|| {
                let message = format!("The project holds nothing of \"{}\".", text::one_line(found));
                Error::new(ErrorCode::NotFound, message, "Look at the clusters that the account has.")
            })?;
        Ok(CloudView { groups: groups(objects), ..bill::view(objects, |_| false) })
    }
}

fn mark(object: &Object) -> Option<&str> {
    object.label(labels::CLUSTER).filter(|id| !id.is_empty())
}

/// What has no mark belongs to the cluster whose server it is on, or, if it is a balancer that a
/// controller made, whose network it is in.
fn serves(object: &Object, marked: &Object) -> bool {
    match marked.kind {
        Kind::Server => {
            object.holder() == Some(marked.id()) || marked.nic(object.text("/networkInterface")).is_some()
        }
        Kind::Network => object.id().starts_with(SERVICE_PREFIX) && object.is_in_network(marked.id()),
        _ => false,
    }
}

/// Their sizes are in a spec that this computer does not have.
fn groups(objects: &[Object]) -> Vec<InstanceGroup> {
    by_pool(objects.iter().rev().filter(|object| object.kind == Kind::Server).map(|server| {
        let role = server.label(labels::ROLE).and_then(labels::read_role);
        (server.label(labels::POOL), Instance { role, ..bill::instance(server) })
    }))
}
