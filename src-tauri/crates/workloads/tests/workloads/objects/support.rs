//! A namespace of the shared API server, and the ways into it.

use std::sync::LazyLock;

use keelyard_access::{Connection, load_text};
use keelyard_model::{ClusterId, Error, ErrorCode, ObjectRef, Result};
use keelyard_testbed::{ControlPlane, eventually};
use keelyard_workloads::object_yaml;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn run<T>(work: impl Future<Output = T>) -> T {
    RUNTIME.block_on(work)
}

pub fn plane() -> &'static ControlPlane {
    ControlPlane::shared()
}

pub fn connect(user: &str) -> Connection {
    let text = plane().kubeconfig_with_token("test", plane().user_token(user));
    let entry = load_text(text.as_bytes(), "test").contexts.remove(0).entry.unwrap();
    Connection::direct(&entry.inline().unwrap()).unwrap()
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(outcome: Result<T>, code: ErrorCode, words: &str) -> Error {
    let error = outcome.unwrap_err();
    assert!(error.code == code && error.to_string().contains(words), "wanted {code:?} {words:?}: {error:?}");
    error
}

pub struct Space {
    pub name: &'static str,
    pub admin: Connection,
}

impl Space {
    pub fn new(name: &'static str) -> Self {
        let space = Self { name, admin: connect("admin") };
        space.create("v1", "Namespace", name, json!({}));
        space
    }

    /// Gives it with its uid.
    #[track_caller]
    pub fn create(&self, api_version: &str, kind: &str, name: &str, mut body: Value) -> ObjectRef {
        let is_global = ["Namespace", "Node", "CustomResourceDefinition"].contains(&kind)
            || kind.starts_with("Validating");
        let plural = match kind.to_lowercase() {
            kind if kind.ends_with('s') => kind + "es",
            kind => (kind + "s").replace("policys", "policies"),
        };
        let object = ObjectRef {
            cluster: ClusterId::random(),
            api_version: api_version.into(),
            plural,
            namespace: (!is_global).then(|| self.name.into()),
            name: name.into(),
            uid: None,
        };
        (body["apiVersion"], body["kind"]) = (api_version.into(), kind.into());
        body["metadata"]["name"] = name.into();
        let created = self.send("POST", &collection(&object), &body).unwrap();
        ObjectRef { uid: created["metadata"]["uid"].as_str().map(Into::into), ..object }
    }

    fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        let format = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = http::Request::builder().method(method).uri(path).header("content-type", format);
        run(async { self.admin.send(request.body(body.to_string().into()).unwrap()).await?.json().await })
    }

    pub fn get(&self, object: &ObjectRef) -> Option<Value> {
        match run(self.admin.get(&path(object))) {
            Err(Error { code: ErrorCode::NotFound, .. }) => None,
            found => Some(found.unwrap()),
        }
    }

    #[track_caller]
    pub fn patch(&self, object: &ObjectRef, patch: Value) {
        let tail = if patch.get("status").is_some() { "/status" } else { "" };
        self.send("PATCH", &(path(object) + tail), &patch).unwrap();
    }

    pub fn remove(&self, object: &ObjectRef) {
        self.send("DELETE", &path(object), &json!({"gracePeriodSeconds": 0})).unwrap();
    }

    pub fn yaml(&self, object: &ObjectRef) -> String {
        run(object_yaml(&self.admin, object, true)).unwrap().text
    }

    pub fn deployment(&self, name: &str) -> ObjectRef {
        self.create("apps/v1", "Deployment", name, workload(name))
    }

    /// `rules` are the resources, each with its group and verbs.
    pub fn grant(&self, user: &str, rules: &[(&str, &str, &[&str])]) {
        let rule = |(group, resource, verbs): &(&str, &str, &[&str])| json!({"apiGroups": [group], "resources": [resource], "verbs": verbs});
        let api = "rbac.authorization.k8s.io/v1";
        self.create(api, "Role", user, json!({"rules": rules.iter().map(rule).collect::<Vec<_>>()}));
        let binding =
            json!({"roleRef": {"kind": "Role", "name": user}, "subjects": [{"kind": "User", "name": user}]});
        self.create(api, "RoleBinding", user, binding);
    }

    /// A custom resource in a group of this namespace's name, whose replicas are `spec.size`.
    pub fn widget(&self, subresources: Value) -> ObjectRef {
        let group = format!("{}.test", self.name);
        let schema =
            json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": schema, "subresources": subresources});
        let names = json!({"plural": "widgets", "kind": "Widget"});
        let spec = json!({"group": group, "scope": "Namespaced", "names": names, "versions": [version]});
        let name = format!("widgets.{group}");
        self.create("apiextensions.k8s.io/v1", "CustomResourceDefinition", &name, json!({"spec": spec}));
        eventually("the new kind", || run(self.admin.get::<Value>(&format!("/apis/{group}/v1"))).ok());
        self.create(
            &format!("{group}/v1"),
            "Widget",
            "one",
            json!({"spec": {"size": 1, "paintColour": "red"}}),
        )
    }
}

fn collection(object: &ObjectRef) -> String {
    let root = if object.api_version == "v1" { "api" } else { "apis" };
    let place = object.namespace.as_ref().map(|name| format!("namespaces/{name}/")).unwrap_or_default();
    format!("/{root}/{}/{place}{}", object.api_version, object.plural)
}

fn path(object: &ObjectRef) -> String {
    format!("{}/{}", collection(object), object.name)
}

pub fn pod_spec() -> Value {
    let ports = json!([{"name": "http", "containerPort": 80}, {"containerPort": 53, "protocol": "UDP"}]);
    json!({"containers": [{"name": "app", "image": "app:1", "ports": ports}, {"name": "side", "image": "side:1"}]})
}

pub fn workload(name: &str) -> Value {
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": pod_spec()});
    json!({"spec": {"selector": {"matchLabels": {"app": name}}, "template": template}})
}

pub fn owned_by(kind: &str, owner: &ObjectRef) -> Value {
    json!([{"apiVersion": owner.api_version, "kind": kind, "name": owner.name, "uid": owner.uid, "controller": true}])
}
