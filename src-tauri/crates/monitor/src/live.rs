//! Follows a cluster. The entry point is [`watch`].
//!
//! A session lasts while the server answers. Its feeds write to one [`View`], from which snapshots are
//! published. When the server is lost the view goes with it, so no stale row passes as live.

use std::convert::Infallible;
use std::future::pending;
use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{ClusterStatus, Error, ErrorCode, Timestamp};
use tokio::sync::{Notify, watch::Sender};
use tokio::time::{Instant, sleep, timeout};

use crate::backoff::{Backoff, pause};
use crate::feed::{Feed, Store};
use crate::metrics::Metrics;
use crate::probe::{Server, probe};
use crate::view::{Reading, Snapshot, View, awaits_sign_in};
use crate::{metrics, nodes, pods, storage};

const PROBE_PERIOD: Duration = Duration::from_secs(10);
const MIN_PROBE_GAP: Duration = Duration::from_millis(500);
const MAX_RECONNECT_BACKOFF: Duration = Duration::from_secs(8);
const FIRST_CREDENTIAL_RECHECK: Duration = Duration::from_secs(30);
const MIN_PUBLISH_GAP: Duration = Duration::from_millis(250);
const HEARTBEAT: Duration = Duration::from_secs(30);
/// How long the first snapshot waits for the nodes, which decide the health, and then for the rest.
const WAIT_FOR_NODES: Duration = Duration::from_secs(3);
const WAIT_FOR_THE_REST: Duration = Duration::from_millis(500);

/// Publishes a snapshot on each change, four a second at most, and about every 30 seconds without one.
/// Runs until dropped. Once a sign-in or consent is needed it says so and asks nothing more.
pub async fn watch(connection: Connection, publish: impl Fn(Snapshot) + Send + Sync) {
    let mut outlet = Outlet { publish: &publish, last: None };
    let mut backoff = Backoff::up_to(MAX_RECONNECT_BACKOFF);
    let mut recheck = Backoff::after_refusal(FIRST_CREDENTIAL_RECHECK);
    loop {
        let error = match probe(&connection, &Server::default()).await {
            Ok(server) => {
                let started = Instant::now();
                let error = Session::new(&connection, server).run(&mut outlet).await;
                if started.elapsed() > MAX_RECONNECT_BACKOFF {
                    backoff.reset();
                    recheck.reset();
                }
                error
            }
            Err(error) => error,
        };
        outlet.offer(Snapshot::silent(ClusterStatus::from(&error)));
        match error.code {
            _ if awaits_sign_in(&error) => return pending().await,
            // Each attempt may run a sign-in program or raise a keychain prompt.
            ErrorCode::Unauthorized | ErrorCode::KeychainUnavailable => recheck.wait().await,
            _ => backoff.wait().await,
        }
    }
}

/// Lets a snapshot through if it is news, or if a heartbeat is due.
struct Outlet<'a> {
    publish: &'a (dyn Fn(Snapshot) + Send + Sync),
    last: Option<(Snapshot, Instant)>,
}

impl Outlet<'_> {
    fn offer(&mut self, mut snapshot: Snapshot) {
        if let Some((last, at)) = &self.last {
            let same_nodes = last.nodes == snapshot.nodes;
            let same_troubles = last.troubles == snapshot.troubles;
            let is_known = same_nodes && same_troubles && says_the_same(&last.status, &snapshot.status);
            if is_known && at.elapsed() < HEARTBEAT {
                return;
            }
            if same_nodes {
                snapshot.nodes.clone_from(&last.nodes);
            }
        }
        self.last = Some((snapshot.clone(), Instant::now()));
        (self.publish)(snapshot);
    }

    fn until_heartbeat(&self) -> Duration {
        self.last.as_ref().map_or(HEARTBEAT, |(_, at)| HEARTBEAT.saturating_sub(at.elapsed()))
    }
}

fn says_the_same(a: &ClusterStatus, b: &ClusterStatus) -> bool {
    (a.health, &a.reason, &a.action, &a.figures) == (b.health, &b.reason, &b.action, &b.figures)
}

struct Session<'a> {
    connection: &'a Connection,
    view: Sender<View>,
    trouble: Notify,
}

impl<'a> Session<'a> {
    fn new(connection: &'a Connection, server: Server) -> Self {
        let view = View { server, namespace: connection.namespace().into(), ..View::default() };
        Self { connection, view: Sender::new(view), trouble: Notify::new() }
    }

    /// Ends with the reason why the server can no longer be used.
    async fn run(self, outlet: &mut Outlet<'_>) -> Error {
        let pods_path = pods::cluster_path();
        tokio::select! {
            error = self.keep_probing() => error,
            error = self.feed(nodes::PATH, |view| &mut view.nodes) => error,
            error = self.feed(&pods_path, |view| &mut view.pods) => error,
            error = self.feed(storage::PATH, |view| &mut view.storage_classes) => error,
            error = self.poll(metrics::NODES_PATH, |view| &mut view.node_metrics) => error,
            error = self.follow_namespace_while_confined() => error,
            never = self.keep_publishing(outlet) => match never {},
        }
    }

    async fn feed<S: Store>(&self, path: &str, slot: fn(&mut View) -> &mut Reading<S>) -> Error {
        Feed { connection: self.connection, path, view: &self.view, slot, trouble: &self.trouble }.run().await
    }

    async fn poll(&self, path: &str, slot: fn(&mut View) -> &mut Reading<Metrics>) -> Error {
        metrics::poll(self.connection, path, &self.view, slot).await
    }

    async fn until(&self, holds: impl FnMut(&View) -> bool) {
        // This fails only without a sender, and we hold it.
        let _ = self.view.subscribe().wait_for(holds).await;
    }

    async fn keep_probing(&self) -> Error {
        loop {
            sleep(MIN_PROBE_GAP).await;
            tokio::select! {
                () = pause(PROBE_PERIOD - MIN_PROBE_GAP) => {}
                () = self.trouble.notified() => {}
            }
            let previous = self.view.borrow().server.clone();
            let mut answer = probe(self.connection, &previous).await;
            // One dropped connection or one bad answer from a balancer is not an outage.
            if answer.as_ref().is_err_and(|error| error.code == ErrorCode::Unavailable) {
                sleep(MIN_PROBE_GAP).await;
                answer = probe(self.connection, &previous).await;
            }
            match answer {
                Ok(server) if server == previous => {}
                Ok(server) => self.view.send_modify(|view| view.server = server),
                Err(error) => return error,
            }
        }
    }

    async fn follow_namespace_while_confined(&self) -> Error {
        loop {
            self.until(|view| view.pods.is_forbidden()).await;
            tokio::select! {
                error = self.follow_namespace() => return error,
                () = self.until(|view| !view.pods.is_forbidden()) => {}
            }
            self.view.send_modify(|view| (view.namespace_pods, view.namespace_metrics) = Default::default());
        }
    }

    async fn follow_namespace(&self) -> Error {
        let namespace = self.connection.namespace();
        match (pods::namespace_path(namespace), metrics::namespace_path(namespace)) {
            (Ok(pods), Ok(samples)) => tokio::select! {
                error = self.feed(&pods, |view| &mut view.namespace_pods) => error,
                error = self.poll(&samples, |view| &mut view.namespace_metrics) => error,
            },
            (Err(error), _) | (_, Err(error)) => {
                self.view.send_modify(|view| view.namespace_pods = Reading::Failed(error));
                pending().await
            }
        }
    }

    async fn keep_publishing(&self, outlet: &mut Outlet<'_>) -> Infallible {
        let _ = timeout(WAIT_FOR_NODES, self.until(|view| !view.nodes.is_pending())).await;
        let _ = timeout(WAIT_FOR_THE_REST, self.until(|view| !view.is_loading())).await;
        let mut changes = self.view.subscribe();
        loop {
            let snapshot = changes.borrow_and_update().snapshot(Timestamp::now());
            outlet.offer(snapshot);
            sleep(MIN_PUBLISH_GAP).await;
            let _ = timeout(outlet.until_heartbeat(), changes.changed()).await;
        }
    }
}
