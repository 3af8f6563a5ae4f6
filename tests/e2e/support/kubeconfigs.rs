//! Kubeconfigs for the tests' API servers.

use keelyard_testbed::ControlPlane;
use serde_json::{Value, json};

/// A context, with a cluster and a user of the same name.
#[derive(Clone)]
pub struct Context {
    pub name: String,
    pub server: String,
    pub ca: String,
    pub namespace: Option<&'static str>,
    pub user: Value,
}

impl Context {
    pub fn admin(name: &str, plane: &ControlPlane) -> Self {
        Self::of(name, plane, json!({ "token": plane.admin_token() }))
    }

    pub fn of(name: &str, plane: &ControlPlane, user: Value) -> Self {
        Self { name: name.into(), server: plane.url(), ca: plane.ca_pem().into(), namespace: None, user }
    }
}

pub fn certificate_user(certificate: &str, key: &str) -> Value {
    json!({ "client-certificate-data": base64(certificate), "client-key-data": base64(key) })
}

/// The first context is the current one.
pub fn kubeconfig(contexts: &[Context]) -> String {
    let list = |key: &str, value: fn(&Context) -> Value| -> Vec<Value> {
        contexts.iter().map(|context| json!({ "name": context.name, key: value(context) })).collect()
    };
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": contexts[0].name,
        "clusters": list("cluster", |one| json!({ "server": one.server, "certificate-authority-data": base64(&one.ca) })),
        "contexts": list("context", |one| json!({ "cluster": one.name, "user": one.name, "namespace": one.namespace })),
        "users": list("user", |one| one.user.clone()),
    });
    format!("{config:#}")
}

fn base64(text: &str) -> String {
    use base64::Engine;
    base64::prelude::BASE64_STANDARD.encode(text)
}
