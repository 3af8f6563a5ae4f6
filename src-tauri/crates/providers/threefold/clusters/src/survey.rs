//! A whole twin: its clusters, whichever tool made them, and the contracts that are in none.

use std::collections::BTreeSet;

use keelyard_model::{
    CloudResource, CloudView, FoundCluster, Instance, Money, Result, Role, Survey, Timestamp, text,
};
use keelyard_provider_kit::groups::by_pool;
use keelyard_tfchain::{ContractState, Prices, Resources};
use keelyard_zos::{Data, Deployment, Member};

use crate::cancelling::instance_id;
use crate::estate::Standing;
use crate::found::{Contents, Found, Inspected};
use crate::grid::Grid;
use crate::machine::shape_of;
use crate::prices::{self, USD};
use crate::view::{self, MACHINE, NETWORK};

const NOT_ASKED: &str = "Nodes were not asked what these contracts hold, because the twin names another key \
                         or relay than Keelyard's.";

/// What the chain says now, for all contracts alike.
struct Terms {
    prices: Prices,
    block: u64,
    time: Timestamp,
}

async fn read(grid: &Grid) -> Result<(Found, Terms)> {
    let terms = async {
        let block = &grid.block;
        Ok(Terms { prices: block.prices().await?, block: block.number(), time: block.time().await? })
    };
    tokio::try_join!(Found::read(grid), terms)
}

pub async fn survey(grid: &Grid) -> Result<Survey> {
    let (found, terms) = read(grid).await?;
    let sorted = found.clusters();
    let claimed: BTreeSet<_> = sorted.values().flatten().map(|it| it.held.contract.id).collect();
    let unclaimed = found.0.iter().filter(|it| !claimed.contains(&it.held.contract.id));
    let unclaimed = view::in_order(unclaimed.map(|it| terms.resource(it)).collect());
    let mut clusters: Vec<_> = sorted.into_iter().map(|(id, own)| terms.cluster(id, &own)).collect();
    clusters.sort_by(|a, b| a.name.cmp(&b.name));
    let mut price_note = prices::note(&terms.prices);
    if !grid.hears_nodes() {
        price_note = format!("{NOT_ASKED} {price_note}");
    }
    Ok(Survey { clusters, unclaimed_monthly: view::total(&unclaimed), unclaimed, price_note })
}

pub async fn view_found(grid: &Grid, id: &str) -> Result<CloudView> {
    let (found, terms) = read(grid).await?;
    let own = found.cluster(id)?;
    let mut view = terms.view(&own);
    view.drift.extend((!grid.hears_nodes()).then(|| NOT_ASKED.into()));
    Ok(CloudView { deletes_instances: !id.starts_with("keelyard/"), ..view })
}

impl Terms {
    fn cluster(&self, id: String, own: &[&Inspected]) -> FoundCluster {
        let view = self.view(own);
        let instances = view.groups.iter().flat_map(|group| &group.instances);
        let labelled = own.iter().find_map(|it| it.held.kubernetes().map(|data| data.name.clone()));
        let master = own.iter().flat_map(|it| it.members()).find(Member::is_master).map(|it| it.name);
        let network = own.iter().find_map(|it| it.held.network().map(str::to_owned));
        let nodes: BTreeSet<_> = own.iter().filter_map(|it| it.held.node()).collect();
        let nodes: Vec<_> = nodes.iter().map(u32::to_string).collect();
        let made_as =
            own.iter().filter_map(|it| it.held.made_as()).find(|made| id == format!("keelyard/{made}"));
        FoundCluster {
            name: text::one_line(&labelled.or(master).or(network).unwrap_or_else(|| id.clone())),
            tool: if made_as.is_some() { "Keelyard" } else { tool(own) }.into(),
            made_as,
            machines: instances.count() as u32,
            location: Some(format!(
                "{} {}",
                if nodes.len() == 1 { "Node" } else { "Nodes" },
                nodes.join(", ")
            )),
            api_address: view.api_address,
            monthly: view.monthly,
            id,
            ..FoundCluster::default()
        }
    }

    fn view(&self, own: &[&Inspected]) -> CloudView {
        let resources = view::in_order(own.iter().map(|it| self.resource(it)).collect());
        let machines = own.iter().filter(|it| it.held.network().is_none()).flat_map(|it| self.instances(it));
        let groups = by_pool(machines.map(|instance| {
            (instance.role.map(|role| if role == Role::Worker { "workers" } else { "master" }), instance)
        }));
        let mut instances = groups.iter().flat_map(|group| &group.instances);
        let master = instances.find(|instance| instance.role == Some(Role::ControlPlane));
        let api_address = master.and_then(|master| master.public_address.clone());
        let problem = |it: &&Inspected| {
            Some(format!("Contract {}: {}", it.held.contract.id, self.standing(it)?.problem()?))
        };
        CloudView {
            monthly: view::total(&resources),
            resources,
            price_note: prices::note(&self.prices),
            api_note: api_address.is_none().then(|| "No public address of its master is known.".into()),
            api_address,
            drift: own.iter().filter_map(problem).collect(),
            groups,
            deletes_instances: false,
        }
    }

    /// A contract whose machines are not known stands for them.
    fn instances(&self, contract: &Inspected) -> Vec<Instance> {
        let id = contract.held.contract.id;
        let state = self.standing(contract).map_or("not asked".into(), |standing| standing.word().to_owned());
        let instance = |member: Member| Instance {
            id: instance_id(id, &member.name),
            name: text::one_line(&member.name),
            state: state.clone(),
            role: member.is_k3s.then(|| if member.is_master() { Role::ControlPlane } else { Role::Worker }),
            machine_type: shape_of(&member).describe(),
            private_address: member.ip.map(|ip| ip.to_string()),
            public_address: (member.public_ipv4.map(|ip| ip.to_string()))
                .or(member.public_ipv6.map(|ip| ip.to_string())),
            ..Instance::default()
        };
        let known: Vec<_> = contract.members().into_iter().map(instance).collect();
        if known.is_empty() {
            return vec![Instance {
                id: id.to_string(),
                name: format!("contract {id}"),
                state,
                ..Instance::default()
            }];
        }
        known
    }

    fn standing(&self, contract: &Inspected) -> Option<Standing> {
        if let ContractState::GracePeriod { since_block } = contract.held.contract.state {
            return Some(Standing::unpaid(since_block, self.block, self.time));
        }
        Some(match &contract.contents {
            Contents::Deployed(deployment) => Standing::of(deployment),
            Contents::Empty => Standing::NotDeployed,
            Contents::Unreachable => Standing::Unreachable,
            Contents::NotAsked => return None,
        })
    }

    fn resource(&self, contract: &Inspected) -> CloudResource {
        let (held, members) = (&contract.held, contract.members());
        let kind = match held.node() {
            None => "rent or name contract",
            Some(_) if held.network().is_some() => NETWORK,
            Some(_) if held.kubernetes().is_some() || !members.is_empty() => MACHINE,
            Some(_) => "other contract",
        };
        let billed = kind != NETWORK || held.contract.node.as_ref().is_some_and(|on| on.public_ips > 0);
        let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
        let label = held.data.as_ref().map(|data| data.name.clone());
        let name = [Some(names.join(", ")), label].into_iter().flatten().find(|name| !name.is_empty());
        let detail = [
            self.standing(contract).as_ref().map(view::standing_words),
            held.node().map(|node| format!("node {node}")),
            Some(view::contract_words(held.contract.id)),
        ];
        CloudResource {
            kind: kind.into(),
            id: held.contract.id.to_string(),
            name: text::one_line(&name.unwrap_or_else(|| view::contract_words(held.contract.id))),
            detail: detail.into_iter().flatten().collect::<Vec<_>>().join(", "),
            billed,
            monthly: self.price(contract).filter(|_| billed),
            follows_spec: false,
            created_at: held.created_at,
        }
    }

    /// The chain bills an address from the contract's first block on, whatever the node has made.
    fn price(&self, contract: &Inspected) -> Option<Money> {
        let public_ipv4s = contract.held.contract.node.as_ref()?.public_ips;
        let reserved = match &contract.contents {
            Contents::Deployed(deployment) => reserved(deployment)?,
            Contents::Empty => Resources::default(),
            _ if contract.held.network().is_some() => Resources::default(),
            _ => return None,
        };
        Some(Money::new(self.prices.monthly_usd(&Resources { public_ipv4s, ..reserved }), USD))
    }
}

/// `None` if it holds something that Keelyard cannot price.
fn reserved(deployment: &Deployment) -> Option<Resources> {
    let mut sum = Resources::default();
    for workload in &deployment.workloads {
        match &workload.data {
            Data::Disk { size } => sum.ssd_bytes = sum.ssd_bytes.saturating_add(*size),
            Data::Other { .. } => return None,
            _ => {}
        }
    }
    for member in deployment.members() {
        sum.cores += u32::from(member.cores);
        sum.memory_bytes = sum.memory_bytes.saturating_add(member.memory);
        sum.ssd_bytes = sum.ssd_bytes.saturating_add(member.root_disk);
    }
    Some(sum)
}

/// The two name a machine's disk differently.
fn tool(own: &[&Inspected]) -> &'static str {
    let has_disk = |ending: &str| {
        own.iter().filter_map(|it| it.deployment()).any(|deployment| {
            deployment
                .members()
                .iter()
                .any(|it| deployment.workload(&format!("{}{ending}", it.name)).is_some())
        })
    };
    match () {
        () if has_disk("_disk") => "ThreeFold dashboard",
        () if has_disk("disk") => "Terraform or the Go SDK",
        () => "Another tool",
    }
}
