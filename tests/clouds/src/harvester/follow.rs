//! Runs the controller: by hand on the caller's clock, or on a thread in real time.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Host;
use super::host::Core;
use super::kind::Kind;
use crate::kit::lock;

const TICK: Duration = Duration::from_millis(200);

/// By namespace, the revision of the store at which it was last read.
type Followed = Mutex<BTreeMap<String, Value>>;

#[derive(Default)]
pub(super) struct Follower {
    followed: Arc<Followed>,
    thread: Mutex<Option<(Sender<()>, JoinHandle<()>)>>,
}

impl Host {
    /// Reads the namespace and does all that is due at `now`.
    pub fn reconcile(&self, namespace: &str, now: Duration) {
        self.0.core.mark_stale(namespace, Kind::ALL);
        self.reconcile_sent(namespace, now);
    }

    /// The same where every write goes through this `Host`. It sends nothing while nothing is due.
    pub fn reconcile_sent(&self, namespace: &str, now: Duration) {
        self.0
            .core
            .reconcile(namespace, now)
            .unwrap_or_else(|error| panic!("reconcile {namespace}: {error}"));
    }

    /// From now on, a thread reconciles the namespace in real time.
    pub fn follow(&self, namespace: &str) {
        let (core, follower) = (self.0.core.clone(), &self.0.follower);
        // An unknown namespace panics here, where the test sees it.
        core.space(namespace);
        lock(&follower.followed).insert(namespace.to_owned(), Value::Null);
        lock(&follower.thread).get_or_insert_with(|| {
            let (stop, stopped) = mpsc::channel();
            let (followed, born) = (follower.followed.clone(), Instant::now());
            let thread = thread::spawn(move || {
                while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    tick(&core, &followed, born);
                }
            });
            (stop, thread)
        });
    }

    /// Returns once no pass over the namespace runs.
    pub fn unfollow(&self, namespace: &str) {
        lock(&self.0.follower.followed).remove(namespace);
    }
}

fn tick(core: &Core, followed: &Followed, born: Instant) {
    let mut followed = lock(followed);
    if followed.is_empty() {
        return;
    }
    // Any list carries the revision of the whole store, and this one is empty.
    // A test may have killed the server.
    let Ok(Some(list)) = core.get("/api/v1/podtemplates") else { return };
    let revision = &list["metadata"]["resourceVersion"];
    for (namespace, read_at) in followed.iter_mut() {
        if read_at != revision {
            core.mark_stale(namespace, Kind::ALL);
            read_at.clone_from(revision);
        }
        if let Err(error) = core.reconcile(namespace, born.elapsed()) {
            lock(&core.space(namespace)).report(format!("the controller failed: {error}"));
        }
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        if let Some((stop, thread)) = lock(&self.thread).take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
