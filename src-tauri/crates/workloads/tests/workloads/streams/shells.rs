use keelyard_access::Connection;
use keelyard_model::{ErrorCode, ObjectRef, Result, TerminalInput, TerminalSize};
use keelyard_testbed::Kubelet;
use keelyard_workloads::PodShell;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::support::*;

const SIZE: TerminalSize = TerminalSize { columns: 91, rows: 27 };

pub struct Session {
    input: mpsc::Sender<TerminalInput>,
    output: mpsc::Receiver<Vec<u8>>,
    pub task: JoinHandle<Result<()>>,
}

impl Session {
    pub fn open(connection: &Connection, pod: &ObjectRef, container: Option<&str>) -> Result<Self> {
        let shell = run(PodShell::open(connection, pod, container, SIZE))?;
        let ((input, typed), (shown, output)) = (mpsc::channel(4), mpsc::channel(4));
        Ok(Self { input, output, task: RUNTIME.spawn(async move { shell.run(typed, &shown).await }) })
    }

    #[track_caller]
    fn expect(&mut self, line: &str, answer: &str) {
        run(self.input.send(TerminalInput::Keys(format!("{line}\n").into()))).unwrap();
        let mut shown = String::new();
        while !shown.contains(answer) {
            let bytes = run(self.output.recv()).unwrap_or_else(|| panic!("no {answer:?} in {shown:?}"));
            shown += &String::from_utf8_lossy(&bytes);
        }
    }
}

#[test]
fn a_shell_has_a_terminal_that_resizes_and_says_why_it_cannot_open() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let mut spec = Kubelet::pod_spec(&[("bare", ""), ("main", "sleep 999")]);
    spec["containers"][0]["command"] = json!(["/bin/sleep", "999"]);
    spec["containers"][0]["env"] = json!([{"name": "PATH", "value": "/nowhere"}]);
    kubelet.run_pod("shell", "app", spec);
    let kubectl = |line: &str| kubelet.plane().kubectl(&line.split(' ').collect::<Vec<_>>());
    kubectl("create -n shell role see --verb=get --resource=pods");
    kubectl("create -n shell rolebinding see --role=see --user=bob");
    kubelet.ready_pods("shell", "app", 1);
    let (connection, pod) = (admin(kubelet), object("pods", "shell", "app"));
    let refusal = |connection, pod, container| Session::open(connection, pod, container).err().unwrap();
    assert_eq!(refusal(&connection, &pod, None).message, "The container \"bare\" has no shell.");
    assert_eq!(refusal(&connection, &pod, Some("x")).action, "It has: bare, main.");
    let replaced = ObjectRef { uid: Some("another".into()), ..pod.clone() };
    assert_eq!(refusal(&connection, &replaced, Some("main")).code, ErrorCode::Conflict);
    let bob = connect_as(kubelet, "bob");
    let forbidden = refusal(&bob, &pod, Some("main"));
    assert!(forbidden.code == ErrorCode::Forbidden && forbidden.action.contains("pods/exec"), "{forbidden}");

    kubectl("annotate -n shell pod/app kubectl.kubernetes.io/default-container=main");
    let mut shell = Session::open(&connection, &pod, None).unwrap();
    let size = |size: &str| format!("until [ \"$(stty size)\" = '{size}' ]; do sleep 0.1; done; echo $TERM");
    shell.expect(&size("27 91"), "xterm-256color");
    run(shell.input.send(TerminalInput::Resize(TerminalSize { columns: 132, rows: 43 }))).unwrap();
    shell.expect(&size("43 132"), "xterm-256color");
    shell.expect("seq 20000", "\r\n19999\r\n20000\r\n");
    let install =
        r#"printf '#!/bin/sh\nWHO=bash exec sh\n' >/bin/bash; chmod +x /bin/bash; echo "<$WHO>"; exit 3"#;
    shell.expect(install, "<>");
    run(shell.task).unwrap().unwrap();
    Session::open(&connection, &pod, None).unwrap().expect(r#"echo "<$WHO>""#, "<bash>");
}
