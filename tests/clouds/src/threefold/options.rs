//! How a simulated grid is set up.

use std::sync::Arc;
use std::time::Duration;

use super::chain::{ChainOptions, KeyType};
use crate::Metal;

#[derive(Clone)]
pub struct Options {
    pub delays: Delays,
    /// Which of the mnemonic's two accounts `account_json` names.
    pub key_type: KeyType,
    pub metal: Option<Arc<dyn Metal>>,
    pub chain: ChainOptions,
}

impl Default for Options {
    fn default() -> Self {
        Self { delays: Delays::NONE, key_type: KeyType::Sr25519, metal: None, chain: ChainOptions::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Delays {
    /// From a node's accepting a deployment to its results.
    pub provision: Duration,
    /// How far the grid proxy trails the chain and the nodes.
    pub proxy_lag: Duration,
}

impl Delays {
    pub const NONE: Self = Self { provision: Duration::ZERO, proxy_lag: Duration::ZERO };

    /// Plausible, but not measured on the grid.
    pub const REALISTIC: Self =
        Self { provision: Duration::from_secs(25), proxy_lag: Duration::from_secs(30) };
}
