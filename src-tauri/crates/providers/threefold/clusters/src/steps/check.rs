//! All that is checked before the first contract.

use keelyard_model::{ClusterId, Question, Result};
use keelyard_tfchain::Call;

use super::{NODE_DEADLINE, Work};
use crate::audit::unrecorded;
use crate::placement::{self, Need};
use crate::settings::Settings;
use crate::task::{Checked, Order};
use crate::{checks, login, names};

impl Work<'_> {
    pub(super) async fn check(&mut self, mut orders: Vec<Order>, is_foreseen: bool) -> Result<Checked> {
        let subject = self.subject();
        let settings = Settings::read(&subject.spec)?;
        // One that has its contract has been checked, and takes up its room already.
        let has_contract =
            |name| self.ledger.member(name).is_some_and(|it| it.deal.live(&self.contracts).is_some());
        let has_contracts: Vec<_> = orders.iter().map(|order| has_contract(&order.name)).collect();
        let mut has_contracts = has_contracts.into_iter();
        orders.retain(|_| has_contracts.next() == Some(false));

        let new: Vec<_> = orders.iter().map(|order| (order.name.as_str(), order.shape)).collect();
        let is_new_network = settings.network.is_none() && self.ledger.parts.is_empty();
        let network = is_new_network.then(|| names::network(&subject.spec.name, &subject.id));
        checks::before_contracts(&self.grid, subject, &new, network.as_deref()).await?;
        if !self.grid.hears_nodes() {
            self.update_twin(is_foreseen).await?;
        }
        if !orders.is_empty() {
            self.refuse_strays().await?;
            // Made first, so that every backup that knows of a contract has them.
            login::public_key(subject).await?;
            login::token_or_new(subject).await?;
        }
        let nodes = self.place(&settings, &orders).await?;
        Ok(Checked { mark: ClusterId::random().to_string(), orders: orders.into_iter().zip(nodes).collect() })
    }

    /// A ledger from an older backup must not lead to a second set of machines.
    pub(super) async fn refuse_strays(&self) -> Result<()> {
        let (mut ledger, mut contracts) = (self.ledger.clone(), self.contracts.clone());
        let cluster = &self.subject().id;
        ledger.catch_up(&self.grid, &self.block, cluster, &mut contracts).await?;
        for id in ledger.strays(cluster, &contracts) {
            let found = self
                .grid
                .ask(contracts[&id].terms.node_id, NODE_DEADLINE, |node| async move { node.get(id).await });
            if !matches!(found.await, Ok(None)) {
                return Err(unrecorded(&format!("contract {id}")));
            }
        }
        Ok(())
    }

    async fn update_twin(&mut self, foreseen: bool) -> Result<()> {
        let text = format!(
            "Twin {} names another relay or key, so no node's answer would reach Keelyard. Give it the relay {} \
             and this account's key? This costs a small fee, and affects your other ThreeFold tools: they may \
             stop hearing from nodes until they change it back. A node that knew the old key can take 6 hours \
             to answer again.",
            self.grid.twin.id,
            self.grid.account.endpoints.relay_host()
        );
        self.context.ask(Question { text, agree: "Update the twin".into(), foreseen }).await?;
        let update = self.grid.twin_update();
        for outcome in self.write(std::slice::from_ref(&update)).await? {
            outcome?;
        }
        if let Call::UpdateTwin { relay, pk } = update {
            (self.grid.twin.relay, self.grid.twin.pk) = (Some(relay), Some(pk));
        }
        Ok(())
    }

    /// On the nodes that the plan showed, if they still answer and have room.
    async fn place(&self, settings: &Settings, orders: &[Order]) -> Result<Vec<u32>> {
        let held: Vec<_> = self.ledger.members.iter().map(|member| member.node).collect();
        let shown: Vec<_> =
            orders.iter().map(|it| Need { shape: it.shape, node: it.pinned.or(it.picked) }).collect();
        let placed = placement::place(&self.grid, settings, &shown, &held).await;
        if placed.is_ok() || orders.iter().all(|order| order.pinned.is_some() || order.picked.is_none()) {
            return placed;
        }
        let free: Vec<_> =
            orders.iter().map(|order| Need { shape: order.shape, node: order.pinned }).collect();
        placement::place(&self.grid, settings, &free, &held).await
    }
}
