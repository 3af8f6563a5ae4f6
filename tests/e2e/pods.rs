//! Logs, a shell and a port forward, against a real kubelet.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use keelyard_testbed::{Kubelet, Port, eventually};
use serde_json::json;

use crate::support::find::{DIALOG, PAGE, TOASTS, choice, exactly, field, note_of, row};
use crate::support::{Computer, Window, alone};

const LOG: &str = "//*[@role='log']";
const LINES: &str = "//*[@role='log']/*[@data-number]";
const SUMMARY: &str = "//*[@class='logs']/footer";
const MARKUP: &str = "<img src=x onerror=alert(1)><b>bold</b>";

/// The number of the top line in view, and its distance from the edge.
const TOP_LINE: &str = "
    const box = document.querySelector('[role=log]');
    const top = [...box.querySelectorAll('[data-number]')].find((line) => line.offsetTop >= box.scrollTop);
    return top && top.offsetTop - box.scrollTop < box.clientHeight ? [top.innerText, top.offsetTop - box.scrollTop] : null;
";
const IS_AT_END: &str = "
    const box = document.querySelector('[role=log]');
    return box.scrollHeight - box.scrollTop - box.clientHeight < 2;
";

#[test]
fn a_deployment_is_followed_entered_and_forwarded() {
    let _alone = alone();
    let Some(kubelet) = Kubelet::start() else { return };
    deploy(&kubelet);
    let mut computer = Computer::with_keychain();
    let browser = computer.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" >\"$HOME/opened\"\n");
    fs::set_permissions(browser, fs::Permissions::from_mode(0o755)).unwrap();
    computer.set_variable("PATH", &format!("{}:/usr/bin:/bin", computer.path("bin").display()));
    computer.connect(&kubelet.plane().kubeconfig("lab"));
    let window = computer.launch();
    let pod = kubelet.ready_pods("default", "web", 1).remove(0);

    window.go("Port forwards");
    window.see(PAGE, "No port is forwarded");
    window.screenshot("pods-no-forwards");
    open(&window, "deployments", "web");
    window.click(&exactly("*[@role='tab']", "Logs"));
    read_the_log(&window, &computer, &pod);
    outrun_the_log(&window, &kubelet, &pod);
    let pod = forward(&window, &computer, &kubelet, &pod);

    computer.cli(&["mark", "lab", "--production"]);
    open(&window, "pods", &pod);
    use_a_shell(&window, &pod);
    window.quit();
}

/// Its second container crashes once.
fn deploy(kubelet: &Kubelet) {
    let server = format!(
        r"echo '{MARKUP}'; printf '\033[31mred\033[0m \033]0;title\007alert\n'; echo long $(seq 200) end
        echo served by $POD >/tmp/index.html; exec httpd -f -p 8080 -h /tmp"
    );
    let worker = "[ -e /state/ran ] && echo second run && exec tail -f /dev/null
        touch /state/ran; echo out of luck; exit 1";
    let mut spec = Kubelet::pod_spec(&[("server", &server), ("worker", worker)]);
    spec["volumes"] = json!([{ "name": "state", "emptyDir": {} }]);
    spec["containers"][0]["ports"] = json!([{ "name": "http", "containerPort": 8080 }]);
    spec["containers"][1]["volumeMounts"] = json!([{ "name": "state", "mountPath": "/state" }]);
    kubelet.run_deployment("default", "web", 1, spec);
}

fn open(window: &Window, kind: &str, name: &str) {
    window.open_cluster("lab", "Overview");
    window.click(&exactly("*[@role='tab']", "Resources"));
    window.press("Kind");
    window.see(DIALOG, "Deployment");
    window.type_line(kind);
    window.click(&format!("//*[@role='row']{}", exactly("*", name)));
}

fn read_the_log(window: &Window, computer: &Computer, pod: &str) {
    let source = pod.strip_prefix("web-").unwrap();
    window.see(LINES, &format!("{source}/worker second run"));
    assert_eq!(window.see(LINES, "bold"), format!("{source}/server {MARKUP}"));
    assert_eq!(window.see(LINES, "red"), format!("{source}/server red alert"));
    assert_eq!(
        window.script("return document.querySelector('[role=log] :is(img, b)')", Vec::new()),
        json!(null)
    );
    window.see(LINES, "199 200 end");
    let overflow =
        "const box = document.querySelector('[role=log]'); return box.scrollWidth > box.clientWidth";
    assert_eq!(window.script(overflow, Vec::new()), json!(false));
    window.screenshot("pods-logs");

    window.fill("Search the log", "ALERT");
    window.see(SUMMARY, "2 of");
    assert_eq!(window.texts(&format!("{LINES}/mark")), ["alert", "alert"]);
    window.click(&choice("Times"));
    window.wait_for(&format!("{LINES}/time"));
    window.screenshot("pods-logs-search");
    window.click(&choice("Times"));
    window.fill("Search the log", "");

    let file = computer.path("web.log");
    window.press("Save the log…");
    window.choose_file("log", &file);
    window.see(TOASTS, "Saved the log");
    window.press("Dismiss");
    let saved = fs::read_to_string(file).unwrap();
    assert!(saved.contains(MARKUP) && saved.contains("second run") && !saved.contains('\x1b'), "{saved}");

    window.select("Container", "worker");
    window.click(&choice("Previous run"));
    window.see(SUMMARY, "the log has ended");
    assert_eq!(window.texts(LINES), [format!("{source} out of luck")]);
    window.select("Container", "server");
    window.see("//*[@class='logs']//*[@role='status']", "has no previous run");
    window.screenshot("pods-logs-no-previous");
    window.press("Show the current run");
    window.see(LINES, "bold");
}

fn outrun_the_log(window: &Window, kubelet: &Kubelet, pod: &str) {
    let print = |first: u32, last: u32| {
        let script = format!("seq {first} {last} | sed 's/^/request /' >/proc/1/fd/1");
        kubelet.plane().kubectl(&["exec", pod, "-c", "server", "--", "sh", "-c", &script]);
    };
    let top_line = || window.script(TOP_LINE, Vec::new());
    let scroll = |to: &str| {
        window.script(
            &format!("const box = document.querySelector('[role=log]'); box.scrollTop = {to}"),
            Vec::new(),
        )
    };
    let follows =
        || window.script("return document.querySelector('.log-switches input').checked", Vec::new());
    print(1, 2000);
    window.see(LINES, "request 2000");
    assert!(window.texts(LINES).len() < 300);
    assert_eq!(window.script(IS_AT_END, Vec::new()), json!(true));

    scroll("0");
    window.see(LINES, "bold");
    assert_eq!(follows(), json!(false));
    scroll("box.scrollHeight / 2");
    window.see(LINES, "request 1000");
    let reading = eventually("a line in view", || Some(top_line()).filter(|line| !line.is_null()));
    print(2001, 55_000);
    window.see(SUMMARY, "5,003 older lines dropped");
    assert_eq!(top_line(), reading);
    window.screenshot("pods-logs-paused");

    window.click(&choice("Follow"));
    window.see(LINES, "request 55000");
    assert_eq!(window.script(IS_AT_END, Vec::new()), json!(true));
    window.click(LOG);
    window.keys(&["Prior"]);
    eventually("Page Up to pause", || (follows() == json!(false)).then_some(()));
    window.keys(&["Home"]);
    eventually("the oldest line", || top_line()[0].as_str()?.ends_with(" request 5001").then_some(()));
    window.keys(&["End"]);
    window.see(LINES, "request 55000");
    eventually("the end to follow again", || (follows() == json!(true)).then_some(()));
}

fn fetch(address: &str) -> Option<String> {
    let mut stream = TcpStream::connect(address).ok()?;
    stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n").ok()?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer).ok().map(|_| answer)
}

/// Gives the pod that has replaced the first.
fn forward(window: &Window, computer: &Computer, kubelet: &Kubelet, pod: &str) -> String {
    let port = Port::reserve();
    let address = format!("127.0.0.1:{}", port.number());
    let answers_from = |pod: &str| {
        eventually("the pod's page", || {
            fetch(&address).filter(|page| page.contains(&format!("served by {pod}")))
        })
    };
    window.press("Forward…");
    assert_eq!(window.wait_for(&field("Port")), "8080");
    window.fill("Local port", &kubelet.plane().port().to_string());
    window.press("Start forwarding");
    window.wait_for(&format!("{}[@role='alert']", note_of("Local port")));
    window.screenshot("pods-forward");
    window.fill("Local port", &port.number().to_string());
    window.press("Start forwarding");
    window.see(DIALOG, &address);
    window.screenshot("pods-forward-started");
    answers_from(pod);

    window.press("Show all forwards");
    let listed = row("Forwards", &address);
    window.see(&listed, pod);
    kubelet.plane().kubectl(&["delete", "pod", pod]);
    let replacement = kubelet.ready_pods("default", "web", 1).remove(0);
    assert_ne!(replacement, pod);
    answers_from(&replacement);
    window.see(&listed, &replacement);
    window.screenshot("pods-forwards");

    window.press("Open in browser");
    let opened = || fs::read_to_string(computer.path("opened")).ok().filter(|url| !url.is_empty());
    assert_eq!(eventually("the browser", opened), format!("http://{address}/\n"));
    window.press("Stop");
    window.see(PAGE, "No port is forwarded");
    eventually("the port to close", || (!port.is_listening()).then_some(()));

    // Nothing in the pod listens on this port, which it does not declare.
    open(window, "deployments", "web");
    window.press("Forward…");
    window.fill("Port", "9090");
    window.press("Start forwarding");
    let address = window.see(&format!("{DIALOG}//pre"), "127.0.0.1:");
    window.press("Show all forwards");
    assert_eq!(fetch(&address).unwrap_or_default(), "");
    window.see(&row("Forwards", &address), "Last connection failed");
    window.screenshot("pods-forwards-problem");
    replacement
}

fn use_a_shell(window: &Window, pod: &str) {
    const NAME: &str = "Type the production cluster's name";
    let confirm = || {
        window.fill(NAME, "lab");
        window.press("Confirm");
        window.see(DIALOG, "Type exit");
    };
    window.press("Shell");
    window.wait_for(&field(NAME));
    window.screenshot("pods-shell-production");
    window.press("Cancel");
    window.wait_until_gone(DIALOG);

    window.press("Shell");
    confirm();
    window.type_line("echo $POD has $((6*7)) in $(cat /proc/1/cmdline | head -c 5)");
    window.see(DIALOG, &format!("{pod} has 42 in httpd"));
    window.screenshot("pods-shell");
    window.select("Container", "worker");
    confirm();
    window.type_line("echo found $(ls /state)");
    window.see(DIALOG, "found ran");
    window.type_line("exit");
    window.see(DIALOG, "The session has ended.");
    window.keys(&["Return"]);
    window.wait_until_gone(DIALOG);
}
