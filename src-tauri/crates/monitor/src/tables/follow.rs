//! Keeps one cluster's rows true: a list, then watches, and after any doubt a new list.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, Result};
use tokio::time::Instant;

use super::columns::Columns;
use super::list;
use super::row::{Packer, Row};
use super::source::{Shape, Source};
use super::watcher::{End, Watcher};
use crate::backoff::{Backoff, pause};
use crate::{discovery, read, sleep};

/// The server ends each watch on time, which proves that very connection alive. A probe would travel
/// on another one, and succeed as soon as a dropped VPN is back.
const WATCH_SECONDS: std::ops::RangeInclusive<u64> = 8..=10;
const MAX_BACKOFF: Duration = Duration::from_secs(8);
const MAX_BACKOFF_WHEN_REFUSED: Duration = Duration::from_secs(60);
const POLL_PERIOD: Duration = Duration::from_secs(10);

impl Source {
    /// Runs until it is dropped. `connect` is called again whenever the old sockets may be dead.
    pub async fn follow<F>(&self, connect: impl Fn() -> F, kind: &str, namespace: Option<&str>) -> Infallible
    where
        F: Future<Output = Result<Connection>>,
    {
        loop {
            self.doubt(None);
            tokio::select! {
                biased;
                () = sleep::woken() => {}
                never = self.keep_trying(&connect, kind, namespace) => return never,
            }
        }
    }

    async fn keep_trying<F>(&self, connect: impl Fn() -> F, kind: &str, namespace: Option<&str>) -> Infallible
    where
        F: Future<Output = Result<Connection>>,
    {
        let mut kept = None;
        let mut backoff = Backoff::up_to(MAX_BACKOFF);
        let mut recheck = Backoff::up_to(MAX_BACKOFF_WHEN_REFUSED);
        loop {
            let mut has_stood = false;
            let attempt = async {
                let connection = match kept.take() {
                    Some(connection) => connection,
                    None => connect().await?,
                };
                self.list_and_watch(kept.insert(connection), kind, namespace, &mut has_stood).await
            };
            let end = attempt.await;
            if has_stood {
                backoff.reset();
                recheck.reset();
            }
            match end {
                Ok(End::Outdated) => {
                    self.doubt(None);
                    backoff.wait().await;
                }
                Ok(End::Unwatchable { listing_took }) => {
                    self.doubt(Some(unwatchable()));
                    pause(POLL_PERIOD.max(listing_took * 10)).await;
                }
                Err(error) if error.is_transient() => {
                    tracing::debug!(kind, cause = error.message, "a table could not be kept up to date");
                    kept = None;
                    self.doubt(Some(error));
                    backoff.wait().await;
                }
                Err(error) => {
                    self.doubt(Some(error));
                    recheck.wait().await;
                }
            }
        }
    }

    async fn list_and_watch(
        &self,
        connection: &Connection,
        kind: &str,
        namespace: Option<&str>,
        has_stood: &mut bool,
    ) -> Result<End> {
        let started = Instant::now();
        let resource = discovery::resolve(connection, kind).await?;
        let path = format!("{}?includeObject=Metadata", list::path(&resource, namespace)?);
        let shape = |columns: &Arc<Columns>| Shape { resource: resource.clone(), columns: columns.clone() };
        let mut packer = Packer::default();
        // Rows that are on show stay whole until their successors are.
        let mut successors = self.has_listed().then(Vec::new);
        let mut sink = |columns: &Arc<Columns>, rows: Vec<Row>| {
            match &mut successors {
                Some(successors) => successors.extend(rows),
                None => self.extend(shape(columns), rows),
            }
            Ok(())
        };
        let (columns, version) = match list::list(connection, &path, &mut packer, &mut sink).await {
            Err(error)
                if error.code == ErrorCode::Forbidden && resource.namespaced && namespace.is_none() =>
            {
                let action = "Pick one namespace: you may be allowed there, though not in all of them.";
                return Err(Error { action: action.into(), ..error });
            }
            listed => listed?,
        };
        if let Some(rows) = successors {
            self.replace(shape(&columns), rows);
        }
        self.confirm();
        let unwatchable = End::Unwatchable { listing_took: started.elapsed() };
        if !resource.watchable || version.is_empty() {
            return Ok(unwatchable);
        }

        let mut watcher = Watcher { source: self, columns, packer, version };
        loop {
            let seconds = fastrand::u64(WATCH_SECONDS);
            let from = read::escape(&watcher.version);
            let query =
                format!("watch=1&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={from}");
            let response = match list::ask(connection, &read::with_query(&path, &query)).await {
                Ok(response) => response,
                Err(error) => match error.code {
                    ErrorCode::Conflict | ErrorCode::NotFound => return Ok(End::Outdated),
                    ErrorCode::Forbidden | ErrorCode::Invalid if *has_stood => return Ok(End::Outdated),
                    ErrorCode::Forbidden | ErrorCode::Invalid => return Ok(unwatchable),
                    _ => return Err(error),
                },
            };
            if !*has_stood {
                self.go_live();
            }
            if let Some(end) = watcher.read(response, Duration::from_secs(seconds)).await? {
                return Ok(end);
            }
            *has_stood = true;
        }
    }
}

fn unwatchable() -> Error {
    Error::new(
        ErrorCode::Forbidden,
        "These can be listed but not watched, so they are read again from time to time.",
        "For live rows, the kind must support the verb \"watch\", and you need the permission for it.",
    )
}
