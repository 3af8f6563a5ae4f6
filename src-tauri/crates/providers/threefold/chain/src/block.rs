//! Reads at one finalized block. `None` always means that the chain said so.

use keelyard_model::{Result, Timestamp};
use subxt::dynamic::Value;

use crate::client::unreadable;
use crate::decoded::Decoded;
use crate::runtime::Runtime;
use crate::{AccountId, Balance, Contract, Node, Prices, Twin};

pub(crate) const GRID: &str = "TfgridModule";
pub(crate) const CONTRACTS: &str = "SmartContractModule";
const PRICING_POLICY: u32 = 1;

/// Servers keep a block's state for about 25 minutes, so it is not for keeping.
#[derive(Clone)]
pub struct Block {
    pub(crate) runtime: Runtime,
}

impl Block {
    pub(crate) fn new(runtime: Runtime) -> Self {
        Self { runtime }
    }

    pub fn number(&self) -> u64 {
        self.runtime.at.block_number()
    }

    pub async fn time(&self) -> Result<Timestamp> {
        let millis = self.plain("Timestamp", "Now").await?;
        Timestamp::from_millisecond(millis).map_err(unreadable)
    }

    pub async fn twin_of(&self, account: AccountId) -> Result<Option<Twin>> {
        match self
            .read(GRID, "TwinIdByAccountID", vec![Value::from_bytes(account.0)], |it| it.number())
            .await?
        {
            None | Some(0) => Ok(None),
            Some(id) => self.twin(id).await,
        }
    }

    pub async fn twin(&self, id: u32) -> Result<Option<Twin>> {
        self.read(GRID, "Twins", vec![number(id)], Twin::read).await
    }

    pub async fn balance(&self, account: AccountId) -> Result<Balance> {
        let key = vec![Value::from_bytes(account.0)];
        Ok(self.read("System", "Account", key, Balance::read).await?.unwrap_or_default())
    }

    pub async fn node(&self, id: u32) -> Result<Option<Node>> {
        self.read(GRID, "Nodes", vec![number(id)], Node::read).await
    }

    /// A cancelled contract is absent.
    pub async fn contract(&self, id: u64) -> Result<Option<Contract>> {
        self.read(CONTRACTS, "Contracts", vec![number(id)], Contract::read).await
    }

    pub async fn contracts(&self, ids: &[u64]) -> Result<Vec<Option<Contract>>> {
        let mut contracts = Vec::with_capacity(ids.len());
        for id in ids {
            contracts.push(self.contract(*id).await?);
        }
        Ok(contracts)
    }

    /// Of any twin. `hash` is the deployment's, as 32 hexadecimal digits.
    pub async fn contract_id(&self, node_id: u32, hash: &str) -> Result<Option<u64>> {
        let key = vec![number(node_id), Value::from_bytes(hash)];
        let id = self.read(CONTRACTS, "ContractIDByNodeIDAndHash", key, |it| it.number()).await?;
        Ok(id.filter(|id| *id != 0))
    }

    /// Of all twins.
    pub async fn active_contracts(&self, node_id: u32) -> Result<Vec<u64>> {
        let ids = self.read(CONTRACTS, "ActiveNodeContracts", vec![number(node_id)], |it| it.numbers());
        Ok(ids.await?.unwrap_or_default())
    }

    pub async fn prices(&self) -> Result<Prices> {
        let price = |item| self.plain::<u32>("TFTPriceModule", item);
        let (least, most) = (price("MinTftPrice").await?, price("MaxTftPrice").await?);
        let tft_millis = price("AverageTftPrice").await?.max(least).min(most);
        let read = |policy: Decoded| {
            let value = |unit| policy.field(unit)?.field("value")?.number();
            Ok(Prices {
                cu: value("cu")?,
                su: value("su")?,
                nu: value("nu")?,
                ipu: value("ipu")?,
                tft_millis,
            })
        };
        let prices = self.read(GRID, "PricingPolicies", vec![number(PRICING_POLICY)], read).await?;
        prices.ok_or_else(|| unreadable("it has no pricing policy"))
    }

    async fn plain<T: TryFrom<u128>>(&self, pallet: &str, item: &str) -> Result<T> {
        let value = self.read(pallet, item, vec![], |it| it.number()).await?;
        value.ok_or_else(|| unreadable(format_args!("it has no {item}")))
    }

    async fn read<T>(
        &self,
        pallet: &str,
        item: &str,
        key: Vec<Value>,
        pick: impl FnOnce(Decoded) -> Result<T>,
    ) -> Result<Option<T>> {
        let storage = self.runtime.at.storage();
        let stored = storage.try_fetch(subxt::dynamic::storage::<Vec<Value>, Value>(pallet, item), key).await;
        let Some(stored) = stored.map_err(|cause| self.runtime.explain(cause))? else { return Ok(None) };
        pick(Decoded(&stored.decode().map_err(unreadable)?)).map(Some)
    }
}

pub(crate) fn number(value: impl Into<u128>) -> Value {
    Value::u128(value.into())
}
