//! What a connection sends, and what it makes of the answers.

use std::io::Write;
use std::sync::{Arc, Mutex};

use http::{Request, Response};
use keelyard_access::{Connection, Credential, CredentialSource};
use keelyard_model::ErrorCode::{Conflict, Forbidden, Invalid, NotFound, Unauthorized, Unavailable};
use keelyard_model::Result;
use serde_json::{Value, json};

use crate::support::web::{self, Site, reply};
use crate::support::*;

fn post(path: &str, body: Value) -> Request<Vec<u8>> {
    Request::post(path).body(body.to_string().into()).unwrap()
}

#[test]
fn refusals_carry_their_code_and_the_servers_reason() {
    let (admin, bob) = (connect(TRUSTED, "token: $ADMIN"), connect(TRUSTED, "token: $BOB"));
    let create =
        |name: &str| wait(admin.send(post("/api/v1/namespaces", json!({"metadata": {"name": name}}))));
    assert_error(wait(bob.get::<Value>("/api/v1/nodes")), Forbidden, "cannot list resource \"nodes\"");
    assert_error(wait(admin.get::<Value>("/api/v1/nodes/none")), NotFound, "\"none\" not found");
    assert_error(create("default"), Conflict, "already exists");
    assert_error(create("Not Valid"), Invalid, "RFC 1123");
    assert_error(wait(admin.get::<Value>("/livez")), Unavailable, "not the JSON");
    for path in ["https://127.0.0.1:$PORT/version", "version", "/a b"] {
        assert_error(wait(admin.get::<Value>(&fill(path))), Invalid, "not a path");
    }
}

#[test]
fn a_large_answer_is_compressed_and_a_watch_streams() {
    let admin = connect(TRUSTED, "token: $ADMIN");
    let (path, text) = ("/api/v1/namespaces/kube-public/configmaps", "0123456789".repeat(50_000));
    wait(async {
        let watch =
            Request::get(format!("{path}?watch=1&resourceVersion=0&fieldSelector=metadata.name%3Dlarge"));
        let mut watch = admin.send(watch.body(vec![]).unwrap()).await.unwrap();
        admin.send(post(path, json!({"metadata": {"name": "large"}, "data": {"text": text}}))).await.unwrap();
        let mut event = vec![];
        while !event.ends_with(b"\n") {
            event.extend(watch.chunk().await.unwrap().unwrap());
        }
        assert_eq!(serde_json::from_slice::<Value>(&event).unwrap()["type"], "ADDED");
        let answer = admin.send(Request::get(format!("{path}/large")).body(vec![]).unwrap()).await.unwrap();
        assert_eq!(answer.headers()["content-encoding"], "gzip");
        assert_eq!(answer.json::<Value>().await.unwrap()["data"]["text"], text);
    });
}

#[test]
fn a_compressed_answer_that_is_cut_short_is_an_error() {
    let site = Site::start(web::trusted_tls(), |_| {
        let mut encoder = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
        encoder.write_all(b"[1, 2, 3]").unwrap();
        let whole = encoder.finish().unwrap();
        Response::builder()
            .header("content-encoding", "gzip")
            .body(whole[..whole.len() - 4].to_vec())
            .unwrap()
    });
    assert_error(wait(site.connect("").get::<Value>("/")), Unavailable, "damaged");
}

#[test]
fn only_a_read_that_is_asked_to_wait_is_retried_and_only_twice() {
    let site = Site::start(web::trusted_tls(), |request| {
        let status: u16 = request.uri().path()[1..].parse().unwrap();
        Response::builder()
            .status(status)
            .header("retry-after", request.uri().query().unwrap())
            .body(vec![])
            .unwrap()
    });
    let connection = site.connect("");
    for (method, path, attempts) in
        [("GET", "/429?0", 3), ("GET", "/429?600", 1), ("POST", "/429?0", 1), ("GET", "/503?0", 1)]
    {
        let before = site.seen().len();
        let request = Request::builder().method(method).uri(path).body(vec![]).unwrap();
        assert_error(wait(connection.send(request)), Unavailable, "busy");
        assert_eq!(site.seen().len() - before, attempts, "{method} {path}");
    }
    assert!(web::header(&site.seen()[0], "user-agent").starts_with("keelyard/"));
}

#[test]
fn a_server_that_echoes_the_credential_does_not_get_it_into_an_error() {
    let site = Site::start(web::trusted_tls(), |request| {
        let sent = web::header(request, "authorization");
        reply(500, format!("\x1b[2J{sent} or {} is bad", sent.replace("Bearer ", "")))
    });
    let error = assert_error(wait(site.connect("token: hunter2").get::<Value>("/")), Unavailable, "is bad");
    assert!(!error.message.contains("hunter2") && !error.message.contains('\x1b'), "{error}");
}

/// Gives the next credential each time it is asked, and notes whether one had been rejected.
struct Sequence(Mutex<(Vec<Credential>, Vec<bool>)>);

#[async_trait::async_trait]
impl CredentialSource for Sequence {
    async fn credential(&self, rejected: Option<&Credential>) -> Result<Credential> {
        let (credentials, asked) = &mut *self.0.lock().unwrap();
        asked.push(rejected.is_some());
        Ok(credentials.remove(0))
    }
}

fn with_sequence(users: &[&str]) -> (Connection, Arc<Sequence>) {
    let credentials = users.iter().map(|user| kubeconfig(&config(TRUSTED, user)).fixed_credential().unwrap());
    let source = Arc::new(Sequence(Mutex::new((credentials.collect(), vec![]))));
    (Connection::new(&kubeconfig(&config(TRUSTED, "token: unused")), source.clone()).unwrap(), source)
}

#[test]
fn parallel_requests_share_one_renewal_that_may_swap_the_certificate() {
    let key = pki::key();
    let expired = pki::user(&pki::sign(&pki::expired("old"), &key), &key.serialize_pem());
    let (connection, source) =
        with_sequence(&[&expired, "client-certificate-data: $CERT, client-key-data: $KEY"]);
    for greeting in wait(futures::future::join_all((0..8).map(|_| connection.greet()))) {
        assert_eq!(greeting.unwrap().user.as_deref(), Some("carol"));
    }
    assert_eq!(source.0.lock().unwrap().1, [false, true]);
}

#[test]
fn a_second_rejection_is_final() {
    let (connection, source) = with_sequence(&["token: first", "token: second", "token: $BOB"]);
    assert_error(wait(connection.greet()), Unauthorized, "rejected the token");
    assert_eq!(source.0.lock().unwrap().1, [false, true]);
}
