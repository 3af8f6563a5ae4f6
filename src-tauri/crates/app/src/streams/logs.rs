//! Pods' logs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use keelyard_access::{Connection, Interaction};
use keelyard_model::{Error, ErrorCode, LogId, LogQuery, LogRequest, LogSlice, Result};
use keelyard_workloads::{KeptLog, LogSource, LogStream};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::sign_in::Purpose;
use crate::{App, blocking, locked};

const MAX_OPEN: usize = 8;
const UNREAD: Duration = Duration::from_mins(1);
const LONGEST_STREAMED_LINE: usize = 1 << 20;

pub(super) struct OpenLog {
    name: String,
    log: Arc<KeptLog>,
    _closer: AbortOnDropHandle<()>,
}

impl Drop for OpenLog {
    fn drop(&mut self) {
        self.log.stop();
    }
}

impl App {
    async fn find_log(
        &self,
        request: &LogRequest,
        interaction: Interaction,
    ) -> Result<(LogSource, watch::Receiver<Connection>)> {
        let cluster = &request.object.cluster;
        let find = |connection| async move { LogSource::find(&connection, request.clone()).await };
        let source = self.ask(cluster, Purpose::Asked(interaction), find).await?;
        let (app, record) = (self.clone(), self.still_open(cluster).await?);
        // Its retries must not open a browser.
        let (renewed, connection) = watch::channel(self.connection(cluster, Purpose::Watching).await?);
        tokio::spawn(async move {
            tokio::select! {
                () = renewed.closed() => {}
                () = app.keep_connected(&record, |_| {}, |new| drop(renewed.send_replace(new))) => {}
            }
        });
        Ok((source, connection))
    }

    /// Every line, for a reader that takes them as they come.
    pub async fn stream_log(&self, request: &LogRequest, interaction: Interaction) -> Result<LogStream> {
        let (source, connection) = self.find_log(request, interaction).await?;
        Ok(source.stream(connection, LONGEST_STREAMED_LINE))
    }

    /// Keeps the newest lines, until it is closed or not read for a minute.
    pub async fn open_log(&self, request: &LogRequest, interaction: Interaction) -> Result<LogId> {
        let (source, connection) = self.find_log(request, interaction).await?;
        let (id, log) = (LogId::random(), Arc::new(KeptLog::start(source, connection)));
        let closer = {
            let (app, id, log, cluster) =
                (self.clone(), id.clone(), Arc::clone(&log), request.object.cluster.clone());
            async move {
                let unread = async {
                    while let Some(left) = UNREAD.checked_sub(log.unread_for()) {
                        tokio::time::sleep(left).await;
                    }
                };
                tokio::select! {
                    () = unread => {}
                    _ = app.until_forgotten(&cluster) => {}
                }
                app.close_log(&id);
            }
        };
        let mut logs = locked(&self.streams.logs);
        let stalest = logs.iter().max_by_key(|(_, open)| open.log.unread_for()).map(|(id, _)| id.clone());
        if let Some(stalest) = stalest.filter(|_| logs.len() >= MAX_OPEN) {
            logs.remove(&stalest);
        }
        logs.insert(
            id.clone(),
            OpenLog {
                name: request.object.name.clone(),
                log,
                _closer: AbortOnDropHandle::new(tokio::spawn(closer)),
            },
        );
        Ok(id)
    }

    /// With `after`, a revision, waits up to ten seconds for a newer one.
    pub async fn log_lines(&self, id: &LogId, query: &LogQuery, after: Option<u64>) -> Result<LogSlice> {
        let slice = self.kept_log(id)?.slice(query, after).await;
        self.kept_log(id).map(|_| slice)
    }

    /// Writes the lines that are kept, with mode 0600, because programs log secrets.
    pub async fn save_log(
        &self,
        id: &LogId,
        path: impl Future<Output = Option<PathBuf>>,
    ) -> Result<Option<PathBuf>> {
        // Held, as the log may close while the user chooses.
        let log = self.kept_log(id)?;
        let Some(path) = path.await else { return Ok(None) };
        blocking(move || keelyard_access::write_private(&path, log.text().as_bytes()).map(|()| Some(path)))
            .await?
    }

    /// The name of what it is the log of.
    pub fn log_name(&self, id: &LogId) -> Result<String> {
        locked(&self.streams.logs).get(id).map(|open| open.name.clone()).ok_or_else(closed)
    }

    pub fn close_log(&self, id: &LogId) {
        locked(&self.streams.logs).remove(id);
    }

    fn kept_log(&self, id: &LogId) -> Result<Arc<KeptLog>> {
        locked(&self.streams.logs).get(id).map(|open| Arc::clone(&open.log)).ok_or_else(closed)
    }
}

fn closed() -> Error {
    Error::new(ErrorCode::NotFound, "This log has been closed.", "Open it again.")
}
