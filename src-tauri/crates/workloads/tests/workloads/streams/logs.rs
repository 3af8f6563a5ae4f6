use keelyard_model::{ErrorCode, LogRequest};
use keelyard_testbed::Kubelet;
use keelyard_workloads::{LogSource, MAX_KEPT_BYTES, MAX_KEPT_LINES, MAX_LOG_STREAMS};
use serde_json::json;

use super::support::*;

#[test]
fn a_pod_is_followed_from_before_its_start_through_a_restart_until_it_is_gone() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let script = "if [ -e /kept/ran ]; then echo second run; sleep 999; fi; touch /kept/ran; echo first run
        until [ -e /kept/end ]; do sleep 0.1; done; printf 'last words'; exit 1";
    let mut spec = Kubelet::pod_spec(&[("main", script)]);
    spec["volumes"] = json!([{"name": "kept", "emptyDir": {}}]);
    spec["containers"][0]["volumeMounts"] = json!([{"name": "kept", "mountPath": "/kept"}]);
    spec["schedulingGates"] = json!([{"name": "test/wait"}]);
    kubelet.run_pod("restart", "app", spec);
    let (connection, request) = (admin(kubelet), following(object("pods", "restart", "app")));
    let log = Log::open(&connection, request.clone());
    let waiting = log.until("a problem", |slice| !slice.problems.is_empty()).problems.remove(0);
    assert_eq!((waiting.0.as_str(), waiting.1.message.as_str()), ("app/main", "It has not started."));
    let previous = LogRequest { previous: true, ..request.clone() };
    let refusal = |request| run(LogSource::find(&connection, request)).err().unwrap();
    assert!(refusal(previous.clone()).message.contains("no previous run"));
    assert_eq!(refusal(LogRequest { container: Some("x".into()), ..request }).action, "It has: main.");

    let ungate = r#"{"spec": {"schedulingGates": null}}"#;
    kubelet.plane().kubectl(&["patch", "-n", "restart", "pod/app", "--type=merge", "-p", ungate]);
    log.until_line("first run");
    exec(kubelet, "restart", "app", "touch /kept/end");
    let slice = log.until_line("second run");
    assert_eq!(texts(&slice), ["first run", "last words", "second run"]);
    assert!(slice.problems.is_empty() && !slice.ended);

    let before = Log::open(&connection, previous).until("the end", |slice| slice.ended);
    assert_eq!(texts(&before), ["first run", "last words"]);
    assert_eq!(log.saved().lines().last().unwrap(), format!("{:.9} second run", slice.lines[2].at.unwrap()));

    kubelet.plane().kubectl(&["delete", "-n", "restart", "pod/app", "--wait=false"]);
    assert_eq!(texts(&log.until("the end", |slice| slice.ended)), texts(&slice));
}

#[test]
fn a_workloads_tails_are_merged_by_time_and_a_new_pod_joins() {
    let Some(kubelet) = Kubelet::shared() else { return };
    kubelet.run_deployment("merge", "web", 2, Kubelet::pod_spec(&[("main", "echo I am $POD; sleep 999")]));
    let pods = kubelet.ready_pods("merge", "web", 2);
    let say = |pod: &str, text: &str| exec(kubelet, "merge", pod, &format!("echo {text} >/proc/1/fd/1"));
    for (turn, text) in ["a", "b", "c", "d"].into_iter().enumerate() {
        say(&pods[turn % 2], text);
    }
    let request = |tail| LogRequest { tail: Some(tail), ..following(object("deployments", "merge", "web")) };
    let (log, only_new) = (Log::open(&admin(kubelet), request(2)), Log::open(&admin(kubelet), request(0)));
    assert_eq!(texts(&log.until_line("d")), ["a", "b", "c", "d"]);

    kubelet.plane().kubectl(&["delete", "-n", "merge", "pod", &pods[0], "--wait=false"]);
    let new = kubelet.ready_pods("merge", "web", 2).into_iter().find(|pod| *pod != pods[1]).unwrap();
    let greeting = format!("I am {new}");
    assert_eq!(log.until_line(&greeting).lines[4].pod, new);
    only_new.until_line(&greeting);
    say(&pods[1], "E");
    assert_eq!(texts(&log.until_line("E")), ["a", "b", "c", "d", &greeting, "E"]);
    assert_eq!(texts(&only_new.until_line("E")), [&greeting, "E"]);
    assert!(log.saved().ends_with(&format!(" [{}/main] E\n", pods[1])));
    log.until("no problem", |slice| slice.problems.is_empty());
}

#[test]
fn a_flood_stays_bounded_and_can_be_searched() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let many = "seq 60000 | sed 's/^/Line /'; sleep 999";
    let long = "head -c 16000 /dev/zero | tr '\\0' x >/l; echo >>/l; for i in $(seq 400); do cat /l; done
        head -c 100000 /dev/zero | tr '\\0' y; echo; echo done; sleep 999";
    kubelet.run_pod("flood", "many", Kubelet::pod_spec(&[("main", many)]));
    let mut spec = Kubelet::pod_spec(&[("a", long), ("b", long), ("c", long)]);
    spec["restartPolicy"] = "Never".into();
    kubelet.run_pod("flood", "long", spec);

    let log = Log::open(&admin(kubelet), following(object("pods", "flood", "many")));
    log.slice("LINE 999", None, None);
    let slice = log.until_line("Line 60000");
    assert_eq!((slice.kept, slice.dropped, slice.offset), (MAX_KEPT_LINES, 10_000, 49_000));
    assert_eq!(log.slice("", Some(0), None).lines[0].text, "Line 10001");
    assert_eq!(log.slice("LINE 999", None, None).matching, 0);
    let found = log.slice("LINE 5999", Some(8), Some(slice.revision - 1));
    assert_eq!((found.matching, texts(&found)), (10, vec!["Line 59998", "Line 59999"]));
    assert!(log.slice("", Some(usize::MAX), None).lines.is_empty());

    let log = Log::open(&admin(kubelet), following(object("pods", "flood", "long")));
    keelyard_testbed::eventually("three ends", || {
        (log.slice("done", None, None).matching == 3).then_some(())
    });
    let cut = log.slice("yyy", None, None);
    assert_eq!(cut.dropped + cut.kept as u64, 3 * 402);
    assert!(cut.dropped > 0 && log.saved().len() <= MAX_KEPT_BYTES);
    assert_eq!(cut.lines.last().unwrap().text, format!("{} [cut]", "y".repeat(16 << 10)));
}

#[test]
fn too_many_containers_and_a_missing_permission_are_named() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let names: Vec<_> = (0..MAX_LOG_STREAMS + 2).map(|number| format!("c{number}")).collect();
    let mut spec = Kubelet::pod_spec(&names.iter().map(|name| (name.as_str(), "true")).collect::<Vec<_>>());
    spec["schedulingGates"] = json!([{"name": "test/wait"}]);
    kubelet.run_pod("crowd", "crowd", spec);
    kubelet.run_pod("crowd", "private", Kubelet::pod_spec(&[("main", "echo hello; sleep 999")]));
    Log::open(&admin(kubelet), following(object("pods", "crowd", "crowd"))).until("the bound", |slice| {
        slice.problems.iter().any(|(_, problem)| problem.message.ends_with("leaves out 2 containers."))
    });

    let kubectl = |line: &str| kubelet.plane().kubectl(&line.split(' ').collect::<Vec<_>>());
    kubectl("create -n crowd role see --verb=get --resource=pods");
    kubectl("create -n crowd rolebinding see --role=see --user=alice");
    kubelet.ready_pods("crowd", "private", 1);
    let log = Log::open(&connect_as(kubelet, "alice"), following(object("pods", "crowd", "private")));
    assert_eq!(log.until("a refusal", |it| !it.problems.is_empty()).problems[0].1.code, ErrorCode::Forbidden);
    kubectl("create -n crowd role read --verb=get --resource=pods/log");
    kubectl("create -n crowd rolebinding read --role=read --user=alice");
    assert!(log.until_line("hello").problems.is_empty());
}
