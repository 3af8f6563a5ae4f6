//! What each step is told. It is stored in the clear.

use keelyard_model::{Error, Pool, Result};
use serde::{Deserialize, Serialize};

use crate::foundations::Kind;
use crate::offer::Offer;
use crate::settings::{self, CORES, DEFAULT_DISK_GB, PoolState};

#[derive(Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Job {
    CheckAccount,
    Make {
        kind: Kind,
    },
    Create(ClusterOrder),
    /// `goes_with_cluster` if the same operation creates the cluster, so that undoing that undoes this.
    AddPool {
        order: PoolOrder,
        goes_with_cluster: bool,
    },
    ChangePool {
        id: String,
        from: PoolState,
        to: PoolState,
    },
    RemovePool {
        id: String,
    },
    Upgrade {
        version: String,
    },
    UpgradePool {
        id: String,
    },
    Connect,
    AllowDeletion,
    /// Empties `Record::kept`, and deletes nothing.
    DropKept,
    /// With the types of resource that ACK would keep and is to delete.
    Delete {
        also: Vec<String>,
    },
    Remove {
        kind: Kind,
    },
}

#[derive(Serialize, Deserialize)]
pub struct ClusterOrder {
    pub version: String,
    pub edition: String,
    pub pools: Vec<PoolOrder>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PoolOrder {
    pub name: String,
    pub types: Vec<String>,
    pub disk_gb: u32,
    pub state: PoolState,
}

impl PoolOrder {
    /// A fault's field starts at the pool.
    pub fn new(pool: &Pool, offer: &Offer) -> Result<Self> {
        if pool.count.is_none() {
            return Err(Error::invalid("The pool has no count.", "Say how many workers it has.").at("count"));
        }
        let size = settings::size(pool)?.ok_or_else(|| settings::no_size(CORES))?;
        Ok(Self {
            name: pool.name.clone(),
            types: offer.types_for(&size)?,
            disk_gb: settings::disk_gb(pool)?.unwrap_or(DEFAULT_DISK_GB),
            state: PoolState::of(pool),
        })
    }
}
