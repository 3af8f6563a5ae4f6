//! Brings each node's network contract and deployment to what the ledger's mesh says.

use keelyard_model::{Error, Result};
use keelyard_tfchain::Call;
use keelyard_zos::{Data, Deployment, Network, Peer, Progress};

use super::layout::Present;
use super::{NODE_DEADLINE, Work, about};
use crate::ledger::Deal;

/// What a node has to be told, once the contract is in place.
#[derive(Clone, Copy, PartialEq)]
pub enum Errand {
    Deploy,
    Update,
    Wait,
}

pub type Errands = Vec<(u32, Errand)>;

impl Work<'_> {
    pub(super) async fn deploy_network(&mut self, leaving: &[String]) -> Result<()> {
        let present = self.read_network().await?;
        let errands = self.order_network(&present, leaving).await?;
        self.run_errands(errands).await
    }

    /// Every node must take part, but for those that only the `leaving` machines need.
    pub(super) async fn order_network(&mut self, present: &Present, leaving: &[String]) -> Result<Errands> {
        let access = self.ledger.mesh_mut()?.access_node();
        let (mut nodes, mut unmade) = (Vec::new(), Vec::new());
        for (&node, part) in &self.ledger.parts {
            let is_needed = !part.is_ours
                || self.ledger.members.iter().any(|it| it.node == node && !leaving.contains(&it.name));
            match present.get(&node) {
                Some(Ok(Some(found))) if has_failed(found) && !is_needed && access != Some(node) => {}
                Some(Ok(_)) => nodes.push(node),
                Some(Err(error)) if is_needed && self.is_out_of_date(node) => {
                    return Err(silent(node, error));
                }
                None if is_needed || access == Some(node) => unmade.push(node),
                _ => {}
            }
        }
        // Another cluster may have taken a port since it was chosen.
        let sites = self.grid.ask_all(unmade, NODE_DEADLINE, |node| async move { node.site().await }).await;
        for (node, site) in sites {
            let (mesh, site) = (self.ledger.mesh_mut()?, site?);
            mesh.add_node(&site, false)?;
            mesh.avoid_used_port(&site)?;
            nodes.push(node);
        }
        self.order_parts(&nodes, present).await
    }

    fn is_out_of_date(&self, node: u32) -> bool {
        let known = self.ledger.parts.get(&node).filter(|part| part.deal.is_up);
        let known = known.and_then(|part| part.deal.deployment.as_ref());
        known.is_none_or(|known| !matches!(self.update_of(node, known), Ok(None)))
    }

    /// Whatever else the deployment holds stays.
    fn update_of(&self, node: u32, found: &Deployment) -> Result<Option<Deployment>> {
        let mesh = self.ledger.mesh().ok_or_else(|| Error::internal("the network has not been read"))?;
        let wanted = mesh.workload(node)?;
        if let (Some((_, has)), Data::Network(needs)) = (found.network(), &wanted.data)
            && connects_alike(has, needs)
            && found.failed_network().is_none()
        {
            return Ok(None);
        }
        let mut workloads = found.workloads.clone();
        match workloads.iter_mut().find(|workload| workload.name == wanted.name) {
            Some(workload) => *workload = wanted,
            None => workloads.push(wanted),
        }
        found.updated(workloads)
    }

    /// In one batch.
    pub(super) async fn order_parts(&mut self, nodes: &[u32], present: &Present) -> Result<Errands> {
        let (mut calls, mut errands) = (Vec::new(), Errands::new());
        for &node in nodes {
            let found = present.get(&node).and_then(|answer| answer.as_ref().ok()?.as_ref());
            let (call, errand) = self.order_part(node, found)?;
            calls.extend(call.map(|call| (format!("the network on node {node}"), call)));
            errands.extend(errand.map(|errand| (node, errand)));
        }
        self.order(calls).await?;
        Ok(errands)
    }

    fn order_part(
        &mut self,
        node: u32,
        found: Option<&Deployment>,
    ) -> Result<(Option<Call>, Option<Errand>)> {
        let Some(mut part) = self.ledger.parts.get(&node).cloned() else { return Ok((None, None)) };
        let mesh = self.ledger.mesh_mut()?.clone();
        let live = part.deal.live(&self.contracts).map(|live| live.terms.clone());
        if !mesh.contains(node) || found.is_none() && !part.is_ours {
            return Ok((None, None));
        }
        let (mut deployment, errand) = match found {
            None => {
                let label = self.label(Some(mesh.name()))?;
                (Deployment::new(self.ledger.twin_id, label, vec![mesh.workload(node)?]), Errand::Deploy)
            }
            Some(found) => match self.update_of(node, found)? {
                Some(update) => (update, Errand::Update),
                None => (found.clone(), Errand::Wait),
            },
        };
        let hash = if errand == Errand::Wait {
            // An update that the node never got is no longer wanted, so the contract is put back.
            let is_withdrawn =
                part.deal.deployment.as_ref().is_some_and(|ours| ours.version > deployment.version);
            part.former_hash.clone().filter(|_| is_withdrawn)
        } else {
            deployment.sign(&self.grid.account.identity)?;
            Some(deployment.hash()?)
        };
        let call = match (part.deal.contract.zip(live), hash.clone()) {
            (Some((id, terms)), Some(hash)) if terms.hash != hash => {
                part.former_hash.get_or_insert(terms.hash);
                Some(Call::UpdateContract { id, hash, data: terms.data })
            }
            (None, Some(hash)) => {
                part.deal = Deal { made_by: part.deal.made_by, ..Deal::default() };
                Some(Call::CreateContract {
                    node_id: node,
                    hash,
                    data: deployment.metadata.clone(),
                    public_ips: 0,
                })
            }
            _ => None,
        };
        let is_at_rest = match deployment.progress() {
            Progress::Ready => true,
            Progress::Failed(_) => false,
            Progress::Pending | Progress::Paused => part.deal.is_up,
        };
        part.deal.is_up = errand == Errand::Wait && is_at_rest;
        if errand != Errand::Wait || call.is_none() {
            part.deal.deployment = Some(deployment);
        }
        if part.deal.is_up && call.is_none() {
            part.former_hash = None;
        }
        part.deal.hash = hash.or(part.deal.hash);
        let errand = Some(errand).filter(|_| !part.deal.is_up);
        self.ledger.parts.insert(node, part);
        Ok((call, errand))
    }
}

/// Other tools list peers in another order, which is no reason to update their deployments.
fn connects_alike(one: &Network, other: &Network) -> bool {
    let is_same = |a: &Peer, b: &Peer| {
        (&a.wireguard_public_key, &a.endpoint) == (&b.wireguard_public_key, &b.endpoint)
            && a.allowed_ips.len() == b.allowed_ips.len()
            && a.allowed_ips.iter().all(|range| b.allowed_ips.contains(range))
    };
    (&one.wireguard_private_key, one.wireguard_listen_port, one.mycelium.is_some(), one.peers.len())
        == (
            &other.wireguard_private_key,
            other.wireguard_listen_port,
            other.mycelium.is_some(),
            other.peers.len(),
        )
        && one.peers.iter().all(|a| other.peers.iter().any(|b| is_same(a, b)))
}

pub fn has_failed(deployment: &Deployment) -> bool {
    matches!(deployment.progress(), Progress::Failed(_))
}

fn silent(node: u32, cause: &Error) -> Error {
    let error = about(&format!("Node {node} must learn of the network's change."), cause.clone());
    if !error.is_transient() {
        return error;
    }
    Error {
        action: "Retry when it is back, or roll back and delete the machines on it first.".into(),
        ..error
    }
}
