//! Kubeconfigs from templates, and who kubectl and we are when we use them.

pub mod pki;
pub mod proxy;
pub mod table;
pub mod web;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_access::{Connection, Context, Entry, Kubeconfig, Loaded, load_text};
use keelyard_model::{Error, ErrorCode, Greeting, Result};
use keelyard_testbed::{ControlPlane, Port, Scratch};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// The shared API server, as the fields of a cluster.
pub const TRUSTED: &str = "server: $URL, certificate-authority-data: $CA";
pub const V1: &str = "apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never";

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn wait<T>(work: impl Future<Output = T>) -> T {
    RUNTIME.block_on(work)
}

/// How many seeds to try: `usual`, times KEELYARD_THOROUGHNESS if that is set.
pub fn seeds(usual: u64) -> u64 {
    usual * std::env::var("KEELYARD_THOROUGHNESS").map_or(1, |factor| factor.parse().unwrap())
}

pub fn plane() -> &'static ControlPlane {
    ControlPlane::shared()
}

pub fn base64(content: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(content)
}

/// Carol's certificate and key. She is in the group `developers`.
pub fn carol() -> &'static (String, String) {
    static PAIR: LazyLock<(String, String)> = LazyLock::new(|| plane().client_cert("carol", &["developers"]));
    &PAIR
}

/// Fills in the facts of the shared API server.
pub fn fill(template: &str) -> String {
    let plane = plane();
    let values = [
        ("$URL", plane.url()),
        ("$PORT", plane.port().to_string()),
        ("$CA", base64(plane.ca_pem())),
        ("$ADMIN", plane.admin_token().into()),
        ("$ALICE", plane.user_token("alice").into()),
        ("$BOB", plane.user_token("bob").into()),
        ("$CERT", base64(&carol().0)),
        ("$KEY", base64(&carol().1)),
    ];
    values.iter().fold(template.into(), |text: String, (name, value)| text.replace(name, value))
}

/// A kubeconfig from the fields of its one cluster and its one user.
pub fn config(cluster: &str, user: &str) -> String {
    let template = format!(
        "apiVersion: v1\nkind: Config\ncurrent-context: test\n\
         clusters:\n- name: c\n  cluster: {{{cluster}}}\n\
         users:\n- name: u\n  user: {{{user}}}\n\
         contexts:\n- name: test\n  context: {{cluster: c, user: u}}\n"
    );
    fill(&template)
}

pub fn current(loaded: Loaded) -> Result<Context> {
    let problem = loaded.problems.first().cloned();
    let found = loaded.contexts.into_iter().find(|context| context.current);
    found.ok_or_else(|| problem.unwrap_or_else(|| Error::internal("no current context")))
}

pub fn entry(text: &str) -> Result<Entry> {
    current(load_text(text.as_bytes(), "The text"))?.entry
}

pub fn kubeconfig(text: &str) -> Kubeconfig {
    entry(text).unwrap().inline().unwrap()
}

pub fn connect(cluster: &str, user: &str) -> Connection {
    Connection::direct(&kubeconfig(&config(cluster, user))).unwrap()
}

pub fn greet(cluster: &str, user: &str) -> Result<Greeting> {
    wait(connect(cluster, user).greet())
}

#[track_caller]
pub fn assert_error<T: std::fmt::Debug>(outcome: Result<T>, code: ErrorCode, words: &str) -> Error {
    let error = outcome.unwrap_err();
    assert!(error.code == code && error.to_string().contains(words), "wanted {code:?} {words:?}: {error:?}");
    error
}

/// Name, UID, groups and extras, after a round through the stored form.
pub fn we_are(loaded: Loaded) -> Result<Value> {
    let inlined = current(loaded)?.entry?.inline()?;
    let stored = Kubeconfig::from_stored(&inlined.to_stored())?;
    assert_eq!(stored, inlined);
    let connection = Connection::direct(&stored)?;
    wait(async {
        let greeting = connection.greet().await?;
        let review = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"});
        let request = http::Request::post("/apis/authentication.k8s.io/v1/selfsubjectreviews");
        let answer: Value =
            connection.send(request.body(review.to_string().into()).unwrap()).await?.json().await?;
        let user = answer["status"]["userInfo"].clone();
        assert_eq!(json!([greeting.user, greeting.groups]), json!([user["username"], user["groups"]]));
        Ok(user)
    })
}

pub fn kubectl(files: &[PathBuf]) -> Command {
    // Where it finds no cluster, kubectl would otherwise try port 8080.
    static NOWHERE: LazyLock<Port> = LazyLock::new(Port::reserve);
    let mut command = keelyard_testbed::kubectl(&files[0]);
    command.env("KUBECONFIG", std::env::join_paths(files).unwrap());
    command.env("KUBERNETES_MASTER", format!("http://127.0.0.1:{}", NOWHERE.number()));
    command
}

pub fn kubectl_is(kubectl: &mut Command) -> Result<Value, String> {
    let output = kubectl.args(["auth", "whoami", "-o", "json"]).output().unwrap();
    let answer: Value =
        serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    Ok(answer["status"]["userInfo"].clone())
}

/// An executable shell script. Another process writes it, because a file that one of our threads has
/// open for writing while another forks cannot be run.
pub fn script(folder: &Scratch, name: &str, body: &str) -> PathBuf {
    let source = folder.write(&format!("{name}.source"), format!("#!/bin/sh\n{body}\n"));
    let path = folder.path().join(name);
    assert!(Command::new("install").arg(source).arg(&path).status().unwrap().success());
    path
}

/// A line of shell that prints an ExecCredential.
pub fn print_status(status: Value) -> String {
    let answer =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    format!("printf %s '{answer}'")
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// A real JSON web token, for a new service account.
pub fn service_account_token(name: &str) -> String {
    plane().kubectl(&["create", "serviceaccount", name]);
    plane().kubectl(&["create", "token", name]).trim().into()
}

/// A token that states an expiry, and that no server accepts.
pub fn unsigned_token(expiry: i64) -> String {
    let claims = json!({"sub": "someone", "exp": expiry}).to_string();
    format!("e30.{}.c2ln", base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(claims))
}
