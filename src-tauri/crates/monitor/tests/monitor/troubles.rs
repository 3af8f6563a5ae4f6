//! Troubled nodes and pods, on a real API server.

use std::time::{Duration, SystemTime};

use keelyard_model::{ConcernKind, Health, Timestamp};
use keelyard_monitor::{Trouble, snapshot_now};
use keelyard_testbed::{Authority, ControlPlane, Kubelet, Scratch, eventually};
use serde_json::{Value, json};

use crate::support::{Watcher, admin, apply, connect, container, node, pod, run, set_status};

fn ago(seconds: u64) -> Timestamp {
    Timestamp::from_second((Timestamp::now() - Duration::from_secs(seconds)).as_second()).unwrap()
}

fn now(plane: &ControlPlane) -> Vec<Trouble> {
    let connection = admin(plane);
    run(async move { snapshot_now(&connection).await }).troubles.to_vec()
}

fn whats(troubles: &[Trouble]) -> Vec<&str> {
    troubles.iter().map(|trouble| trouble.what.as_str()).collect()
}

#[track_caller]
fn until(watcher: &Watcher, wanted: &[&str]) -> Vec<Trouble> {
    let latest = || watcher.all().pop().map(|snapshot| snapshot.troubles.to_vec());
    eventually(&format!("{wanted:?}"), || latest().filter(|troubles| whats(troubles) == wanted))
}

fn remove_pods(plane: &ControlPlane, watcher: &Watcher) {
    plane.kubectl(&["delete", "pods", "--all", "--force"]);
    until(watcher, &[]);
}

#[test]
fn troubles_come_and_go() {
    let plane = ControlPlane::start();
    plane.add_node("work", false, "4", "8Gi");
    let watcher = Watcher::start(admin(&plane));
    a_workload_crashes_without_flapping(&plane, &watcher);
    an_init_container_crashes_until_it_succeeds(&plane, &watcher);
    pods_become_overdue_with_no_event(&plane, &watcher);
    the_runs_of_a_cron_job_are_one_trouble(&plane, &watcher);
    nodes_are_named_and_capped(&plane, &watcher);
}

#[test]
fn a_serving_certificate_near_its_end_is_a_trouble_unless_it_is_short_lived() {
    let (authority, folder, day) = (Authority::new("test CA"), Scratch::create(), Duration::from_hours(24));
    let flags = [("old.test", 360), ("brief.test", 1)].map(|(host, age)| {
        let time = SystemTime::now() - age * day..SystemTime::now() + 5 * day;
        let (certificate, key) = authority.server_during(&[host], time);
        let both = folder.write(host, certificate + &key);
        format!("--tls-sni-cert-key={0},{0}:{host}", both.display())
    });
    let plane = ControlPlane::start_with(&flags, &[]);
    let expiring = |host: &str| {
        let ca = folder.write("ca", authority.cert_pem());
        let config = json!({
            "clusters": [{"name": "c", "cluster": {"server": plane.url(), "certificate-authority": ca, "tls-server-name": host}}],
            "users": [{"name": "u", "user": {"token": plane.admin_token()}}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        });
        let connection = connect(&config.to_string());
        let snapshot = run(async move { snapshot_now(&connection).await });
        assert_eq!(snapshot.status.health, Health::Healthy);
        whats(&snapshot.troubles)
            .iter()
            .any(|what| what.starts_with("The API server's certificate expires on"))
    };
    assert!(expiring("old.test") && !expiring("brief.test"));
}

#[test]
fn a_real_crash_loop_is_one_unbroken_trouble() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let watcher = Watcher::start(admin(kubelet.plane()));
    kubelet.run_deployment("troubles", "worker", 1, Kubelet::pod_spec(&[("app", "sleep 1; exit 7")]));
    let what = "A pod of Deployment troubles/worker keeps crashing: container app exited with code 7.";
    let is_seen =
        || watcher.all().iter().map(|snapshot| whats(&snapshot.troubles).contains(&what)).collect::<Vec<_>>();
    let first = eventually("the loop to show", || is_seen().iter().position(|is_seen| *is_seen));
    eventually("more rounds", || {
        let restarts = "-o=jsonpath={.items[0].status.containerStatuses[0].restartCount}";
        let restarts: u32 =
            kubelet.plane().kubectl(&["get", "pods", "-n=troubles", restarts]).parse().ok()?;
        (restarts >= 3).then_some(())
    });
    assert!(!is_seen()[first..].contains(&false), "{:?}", is_seen());
}

fn ended(code: i32, from: u64, to: u64) -> Value {
    json!({"terminated": {"exitCode": code, "startedAt": ago(from), "finishedAt": ago(to)}})
}

fn statuses(name: &str, restarts: u32, state: Value, last: Value) -> Value {
    json!([{
        "name": name, "image": "none", "imageID": "", "ready": false,
        "restartCount": restarts, "state": state, "lastState": last,
    }])
}

fn the_runs_of_a_cron_job_are_one_trouble(plane: &ControlPlane, watcher: &Watcher) {
    for job in ["backup-29500000", "backup-29500060", "migrate-20260301"] {
        let mut run = pod("default", job, "work", json!({}));
        run["metadata"]["ownerReferences"] =
            json!([{"apiVersion": "batch/v1", "kind": "Job", "name": job, "uid": "1", "controller": true}]);
        apply(plane, [run]);
        let states = statuses("app", 4, json!({"waiting": {"reason": "CrashLoopBackOff"}}), ended(1, 5, 2));
        set_status(plane, &["pod", job], json!({"phase": "Running", "containerStatuses": states}));
    }
    until(
        watcher,
        &[
            "2 pods of CronJob default/backup keep crashing: container app exited with code 1.",
            "A pod of Job default/migrate-20260301 keeps crashing: container app exited with code 1.",
        ],
    );
    remove_pods(plane, watcher);
}

fn a_workload_crashes_without_flapping(plane: &ControlPlane, watcher: &Watcher) {
    let replica = |name| {
        let mut pod = pod("default", name, "work", json!({}));
        pod["metadata"]["labels"] = json!({"pod-template-hash": "5d9"});
        pod["metadata"]["ownerReferences"] = json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d9", "uid": "1", "controller": true}]);
        pod
    };
    apply(plane, ["web-5d9-a", "web-5d9-b"].map(replica));
    let set = |name: &str, restarts, state, last| {
        let status = json!({"phase": "Running", "containerStatuses": statuses("app", restarts, state, last)});
        set_status(plane, &["pod", name], status);
    };
    let backing_off = || json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let running = |since| json!({"running": {"startedAt": ago(since)}});

    set("web-5d9-a", 1, running(1), ended(1, 5, 2));
    set("web-5d9-b", 7, running(1), ended(1, 5000, 2));
    assert_eq!(now(plane), [], "neither one restart nor the end of a long run is a loop");

    set("web-5d9-a", 1, backing_off(), ended(1, 5, 2));
    set("web-5d9-b", 8, backing_off(), ended(1, 5, 2));
    let both = until(
        watcher,
        &["2 pods of Deployment default/web keep crashing: container app exited with code 1."],
    );
    assert_eq!(both[0].object.as_ref().unwrap().name, "web-5d9-a");
    assert_eq!(watcher.all().pop().unwrap().status.health, Health::Healthy);

    let from = watcher.all().len();
    set("web-5d9-b", 9, running(200), ended(1, 205, 202));
    // Each state has an exit code of its own, to show that it was seen.
    for (code, state, last) in [
        (2, running(1), ended(2, 5, 2)),
        (3, ended(3, 2, 1), ended(2, 5, 2)),
        (4, backing_off(), ended(4, 2, 1)),
    ] {
        set("web-5d9-a", 2, state, last);
        let what =
            format!("A pod of Deployment default/web keeps crashing: container app exited with code {code}.");
        until(watcher, &[&what]);
    }
    for snapshot in &watcher.all()[from..] {
        assert_eq!(snapshot.troubles.iter().map(|trouble| &trouble.key).collect::<Vec<_>>(), [&both[0].key]);
    }
    set("web-5d9-a", 3, running(200), ended(1, 205, 202));
    until(watcher, &[]);
}

fn an_init_container_crashes_until_it_succeeds(plane: &ControlPlane, watcher: &Watcher) {
    let mut lone = pod("default", "db", "work", json!({}));
    lone["spec"]["initContainers"] = json!([container("migrate", json!({}))]);
    apply(plane, [lone]);
    let set = |state| {
        let statuses = statuses("migrate", 3, state, ended(1, 20, 19));
        set_status(plane, &["pod/db"], json!({"initContainerStatuses": statuses}));
    };
    let mut killed = ended(137, 2, 1);
    killed["terminated"]["reason"] = json!("OOMKilled");
    set(killed);
    until(watcher, &["Pod default/db keeps crashing: init container migrate ran out of memory."]);
    set(ended(0, 2, 1));
    until(watcher, &[]);
    remove_pods(plane, watcher);
}

fn pods_become_overdue_with_no_event(plane: &ControlPlane, watcher: &Watcher) {
    let small = || json!({"cpu": "1"});
    let pods = [("huge", ""), ("new", ""), ("typo", "work")];
    apply(plane, pods.map(|(name, node)| pod("default", name, node, small())));
    let placed_at = ago(3600);
    let pulling = statuses("app", 0, json!({"waiting": {"reason": "ImagePullBackOff"}}), json!({}));
    let placed = json!([{"type": "PodScheduled", "status": "True", "lastTransitionTime": placed_at}]);
    set_status(plane, &["pod/typo"], json!({"conditions": placed, "containerStatuses": pulling}));
    let typo = "Pod default/typo is pending: the image of app cannot be pulled.";
    assert_eq!(until(watcher, &[typo])[0].since, Some(placed_at));

    let refused = json!([{
        "type": "PodScheduled", "status": "False", "reason": "Unschedulable", "lastTransitionTime": ago(290),
        "message": "0/1 nodes are available:\n1 Insufficient cpu.",
    }]);
    set_status(plane, &["pod/huge"], json!({"conditions": refused}));
    let troubles =
        until(watcher, &["Pod default/huge is pending: 0/1 nodes are available: 1 Insufficient cpu.", typo]);
    assert_eq!(now(plane), troubles);
    for snapshot in watcher.all() {
        let mut pending = snapshot.troubles.iter().filter(|trouble| trouble.kind == ConcernKind::Pending);
        assert!(
            pending.all(|early| early.since.unwrap() + Duration::from_mins(5) < snapshot.status.checked_at)
        );
    }
    let resources = watcher.all().pop().unwrap().status.figures.resources;
    assert_eq!((resources.pods.requested, resources.cpu_millis.requested), (Some(1), Some(1000)));
    remove_pods(plane, watcher);
}

fn nodes_are_named_and_capped(plane: &ControlPlane, watcher: &Watcher) {
    let since = ago(600);
    let set = |ready| {
        let conditions = json!([
            {"type": "Ready", "status": ready, "lastTransitionTime": ago(60)},
            {"type": "DiskPressure", "status": "True", "lastTransitionTime": since},
        ]);
        set_status(plane, &["node/work"], json!({"conditions": conditions}));
    };
    set("True");
    assert_eq!(until(watcher, &["Node work has disk pressure."])[0].since, Some(since));
    set("Unknown");
    until(watcher, &["Node work is not ready. The kubelet has stopped reporting."]);

    let down = |number| {
        let mut node = node(&format!("down-{number:02}"), json!({}), json!({}));
        node["status"]["conditions"] =
            json!([{"type": "Ready", "status": "False", "reason": "KubeletNotReady"}]);
        node
    };
    apply(plane, (0..12).map(down));
    let troubles = now(plane);
    assert_eq!(troubles[0].what, "Node down-00 is not ready: KubeletNotReady.");
    assert_eq!(whats(&troubles[10..]), ["And 3 more nodes are not ready."]);
}
