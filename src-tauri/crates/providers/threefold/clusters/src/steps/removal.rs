//! Cancels machines' contracts.

use std::collections::BTreeSet;

use keelyard_model::{ClusterId, Question, Result};
use keelyard_provider_kit::settings::quoted;
use keelyard_zos::State;

use super::{NODE_DEADLINE, Work, cluster};
use crate::cancelling::first_other;

impl Work<'_> {
    pub(super) async fn remove_machines(&mut self, names: &[String]) -> Result<()> {
        let made =
            names.iter().filter(|name| self.ledger.member(name).is_some_and(|it| it.deal.contract.is_some()));
        let made: Vec<_> = made.cloned().collect();
        self.cancel_machines(names, Vec::new()).await?;
        if self.ledger.master().is_some_and(|master| !master.is_leaving) {
            cluster::forget(self.links, self.subject(), &self.ledger, &made).await?;
        }
        self.retire(names).await
    }

    pub(super) async fn undo_machines(&mut self) -> Result<()> {
        let mark = Some(self.checked()?.mark);
        let made = self.ledger.members.iter().filter(|member| member.deal.made_by == mark);
        let names: Vec<_> = made.map(|member| member.name.clone()).collect();
        self.remove_machines(&names).await
    }

    /// What the ledger knows is cancelled even while the grid proxy is down.
    pub(super) async fn cancel_all(&mut self, cluster: &ClusterId) -> Result<()> {
        // The closing observation asks the proxy again, and does not take silence for "nothing left".
        let _ = self.catch_up().await;
        let names: Vec<_> = self.ledger.members.iter().map(|member| member.name.clone()).collect();
        let strays = self.ledger.strays(cluster, &self.contracts);
        self.cancel_machines(&names, strays).await?;
        self.retire(&names).await
    }

    async fn cancel_machines(&mut self, names: &[String], mut contracts: Vec<u64>) -> Result<()> {
        let going = self.ledger.members.iter().filter(|member| names.contains(&member.name));
        for id in going.filter_map(|member| member.deal.contract).collect::<BTreeSet<_>>() {
            if self.may_cancel(id, names).await? {
                contracts.push(id);
            }
        }
        for member in self.ledger.members.iter_mut().filter(|member| names.contains(&member.name)) {
            member.is_leaving = true;
        }
        self.cancel(contracts).await
    }

    /// Another tool may have put more under an adopted contract, or taken the machines out of it.
    async fn may_cancel(&self, id: u64, names: &[String]) -> Result<bool> {
        let is_adopted =
            self.ledger.members.iter().any(|it| it.deal.contract == Some(id) && it.image.is_none());
        let Some(node) = self.contracts.get(&id).filter(|_| is_adopted).map(|live| live.terms.node_id) else {
            return Ok(true);
        };
        let going: BTreeSet<_> = names.iter().map(String::as_str).collect();
        let ends_cluster = self.ledger.members.iter().all(|member| going.contains(member.name.as_str()));
        let doubt = match self.grid.ask(node, NODE_DEADLINE, |node| async move { node.get(id).await }).await {
            Ok(None) => return Ok(true),
            Err(_) if ends_cluster => return Ok(true),
            Err(_) => {
                format!("Node {node} does not answer, so Keelyard cannot see what else contract {id} holds.")
            }
            Ok(Some(deployment)) => {
                let Some(other) = first_other(&deployment, &going) else { return Ok(true) };
                let mut machines = deployment.members().into_iter();
                if !machines.any(|it| going.contains(it.name.as_str()) && it.state != State::Deleted) {
                    return Ok(false);
                }
                format!("Contract {id} also holds {}.", quoted(other))
            }
        };
        let text = format!(
            "{doubt} It was adopted from another tool, and all that it holds is deleted with it. Cancel it?"
        );
        self.context.ask(Question { text, agree: "Cancel it".into(), foreseen: false }).await.map(|()| true)
    }

    async fn retire(&mut self, names: &[String]) -> Result<()> {
        names.iter().for_each(|name| self.ledger.retire(name));
        self.save().await
    }
}
