//! Asks the nodes about a cluster's contracts, and about what else uses its network.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::{join, join_all};
use keelyard_model::{ClusterId, Result, Secret};
use keelyard_tfchain::Block;
use keelyard_zos::{Data, Deployment, Member, State, Workload};

use crate::audit::{self, Contracts};
use crate::cancelling::first_other;
use crate::grid::Grid;
use crate::ledger::Ledger;
use crate::names;

pub struct Sighting {
    /// By contract.
    pub deployments: BTreeMap<u64, Result<Option<Deployment>>>,
    /// Machines that are not in the ledger, on the cluster's network or under one of its contracts.
    pub neighbours: Vec<Neighbour>,
    /// The network's nodes that did not say what they run.
    pub silent: BTreeSet<u32>,
    /// The contracts that those nodes run something for.
    pub running: BTreeSet<u64>,
    /// Other workloads that use the network, such as gateways.
    pub gateways: Vec<Gateway>,
}

pub struct Gateway {
    pub node: u32,
    pub contract: u64,
}

pub struct Neighbour {
    pub node: u32,
    pub contract: u64,
    pub machine: Member,
    /// Its contract holds only machines, with their disks and addresses.
    pub is_plain: bool,
}

impl Sighting {
    /// All at once, so that it takes no longer than `deadline`.
    pub async fn take(grid: &Grid, ledger: &Ledger, contracts: &Contracts, deadline: Duration) -> Self {
        let mut gets = Vec::new();
        for (&id, live) in contracts {
            gets.push(grid.ask(live.terms.node_id, deadline, move |node| async move { node.get(id).await }));
        }
        let nodes = ledger.parts.iter().filter(|(_, part)| part.deal.live(contracts).is_some());
        let nodes = nodes.map(|(node, _)| *node).collect();
        let lists = grid.ask_all(nodes, deadline, |node| async move { node.list().await });
        let (got, lists) = join(join_all(gets), lists).await;
        let deployments: BTreeMap<_, _> = contracts.keys().copied().zip(got).collect();

        let mut seen = BTreeMap::new();
        for (node, list) in &lists {
            seen.extend(
                list.iter().flatten().map(|deployment| (deployment.contract_id, (*node, deployment))),
            );
        }
        for (id, live) in contracts {
            if let Some(Ok(Some(deployment))) = deployments.get(id) {
                seen.insert(*id, (live.terms.node_id, deployment));
            }
        }
        let network = ledger.network.as_ref().map(|network| &network.name);
        let (mut neighbours, mut gateways) = (Vec::new(), Vec::new());
        let running = seen.keys().copied().collect();
        for (contract, (node, deployment)) in seen {
            if network.is_some_and(|name| deployment.workloads.iter().any(|it| is_gateway(it, name))) {
                gateways.push(Gateway { node, contract });
            }
            let mut machines = deployment.members();
            machines.retain(|machine| machine.state != State::Deleted);
            let is_plain =
                first_other(deployment, &machines.iter().map(|it| it.name.as_str()).collect()).is_none();
            for machine in machines {
                let is_member =
                    ledger.member(&machine.name).is_some_and(|it| it.deal.contract == Some(contract));
                if !is_member && (Some(&machine.network) == network || contracts.contains_key(&contract)) {
                    neighbours.push(Neighbour { node, contract, machine, is_plain });
                }
            }
        }
        let silent = lists.iter().filter(|(_, list)| list.is_err()).map(|(node, _)| *node).collect();
        Self { deployments, neighbours, silent, running, gateways }
    }

    /// Drops those whose contracts have ended, which their nodes may not have noticed yet. Gives the others'.
    pub async fn verify(&mut self, block: &Block, twin_id: u32) -> Result<Contracts> {
        let ids: BTreeSet<_> = self.users().map(|(_, contract)| contract).collect();
        let live = audit::live(block, twin_id, &Vec::from_iter(ids)).await?;
        self.neighbours.retain(|found| live.contains_key(&found.contract));
        self.gateways.retain(|found| live.contains_key(&found.contract));
        Ok(live)
    }

    /// The node and contract of all else that uses the network.
    pub fn users(&self) -> impl Iterator<Item = (u32, u64)> {
        let machines = self.neighbours.iter().map(|found| (found.node, found.contract));
        machines.chain(self.gateways.iter().map(|found| (found.node, found.contract)))
    }

    pub fn deployment(&self, contract: u64) -> Option<&Deployment> {
        self.deployments.get(&contract)?.as_ref().ok()?.as_ref()
    }
}

fn is_gateway(workload: &Workload, network: &str) -> bool {
    workload.result.state != State::Deleted
        && matches!(&workload.data, Data::Other { data, .. } if data["network"] == network)
}

impl Neighbour {
    /// It has the cluster's network, master and token, or its contract carries the cluster's id.
    pub fn belongs(
        &self,
        ledger: &Ledger,
        token: Option<&Secret>,
        cluster: &ClusterId,
        live: &Contracts,
    ) -> bool {
        let Member { network, server, token: its_token, is_k3s, .. } = &self.machine;
        let joins = ledger.network.as_ref().is_some_and(|ours| ours.name == *network)
            && ledger.server.is_some_and(|ip| *server == Some(format!("https://{ip}:6443")))
            && token.zip(its_token.as_ref()).is_some_and(|(ours, its)| ours.expose() == its.expose());
        let is_marked = live.get(&self.contract).is_some_and(|live| live.is_marked(cluster));
        *is_k3s && (joins || is_marked && !ledger.contracts().contains(&self.contract))
    }

    pub fn name(&self) -> String {
        match names::is_legal(&self.machine.name) {
            true => self.machine.name.clone(),
            false => format!("contract{}", self.contract),
        }
    }
}
