//! Open logs and port forwards, and when they and terminals must end.

mod forwards;
mod logs;

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{ClusterId, Error, ErrorCode, LogId, Result};
use keelyard_store::ClusterRecord;
use tokio::sync::Notify;

use crate::sign_in::Purpose;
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

    /// As `still_open`, but waits for a busy database, which says nothing about the cluster.
    pub(crate) async fn surely_open(&self, id: &ClusterId) -> Result<ClusterRecord> {
        loop {
            match self.still_open(id).await {
                Err(error) if error.code == ErrorCode::Storage => tokio::time::sleep(RECHECK).await,
                outcome => return outcome,
            }
        }
    }

    /// Gives the reason once the cluster is no longer open, or fails `check`.
    pub(crate) async fn until_closed(
        &self,
        id: &ClusterId,
        check: impl Fn(&ClusterRecord) -> Result<()>,
    ) -> Error {
        loop {
            if let Err(error) = self.surely_open(id).await.and_then(|record| check(&record)) {
                return error;
            }
            tokio::time::sleep(RECHECK).await;
        }
    }

    /// Connects anew when the credential is replaced, and after sleep, which kills the pooled sockets. Ends
    /// when the cluster is no longer open, and shows its record to `notice` until then.
    async fn keep_connected(
        &self,
        record: &ClusterRecord,
        notice: impl Fn(&ClusterRecord),
        use_connection: impl Fn(Connection),
    ) {
        let (revision, replaced) = (AtomicI64::new(record.access_revision), Notify::new());
        let check = |record: &ClusterRecord| {
            if revision.swap(record.access_revision, Ordering::Relaxed) != record.access_revision {
                replaced.notify_one();
            }
            notice(record);
            Ok(())
        };
        let reconnect = async {
            loop {
                tokio::select! {
                    () = replaced.notified() => {}
                    () = keelyard_monitor::woken() => {}
                }
                if let Ok(connection) = self.connection(record.id(), Purpose::Watching).await {
                    use_connection(connection);
                }
            }
        };
        tokio::select! {
            () = reconnect => {}
            _ = self.until_closed(record.id(), check) => {}
        }
    }

    /// Gives the reason once the cluster is forgotten or the vault is locked.
    pub async fn until_forgotten(&self, id: &ClusterId) -> Error {
        self.until_closed(id, |_| Ok(())).await
    }
}
