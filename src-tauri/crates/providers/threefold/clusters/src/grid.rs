//! One account's way to the chain, the nodes and the grid proxy.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::Transport;
use keelyard_provider_kit::wait::within;
use keelyard_tfchain::{Account, Block, Call, Chain, Twin};
use keelyard_zos::{GridProxy, Node, Rmb};

use crate::ThreeFold;

pub struct Grid {
    pub account: Account,
    pub chain: Chain,
    /// The finalized block when this was opened.
    pub block: Block,
    pub twin: Twin,
    pub genesis: String,
    pub proxy: GridProxy,
    pub transport: Arc<dyn Transport>,
    rmb: Rmb,
}

impl ThreeFold {
    pub(crate) async fn grid(&self, account: Option<&AccountFields>) -> Result<Grid> {
        let account = Account::of(account)?;
        let chain = self.chains.at(&account.endpoints.chain);
        let block = chain.finalized().await?;
        let twin = block.twin_of(account.identity.account_id()).await?.ok_or_else(|| no_twin(&account))?;
        Ok(Grid {
            genesis: chain.genesis().await?,
            proxy: GridProxy::new(self.links.transport.clone(), &account.endpoints.proxy),
            transport: self.links.transport.clone(),
            rmb: self.relays.client(&account.endpoints.relay, account.identity.clone(), twin.id),
            account,
            chain,
            block,
            twin,
        })
    }
}

impl Grid {
    pub async fn node(&self, id: u32) -> Result<Node> {
        let missing = || Error::conflict(format!("The chain has no node {id}."), "Choose another node.");
        let node = self.block.node(id).await?.ok_or_else(missing)?;
        Ok(self.rmb.node(id, self.block.twin(node.twin_id).await?.ok_or_else(missing)?))
    }

    /// Puts a question to a node, and waits no longer than `deadline`.
    pub async fn ask<T, F>(&self, id: u32, deadline: Duration, question: impl FnOnce(Node) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        if !self.hears_nodes() {
            return Err(Error::conflict(
                "The twin names another relay or key, so no node's answer would reach Keelyard.",
                "Run the cluster's action \"Update twin\".",
            ));
        }
        within(deadline, &format!("Node {id}"), async { question(self.node(id).await?).await }).await
    }

    /// As `ask`, of several nodes at once.
    pub async fn ask_all<T, F>(
        &self,
        ids: Vec<u32>,
        deadline: Duration,
        question: impl Fn(Node) -> F,
    ) -> BTreeMap<u32, Result<T>>
    where
        F: Future<Output = Result<T>>,
    {
        let mut asked = Vec::new();
        for id in &ids {
            asked.push(self.ask(*id, deadline, &question));
        }
        ids.into_iter().zip(join_all(asked).await).collect()
    }

    /// Nodes answer through the relay that the twin names, encrypted to the key that it names.
    pub fn hears_nodes(&self) -> bool {
        self.twin.names_relay(&self.account.endpoints.relay_host())
            && self.twin.pk.as_deref() == Some(&self.account.identity.e2e_public()[..])
    }

    /// Keeps the twin's relays if ours is among them.
    pub fn twin_update(&self) -> Call {
        let ours = self.account.endpoints.relay_host();
        let relay = self.twin.relay.clone().filter(|_| self.twin.names_relay(&ours)).unwrap_or(ours);
        Call::UpdateTwin { relay, pk: self.account.identity.e2e_public().to_vec() }
    }
}

pub fn no_twin(account: &Account) -> Error {
    let place = account.network.dashboard().unwrap_or_else(|| "the network's dashboard".into());
    Error::new(
        ErrorCode::Unauthorized,
        format!("The address {} has no twin on this network.", account.identity.account_id()),
        format!("Check the account's key type and network, or create the twin at {place}."),
    )
    .at("account")
}
