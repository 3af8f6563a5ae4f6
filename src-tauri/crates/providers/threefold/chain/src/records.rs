//! What the chain stores, as far as Keelyard uses it.

use keelyard_model::{Decimal, Result};

use crate::AccountId;
use crate::client::unreadable;
use crate::decoded::Decoded;

pub const BLOCK_SECONDS: u64 = 6;
/// How long an unpaid contract is kept: 14 days.
pub const GRACE_BLOCKS: u64 = 14 * 24 * 3600 / BLOCK_SECONDS;
/// The least with which ThreeFold's own client deploys.
pub const MINIMUM_TFT: Decimal = Decimal::TWO;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Twin {
    pub id: u32,
    pub account: AccountId,
    /// Host names, joined by `_`.
    pub relay: Option<String>,
    pub pk: Option<Vec<u8>>,
}

impl Twin {
    pub(crate) fn read(twin: Decoded) -> Result<Self> {
        let account = twin.field("account_id")?.numbers::<u8>()?.try_into();
        Ok(Self {
            id: twin.field("id")?.number()?,
            account: AccountId(account.map_err(|_| unreadable("an account is not 32 bytes long"))?),
            relay: twin.field("relay")?.optional().map(Decoded::text).transpose()?,
            pk: twin.field("pk")?.optional().map(Decoded::numbers).transpose()?,
        })
    }

    pub fn relays(&self) -> Vec<&str> {
        self.relay.iter().flat_map(|hosts| hosts.split('_')).filter(|host| !host.is_empty()).collect()
    }

    pub fn names_relay(&self, host: &str) -> bool {
        self.relays().iter().any(|named| named.eq_ignore_ascii_case(host))
    }
}

/// In units, of which 10^7 make a TFT.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Balance {
    pub free: u128,
    pub reserved: u128,
    pub frozen: u128,
}

impl Balance {
    pub(crate) fn read(account: Decoded) -> Result<Self> {
        let data = account.field("data")?;
        Ok(Self {
            free: data.field("free")?.number()?,
            reserved: data.field("reserved")?.number()?,
            frozen: data.field("frozen").or_else(|_| data.field("misc_frozen"))?.number()?,
        })
    }

    /// In TFT, less what running contracts have locked.
    pub fn usable(&self) -> Decimal {
        tft(self.free.saturating_sub(self.frozen))
    }

    pub fn free_tft(&self) -> Decimal {
        tft(self.free)
    }
}

fn tft(units: u128) -> Decimal {
    Decimal::new(i64::try_from(units).unwrap_or(i64::MAX), 7).normalize()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub id: u32,
    pub farm_id: u32,
    pub twin_id: u32,
    /// From its public configuration, with the prefix length.
    pub public_ipv4: Option<String>,
    pub public_ipv6: Option<String>,
}

impl Node {
    pub(crate) fn read(node: Decoded) -> Result<Self> {
        let config = node.field("public_config")?.optional();
        let address = |family| config?.field(family).ok()?.optional()?.field("ip").ok()?.text().ok();
        Ok(Self {
            id: node.field("id")?.number()?,
            farm_id: node.field("farm_id")?.number()?,
            twin_id: node.field("twin_id")?.number()?,
            public_ipv4: address("ip4"),
            public_ipv6: address("ip6"),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contract {
    pub id: u64,
    pub twin_id: u32,
    pub state: ContractState,
    /// `None` for a contract of another kind, such as a name or a rented node.
    pub node: Option<NodeContract>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ContractState {
    Created,
    GracePeriod {
        since_block: u64,
    },
    Deleted,
    /// One that a later runtime added. The contract exists.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeContract {
    pub node_id: u32,
    pub hash: String,
    pub data: String,
    pub public_ips: u32,
    /// With their prefix lengths.
    pub addresses: Vec<String>,
}

impl Contract {
    pub(crate) fn read(contract: Decoded) -> Result<Self> {
        let (state, kind) = (contract.field("state")?, contract.field("contract_type")?);
        Ok(Self {
            id: contract.field("contract_id")?.number()?,
            twin_id: contract.field("twin_id")?.number()?,
            state: match state.variant() {
                "Created" => ContractState::Created,
                "GracePeriod" => ContractState::GracePeriod { since_block: state.number()? },
                "Deleted" => ContractState::Deleted,
                other => ContractState::Other(other.into()),
            },
            node: (kind.variant() == "NodeContract").then(|| NodeContract::read(kind)).transpose()?,
        })
    }
}

impl NodeContract {
    fn read(contract: Decoded) -> Result<Self> {
        let reserved = contract.field("public_ips_list")?.records();
        Ok(Self {
            node_id: contract.field("node_id")?.number()?,
            hash: contract.field("deployment_hash")?.text()?,
            data: contract.field("deployment_data")?.text()?,
            public_ips: contract.field("public_ips")?.number()?,
            addresses: reserved.into_iter().map(|it| it.field("ip")?.text()).collect::<Result<_>>()?,
        })
    }
}
