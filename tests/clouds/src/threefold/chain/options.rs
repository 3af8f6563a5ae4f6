use std::time::Duration;

/// Which metadata the runtime has. A client that goes by names works with all three.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Layout {
    /// Our own, with the indices of runtime 149.
    #[default]
    First,
    /// Our own, where the first layout's indices mean other pallets, calls, events and errors.
    Second,
    /// A V14 metadata file.
    Real(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct ChainOptions {
    pub layout: Layout,
    pub block_time: Duration,
    /// By how many blocks the finalized block trails the best one.
    pub finality_lag: u32,
    /// For how many blocks before the finalized one the state can still be read.
    pub kept_states: u32,
    /// What an extrinsic costs, besides one unit for each of its bytes.
    pub fee: u128,
}

impl Default for ChainOptions {
    fn default() -> Self {
        Self {
            layout: Layout::First,
            block_time: Duration::from_secs(6),
            finality_lag: 2,
            kept_states: 256,
            fee: 10_000,
        }
    }
}
