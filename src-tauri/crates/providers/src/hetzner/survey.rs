//! A whole project, sorted into clusters and what is billed but in none.

use std::collections::{BTreeMap, HashMap};

use futures::StreamExt;
use futures::future::try_join_all;
use keelyard_model::{
    CloudView, ClusterId, Error, ErrorCode, FoundCluster, Instance, InstanceGroup, Result, Survey, text,
};

use super::api::Api;
use super::estate::is_api;
use super::objects::{Kind, Object};
use super::prices::PriceList;
use super::tools::{Owner, Tool};
use super::{bill, labels, teardown};

const DELETIONS_AT_ONCE: usize = 5;

pub struct Sorted {
    clusters: BTreeMap<Owner, Vec<Object>>,
    rest: Vec<Object>,
}

impl Sorted {
    pub async fn read(api: &Api) -> Result<Self> {
        let objects = try_join_all(Kind::ALL.map(|kind| api.list(kind, &[]))).await?.concat();
        let marked = |object: &Object| Some(((object.kind, object.id), Owner::marked_on(object)?));
        let marked: HashMap<_, _> = objects.iter().filter_map(marked).collect();
        let mut sorted = Self { clusters: BTreeMap::new(), rest: Vec::new() };
        for object in objects {
            match owner(&object, &marked) {
                Some(owner) => sorted.clusters.entry(owner.clone()).or_default().push(object),
                None => sorted.rest.push(object),
            }
        }
        Ok(sorted)
    }

    pub fn survey(&self, prices: Option<&PriceList>) -> Survey {
        let found = |(owner, objects): (&Owner, &Vec<Object>)| {
            let (Owner(tool, key), view) = (owner, view(owner, objects, prices));
            let is_ours = *tool == Tool::Keelyard;
            let name = objects.iter().rev().find_map(|object| object.label(labels::NAME)).filter(|_| is_ours);
            FoundCluster {
                id: owner.id(),
                name: text::one_line(name.unwrap_or(key)),
                tool: tool.title().into(),
                made_as: ClusterId::try_from(key.clone()).ok().filter(|_| is_ours),
                machines: view.groups.iter().map(|group| group.instances.len() as u32).sum(),
                api_address: view.api_address,
                monthly: view.monthly,
                ..FoundCluster::default()
            }
        };
        let mut clusters: Vec<_> = self.clusters.iter().map(found).collect();
        clusters.sort_by(|a, b| a.name.cmp(&b.name));
        let billed: Vec<_> = self.rest.iter().filter(|object| object.is_billed()).collect();
        let CloudView { resources, monthly, price_note, .. } = bill::of(&billed, prices, |_| false);
        Survey { clusters, unclaimed: resources, unclaimed_monthly: monthly, price_note }
    }

    pub fn view(&self, found: &str, prices: Option<&PriceList>) -> Result<CloudView> {
        let (owner, objects) =
            self.clusters.iter().find(|(owner, _)| owner.id() == found).ok_or_else(|| {
                let message = format!("The project holds nothing of \"{}\".", text::one_line(found));
                Error::new(ErrorCode::NotFound, message, "Look at the clusters that the account has.")
            })?;
        Ok(view(owner, objects, prices))
    }
}

/// What has no mark belongs to the cluster whose servers it serves, or, if it is a balancer that a
/// controller made, whose network it is in.
fn owner<'a>(object: &Object, marked: &'a HashMap<(Kind, i64), Owner>) -> Option<&'a Owner> {
    let servers = object.reached_servers().chain(object.holder()).chain(object.servers.iter().copied());
    let mut users = servers.map(|id| marked.get(&(Kind::Server, id)));
    let by_use = users.next().flatten().filter(|first| users.all(|other| other == Some(first)));
    let networks = object.private_net.iter().filter(|_| object.label(labels::SERVICE_UID).is_some());
    let by_network = networks.filter_map(|link| marked.get(&(Kind::Network, link.network))).next();
    marked.get(&(object.kind, object.id)).or(by_use).or(by_network)
}

fn view(owner: &Owner, objects: &[Object], prices: Option<&PriceList>) -> CloudView {
    let is_way_in =
        |object: &&Object| is_api(object) || object.kind == Kind::Balancer && owner.is_api_balancer(object);
    let (api_address, api_note) = bill::api_address(objects.iter().find(is_way_in));
    CloudView {
        api_address,
        api_note,
        groups: groups(owner.0, objects),
        deletes_instances: owner.0 == Tool::Kops,
        ..bill::of(&Vec::from_iter(objects), prices, |_| false)
    }
}

/// Their sizes are in the other tool's own state, which Hetzner does not have.
fn groups(tool: Tool, objects: &[Object]) -> Vec<InstanceGroup> {
    let (group_label, role_label) = tool.group_and_role();
    let mut members: BTreeMap<Option<&str>, Vec<Instance>> = BTreeMap::new();
    for server in objects.iter().rev().filter(|object| object.kind == Kind::Server) {
        let role = server.label(role_label).and_then(labels::read_role);
        let instance =
            Instance { role, needs_update: tool.needs_update(server), ..bill::instance(server, None) };
        members.entry(server.label(group_label)).or_default().push(instance);
    }
    let group = |(name, instances): (Option<&str>, Vec<Instance>)| InstanceGroup {
        name: text::one_line(name.unwrap_or("No known group")),
        role: instances.first().and_then(|newest| newest.role),
        machine_type: instances.first().map(|newest| newest.machine_type.clone()),
        is_stray: name.is_none(),
        instances,
        ..InstanceGroup::default()
    };
    let mut groups: Vec<_> = members.into_iter().map(group).collect();
    groups.sort_by_key(|group| (group.is_stray, group.role != Some(keelyard_model::Role::ControlPlane)));
    groups
}

/// Goes on past one that cannot be deleted.
pub async fn delete_instances(api: &Api, found: &str, ids: &[String]) -> Result<()> {
    let mut servers = api.list(Kind::Server, &[]).await?;
    servers.retain(|server| ids.contains(&server.id.to_string()));
    let is_member = |server: &Object| {
        Owner::marked_on(server).is_some_and(|owner| owner.0 == Tool::Kops && owner.id() == found)
    };
    if let Some(other) = servers.iter().find(|server| !is_member(server)) {
        let message = format!("The {other} is not a kops instance of this cluster, so nothing was deleted.");
        return Err(Error::conflict(message, "Look at the cluster's instances again."));
    }
    let deletions: Vec<_> = servers.iter().map(|server| teardown::delete_server(api, server)).collect();
    let outcomes: Vec<_> = futures::stream::iter(deletions).buffered(DELETIONS_AT_ONCE).collect().await;
    outcomes.into_iter().collect()
}
