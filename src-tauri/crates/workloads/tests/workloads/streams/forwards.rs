use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{ErrorCode, ForwardRequest, ObjectRef, Result};
use keelyard_testbed::{Kubelet, eventually};
use keelyard_workloads::{ForwardState, Forwarder, MAX_FORWARDED_CONNECTIONS};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::support::*;

pub struct Forward {
    pub port: u16,
    pub state: watch::Receiver<ForwardState>,
    _task: AbortOnDropHandle<()>,
}

impl Forward {
    pub fn start(
        connection: &Connection,
        object: ObjectRef,
        port: u16,
        local_port: Option<u16>,
    ) -> Result<Self> {
        let forwarder =
            run(Forwarder::bind(connection.clone(), &ForwardRequest { object, port, local_port }))?;
        let (port, state) = (forwarder.local_port(), forwarder.state());
        let task = RUNTIME.spawn(async move { forwarder.serve().await });
        Ok(Self { port, state, _task: AbortOnDropHandle::new(task) })
    }

    /// Sends, shuts its write side, and reads to the end.
    fn ask(&self, question: &[u8]) -> Vec<u8> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut answer = Vec::new();
        std::thread::scope(|scope| {
            scope.spawn(|| (&stream).write_all(question).and_then(|()| stream.shutdown(Shutdown::Write)));
            (&stream).read_to_end(&mut answer).unwrap();
        });
        answer
    }

    fn pod_name(&self) -> String {
        let answer = String::from_utf8(self.ask(b"GET /name HTTP/1.0\r\n\r\n")).unwrap();
        answer.lines().last().unwrap_or_default().into()
    }
}

fn once_listening(mut spec: Value, port: u16) -> Value {
    let command = ["sh", "-c", &format!("netstat -ltn | grep -q :{port}")].map(String::from);
    spec["containers"][0]["readinessProbe"] = json!({"exec": {"command": command}, "periodSeconds": 1});
    spec
}

#[test]
fn forwards_to_a_pod_its_deployment_and_its_service_survive_a_rollout() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let serve = "mkdir /w; echo $POD >/w/name; until httpd -f -p 8301 -h /w; do sleep 0.2; done";
    let mut spec = once_listening(Kubelet::pod_spec(&[("main", serve)]), 8301);
    // As a host port, it keeps the new pod from starting before the old one has gone.
    spec["containers"][0]["ports"] = json!([{"name": "http", "containerPort": 8301}]);
    kubelet.run_deployment("rollout", "web", 1, spec);
    let kubectl = |line: &str| kubelet.plane().kubectl(&line.split(' ').collect::<Vec<_>>());
    kubectl(r#"patch -n rollout deploy/web -p {"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}"#);
    kubectl("expose -n rollout deploy/web --port=80 --target-port=http");
    let old = kubelet.ready_pods("rollout", "web", 1).remove(0);
    let start =
        |plural, name, port| Forward::start(&admin(kubelet), object(plural, "rollout", name), port, None);
    assert_eq!(start("services", "web", 8301).err().unwrap().action, "It has: 80.");
    let forwards =
        [start("pods", &old, 8301), start("deployments", "web", 8301), start("services", "web", 80)];
    let forwards = forwards.map(Result::unwrap);
    let answers = || {
        std::thread::scope(|scope| {
            forwards.each_ref().map(|forward| scope.spawn(|| forward.pod_name())).map(|it| it.join().unwrap())
        })
    };
    assert_eq!(answers(), [old.as_str(); 3]);

    kubectl("rollout restart -n rollout deploy/web");
    let new =
        eventually("a new pod", || kubelet.ready_pods("rollout", "web", 1).pop().filter(|pod| *pod != old));
    assert_eq!(answers(), [new.as_str(); 3]);
    for forward in &forwards {
        assert_eq!(*forward.state.borrow(), ForwardState { pod: Some(new.clone()), problem: None });
    }
}

#[test]
fn a_forward_carries_much_answers_a_half_closed_client_and_names_its_failures() {
    let Some(kubelet) = Kubelet::shared() else { return };
    const BYTES: usize = 6_000_000;
    let serve = format!(
        "nc -ll -p 8303 -e sh -c 'read line; sleep 3; echo late $line' & nc -ll -p 8302 -e head -c {BYTES}"
    );
    kubelet.run_pod("carry", "app", once_listening(Kubelet::pod_spec(&[("main", &serve)]), 8302));
    let kubectl = |line: &str| kubelet.plane().kubectl(&line.split(' ').collect::<Vec<_>>());
    kubectl("create -n carry role see --verb=get --resource=pods");
    kubectl("create -n carry rolebinding see --role=see --user=carol");
    kubelet.ready_pods("carry", "app", 1);
    let pod = || object("pods", "carry", "app");
    let start = |port, local_port| Forward::start(&admin(kubelet), pod(), port, local_port);

    let mut sent = vec![0; BYTES];
    fastrand::Rng::with_seed(1).fill(&mut sent);
    let echo = start(8302, None).unwrap();
    let back = echo.ask(&sent);
    assert!(back == sent, "{} bytes came back", back.len());
    assert_eq!(start(8303, None).unwrap().ask(b"answer\n"), b"late answer\n");

    assert!(TcpStream::connect((Ipv4Addr::new(127, 0, 0, 2), echo.port)).is_err());
    let busy = start(8302, Some(echo.port)).err().unwrap();
    assert_eq!(busy.message, format!("Port {} is already in use on this computer.", echo.port));
    let closed = start(8304, None).unwrap();
    assert_eq!(closed.ask(b""), b"");
    assert_eq!(
        closed.state.borrow().problem.clone().unwrap().message,
        "Nothing listens on port 8304 in app."
    );
    let refusal = Forward::start(&connect_as(kubelet, "carol"), pod(), 8302, None).err().unwrap();
    assert!(refusal.code == ErrorCode::Forbidden && refusal.action.contains("pods/portforward"), "{refusal}");
}

#[test]
fn connections_beyond_the_bound_wait_for_a_place() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let spec = once_listening(Kubelet::pod_spec(&[("main", "nc -ll -p 8305 -e cat")]), 8305);
    kubelet.run_pod("bound", "app", spec);
    kubelet.ready_pods("bound", "app", 1);
    let forward = Forward::start(&admin(kubelet), object("pods", "bound", "app"), 8305, None).unwrap();
    let connect = || {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, forward.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(b"x").unwrap();
        stream
    };
    let answered = |mut stream: TcpStream| stream.read_exact(&mut [0]).map(|()| stream).unwrap();
    let batch = |_| [(); 16].map(|()| connect()).map(answered);
    let mut open: Vec<_> = (0..MAX_FORWARDED_CONNECTIONS / 16).flat_map(batch).collect();
    let waiting = connect();
    let served = kubelet.plane().kubectl(&["exec", "-n", "bound", "app", "--", "pidof", "cat"]);
    assert_eq!(served.split_whitespace().count(), MAX_FORWARDED_CONNECTIONS);
    open.pop();
    answered(waiting);
}
