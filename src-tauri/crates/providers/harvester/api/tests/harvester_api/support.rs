//! The shared server, and short ways to order a credential and try it.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use http::{Request, StatusCode};
use keelyard_access::{Connection, load_text};
use keelyard_clouds::harvester::{Host, Options, Rancher, User};
use keelyard_harvester_api::{Client, Credentials, Direct, Link};
use keelyard_model::{GuestId, GuestRequest, Result, Secret};
use keelyard_operations::{AccountFields, GuestOrder, Issued};
use keelyard_testbed::eventually;
use serde_json::{Value, json};

pub const DAY: u32 = 24 * 60 * 60;
pub const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";

pub static HOST: LazyLock<Host> = LazyLock::new(|| {
    Host::start(Options { token_cap: Some(Duration::from_secs(DAY.into())), ..Options::default() })
});
pub static PROXY: LazyLock<Rancher> = LazyLock::new(|| Rancher::start(&HOST));

/// A new one, in which token Secrets are filled in.
pub fn namespace(name: &'static str) -> &'static str {
    HOST.add_namespace(name);
    HOST.follow(name);
    name
}

pub fn account(kubeconfig: &str) -> AccountFields {
    AccountFields::from([("kubeconfig".into(), Secret::new(kubeconfig))])
}

pub fn admin() -> AccountFields {
    account(&HOST.kubeconfig(User::Admin))
}

pub fn connect(kubeconfig: &str) -> Connection {
    let context = load_text(kubeconfig.as_bytes(), "The kubeconfig").contexts.remove(0);
    Connection::direct(&context.entry.unwrap().inline().unwrap()).unwrap()
}

/// By the administrator, with storage, and without a lifetime.
pub fn order(namespace: &str, guest: &str) -> GuestOrder {
    let request = GuestRequest {
        guest: guest.into(),
        namespace: namespace.into(),
        storage: true,
        address: Some(HOST.url()),
        ..GuestRequest::default()
    };
    GuestOrder { id: GuestId::random(), account: admin(), request, serial: 1, manager: None }
}

/// What the namespace holds, and the ClusterRoleBindings of its accounts, as sorted "Kind name".
pub fn held(namespace: &str) -> Vec<String> {
    let mut held: Vec<_> =
        HOST.resources(namespace).iter().map(|it| format!("{} {}", it.kind, it.name)).collect();
    held.sort();
    held
}

pub fn token(issued: &Issued) -> String {
    let stored = connect(issued.kubeconfig.expose()).kubeconfig().to_stored();
    let stored: Value = serde_json::from_str(stored.expose()).unwrap();
    stored["users"][0]["user"]["token"].as_str().unwrap().into()
}

/// Waits, since the server learns of new bindings and ended tokens a little later.
pub fn expect_answer(token: &str, path: &str, status: u16) {
    eventually(&format!("{status} for {path}"), || {
        (HOST.send_with_token(token, "GET", path, "application/json", &[]).0 == status).then_some(())
    });
}

pub fn claims(namespace: &str) -> String {
    format!("/api/v1/namespaces/{namespace}/persistentvolumeclaims")
}

/// An account that has these rules in the namespace, and no more.
pub fn user_with(namespace: &str, name: &str, mut rules: Value) -> AccountFields {
    let metadata = json!({"name": name});
    let accounts = format!("/api/v1/namespaces/{namespace}/serviceaccounts");
    HOST.create(&accounts, &json!({"metadata": metadata}));
    rules
        .as_array_mut()
        .unwrap()
        .push(json!({"apiGroups": [""], "resources": ["events"], "verbs": ["list"]}));
    HOST.create(
        &format!("{RBAC}/namespaces/{namespace}/roles"),
        &json!({"metadata": metadata, "rules": rules}),
    );
    let binding = json!({
        "metadata": metadata,
        "roleRef": {"kind": "Role", "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
    });
    HOST.create(&format!("{RBAC}/namespaces/{namespace}/rolebindings"), &binding);
    let granted = HOST.create(&format!("{accounts}/{name}/token"), &json!({"spec": {}}));
    let token = granted["status"]["token"].as_str().unwrap();
    expect_answer(token, &format!("/api/v1/namespaces/{namespace}/events"), 200);
    account(&HOST.plane().kubeconfig_with_token("harvester", token))
}

pub type Answer = Result<(StatusCode, Value)>;

/// Answers what `rule` answers, and sends the rest to the shared server, whatever the account's address.
pub fn tampered(rule: impl Fn(&str, &str) -> Option<Answer> + Send + Sync + 'static) -> Client {
    Client::with_link(Arc::new(Tampered { rule, real: connect(&HOST.kubeconfig(User::Admin)) }))
}

pub fn credentials() -> Credentials {
    Credentials::new(Client::default())
}

pub fn refusal(code: u16, message: &str) -> Answer {
    Ok((StatusCode::from_u16(code).unwrap(), json!({"kind": "Status", "code": code, "message": message})))
}

struct Tampered<F> {
    rule: F,
    real: Connection,
}

#[async_trait]
impl<F: Fn(&str, &str) -> Option<Answer> + Send + Sync> Link for Tampered<F> {
    async fn send(&self, _: &Connection, request: Request<Vec<u8>>) -> Answer {
        match (self.rule)(request.method().as_str(), request.uri().path()) {
            Some(answer) => answer,
            None => Direct.send(&self.real, request).await,
        }
    }
}
