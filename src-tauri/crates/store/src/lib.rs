//! The database and the vault, shared by every Keelyard process on one data folder.
//!
//! [`Store`] reads. Every write goes through a [`Change`], which is one transaction.

mod accounts;
mod attention;
mod change;
mod cloud_links;
mod clusters;
mod columns;
mod database;
mod errors;
mod guests;
mod history;
mod locks;
mod operations;
mod private;
mod secrets;
mod vault;

use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

pub use attention::*;
pub use change::{Change, Revisions};
pub use clusters::ClusterRecord;
pub use guests::GuestRecord;
pub use history::{MAX_SAMPLES, SAMPLE_SECONDS};
use keelyard_model::{Error, Result};
pub use locks::Lock;
pub use operations::{OperationRecord, StepRecord};
pub use private::create_private_folder;
use sqlx::SqlitePool;
use tokio::sync::OnceCell;

/// Clones share their connections and the vault's key.
#[derive(Clone)]
pub struct Store {
    folder: Arc<Path>,
    pool: SqlitePool,
    key: Arc<RwLock<Option<vault::Key>>>,
    verified: Arc<OnceCell<()>>,
    /// Writers queue here, not in SQLite, where each would hold one of the pool's few connections.
    writer: Arc<tokio::sync::Mutex<()>>,
}

impl Store {
    /// Creates or migrates the database as needed. The vault starts locked.
    pub async fn open(folder: &Path) -> Result<Self> {
        create_private_folder(folder)?;
        let folder: PathBuf = std::path::absolute(folder)
            .map_err(|cause| Error::io(format!("find {}", folder.display()), &cause))?;
        let pool = database::open(&folder).await.map_err(|error| errors::naming(&folder, error))?;
        Ok(Self {
            folder: folder.into(),
            pool,
            key: Arc::default(),
            verified: Arc::default(),
            writer: Arc::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Looks for damage, once per process. The first write does so too, so as never to add to it.
    pub async fn verify(&self) -> Result<()> {
        let verified = self.verified.get_or_try_init(|| database::verify(&self.pool)).await;
        verified.copied().map_err(|error| errors::naming(&self.folder, error))
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}
