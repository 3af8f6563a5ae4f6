//! A cluster's status, read once.

use std::time::Duration;

use futures::FutureExt;
use keelyard_access::Connection;
use keelyard_model::{ClusterStatus, Node, Result, Timestamp};
use tokio::time::sleep;

use crate::feed::{self, Store};
use crate::probe::{Server, probe};
use crate::view::{Reading, Snapshot, View, needs_the_user};
use crate::{metrics, nodes, pods, read, storage};

const LIST_DEADLINE: Duration = Duration::from_secs(60);
/// How much longer than everything else the metrics API may take.
const METRICS_GRACE: Duration = Duration::from_secs(2);

/// Asks now. Never fails and never hangs: what went wrong is in the status.
pub async fn snapshot_now(connection: &Connection) -> Snapshot {
    let server = match probe(connection, &Server::default()).await {
        Ok(server) => server,
        Err(error) => return Snapshot::silent(ClusterStatus::from(&error)),
    };
    let namespace = connection.namespace();
    let mut view = View { server, namespace: namespace.into(), ..View::default() };

    let all_pods = async {
        view.pods = list(connection, Ok(pods::cluster_path())).await;
        if view.pods.is_forbidden() {
            view.namespace_pods = list(connection, pods::namespace_path(namespace)).await;
        }
        view.pods.is_forbidden()
    };
    let lists = async {
        let (nodes, storage_classes, confined) = tokio::join!(
            list(connection, Ok(nodes::PATH.into())),
            list(connection, Ok(storage::PATH.into())),
            all_pods
        );
        (view.nodes, view.storage_classes) = (nodes, storage_classes);
        confined
    }
    .shared();
    let node_metrics = async { view.node_metrics = list(connection, Ok(metrics::NODES_PATH.into())).await };
    let namespace_metrics = async {
        if lists.clone().await {
            view.namespace_metrics = list(connection, metrics::namespace_path(namespace)).await;
        }
    };
    tokio::select! {
        _ = async { tokio::join!(node_metrics, namespace_metrics) } => {}
        () = lists.clone().then(|_| sleep(METRICS_GRACE)) => {}
    }
    drop(lists);

    match view.first_failure() {
        Some((_, error)) if needs_the_user(error) => Snapshot::silent(ClusterStatus::from(error)),
        _ => view.snapshot(Timestamp::now()),
    }
}

/// With nothing requested or used, as no pod is read.
pub async fn nodes_now(connection: &Connection) -> Result<Vec<Node>> {
    let (rows, _) = read::within(LIST_DEADLINE, feed::list::<nodes::Nodes>(connection, nodes::PATH)).await?;
    Ok(rows.0.into_values().map(|row| row.node).collect())
}

async fn list<S: Store>(connection: &Connection, path: Result<String>) -> Reading<S> {
    let rows = async { Ok(feed::list(connection, &path?).await?.0) };
    read::within(LIST_DEADLINE, rows).await.into()
}
