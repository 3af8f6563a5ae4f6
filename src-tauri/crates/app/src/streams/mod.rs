//! Open logs and port forwards, and when they and terminals must end.

mod forwards;
mod logs;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use keelyard_model::{ClusterId, Error, ErrorCode, LogId, Result};
use keelyard_store::ClusterRecord;

use crate::{App, locked};

/// Another process tells of its changes only through the database.
const RECHECK: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Streams {
    logs: Mutex<HashMap<LogId, logs::OpenLog>>,
    forwards: Mutex<Vec<forwards::OpenForward>>,
}

impl Streams {
    pub(crate) fn close_all(&self) {
        locked(&self.logs).clear();
        locked(&self.forwards).clear();
    }
}

impl App {
    /// The cluster as it is now, unless it is forgotten or the vault is locked.
    pub(crate) async fn still_open(&self, id: &ClusterId) -> Result<ClusterRecord> {
        if !self.store.is_unlocked() {
            return Err(Error::new(ErrorCode::VaultLocked, "The vault has been locked.", "Unlock it first."));
        }
        match self.store.cluster(id).await {
            Ok(record) if !record.is_forgotten() => Ok(record),
            Err(error) if error.code != ErrorCode::NotFound => Err(error),
            _ => Err(Error::new(ErrorCode::NotFound, "The cluster has been forgotten.", "Connect it again.")),
        }
    }

    /// Gives the reason once the cluster is no longer open, or fails `check`.
    pub(crate) async fn until_closed(
        &self,
        id: &ClusterId,
        check: impl Fn(&ClusterRecord) -> Result<()>,
    ) -> Error {
        loop {
            match self.still_open(id).await.and_then(|record| check(&record)) {
                // A busy database says nothing about the cluster.
                Err(error) if error.code != ErrorCode::Storage => return error,
                _ => tokio::time::sleep(RECHECK).await,
            }
        }
    }

    /// Gives the reason once the cluster is forgotten or the vault is locked.
    pub async fn until_forgotten(&self, id: &ClusterId) -> Error {
        self.until_closed(id, |_| Ok(())).await
    }
}
