//! What a real node cannot be made to do on cue, from a server that answers as it is told.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use keelyard_access::Connection;
use keelyard_model::ErrorCode;
use keelyard_testbed::eventually;
use keelyard_workloads::MAX_LOG_STREAMS;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::forwards::Forward;
use super::shells::Session;
use super::support::*;

/// `answer` is given each request's head.
fn server(answer: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static) -> Connection {
    let (listener, answer) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), Arc::new(answer));
    let config = json!({
        "apiVersion": "v1", "kind": "Config",
        "clusters": [{"name": "a", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
        "users": [{"name": "a", "user": {"token": "test"}}],
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
    });
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            std::thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let _ = stream.write_all(&answer(&head));
                stream.read_to_end(&mut Vec::new())
            });
        }
    });
    connect(&config.to_string())
}

fn reply(status: u16, length: usize, body: &str) -> Vec<u8> {
    format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}").into()
}

fn ok(body: impl ToString) -> Vec<u8> {
    let body = body.to_string();
    reply(200, body.len(), &body)
}

fn pod(name: &str) -> Value {
    json!({
        "metadata": {"name": name, "namespace": "n", "uid": name},
        "spec": {"containers": [{"name": "main"}]},
        "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": "True"}],
            "containerStatuses": [{"name": "main", "state": {"running": {}}}],
        },
    })
}

fn workload() -> Value {
    json!({"spec": {"selector": {"matchLabels": {"app": "web"}}}})
}

#[test]
fn a_forward_moves_only_among_pods_that_are_alike() {
    let cases = [
        ("ReplicaSet", "", Some("sibling")),
        ("Job", "NonIndexed", Some("sibling")),
        ("Job", "Indexed", None),
        ("StatefulSet", "", None),
        ("StrimziPodSet", "", None),
    ];
    for (kind, mode, expected) in cases {
        let (mut down, mut owner) = (pod("app"), workload());
        down["status"]["phase"] = "Pending".into();
        down["metadata"]["ownerReferences"] =
            json!([{"apiVersion": "a.test/v1", "kind": kind, "name": "owner", "controller": true}]);
        owner["spec"]["completionMode"] = mode.into();
        let connection = server(move |head| match head {
            _ if head.contains("/pods/app") => ok(&down),
            _ if head.contains("/pods?") => ok(json!({"items": [pod("sibling")]})),
            _ => ok(&owner),
        });
        let forward = Forward::start(&connection, object("pods", "n", "app"), 80, None).unwrap();
        assert_eq!(forward.state.borrow().pod.as_deref(), expected, "{kind} {mode}");
    }
}

#[test]
fn connections_that_wait_for_a_pod_share_their_looks() {
    const CLIENTS: usize = 40;
    let counts = Arc::new([0, 0].map(AtomicUsize::new));
    let counted = Arc::clone(&counts);
    let connection = server(move |head| {
        if head.contains("/portforward") {
            counted[1].fetch_add(1, SeqCst);
            reply(500, 0, "")
        } else if head.contains("/pods?") {
            let pods = Vec::from_iter((counted[0].fetch_add(1, SeqCst) >= 3).then(|| pod("late")));
            ok(json!({"items": pods}))
        } else {
            ok(workload())
        }
    });
    let forward = Forward::start(&connection, object("deployments", "n", "web"), 80, None).unwrap();
    let _clients = [(); CLIENTS].map(|()| TcpStream::connect((Ipv4Addr::LOCALHOST, forward.port)).unwrap());
    eventually("every tunnel", || (counts[1].load(SeqCst) == CLIENTS).then_some(()));
    assert!(counts[0].load(SeqCst) < CLIENTS / 2, "{counts:?}");
}

#[test]
fn a_line_in_which_a_stream_ends_comes_whole_or_as_the_pods_last_words() {
    let follows = AtomicUsize::new(0);
    let connection = server(move |head| {
        if head.contains("follow=true") {
            let rest = ["", "le\n2026-01-01T00:00:02Z last"][follows.fetch_add(1, SeqCst)];
            ok(format!("2026-01-01T00:00:01Z who{rest}"))
        } else if head.contains("/log?") {
            ok("")
        } else if follows.load(SeqCst) < 2 {
            ok(pod("app"))
        } else {
            reply(404, 0, "")
        }
    });
    let log = Log::open(&connection, following(object("pods", "n", "app")));
    assert_eq!(texts(&log.until("the end", |slice| slice.ended)), ["whole", "last"]);
}

#[test]
fn a_log_leaves_its_open_stream_for_a_new_connection() {
    let node = |log: &'static str| {
        server(move |head| match head {
            // It never ends.
            _ if head.contains("follow=true") => reply(200, 1000, log),
            _ if head.contains("/log?") => ok(""),
            _ => ok(pod("app")),
        })
    };
    let (renewed, connection) = watch::channel(node("2026-01-01T00:00:01Z old\n"));
    let log = Log::open_on(connection, following(object("pods", "n", "app")));
    log.until_line("old");
    renewed.send_replace(node("2026-01-01T00:00:01Z old\n2026-01-01T00:00:02Z new\n"));
    assert_eq!(texts(&log.until_line("new")), ["old", "new"]);
}

#[test]
fn a_deleted_pod_no_longer_waits_for_a_place() {
    let is_deleted = Arc::new(AtomicBool::new(false));
    let deleted = Arc::clone(&is_deleted);
    let connection = server(move |head| match head {
        _ if head.contains("watch=1") => ok(""),
        _ if head.contains("/pods?") => {
            let count = MAX_LOG_STREAMS + if deleted.load(SeqCst) { 2 } else { 5 };
            ok(json!({"items": Vec::from_iter((0..count).map(|number| pod(&format!("p{number}"))))}))
        }
        _ if head.contains("/pods/") => reply(403, 0, ""),
        _ => ok(workload()),
    });
    let log = Log::open(&connection, following(object("deployments", "n", "web")));
    let says = |words| log.until(words, |it| it.problems.iter().any(|(_, it)| it.message.contains(words)));
    says("leaves out 5");
    is_deleted.store(true, SeqCst);
    says("leaves out 2");
}

#[test]
fn a_shell_that_is_closed_without_a_status_was_cut_off() {
    let connection = server(|head| {
        let mut headers = head.lines().filter_map(|line| line.split_once(": "));
        let Some((_, key)) = headers.find(|(name, _)| name.eq_ignore_ascii_case("sec-websocket-key")) else {
            return ok(pod("app"));
        };
        let head = format!(
            "HTTP/1.1 101 X\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Protocol: v5.channel.k8s.io\r\nSec-WebSocket-Accept: {}\r\n\r\n",
            derive_accept_key(key.as_bytes())
        );
        // A prompt, then a close.
        [head.as_bytes(), b"\x82\x02\x01$", b"\x88\x00"].concat()
    });
    let shell = Session::open(&connection, &object("pods", "n", "app"), None).unwrap();
    assert_eq!(run(shell.task).unwrap().unwrap_err().code, ErrorCode::Unavailable);
}
