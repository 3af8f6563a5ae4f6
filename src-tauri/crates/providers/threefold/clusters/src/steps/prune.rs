//! Cancels the network's contracts on nodes where nothing needs them.

use std::collections::BTreeSet;

use keelyard_model::{Question, Result};

use super::layout::{Present, is_newer};
use super::network::has_failed;
use super::{NODE_DEADLINE, Work};
use crate::audit;
use crate::ledger::Part;
use crate::sighting::Sighting;

impl Work<'_> {
    /// With a `mark`, only those that this operation made. Nodes that do not answer hold nothing up: a peer
    /// too many does no harm, and goes with their next update.
    pub(super) async fn prune(&mut self, keep: &[u32], mark: Option<&str>) -> Result<()> {
        let Some(network) = &self.ledger.network else { return Ok(()) };
        let ends_network = network.is_ours && self.ledger.members.is_empty();
        // Neither the proxy's silence nor a network that we cannot update may keep a contract alive.
        let _ = self.catch_up().await;
        let present =
            if ends_network { Present::new() } else { self.read_network().await.unwrap_or_default() };

        let parts = self.ledger.parts.values().filter_map(|part| part.deal.contract);
        let parts = parts.filter_map(|id| Some((id, self.contracts.get(&id)?.clone()))).collect();
        let mut sighting = Sighting::take(&self.grid, &self.ledger, &parts, NODE_DEADLINE).await;
        sighting.verify(&self.block, self.ledger.twin_id).await?;
        let busy: BTreeSet<_> = sighting.users().map(|(node, _)| node).chain(keep.iter().copied()).collect();
        let spare =
            self.ledger.spare_nodes(&busy, |part| mark.is_none() || part.deal.made_by.as_deref() == mark);
        let going: Vec<_> =
            spare.iter().filter_map(|node| self.ledger.parts.get(node)?.deal.contract).collect();
        if going.iter().any(|id| self.contracts.contains_key(id)) {
            let at_stake = self.ledger.parts.keys().filter(|node| ends_network || spare.contains(node));
            let mut doubts = self.doubts_about(at_stake.copied().collect(), &sighting).await?;
            doubts.extend(self.unexplained_change(&sighting).filter(|_| ends_network));
            self.ask_despite(doubts).await?;
        }
        self.cancel(going).await?;
        for node in &spare {
            self.ledger.parts.remove(node);
            if let Ok(mesh) = self.ledger.mesh_mut() {
                mesh.forget_node(*node);
            }
        }
        if spare.is_empty() && self.ledger.parts.values().all(|part| part.deal.is_up) {
            return self.save().await;
        }
        self.update_peers(&present).await
    }

    async fn update_peers(&mut self, present: &Present) -> Result<()> {
        let answers = |node: &u32| matches!(present.get(node), Some(Ok(Some(found))) if !has_failed(found));
        let parts = self
            .ledger
            .parts
            .iter()
            .filter(|(node, part)| part.deal.is_paid(&self.contracts) && answers(node));
        let nodes: Vec<_> = parts.map(|(node, _)| *node).collect();
        let errands = self.order_parts(&nodes, present).await?;
        self.run_errands(errands).await
    }

    /// The chain shows the twin's contracts of which a node says nothing: it is silent, or has yet to get them.
    async fn doubts_about(&self, nodes: Vec<u32>, sighting: &Sighting) -> Result<Vec<String>> {
        let (ours, mut doubts) = (self.ledger.contracts(), Vec::new());
        for node in nodes {
            let mut ids = self.block.active_contracts(node).await?;
            ids.retain(|id| !ours.contains(id) && !sighting.running.contains(id));
            for (id, live) in audit::live(&self.block, self.ledger.twin_id, &ids).await? {
                if sighting.silent.contains(&node) && !live.is_network() {
                    doubts.push(format!("Node {node} does not answer, and has your twin's contract {id}."));
                } else if live.data().is_some_and(|data| data.is_kubernetes()) {
                    doubts
                        .push(format!("Another cluster's contract {id} on node {node} is not deployed yet."));
                }
            }
        }
        Ok(doubts)
    }

    /// The proxy trails the chain, so it may not show a node that has just joined.
    fn unexplained_change(&self, sighting: &Sighting) -> Option<String> {
        let is_changed = |part: &Part| {
            let found = part.deal.contract.and_then(|id| sighting.deployment(id));
            found.zip(part.deal.deployment.as_ref()).is_some_and(|(found, ours)| {
                let known = self.ledger.parts.len()
                    + usize::from(self.ledger.mesh().is_some_and(|it| it.has_user_access()));
                is_newer(found, ours)
                    && found.network().is_some_and(|(_, network)| network.peers.len() >= known)
            })
        };
        let (node, _) = self.ledger.parts.iter().find(|(_, part)| is_changed(part))?;
        Some(format!("Another tool has given node {node} a peer that the grid proxy does not show."))
    }

    async fn ask_despite(&self, doubts: Vec<String>) -> Result<()> {
        if doubts.is_empty() {
            return Ok(());
        }
        let text = format!(
            "Keelyard cannot tell whether something else uses the network {}. {} Cancel the network's contracts \
             all the same?",
            self.ledger.network.as_ref().map_or("", |network| &network.name),
            doubts.join(" ")
        );
        self.context.ask(Question { text, agree: "Cancel them".into(), foreseen: false }).await
    }
}
