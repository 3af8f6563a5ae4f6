//! Hands deployments to their nodes, and waits for the results.

use futures::future::join_all;
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_zos::Deployment;

use super::network::{Errand, Errands, has_failed};
use super::{NODE_DEADLINE, Work, about, worst};
use crate::ledger::{Deal, Part};

impl Work<'_> {
    /// A first deployment that fails has its contract cancelled.
    pub(super) async fn run_errands(&mut self, errands: Errands) -> Result<()> {
        let (mut nodes, mut sent) = (Vec::new(), Vec::new());
        for (node, errand) in errands {
            if let Some(part) = self.ledger.parts.get(&node) {
                nodes.push(node);
                sent.push(self.send(node, &part.deal, errand));
            }
        }
        let outcomes = join_all(sent).await;
        let (mut errors, mut failed) = (Vec::new(), Vec::new());
        for (node, outcome) in nodes.into_iter().zip(outcomes) {
            let Err(error) = outcome else {
                if let Some(part) = self.ledger.parts.get_mut(&node) {
                    (part.deal.is_up, part.former_hash) = (true, None);
                }
                continue;
            };
            let is_unused = self
                .ledger
                .members
                .iter()
                .all(|it| it.node != node || it.deal.live(&self.contracts).is_none());
            let is_first = |part: &&Part| {
                part.is_ours && part.deal.deployment.as_ref().is_some_and(|it| it.version == 0)
            };
            if let Some(part) = self.ledger.parts.get(&node).filter(is_first)
                && is_unused
                && self.came_to_nothing(node, &part.deal, &error).await
            {
                failed.extend(part.deal.contract);
            }
            errors.push(about(&format!("The network could not be deployed on node {node}."), error));
        }
        self.cancel(failed).await?;
        worst(errors)
    }

    /// A refusal alone does not show it: the node has to say that it has nothing, or that it failed.
    pub(super) async fn came_to_nothing(&self, node: u32, deal: &Deal, error: &Error) -> bool {
        let is_final = error.code == ErrorCode::Conflict && deal.is_paid(&self.contracts);
        let Some(id) = deal.contract.filter(|_| is_final) else { return false };
        let found = self.grid.ask(node, NODE_DEADLINE, |node| async move { node.get(id).await }).await;
        found.is_ok_and(|found| found.as_ref().is_none_or(has_failed))
    }

    /// Gives the deployment with its results.
    pub(super) async fn send(&self, node: u32, deal: &Deal, errand: Errand) -> Result<Deployment> {
        let (Some(mut deployment), Some(contract)) = (deal.deployment.clone(), deal.contract) else {
            return Err(Error::internal("a deployment has no contract"));
        };
        deployment.contract_id = contract;
        let node = self.grid.node(node).await?;
        match errand {
            // A node may refuse a second deploy for other reasons than that it has the first.
            Errand::Deploy if node.get(contract).await?.is_some() => {}
            Errand::Deploy => node.deploy(&deployment).await?,
            Errand::Update => node.update(&deployment).await?,
            Errand::Wait => {}
        }
        node.wait(&deployment).await
    }
}
