//! The API server as tests meet it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, OnceLock};

use keelyard_testbed::{ControlPlane, find_specification, kubeconfig_text, specification};
use serde_json::{Value, json};

use super::follow::Follower;
use super::install::ROLES_FILE;
use super::kind::Kind;
use super::plans::Emitted;
use super::space::Space;
use super::wire::{Client, Message};
use super::{Options, User};
use crate::kit::lock;

pub(super) const JSON: &str = "application/json";
pub(super) const MERGE_PATCH: &str = "application/merge-patch+json";

/// One Harvester cluster. Clones share it, and it ends with the last of them.
#[derive(Clone)]
pub struct Host(pub(super) Arc<Inner>);

pub(super) struct Inner {
    // Fields drop in this order: the thread before the server that it asks.
    pub follower: Follower,
    pub core: Arc<Core>,
}

/// What the controller needs, on whichever thread it runs.
pub(super) struct Core {
    pub plane: ControlPlane,
    pub options: Options,
    pub last_id: AtomicU64,
    pub emitted: Mutex<BTreeMap<String, Emitted>>,
    /// Held while an IPPool's status is read and written, since namespaces share the pools.
    pub pools: Mutex<()>,
    /// By namespace, the kinds that may have changed since the controller read them.
    pub stale: Mutex<BTreeMap<String, BTreeSet<Kind>>>,
    pub spaces: Mutex<BTreeMap<String, Arc<Mutex<Space>>>>,
    client: Client,
}

impl Host {
    /// With Harvester's own CRDs and roles if `KEELYARD_SPECS` has them, else with lax ones.
    pub fn start(options: Options) -> Self {
        // Without the cache and the queues, no request waits for them or is told to come back later.
        let mut flags = vec!["--watch-cache=false".to_owned(), "--enable-priority-and-fairness=false".into()];
        let cap = options.token_cap.map(|cap| cap.as_secs());
        flags.extend(cap.map(|seconds| format!("--service-account-max-token-expiration={seconds}s")));
        let plane = ControlPlane::start_with(&flags, &[&options.vip()]);
        let roles = find_specification(ROLES_FILE);
        let core = Core {
            client: Client::new(plane.port(), plane.ca_pem()),
            plane,
            options,
            last_id: AtomicU64::default(),
            emitted: Mutex::default(),
            pools: Mutex::default(),
            stale: Mutex::default(),
            spaces: Mutex::default(),
        };
        let host = Self(Arc::new(Inner { follower: Follower::default(), core: Arc::new(core) }));
        host.install(roles.as_deref().and_then(|file| file.parent()));
        host.seed_catalogue();
        host
    }

    /// One for the whole test binary. Each test adds a namespace of its own.
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<Host> = OnceLock::new();
        SHARED.get_or_init(|| Self::start(Options::default()))
    }

    /// Names the test as skipped where Harvester's own CRDs are missing.
    pub fn shared_strict() -> Option<&'static Self> {
        specification(ROLES_FILE).map(|_| Self::shared())
    }

    pub fn plane(&self) -> &ControlPlane {
        &self.0.core.plane
    }

    pub fn url(&self) -> String {
        self.plane().url()
    }

    pub fn token(&self, user: User) -> &str {
        self.plane().user_token(user.name())
    }

    pub fn kubeconfig(&self, user: User) -> String {
        kubeconfig(&self.url(), self.plane().ca_pem(), self.token(user))
    }

    /// Has `address`, because the port that goes with the seeded VIP, 6443, is not this server's.
    pub fn account_json(&self, user: User) -> String {
        json!({"kubeconfig": self.kubeconfig(user), "address": self.url()}).to_string()
    }

    /// `path` includes the query. A reply that is not JSON comes as a string.
    pub fn send(
        &self,
        user: User,
        method: &str,
        path: &str,
        content_type: &str,
        body: &[u8],
    ) -> (u16, Value) {
        self.send_with_token(self.token(user), method, path, content_type, body)
    }

    pub fn send_with_token(
        &self,
        token: &str,
        method: &str,
        path: &str,
        content_type: &str,
        body: &[u8],
    ) -> (u16, Value) {
        let reply = self.0.core.relay(token, method, path, content_type, body);
        parsed(&reply.unwrap_or_else(|error| panic!("{method} {path}: {error}")))
    }

    /// As the admin, like `create`, `patch` and `delete`.
    #[track_caller]
    pub fn get(&self, path: &str) -> Option<Value> {
        self.0.core.get(path).expect("ask the API server")
    }

    #[track_caller]
    pub fn create(&self, collection: &str, object: &Value) -> Value {
        self.demand("POST", &format!("{collection}?fieldValidation=Strict"), JSON, &object.to_string())
    }

    /// A merge patch.
    #[track_caller]
    pub fn patch(&self, path: &str, patch: &Value) -> Value {
        self.demand("PATCH", &format!("{path}?fieldValidation=Strict"), MERGE_PATCH, &patch.to_string())
    }

    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.demand("DELETE", path, JSON, "");
    }

    #[track_caller]
    pub(super) fn demand(&self, method: &str, path: &str, content_type: &str, body: &str) -> Value {
        let (status, reply) = self.send(User::Admin, method, path, content_type, body.as_bytes());
        assert!(status < 300, "{method} {path}: {status} {reply}");
        reply
    }
}

impl Core {
    /// Somebody else's request, whose effect the controller has yet to read.
    pub fn relay(
        &self,
        token: &str,
        method: &str,
        path: &str,
        content_type: &str,
        body: &[u8],
    ) -> io::Result<Message> {
        let reply = self.client.send(token, method, path, content_type, body);
        let mut parts = path.split(['/', '?']).skip_while(|part| *part != "namespaces").skip(1);
        if let (true, Some(namespace), Some(plural)) = (method != "GET", parts.next(), parts.next()) {
            self.mark_stale(namespace, Kind::ALL.into_iter().filter(|kind| kind.plural() == plural));
        }
        reply
    }

    pub fn mark_stale(&self, namespace: &str, kinds: impl IntoIterator<Item = Kind>) {
        lock(&self.stale).entry(namespace.to_owned()).or_default().extend(kinds);
    }

    /// The controller's own request. `None` if the object is gone, is there already, or has changed.
    pub fn call(&self, method: &str, path: &str, body: Option<&Value>) -> io::Result<Option<Value>> {
        let content_type = if method == "PATCH" { MERGE_PATCH } else { JSON };
        let body = body.map(Value::to_string).unwrap_or_default();
        let reply =
            self.client.send(self.plane.admin_token(), method, path, content_type, body.as_bytes())?;
        match parsed(&reply) {
            (200..300, object) => Ok(Some(object)),
            (404 | 409, _) => Ok(None),
            (status, reply) => Err(io::Error::other(format!("{method} {path}: {status} {reply}"))),
        }
    }

    pub fn get(&self, path: &str) -> io::Result<Option<Value>> {
        self.call("GET", path, None)
    }

    pub fn list(&self, collection: &str) -> io::Result<Vec<Value>> {
        match self.get(collection)?.map(|mut list| list["items"].take()) {
            Some(Value::Array(objects)) => Ok(objects),
            _ => Err(io::Error::other(format!("{collection} is not served"))),
        }
    }

    #[track_caller]
    pub fn space(&self, namespace: &str) -> Arc<Mutex<Space>> {
        let space = lock(&self.spaces).get(namespace).cloned();
        space.unwrap_or_else(|| panic!("no namespace {namespace}: call add_namespace first"))
    }
}

fn parsed(reply: &Message) -> (u16, Value) {
    let body = serde_json::from_slice(&reply.body);
    (reply.status(), body.unwrap_or_else(|_| String::from_utf8_lossy(&reply.body).into()))
}

pub(super) fn kubeconfig(server: &str, ca_pem: &str, token: &str) -> String {
    kubeconfig_text("harvester", server, ca_pem, &[("token", token)])
}
