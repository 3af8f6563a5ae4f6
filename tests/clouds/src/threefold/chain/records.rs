//! What the chain stores, as tests and the rest of the simulator see it.

use super::AccountId;

#[derive(Clone, Debug, PartialEq)]
pub struct Twin {
    pub id: u32,
    pub account: AccountId,
    pub relay: Option<String>,
    pub pk: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Farm {
    pub id: u32,
    pub name: String,
    pub twin: u32,
    pub dedicated: bool,
    pub ips: Vec<PublicIp>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PublicIp {
    /// In CIDR form.
    pub ip: String,
    pub gateway: String,
    /// 0 while it is free.
    pub contract: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub id: u32,
    pub farm: u32,
    pub twin: u32,
    pub cru: u64,
    pub mru: u64,
    pub sru: u64,
    pub hru: u64,
    pub country: String,
    pub city: String,
    pub public_config: Option<PublicConfig>,
    pub certified: bool,
    pub standby: bool,
    /// It has an extra fee, so only a twin that rents it may deploy.
    pub dedicated: bool,
    pub rented_by: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PublicConfig {
    /// In CIDR form.
    pub ipv4: String,
    pub gw4: String,
    /// The address and its gateway.
    pub ipv6: Option<(String, String)>,
    pub domain: Option<String>,
}

/// Pricing policy 1 in 10^-7 USD an hour, and the TFT's prices in thousandths of a USD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    pub cu: u32,
    pub su: u32,
    pub nu: u32,
    pub ipu: u32,
    pub tft: u32,
    pub average_tft: u32,
    pub min_tft: u32,
    pub max_tft: u32,
}

impl Default for Prices {
    fn default() -> Self {
        Self {
            cu: 100_000,
            su: 50_000,
            nu: 15_000,
            ipu: 40_000,
            tft: 50,
            average_tft: 50,
            min_tft: 10,
            max_tft: 1000,
        }
    }
}

/// A node contract.
#[derive(Clone, Debug, PartialEq)]
pub struct Contract {
    pub id: u64,
    pub twin: u32,
    pub node: u32,
    pub hash: [u8; 32],
    pub data: Vec<u8>,
    pub public_ips: u32,
    pub ips: Vec<PublicIp>,
    pub state: ContractState,
    /// In Unix seconds.
    pub created_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractState {
    Created,
    /// Since this block.
    GracePeriod(u64),
    Deleted(Cause),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    CanceledByUser,
    OutOfFunds,
}
