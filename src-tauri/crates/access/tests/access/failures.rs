//! Each way in which the connection test fails has its own message.

use std::time::{Duration, Instant};

use keelyard_model::ErrorCode::{Forbidden, Invalid, TimedOut, Unauthorized, Unavailable, Untrusted};
use keelyard_testbed::{Port, SilentServer, unrelated_ca_pem};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::proxy::{LOGIN_IN_URL, Proxy};
use crate::support::web::{self, Site, reply, reply_json};
use crate::support::*;

const TOKEN: &str = "token: $ALICE";

fn at(server: &str) -> String {
    format!("server: '{server}', certificate-authority-data: $CA")
}

#[test]
fn a_user_with_no_rights_is_greeted() {
    let greeting = greet(TRUSTED, "token: $BOB").unwrap();
    assert_eq!(greeting.user.as_deref(), Some("bob"));
    assert!(greeting.version.unwrap().starts_with("v1."));
}

#[test]
fn a_rejected_or_missing_credential_is_not_hidden_by_an_open_version() {
    let error = assert_error(greet(TRUSTED, "token: not-the-token"), Unauthorized, "rejected the token");
    assert!(!error.to_string().contains("not-the-token"));
    assert_error(
        greet(TRUSTED, &format!("token: {}", unsigned_token(86_400))),
        Unauthorized,
        "expired on 1970-01-02",
    );
    assert_error(greet(TRUSTED, ""), Unauthorized, "the context has none");
    assert_error(greet(TRUSTED, "token: $BOB, as: admin"), Forbidden, "cannot impersonate");
}

#[test]
fn certificates_that_cannot_be_trusted() {
    let wrong = format!("server: $URL, certificate-authority-data: {}", base64(unrelated_ca_pem()));
    assert_error(greet(&wrong, TOKEN), Untrusted, "not signed by a certificate authority");
    assert_error(
        greet(&format!("{TRUSTED}, tls-server-name: a.test"), TOKEN),
        Untrusted,
        "for the name a.test",
    );
    let key = pki::key();
    let site = Site::start(web::tls(&pki::sign(&pki::expired("server"), &key), &key), web::mirror);
    assert_error(greet(&site.cluster(), TOKEN), Untrusted, "expired on 2020-02-03");
    assert!(site.seen().is_empty());
}

#[test]
fn a_server_that_never_answers_is_given_up_within_ten_seconds() {
    let silent = SilentServer::start();
    let mute = web::listen(web::trusted_tls(), async |_stream| std::future::pending::<()>().await);
    let stalling = web::listen(web::trusted_tls(), async |mut stream| {
        stream.read_u8().await.unwrap();
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{").await.unwrap();
        std::future::pending::<()>().await
    });
    let local = |port: u16| format!("https://127.0.0.1:{port}");
    let connections = [silent.url(), local(mute), local(stalling)].map(|url| connect(&at(&url), TOKEN));
    let started = Instant::now();
    for outcome in wait(futures::future::join_all(connections.iter().map(|it| it.greet()))) {
        assert_error(outcome, TimedOut, "did not answer within 8 seconds");
    }
    assert!(started.elapsed() < Duration::from_secs(10));
}

#[test]
fn a_server_that_is_not_there() {
    let closed = Port::reserve();
    assert_error(
        greet(&at(&format!("https://127.0.0.1:{}", closed.number())), TOKEN),
        Unavailable,
        "refused",
    );
    // A label this long fails with no query sent.
    let nameless = format!("server: http://{}.test", "a".repeat(64));
    assert_error(greet(&nameless, TOKEN), Unavailable, "could not be found");
    let hangs_up = web::listen(None, async |_| ());
    assert_error(
        greet(&at(&format!("https://127.0.0.1:{hangs_up}")), TOKEN),
        Unavailable,
        "closed the connection",
    );
}

#[test]
fn a_server_that_is_not_kubernetes() {
    for (status, body) in [(200, "<html>"), (200, "{}"), (404, "no"), (403, "<html>"), (302, ""), (501, "")] {
        let site = Site::start(web::trusted_tls(), move |_| reply(status, body));
        assert_error(greet(&site.cluster(), TOKEN), Invalid, "is not a Kubernetes API server");
    }
    let plain = Site::start(None, web::mirror);
    assert_error(greet(&at(&plain.url.replace("http", "https")), TOKEN), Invalid, "does not speak TLS");
    assert_error(greet("server: http://127.0.0.1:$PORT", TOKEN), Invalid, "expects https://");
    let failing = Site::start(web::trusted_tls(), |_| reply(503, "upstream is down"));
    assert_error(greet(&failing.cluster(), TOKEN), Unavailable, "upstream is down");
}

#[test]
fn a_proxy_that_fails_is_named_without_its_password() {
    let closed = Port::reserve();
    let dead = format!("{TRUSTED}, proxy-url: 'http://{LOGIN_IN_URL}127.0.0.1:{}'", closed.number());
    let mut errors = vec![assert_error(greet(&dead, TOKEN), Unavailable, "The proxy cannot be used")];
    for scheme in ["http", "socks5"] {
        let proxy = Proxy::start(scheme, true).url;
        let beyond = format!("server: https://127.0.0.1:{}, proxy-url: '{proxy}'", closed.number());
        errors.push(assert_error(greet(&beyond, TOKEN), Unavailable, "would not connect to"));
        let nameless = format!("{TRUSTED}, proxy-url: '{}'", proxy.replace(LOGIN_IN_URL, ""));
        assert_error(greet(&nameless, TOKEN), Unavailable, "wants a user name and password");
    }
    assert!(errors.iter().all(|error| !error.to_string().contains("ss+w")), "{errors:?}");
}

#[test]
fn a_server_without_self_review_still_proves_the_credential() {
    let old = Site::start(web::trusted_tls(), |request| {
        let forbidden = |user: &str| {
            let message = format!("forbidden: User \"{user}\" cannot get path \"/api\"");
            reply_json(403, json!({"kind": "Status", "message": message}))
        };
        match (request.uri().path(), web::header(request, "authorization")) {
            ("/version", _) => reply_json(200, json!({"gitVersion": "v1.20.0"})),
            ("/api", "Bearer good") => reply_json(200, json!({"kind": "APIVersions", "versions": ["v1"]})),
            ("/api", "Bearer confined") => forbidden("ann"),
            ("/api", _) => forbidden("system:anonymous"),
            _ => reply(404, ""),
        }
    });
    assert_eq!(greet(&old.cluster(), "token: good").unwrap().version.as_deref(), Some("v1.20.0"));
    assert_eq!(greet(&old.cluster(), "token: confined").unwrap().user.as_deref(), Some("ann"));
    assert_error(greet(&old.cluster(), "token: ignored"), Unauthorized, "anonymous");
}
