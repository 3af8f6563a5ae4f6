//! A scripted server on loopback, for what a real API server cannot be made to do.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use keelyard_access::Connection;
use serde_json::{Value, json};

use crate::support::{connect, node};

pub const NODES: &str = "/api/v1/nodes";
pub const NODE_WATCH: &str = "/api/v1/nodes?watch";
pub const PODS: &str = "/api/v1/pods";
pub const METRICS: &str = "/apis/metrics.k8s.io/v1beta1/nodes";

#[derive(Clone)]
pub enum Reply {
    Json(u16, Value),
    Text(u16, &'static str),
    /// Sends the events, and ends the stream.
    Events(Vec<Value>),
    /// Sends the events in small pieces, and then nothing for ever.
    OpenEvents(Vec<Value>),
    Silence,
}

pub fn list(version: &str, items: Vec<Value>) -> Reply {
    Reply::Json(200, json!({"metadata": {"resourceVersion": version}, "items": items}))
}

pub fn refusal(code: u16) -> Reply {
    Reply::Json(
        code,
        json!({"kind": "Status", "status": "Failure", "code": code, "message": "scripted refusal"}),
    )
}

pub fn small_node(name: &str) -> Value {
    node(name, json!({}), json!({"cpu": "2", "memory": "1Gi", "pods": "10"}))
}

#[derive(Default)]
struct Script {
    replies: HashMap<String, VecDeque<Reply>>,
    asked: Vec<(String, String)>,
}

pub struct Fake {
    port: u16,
    script: Arc<Mutex<Script>>,
}

impl Fake {
    /// A healthy cluster with the node `a`, no pods, no metrics API and quiet watches.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let fake = Self { port: listener.local_addr().unwrap().port(), script: Arc::default() };
        fake.on("/version", [Reply::Json(200, json!({"gitVersion": "v1.30.1"}))]);
        fake.on("/readyz", [Reply::Text(200, "ok")]);
        fake.on(NODES, [list("10", vec![small_node("a")])]);
        fake.on(PODS, [list("10", vec![])]);
        fake.on("/apis/storage.k8s.io/v1/storageclasses", [list("10", vec![])]);
        let script = fake.script.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let script = script.clone();
                thread::spawn(move || serve(stream, &script));
            }
        });
        fake
    }

    /// Answers a path, or `PATH?watch`, with these in turn; the last one repeats.
    pub fn on(&self, route: &str, replies: impl IntoIterator<Item = Reply>) {
        self.script.lock().unwrap().replies.insert(route.into(), replies.into_iter().collect());
    }

    /// The queries that a route has been asked with.
    pub fn asked(&self, route: &str) -> Vec<String> {
        let script = self.script.lock().unwrap();
        script.asked.iter().filter(|(asked, _)| asked == route).map(|(_, query)| query.clone()).collect()
    }

    pub fn kubeconfig(&self, user: Value) -> String {
        json!({
            "clusters": [{"name": "fake", "cluster": {"server": format!("http://127.0.0.1:{}", self.port)}}],
            "users": [{"name": "fake", "user": user}],
            "contexts": [{"name": "fake", "context": {"cluster": "fake", "user": "fake"}}],
        })
        .to_string()
    }

    pub fn connection(&self) -> Connection {
        connect(&self.kubeconfig(json!({})))
    }
}

fn serve(mut stream: TcpStream, script: &Mutex<Script>) -> io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let is_watch = query.contains("watch=1");
    let route = if is_watch { format!("{path}?watch") } else { path.into() };
    let reply = {
        let mut script = script.lock().unwrap();
        script.asked.push((route.clone(), query.into()));
        match script.replies.get_mut(&route) {
            Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
            Some(replies) => replies[0].clone(),
            None if is_watch => Reply::OpenEvents(vec![]),
            None => refusal(404),
        }
    };
    let head = |code: u16, kind: &str| {
        format!(
            "HTTP/1.1 {code} Scripted\r\nContent-Type: {kind}\r\nRetry-After: 1\r\nConnection: close\r\n\r\n"
        )
    };
    let json = |code| head(code, "application/json");
    let stream_of =
        |events: &[Value]| events.iter().fold(json(200), |sent, event| format!("{sent}{event}\n"));
    match reply {
        Reply::Json(code, body) => return write!(stream, "{}{body}", json(code)),
        Reply::Text(code, body) => return write!(stream, "{}{body}", head(code, "text/plain")),
        Reply::Events(events) => return stream.write_all(stream_of(&events).as_bytes()),
        Reply::OpenEvents(events) => {
            for piece in stream_of(&events).as_bytes().chunks(100) {
                stream.write_all(piece)?;
                thread::sleep(Duration::from_millis(2));
            }
        }
        Reply::Silence => {}
    }
    io::copy(&mut stream, &mut io::sink()).map(drop)
}
