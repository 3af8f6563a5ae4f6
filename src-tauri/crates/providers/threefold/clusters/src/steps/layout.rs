//! Decides the network's nodes, keys and addresses, starting from what its nodes run now.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use keelyard_model::{Error, Result, Role};
use keelyard_provider_kit::settings::{fault, quoted};
use keelyard_zos::{Deployment, Mesh, Site};

use super::{NODE_DEADLINE, Work};
use crate::ledger::{Deal, Member, Network, Part};
use crate::machine::{Addresses, Image};
use crate::settings::Settings;
use crate::task::Order;
use crate::{names, placement};

/// Apart from k3s's own ranges, 10.42 and 10.43.
const DEFAULT_RANGE: &str = "10.20.0.0/16";

/// What each node that has a live network contract says of it.
pub type Present = BTreeMap<u32, Result<Option<Deployment>>>;

impl Work<'_> {
    /// Enters the checked orders in the ledger, each with its address.
    pub(super) async fn lay_out(&mut self) -> Result<Present> {
        let settings = Settings::read(&self.subject().spec)?;
        let checked = self.checked()?;
        self.choose_network(&settings)?;
        self.catch_up().await?;
        let present = self.read_network().await?;
        if self.ledger.mesh().is_none() {
            return Err(unreadable(&settings, present));
        }
        let nodes = BTreeSet::from_iter(checked.orders.iter().map(|(_, node)| *node));
        let sites =
            self.grid.ask_all(Vec::from_iter(nodes), NODE_DEADLINE, |it| async move { it.site().await });
        for (node, site) in sites.await {
            let mycelium = checked.orders.iter().any(|(order, at)| *at == node && order.shape.mycelium);
            self.add_site(&site?, mycelium, &checked.mark)?;
        }
        if self.ledger.mesh_mut()?.lacks_access_node() {
            let node = placement::access_node(&self.grid, &settings).await?;
            let site = self.grid.ask(node, NODE_DEADLINE, |node| async move { node.site().await }).await?;
            self.add_site(&site, false, &checked.mark)?;
        }
        for (order, node) in checked.orders {
            if self.ledger.member(&order.name).is_none() {
                self.enlist(order, node, &settings, &checked.mark).await?;
            }
        }
        Ok(present)
    }

    pub(super) async fn catch_up(&mut self) -> Result<()> {
        let cluster = &self.subject().id;
        self.ledger.catch_up(&self.grid, &self.block, cluster, &mut self.contracts).await
    }

    /// As long as nothing has a contract, the spec may choose again.
    fn choose_network(&mut self, settings: &Settings) -> Result<()> {
        let mut ours = self.ledger.parts.values().filter(|part| part.is_ours).map(|part| &part.deal);
        if ours.any(|deal| deal.live(&self.contracts).is_some())
            || self.ledger.members.iter().any(|member| member.deal.live(&self.contracts).is_some())
        {
            return Ok(());
        }
        let subject = self.subject();
        self.ledger.network = Some(match &settings.network {
            Some(name) => Network { name: name.clone(), is_ours: false, mesh: None },
            None => {
                let name = names::network(&subject.spec.name, &subject.id);
                let range =
                    settings.ip_range.map_or_else(|| keelyard_zos::parse_ip_range(DEFAULT_RANGE), Ok)?;
                let mut mesh = Mesh::new(&name, range);
                if settings.wireguard {
                    mesh.grant_user_access()?;
                }
                Network { name, is_ours: true, mesh: Some(mesh) }
            }
        });
        self.ledger.parts.clear();
        self.ledger.members.clear();
        Ok(())
    }

    /// Takes in what other tools have changed, so that our next update does not undo it.
    pub(super) async fn read_network(&mut self) -> Result<Present> {
        let before = self.ledger.clone();
        // Our machines keep their addresses, so a part that was cancelled under them is made again, as ours.
        for (node, part) in &mut self.ledger.parts {
            let is_needed = before.members.iter().any(|member| member.node == *node);
            part.is_ours |= is_needed && part.deal.live(&self.contracts).is_none();
        }
        self.ledger.parts.retain(|_, part| part.is_ours || part.deal.live(&self.contracts).is_some());
        let mut has_changed = self.ledger.parts.len() != before.parts.len() || self.ledger.mesh().is_none();
        let (mut nodes, mut asked) = (Vec::new(), Vec::new());
        for (&node, part) in &self.ledger.parts {
            let Some(id) = part.deal.contract.filter(|id| self.contracts.contains_key(id)) else { continue };
            let (ours, endpoint) = (part.deal.deployment.as_ref(), part.endpoint);
            nodes.push(node);
            let grid = &self.grid;
            let read = move || {
                grid.ask(node, NODE_DEADLINE, move |node| async move {
                    Ok((node.get(id).await?, if ours.is_none() { node.endpoint().await? } else { endpoint }))
                })
            };
            asked.push(async move {
                let first = read().await?;
                let queued = ours.filter(|ours| first.0.as_ref().is_some_and(|it| is_queued(it, ours)));
                let Some(mut sent) = queued.cloned() else { return Ok(first) };
                sent.contract_id = id;
                // This takes longer than a question may. If the node refuses it, the next update puts it right.
                let _ = grid.node(node).await?.wait(&sent).await;
                read().await
            });
        }
        let mut present = Present::new();
        for (node, answer) in nodes.into_iter().zip(join_all(asked).await) {
            if let (Ok((Some(found), endpoint)), Some(part)) = (&answer, self.ledger.parts.get_mut(&node))
                && found.network().is_some()
                && part.deal.deployment.as_ref().is_none_or(|ours| is_newer(found, ours))
            {
                (part.deal.deployment, part.endpoint) = (Some(found.clone()), *endpoint);
                has_changed = true;
            }
            present.insert(node, answer.map(|(found, _)| found));
        }
        if has_changed && let Err(error) = self.rebuild_mesh() {
            self.ledger = before;
            return Err(error);
        }
        Ok(present)
    }

    fn rebuild_mesh(&mut self) -> Result<()> {
        let read = self.ledger.parts.iter().filter_map(|(&node_id, part)| {
            Some((
                Site { node_id, endpoint: part.endpoint, used_ports: Vec::new() },
                part.deal.deployment.clone()?,
            ))
        });
        let read: Vec<_> = read.collect();
        let Some(network) = self.ledger.network.as_mut().filter(|_| !read.is_empty()) else { return Ok(()) };
        let mut mesh = Mesh::rebuild(&read)?;
        if let Some(former) = &network.mesh {
            mesh.keep_user_access_of(former);
        }
        for member in &self.ledger.members {
            if let Some(ip) = member.addresses.private.as_ref().and_then(|ip| ip.parse().ok()) {
                mesh.record_host(&member.name, ip);
            }
        }
        network.mesh = Some(mesh);
        Ok(())
    }

    fn add_site(&mut self, site: &Site, mycelium: bool, mark: &str) -> Result<()> {
        self.ledger.mesh_mut()?.add_node(site, mycelium)?;
        self.ledger.parts.entry(site.node_id).or_insert_with(|| Part {
            deal: Deal { made_by: Some(mark.into()), ..Deal::default() },
            is_ours: true,
            endpoint: site.endpoint,
            former_hash: None,
        });
        Ok(())
    }

    async fn enlist(&mut self, order: Order, node: u32, settings: &Settings, mark: &str) -> Result<()> {
        let network = self.ledger.mesh_mut()?.name().to_owned();
        let has_network =
            self.ledger.parts.get(&node).is_some_and(|part| part.deal.live(&self.contracts).is_some());
        let in_use =
            self.grid.ask(node, NODE_DEADLINE, |node| async move { node.private_ips(&network).await });
        let taken = if has_network { in_use.await? } else { Vec::new() };
        let ip = self.ledger.mesh_mut()?.assign_host(node, &order.name, &taken)?;
        if order.role == Role::ControlPlane {
            self.ledger.server = Some(ip);
        }
        let seed = || order.mycelium_seed.clone().map_or_else(keelyard_zos::random_mycelium_seed, Ok);
        self.ledger.members.push(Member {
            mycelium_seed: order.shape.mycelium.then(seed).transpose()?,
            name: order.name,
            pool: order.pool,
            role: order.role,
            node,
            shape: order.shape,
            image: Some(Image { flist: settings.flist.clone(), ssh_key: settings.ssh_key.clone() }),
            addresses: Addresses { private: Some(ip.to_string()), ..Addresses::default() },
            deal: Deal { made_by: Some(mark.into()), ..Deal::default() },
            is_leaving: false,
        });
        Ok(())
    }
}

/// An older version than ours only lacks an update that we have yet to send.
pub fn is_newer(found: &Deployment, ours: &Deployment) -> bool {
    found.version > ours.version
        || found.version == ours.version && !found.same_workloads(ours) && !is_queued(found, ours)
}

/// A node takes an update's version at once, and its workloads when their turn comes.
fn is_queued(found: &Deployment, ours: &Deployment) -> bool {
    let version = |deployment: &Deployment| deployment.network().map(|(workload, _)| workload.version);
    found.version == ours.version && version(found) < version(ours)
}

fn unreadable(settings: &Settings, present: Present) -> Error {
    present.into_values().find_map(Result::err).unwrap_or_else(|| {
        let name = quoted(settings.network.as_deref().unwrap_or_default());
        fault(
            "network",
            format!("No node runs a network {name} for this twin."),
            "Check the name, or remove it.",
        )
    })
}
