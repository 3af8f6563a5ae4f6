//! The twin's contracts. The grid proxy says which to look for, and the chain what is true of them.

use keelyard_model::{ClusterId, Result, Timestamp};
use keelyard_tfchain::{Contract, ContractState};
use keelyard_zos::DeploymentData;

use crate::grid::Grid;

pub struct Held {
    pub contract: Contract,
    pub created_at: Option<Timestamp>,
    /// `None` where its data is empty or not the usual JSON.
    pub data: Option<DeploymentData>,
}

impl Held {
    /// `None` for a name or rent contract.
    pub fn node(&self) -> Option<u32> {
        self.contract.node.as_ref().map(|on| on.node_id)
    }

    pub fn made_as(&self) -> Option<ClusterId> {
        ClusterId::try_from(self.data.as_ref()?.keelyard.clone()?).ok()
    }

    /// The name of the network that it is a part of.
    pub fn network(&self) -> Option<&str> {
        self.data.as_ref().filter(|data| data.is_network()).map(|data| data.name.as_str())
    }

    pub fn kubernetes(&self) -> Option<&DeploymentData> {
        self.data.as_ref().filter(|data| data.is_kubernetes())
    }
}

fn is_live(grid: &Grid, contract: &Contract) -> bool {
    contract.twin_id == grid.twin.id && !matches!(contract.state, ContractState::Deleted)
}

/// Oldest first. The proxy trails the chain, so the newest may be missing.
pub async fn list(grid: &Grid) -> Result<Vec<Held>> {
    let mut listed = grid.proxy.contracts(grid.twin.id).await?;
    listed.sort_by_key(|contract| contract.id);
    listed.dedup_by_key(|contract| contract.id);
    let ids: Vec<_> = listed.iter().map(|contract| contract.id).collect();
    let on_chain = grid.block.contracts(&ids).await?;
    let held = listed.iter().zip(on_chain).filter_map(|(listed, contract)| {
        let contract = contract.filter(|contract| is_live(grid, contract))?;
        Some(Held {
            created_at: Timestamp::from_second(listed.created_at).ok().filter(|_| listed.created_at > 0),
            data: contract.node.as_ref().and_then(|on| DeploymentData::parse(&on.data)),
            contract,
        })
    });
    Ok(held.collect())
}
