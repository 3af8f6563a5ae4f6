//! One kind of object, listed and then watched into a [`Store`]. The entry point is [`Feed::run`].

use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, timeout_at};

use crate::backoff::{Backoff, FIRST_RECHECK, RARELY, pause};
use crate::event::{self, Event, Events, parse};
use crate::read::{self, JSON, Position};
use crate::view::{Reading, View, needs_the_user};

/// Short, because only a watch's overdue end reveals a connection that died in silence.
const WATCH_SECONDS: std::ops::RangeInclusive<u64> = 45..=60;
const WATCH_GRACE: Duration = Duration::from_secs(5);
/// A watch that ends sooner is not renewed at once, so that no server can make us spin.
const SHORTEST_SOUND_WATCH: Duration = Duration::from_secs(2);
/// How long rows stand while they cannot be kept up to date.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
const POLL_PERIOD: Duration = Duration::from_secs(30);

/// Compact rows for one kind of object.
pub trait Store: Default {
    type Object: DeserializeOwned;

    /// Returns whether anything that is kept has changed.
    fn put(&mut self, object: Self::Object) -> bool;

    /// Returns whether the object was known.
    fn remove(&mut self, object: Self::Object) -> bool;
}

/// Reads all objects once. Also gives the resource version to watch from.
pub async fn list<S: Store>(connection: &Connection, path: &str) -> Result<(S, String)> {
    read::fold_pages(connection, path, |store: &mut S, object| _ = store.put(object)).await
}

pub struct Feed<'a, S> {
    pub connection: &'a Connection,
    pub path: &'a str,
    pub view: &'a watch::Sender<View>,
    /// Where in the view this kind is kept.
    pub slot: fn(&mut View) -> &mut Reading<S>,
    /// Told of each failure, which may mean that the whole server is gone.
    pub trouble: &'a Notify,
}

enum WatchEnd {
    Closed,
    /// The server no longer has the changes since our resource version.
    Expired,
    /// The user may list but not watch.
    Refused,
}

impl<S: Store> Feed<'_, S> {
    /// Keeps the slot up to date. Ends only on a failure that the user must mend.
    pub async fn run(self) -> Error {
        let mut version = None;
        let mut backoff = Backoff::up_to(MAX_BACKOFF);
        let mut recheck = Backoff::after_refusal(FIRST_RECHECK);
        let mut failing_since = None;
        let mut poll_until = Instant::now();
        loop {
            let started = Instant::now();
            let outcome = match &mut version {
                Some(version) => self.watch(version, &mut failing_since).await,
                None => match list(self.connection, self.path).await {
                    Ok((store, listed_version)) => {
                        self.set(Reading::Known(store));
                        failing_since = None;
                        recheck.reset();
                        if started < poll_until {
                            pause(POLL_PERIOD).await;
                        } else {
                            version = Some(listed_version);
                        }
                        continue;
                    }
                    Err(error) => Err(error),
                },
            };
            match outcome {
                Ok(WatchEnd::Closed) => {}
                Ok(WatchEnd::Expired) => version = None,
                Ok(WatchEnd::Refused) => (version, poll_until) = (None, Instant::now() + RARELY),
                Err(error) if needs_the_user(&error) => return error,
                Err(error) if is_refusal(&error) => {
                    self.set(Reading::from(Err(error)));
                    (version, failing_since) = (None, None);
                    recheck.wait().await;
                    continue;
                }
                Err(error) => {
                    tracing::debug!(path = self.path, cause = error.message, "could not list or watch");
                    self.trouble.notify_one();
                    if failing_since.is_none() {
                        backoff.reset();
                    }
                    let overdue = failing_since.get_or_insert_with(Instant::now).elapsed() >= PATIENCE;
                    // Where only watches fail, as behind some proxies, fresh lists keep the rows true.
                    if overdue && version.take().is_none() {
                        self.set(Reading::Failed(error));
                    }
                    backoff.wait().await;
                    continue;
                }
            }
            if started.elapsed() < SHORTEST_SOUND_WATCH {
                backoff.wait().await;
            } else {
                backoff.reset();
            }
        }
    }

    fn set(&self, reading: Reading<S>) {
        self.view.send_modify(|view| *(self.slot)(view) = reading);
    }

    /// Applies changes after `version`, and moves it along.
    async fn watch(&self, version: &mut String, failing_since: &mut Option<Instant>) -> Result<WatchEnd> {
        let seconds = fastrand::u64(WATCH_SECONDS);
        let from = read::escape(version);
        let query =
            format!("watch=1&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={from}");
        let request = read::request(&read::with_query(self.path, &query), JSON)?;
        let mut response = match self.connection.send(request).await {
            Err(error) if error.code == ErrorCode::Conflict => return Ok(WatchEnd::Expired),
            Err(error) if is_refusal(&error) => return Ok(WatchEnd::Refused),
            response => response?,
        };
        let opened = Instant::now();
        let deadline = opened + Duration::from_secs(seconds) + WATCH_GRACE;
        let mut events = Events::default();
        loop {
            let chunk = timeout_at(deadline, response.chunk()).await;
            // Proxies cut quiet connections; a watch that stood for a while was no failure.
            let sound = opened.elapsed() >= SHORTEST_SOUND_WATCH;
            if sound {
                *failing_since = None;
            }
            let Ok(chunk) = chunk else { return Ok(WatchEnd::Closed) };
            let Some(chunk) = chunk? else {
                return if sound {
                    Ok(WatchEnd::Closed)
                } else {
                    Err(read::unexpected("a watch ends at once"))
                };
            };
            if let Some(end) = events.read(&chunk, |event| self.apply(event, version))? {
                return Ok(end);
            }
        }
    }

    fn apply(&self, event: Event, version: &mut String) -> Result<Option<WatchEnd>> {
        let object = event.object.get().as_bytes();
        match event.kind {
            "ADDED" | "MODIFIED" => self.change(S::put, parse(object)?),
            "DELETED" => self.change(S::remove, parse(object)?),
            "ERROR" => return event::expiry(object).map(|()| Some(WatchEnd::Expired)),
            // A bookmark only moves the version along.
            _ => {}
        }
        *version = parse::<Versioned>(object)?.metadata.resource_version;
        Ok(None)
    }

    fn change(&self, edit: fn(&mut S, S::Object) -> bool, object: S::Object) {
        self.view.send_if_modified(|view| match (self.slot)(view) {
            Reading::Known(store) => edit(store, object),
            _ => false,
        });
    }
}

fn is_refusal(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Forbidden | ErrorCode::NotFound)
}

#[derive(Deserialize)]
struct Versioned {
    metadata: Position,
}
