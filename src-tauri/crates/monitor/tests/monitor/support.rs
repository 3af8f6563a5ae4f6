//! Connections, a recorded watch, and objects to put in a cluster.

use std::sync::{Arc, LazyLock, Mutex};

use keelyard_access::{Connection, Kubeconfig, load_text};
use keelyard_model::{ClusterStatus, Node, Usage};
use keelyard_monitor::{Snapshot, snapshot_now, watch};
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// Spawns the work, which also shows that callers can.
pub fn run<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    RUNTIME.block_on(RUNTIME.spawn(work)).unwrap()
}

pub fn kubeconfig(text: &str) -> Kubeconfig {
    load_text(text.as_bytes(), "test").contexts.remove(0).entry.unwrap().inline().unwrap()
}

pub fn connect(text: &str) -> Connection {
    let _inside = RUNTIME.enter();
    Connection::direct(&kubeconfig(text)).unwrap()
}

pub fn connect_as(plane: &ControlPlane, user: &str, namespace: &str) -> Connection {
    let text = plane.kubeconfig_with_token("test", plane.user_token(user));
    connect(&text.replace("  context:\n", &format!("  context:\n    namespace: {namespace}\n")))
}

pub fn admin(plane: &ControlPlane) -> Connection {
    connect_as(plane, "admin", "default")
}

pub fn status(connection: &Connection) -> ClusterStatus {
    let connection = connection.clone();
    run(async move { snapshot_now(&connection).await.status })
}

/// Capacity, allocatable, requested and used.
pub fn four(usage: Usage) -> [Option<i64>; 4] {
    [usage.capacity, usage.allocatable, usage.requested, usage.used]
}

pub struct Watcher {
    published: Arc<Mutex<Vec<Snapshot>>>,
    task: JoinHandle<()>,
}

impl Watcher {
    pub fn start(connection: Connection) -> Self {
        let published = Arc::new(Mutex::new(Vec::new()));
        let record = published.clone();
        let task = RUNTIME.spawn(watch(connection, move |snapshot| record.lock().unwrap().push(snapshot)));
        Self { published, task }
    }

    pub fn all(&self) -> Vec<Snapshot> {
        self.published.lock().unwrap().clone()
    }

    /// Waits until the latest snapshot is as described.
    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&ClusterStatus) -> bool) -> Snapshot {
        eventually(what, || self.all().pop().filter(|snapshot| holds(&snapshot.status)))
    }

    /// The nodes, once their requests are known.
    #[track_caller]
    pub fn nodes(&self) -> Arc<Vec<Node>> {
        let loaded = |status: &ClusterStatus| {
            status.figures.nodes.ready.is_some() && status.figures.resources.pods.requested.is_some()
        };
        self.until("nodes and pods", loaded).nodes.unwrap()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("last published: {:?}", self.all().pop());
        }
        self.task.abort();
    }
}

pub fn apply(plane: &ControlPlane, items: impl IntoIterator<Item = Value>) {
    let items: Vec<_> = items.into_iter().collect();
    plane.apply(&json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string());
}

pub fn set_status(plane: &ControlPlane, object: &[&str], status: Value) {
    let patch = json!({"status": status}).to_string();
    plane.kubectl(&[&["patch", "--subresource=status", "--type=merge", "-p", &patch], object].concat());
}

/// A ready node.
pub fn node(name: &str, labels: Value, capacity: Value) -> Value {
    let conditions = json!([{"type": "Ready", "status": "True"}]);
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "status": {"capacity": capacity, "allocatable": capacity, "conditions": conditions},
    })
}

/// GPUs need limits that equal their requests.
pub fn container(name: &str, requests: Value) -> Value {
    let mut limits = requests.clone();
    limits.as_object_mut().unwrap().retain(|resource, _| resource.contains('/'));
    json!({"name": name, "image": "none", "resources": {"requests": requests, "limits": limits}})
}

/// A pod with one container, `app`. An empty `node` leaves it unbound.
pub fn pod(namespace: &str, name: &str, node: &str, requests: Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"namespace": namespace, "name": name},
        "spec": {"nodeName": node, "containers": [container("app", requests)]},
    })
}
