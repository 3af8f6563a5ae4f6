//! Expired, cut, silent and refused watches, and servers that hang or throttle.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use keelyard_access::{Connection, Credential, CredentialSource};
use keelyard_model::{Error, ErrorCode, Health, Result};
use keelyard_testbed::eventually;
use serde_json::{Value, json};

use crate::fake::{Fake, NODE_WATCH, NODES, PODS, Reply, list, refusal, small_node};
use crate::support::{Watcher, kubeconfig, run, status};

fn added(name: &str, version: &str) -> Value {
    let mut node = small_node(name);
    node["metadata"]["resourceVersion"] = json!(version);
    json!({"type": "ADDED", "object": node})
}

fn until_nodes_are(watcher: &Watcher, names: &[&str]) {
    eventually(&format!("the nodes {names:?}"), || {
        let nodes = watcher.all().pop()?.nodes?;
        nodes.iter().map(|node| &node.name).eq(names).then_some(())
    });
}

fn stayed_healthy(watcher: &Watcher) -> bool {
    watcher.all().iter().all(|snapshot| snapshot.status.health == Health::Healthy)
}

#[test]
fn a_watch_resumes_from_its_last_event_or_bookmark() {
    let fake = Fake::start();
    let bookmark = json!({"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "30"}}});
    let last = Reply::OpenEvents(vec![added("c", "31")]);
    fake.on(
        NODE_WATCH,
        [Reply::Events(vec![added("b", "11")]), Reply::Events(vec![bookmark]), refusal(503), last],
    );
    let watcher = Watcher::start(fake.connection());
    until_nodes_are(&watcher, &["a", "b", "c"]);
    let asked = fake.asked(NODE_WATCH);
    let versions: Vec<_> =
        asked.iter().map(|query| query.rsplit_once("resourceVersion=").unwrap().1).collect();
    assert_eq!(versions, ["10", "11", "30", "30"]);
    assert_eq!(fake.asked(NODES).len(), 1);
    assert!(stayed_healthy(&watcher));
}

#[test]
fn a_watch_that_cannot_go_on_is_replaced_by_a_list() {
    let expired = Reply::Events(vec![json!({"type": "ERROR", "object": {"kind": "Status", "code": 410}})]);
    let watchers = [expired, refusal(410), refusal(403), refusal(502), Reply::Events(vec![])].map(|reply| {
        let fake = Fake::start();
        fake.on(NODES, [list("10", vec![small_node("a")]), list("20", vec![small_node("b")])]);
        fake.on(NODE_WATCH, [reply]);
        Watcher::start(fake.connection())
    });
    for watcher in watchers {
        until_nodes_are(&watcher, &["b"]);
        assert!(stayed_healthy(&watcher));
    }
}

#[test]
fn a_refusal_from_a_starting_server_does_not_last() {
    let fake = Fake::start();
    fake.on(PODS, [refusal(403), list("10", vec![])]);
    fake.on("/api/v1/namespaces/default/pods", [list("10", vec![])]);
    let watcher = Watcher::start(fake.connection());
    watcher.until("the whole cluster's pods", |live| {
        live.figures.resources.pods.requested == Some(0) && live.figures.confined.is_none()
    });
    assert!(watcher.all().iter().any(|snapshot| snapshot.status.figures.confined.is_some()));
}

#[test]
fn a_list_starts_again_when_its_pages_expire() {
    let page =
        |name, next| Reply::Json(200, json!({"metadata": {"continue": next}, "items": [small_node(name)]}));
    let fake = Fake::start();
    fake.on(NODES, [page("old", "x"), refusal(410), page("a", "y&z="), page("b", "")]);
    assert_eq!(status(&fake.connection()).figures.nodes.ready, Some(2));
    assert_eq!(fake.asked(NODES)[2..], ["limit=500", "limit=500&continue=y%26z%3D"]);

    fake.on(NODES, [page("a", "for ever")]);
    assert!(status(&fake.connection()).reason.unwrap().contains("the same page"));
    fake.on(NODES, [page("a", "x"), page("b", "y"), page("c", "x"), page("d", "")]);
    assert!(status(&fake.connection()).reason.unwrap().contains("the same page"));
}

#[test]
fn a_quiet_cluster_gets_heartbeats_and_its_silent_watch_is_renewed() {
    let fake = Fake::start();
    fake.on(PODS, [refusal(403)]);
    fake.on(
        NODE_WATCH,
        [Reply::OpenEvents(vec![added("a", "11")]), Reply::OpenEvents(vec![added("b", "12")])],
    );
    let watcher = Watcher::start(fake.connection());
    let rejecting = Fake::start();
    rejecting.on("/version", [refusal(401)]);
    let _rejected = Watcher::start(rejecting.connection());

    until_nodes_are(&watcher, &["a", "b"]);
    let published = watcher.all();
    let repeats = published.windows(2).filter(|pair| pair[0].status.figures == pair[1].status.figures);
    let gaps: Vec<_> =
        repeats.map(|pair| pair[1].status.checked_at.duration_since(pair[0].status.checked_at)).collect();
    assert!(!gaps.is_empty() && gaps.iter().all(|gap| gap.as_secs() >= 29), "{gaps:?}");
    assert!(fake.asked(PODS).len() <= 3, "a refused list is asked for ever more rarely");
    assert!(rejecting.asked("/version").len() <= 2, "a rejected credential is tried only slowly");
}

#[test]
fn a_burst_of_changes_is_published_a_few_times_a_second() {
    let fake = Fake::start();
    fake.on(
        NODE_WATCH,
        [Reply::OpenEvents((0..200).map(|index| added(&format!("n{index}"), "11")).collect())],
    );
    let started = Instant::now();
    let watcher = Watcher::start(fake.connection());
    watcher.until("all nodes", |live| live.figures.nodes.ready == Some(201));
    assert!(watcher.all().len() as u128 <= 1 + started.elapsed().as_millis() / 250);
}

#[test]
fn a_hung_server_turns_unreachable_and_recovers() {
    let fake = Fake::start();
    let watcher = Watcher::start(fake.connection());
    watcher.nodes();
    fake.on("/version", [Reply::Silence]);
    let hung = Instant::now();
    assert_eq!(status(&fake.connection()).health, Health::Unreachable);
    watcher.until("an unreachable cluster", |live| live.health == Health::Unreachable);
    assert!(hung.elapsed() < Duration::from_secs(25), "noticed after {:?}", hung.elapsed());
    fake.on("/version", [Reply::Json(200, json!({"gitVersion": "v1.31.0"}))]);
    watcher.until("the new version", |live| live.figures.version.as_deref() == Some("v1.31.0"));
}

#[test]
fn slow_pods_do_not_hold_up_the_nodes_and_broken_ones_are_named() {
    let fake = Fake::start();
    fake.on(PODS, [Reply::Silence, refusal(500)]);
    let watcher = Watcher::start(fake.connection());
    let first = eventually("a snapshot", || watcher.all().into_iter().next()).status;
    assert_eq!(fake.asked(PODS).len(), 1, "the first request for pods is still open");
    assert_eq!((first.health, first.figures.nodes.ready), (Health::Healthy, Some(1)));
    assert_eq!(first.figures.resources.cpu_millis.requested, None);

    let later = watcher.until("a degraded cluster", |live| live.health == Health::Degraded).status;
    assert!(later.reason.unwrap().starts_with("Could not read the pods."));
    assert_eq!(later.figures, first.figures);
}

#[test]
fn throttling_is_not_ill_health() {
    let fake = Fake::start();
    fake.on("/version", [refusal(429)]);
    fake.on(NODES, [refusal(429), refusal(429), list("1", vec![small_node("a")])]);
    let now = status(&fake.connection());
    assert_eq!((now.health, now.figures.version, now.figures.nodes.ready), (Health::Healthy, None, Some(1)));
}

#[test]
fn only_an_api_server_counts_as_reachable() {
    for (reply, health) in [
        (Reply::Text(200, "<html>Welcome to the hotel network</html>"), Health::Unreachable),
        (Reply::Text(403, "Your address is not on the list"), Health::Unreachable),
        (Reply::Text(502, "Bad gateway"), Health::Unreachable),
        (refusal(403), Health::Healthy),
    ] {
        let fake = Fake::start();
        fake.on("/version", [reply]);
        assert_eq!(status(&fake.connection()).health, health);
    }
}

struct Failing(ErrorCode, AtomicUsize);

#[async_trait::async_trait]
impl CredentialSource for Failing {
    async fn credential(&self, _: Option<&Credential>) -> Result<Credential> {
        self.1.fetch_add(1, Ordering::SeqCst);
        Err(Error::new(self.0, "No credential.", "Get one."))
    }
}

#[test]
fn a_failed_sign_in_is_not_tried_again() {
    let fake = Fake::start();
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "none"});
    let text = fake.kubeconfig(json!({"exec": exec})).replace("http:", "https:");
    let [sign_in, consent, passing] =
        [ErrorCode::NeedsSignIn, ErrorCode::NeedsConsent, ErrorCode::Unavailable].map(|code| {
            let source = Arc::new(Failing(code, AtomicUsize::new(0)));
            let (config, shared) = (kubeconfig(&text), source.clone());
            (source, Watcher::start(run(async move { Connection::new(&config, shared).unwrap() })))
        });
    eventually("retries of a passing failure", || (passing.0.1.load(Ordering::SeqCst) >= 3).then_some(()));
    for (source, watcher) in [sign_in, consent] {
        watcher.until("needs-sign-in", |live| live.health == Health::NeedsSignIn);
        assert_eq!(source.1.load(Ordering::SeqCst), 1);
    }
}
