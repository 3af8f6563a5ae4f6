//! `keelyard pod`, against a real kubelet.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Child;

use keelyard_app::{App, Interaction, Settings};
use keelyard_model::{AppEvent, ErrorCode, ForwardRequest, LogQuery, LogRequest, Secret};
use keelyard_testbed::{Kubelet, eventually};
use serde_json::Value;

use crate::computer::{Computer, PASSPHRASE, PROGRAM, Ran};

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// A command that goes on.
struct Running(Option<Child>);

impl Running {
    fn start(computer: &Computer, line: &str) -> Self {
        Self(Some(computer.program(PROGRAM).args(words(line)).spawn().unwrap()))
    }

    /// The first line of output that holds this text.
    #[track_caller]
    fn line_with(&mut self, text: &str) -> String {
        let stdout = self.0.as_mut().unwrap().stdout.as_mut().unwrap();
        let found =
            BufReader::with_capacity(1, stdout).lines().map(Result::unwrap).find(|it| it.contains(text));
        found.unwrap_or_else(|| panic!("no {text:?}: {}", self.end().stderr))
    }

    fn type_line(&mut self, line: &str) {
        // It may have ended.
        let _ = writeln!(self.0.as_mut().unwrap().stdin.as_mut().unwrap(), "{line}");
    }

    /// Waits for it to end by itself, with its input still open.
    fn end(&mut self) -> Ran {
        eventually("the command's end", || self.0.as_mut().unwrap().try_wait().unwrap());
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[test]
fn logs_a_shell_and_a_forward_follow_the_clusters_marks_and_end_when_it_is_forgotten() {
    let Some(kubelet) = Kubelet::start() else { return };
    let script = r"mkdir /w; echo served >/w/page; httpd -p 8401 -h /w; seq 60000
        printf '\033[2Jplain\ttext\n'; sleep 999";
    kubelet.run_deployment("shop", "web", 1, Kubelet::pod_spec(&[("main", script)]));
    let computer = Computer::new();
    let plane = kubelet.plane();
    plane.kubectl(&words("create -n shop role see --verb=get --resource=pods"));
    plane.kubectl(&words("create -n shop rolebinding see --role=see --user=alice"));
    computer.pipe(&["connect", "-"], &plane.kubeconfig_with_token("lab", plane.user_token("alice"))).ok();
    let pod = kubelet.ready_pods("shop", "web", 1).remove(0);
    let run = |line: &str| computer.run(&words(&line.replace("POD", &pod)));

    let mut refused = Running::start(&computer, &format!("pod logs lab {pod} -n shop -f --tail 1"));
    let mut complaints = BufReader::new(refused.0.as_mut().unwrap().stderr.take().unwrap()).lines();
    assert!(complaints.any(|line| line.unwrap().contains("/main: ")));
    computer.pipe(&["connect", "-", "--replace"], &plane.kubeconfig("lab")).ok();
    refused.line_with("plain");
    drop(refused);

    let mut log = Running::start(&computer, "pod logs lab deploy/web -n shop -f --tail 1");
    assert_eq!(log.line_with("plain"), format!("[{pod}/main] plain\ttext"));
    let all: String = (1..=60_000).map(|number| format!("{number}\n")).collect();
    assert!(run("pod logs lab POD -n shop").ok() == all + "plain\ttext\n");
    let line: Value = serde_json::from_str(&run("pod logs lab POD -n shop --tail 1 -o json").ok()).unwrap();
    assert_eq!([&line["pod"], &line["text"]], [&pod, "plain\ttext"]);
    run("pod logs lab POD -n shop --previous").fails("no previous run");
    run("pod logs lab missing -n shop").fails("missing");
    run("pod shell lab deploy/web -n shop").fails("A shell opens in a pod");
    assert_eq!(run("pod forward lab POD -n shop 70000").code, 2);

    run("mark lab --production").ok();
    let unconfirmed = run("pod shell lab POD -n shop");
    assert!(unconfirmed.code == 2 && unconfirmed.stderr.contains("--confirm lab"), "{}", unconfirmed.stderr);
    let mut shell = Running::start(&computer, &format!("pod shell lab {pod} -n shop --confirm lab"));
    shell.type_line("echo $((6*7))-typed >/proc/1/fd/1");
    log.line_with("42-typed");
    let mut idle = Running::start(&computer, &format!("pod shell lab {pod} -n shop --confirm lab"));
    idle.type_line("echo $((6*7))-shown");
    idle.line_with("42-shown");
    run("mark lab --read-only --confirm lab").ok();
    shell.type_line("touch /w/late");
    shell.end().fails("marked read-only");
    idle.end().fails("marked read-only");
    assert_eq!(kubelet.plane().kubectl(&["exec", "-n", "shop", &pod, "--", "ls", "/w"]).trim(), "page");
    run("pod shell lab POD -n shop --confirm lab").fails("marked read-only");

    let mut forward = Running::start(&computer, "pod forward lab deploy/web -n shop :8401");
    let port: u16 = forward.line_with("127.0.0.1:").split([':', ' ']).nth(2).unwrap().parse().unwrap();
    let (mut stream, mut page) = (TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap(), String::new());
    stream.write_all(b"GET /page HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.ends_with("served\n"), "{page}");
    run(&format!("pod forward lab POD -n shop {port}:8401")).fails("already in use");

    tokio::runtime::Runtime::new().unwrap().block_on(in_the_window(&computer, &pod));
    run("forget lab --confirm lab").ok();
    forward.end().fails("forgotten");
    log.end().fails("forgotten");
}

/// What only the window does: it saves a log, stops a forward, and locks the vault.
async fn in_the_window(computer: &Computer, pod: &str) {
    let app = App::open(Settings { folder: computer.data(), passphrase: None }).await.unwrap();
    app.unlock(Some(&Secret::new(PASSPHRASE))).await.unwrap();
    let cluster = app.cluster_named("lab").await.unwrap().id;
    let object = app.object_named(&cluster, "pods", Some("shop"), pod).await.unwrap();
    let request =
        LogRequest { object: object.clone(), container: None, previous: false, follow: false, tail: Some(2) };
    let (log, query) = (app.open_log(&request, Interaction::Background).await.unwrap(), LogQuery::default());
    let mut slice = app.log_lines(&log, &query, None).await.unwrap();
    while !slice.ended {
        slice = app.log_lines(&log, &query, Some(slice.revision)).await.unwrap();
    }
    let path = app.save_log(&log, async { Some(computer.path("pod.log").into()) }).await.unwrap().unwrap();
    let saved = std::fs::read_to_string(&path).unwrap();
    let texts: Vec<_> = saved.lines().map(|line| line.split_once("Z ").unwrap().1).collect();
    assert_eq!(texts, ["plain    text", "42-typed"]);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let mut events = app.subscribe();
    let request = ForwardRequest { object, port: 8401, local_port: None };
    let first = app.start_forward(&request, Interaction::Background).await.unwrap();
    assert!(matches!(events.try_recv(), Ok(AppEvent::ForwardsChanged)));
    app.stop_forward(&first.id).await;
    let request = ForwardRequest { local_port: Some(first.local_port), ..request };
    let second = app.start_forward(&request, Interaction::Background).await.unwrap();
    assert_eq!(app.forwards(), [second]);

    app.lock();
    assert_eq!(app.forwards(), []);
    eventually("the port to close", || TcpStream::connect((Ipv4Addr::LOCALHOST, first.local_port)).err());
    assert_eq!(app.log_lines(&log, &query, None).await.unwrap_err().code, ErrorCode::NotFound);
    app.close().await;
}
