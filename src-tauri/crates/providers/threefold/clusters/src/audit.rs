//! Holds the ledger against the chain, which alone says whether a contract exists.

use std::collections::BTreeMap;

use keelyard_model::{ClusterId, Error, ErrorCode, Result};
use keelyard_tfchain::{Block, Contract, ContractState, NodeContract};
use keelyard_zos::DeploymentData;

use crate::grid::Grid;
use crate::ledger::{Deal, Ledger, Network, Part};

/// A node contract of our twin that has not ended.
#[derive(Clone)]
pub struct Live {
    pub terms: NodeContract,
    /// The block at which its grace period began.
    pub unpaid_since: Option<u64>,
}

impl Live {
    fn of(contract: Contract, twin_id: u32) -> Option<(u64, Self)> {
        let unpaid_since = match contract.state {
            ContractState::Deleted => return None,
            ContractState::GracePeriod { since_block } => Some(since_block),
            _ => None,
        };
        let terms = contract.node.filter(|_| contract.twin_id == twin_id)?;
        Some((contract.id, Self { terms, unpaid_since }))
    }

    pub fn data(&self) -> Option<DeploymentData> {
        DeploymentData::parse(&self.terms.data)
    }

    pub fn is_marked(&self, cluster: &ClusterId) -> bool {
        self.data().is_some_and(|data| data.keelyard.as_deref() == Some(cluster.as_str()))
    }

    pub fn is_network(&self) -> bool {
        self.data().is_some_and(|data| data.is_network())
    }
}

pub type Contracts = BTreeMap<u64, Live>;

pub async fn live(block: &Block, twin_id: u32, ids: &[u64]) -> Result<Contracts> {
    if ids.is_empty() {
        return Ok(Contracts::new());
    }
    let found = block.contracts(ids).await?.into_iter().flatten();
    Ok(found.filter_map(|contract| Live::of(contract, twin_id)).collect())
}

impl Ledger {
    /// Finds the contracts whose submission was not heard back from, and gives all that are live.
    pub async fn audit(&mut self, block: &Block) -> Result<Contracts> {
        if block.number() < self.block {
            let message = "The chain's server is behind the blocks that Keelyard has already seen.";
            return Err(Error::new(ErrorCode::Unavailable, message, "Try again in a moment."));
        }
        self.block = block.number();
        let twin_id = self.twin_id;
        for (node, deal) in self.deals_mut() {
            if let (None, Some(hash)) = (deal.contract, &deal.hash)
                && let Some(id) = block.contract_id(node, hash).await?
            {
                deal.contract = live(block, twin_id, &[id]).await?.into_keys().next();
            }
        }
        live(block, twin_id, &Vec::from_iter(self.contracts())).await
    }

    /// Adds to `contracts` those that carry the cluster's id or serve its network, but that the ledger lacks:
    /// it may be from an older backup, and other tools extend networks. The latter become parts.
    pub async fn catch_up(
        &mut self,
        grid: &Grid,
        block: &Block,
        cluster: &ClusterId,
        contracts: &mut Contracts,
    ) -> Result<()> {
        let known = self.contracts();
        let name = self.network.as_ref().map(|network| network.name.clone());
        let mut ids = Vec::new();
        for listed in grid.proxy.contracts(self.twin_id).await? {
            let Some(data) = DeploymentData::parse(&listed.deployment_data) else { continue };
            let is_marked = data.keelyard.as_deref() == Some(cluster.as_str());
            if !known.contains(&listed.id) && (is_marked || data.is_network() && Some(data.name) == name) {
                ids.push(listed.id);
            }
        }
        for (id, found) in live(block, self.twin_id, &ids).await? {
            let is_ours = found.is_marked(cluster);
            if let Some(data) = found.data().filter(DeploymentData::is_network) {
                let network = self.network.get_or_insert_with(|| Network {
                    is_ours: is_ours && crate::names::is_network_of(&data.name, cluster),
                    name: data.name.clone(),
                    mesh: None,
                });
                let held = self.parts.get(&found.terms.node_id).and_then(|part| part.deal.contract);
                if network.name == data.name && !held.is_some_and(|held| contracts.contains_key(&held)) {
                    let deal = Deal { contract: Some(id), is_up: true, ..Deal::default() };
                    self.parts.insert(found.terms.node_id, Part { deal, is_ours, ..Part::default() });
                }
            }
            contracts.insert(id, found);
        }
        Ok(())
    }

    /// Those that carry the cluster's id but are not in the ledger.
    pub fn strays(&self, cluster: &ClusterId, contracts: &Contracts) -> Vec<u64> {
        let known = self.contracts();
        let strays = contracts.iter().filter(|(id, live)| !known.contains(id) && live.is_marked(cluster));
        strays.map(|(id, _)| *id).collect()
    }
}

pub fn unrecorded(machines: &str) -> Error {
    Error::conflict(
        format!("The cluster has machines that Keelyard's records lack: {machines}."),
        "Run its action \"Refresh\" first, while their nodes answer.",
    )
}

impl Deal {
    pub fn live<'a>(&self, contracts: &'a Contracts) -> Option<&'a Live> {
        contracts.get(&self.contract?)
    }

    pub fn is_paid(&self, contracts: &Contracts) -> bool {
        self.live(contracts).is_some_and(|live| live.unpaid_since.is_none())
    }
}
