//! A cluster that was created here, as the cloud view shows it.

use std::cmp::Reverse;

use keelyard_model::{CloudResource, CloudView, ClusterSpec, Instance, InstanceGroup, Money, Result, text};
use keelyard_operations::Subject;
use keelyard_tfchain::{Prices, Resources};

use crate::cancelling::instance_id;
use crate::estate::{Estate, Machine, NetworkPart, Standing};
use crate::grid::Grid;
use crate::plan;
use crate::prices::{self, USD};
use crate::settings::{PoolSettings, Settings};

pub const MACHINE: &str = "machine contract";
pub const NETWORK: &str = "network contract";

pub async fn view(grid: &Grid, subject: &Subject) -> Result<CloudView> {
    let (estate, prices) = tokio::try_join!(Estate::read(grid, subject), grid.block.prices())?;
    let (settings, _) = Settings::read_draft(&subject.spec);
    let network = estate.network_name.as_deref().unwrap_or_default();
    let machines = estate.machines.iter().filter_map(|it| machine(it, &prices));
    let networks = estate.networks.iter().filter_map(|it| network_part(it, network));
    let resources = in_order(machines.chain(networks).collect());
    Ok(CloudView {
        monthly: total(&resources),
        resources,
        price_note: prices::note(&prices),
        groups: groups(&estate, &subject.spec, &settings),
        drift: plan::drift(&subject.spec, &estate),
        api_address: estate.api_host,
        api_note: estate.api_note,
        deletes_instances: false,
    })
}

pub fn in_order(mut resources: Vec<CloudResource>) -> Vec<CloudResource> {
    resources.sort_by_key(|it| (it.kind.clone(), Reverse(it.id.parse::<u64>().ok())));
    resources
}

pub fn total(resources: &[CloudResource]) -> Option<Money> {
    Money::total(
        USD,
        resources.iter().filter(|resource| resource.billed).map(|resource| resource.monthly.as_ref()),
    )
}

pub fn contract_words(id: u64) -> String {
    format!("contract {id}")
}

pub fn standing_words(standing: &Standing) -> String {
    match standing {
        Standing::Grace { ends } => format!("grace period until {}", ends.strftime("%Y-%m-%d %H:%M UTC")),
        other => other.word().into(),
    }
}

fn contract(
    kind: &str,
    name: &str,
    id: Option<u64>,
    node: u32,
    standing: &Standing,
) -> Option<CloudResource> {
    let id = id.filter(|_| standing.is_billed())?;
    Some(CloudResource {
        kind: kind.into(),
        id: id.to_string(),
        name: text::one_line(name),
        detail: format!("{}, node {node}, {}", standing_words(standing), contract_words(id)),
        billed: true,
        ..CloudResource::default()
    })
}

fn machine(machine: &Machine, prices: &Prices) -> Option<CloudResource> {
    let row = contract(MACHINE, &machine.name, machine.contract, machine.node, &machine.standing)?;
    let reserved = machine.shape.map(|shape| match machine.standing {
        Standing::NotDeployed => Resources { public_ipv4s: shape.public_ipv4.into(), ..Resources::default() },
        _ => shape.resources(),
    });
    let monthly = reserved.map(|reserved| prices::monthly(prices, &reserved));
    Some(CloudResource { monthly, follows_spec: machine.pool.is_some(), ..row })
}

/// A network reserves nothing.
fn network_part(part: &NetworkPart, name: &str) -> Option<CloudResource> {
    let row = contract(NETWORK, name, part.contract, part.node, &part.standing)?;
    Some(CloudResource { billed: false, follows_spec: true, ..row })
}

fn groups(estate: &Estate, spec: &ClusterSpec, settings: &Settings) -> Vec<InstanceGroup> {
    let group = |(index, pool): (usize, &PoolSettings)| InstanceGroup {
        name: pool.name.clone(),
        role: Some(pool.role),
        machine_type: Some(pool.shape.describe()),
        min: spec.pools.get(index).and_then(|written| written.min),
        target: Some(pool.count),
        max: spec.pools.get(index).and_then(|written| written.max),
        ..InstanceGroup::default()
    };
    let mut groups: Vec<_> = settings.pools.iter().enumerate().map(group).collect();
    for machine in estate.machines.iter().filter(|machine| machine.standing.is_billed()) {
        let name = machine.pool.as_deref().unwrap_or("Added elsewhere");
        let instance = instance(machine, settings.pools.iter().find(|pool| pool.name == name));
        match groups.iter_mut().find(|group| group.name == name) {
            Some(group) => group.instances.push(instance),
            None => groups.push(InstanceGroup {
                name: name.into(),
                role: Some(machine.role),
                // A pool that has left the spec, and whose machines have yet to follow.
                target: machine.pool.as_ref().map(|_| 0),
                is_stray: machine.pool.is_none(),
                instances: vec![instance],
                ..InstanceGroup::default()
            }),
        }
    }
    groups.sort_by_key(|group| group.is_stray);
    groups
}

fn instance(machine: &Machine, pool: Option<&PoolSettings>) -> Instance {
    let addresses = &machine.addresses;
    let is_as_wanted = |pool: &PoolSettings| {
        machine.shape == Some(pool.shape) && pool.node.is_none_or(|node| node == machine.node)
    };
    Instance {
        id: instance_id(machine.contract.unwrap_or_default(), &machine.name),
        name: text::one_line(&machine.name),
        state: machine.standing.word().into(),
        role: Some(machine.role),
        machine_type: machine.shape.map(|shape| shape.describe()).unwrap_or_default(),
        private_address: addresses.private.clone(),
        public_address: addresses.public_ipv4.clone().or_else(|| addresses.public_ipv6.clone()),
        needs_update: pool.map(|pool| !is_as_wanted(pool)),
        ..Instance::default()
    }
}
