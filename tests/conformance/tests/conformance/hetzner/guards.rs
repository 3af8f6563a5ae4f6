//! What other tests rely on the simulator for: time, limits and faults.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use keelyard_clouds::hetzner::{Aftermath, Delays, Options, Quotas};
use keelyard_clouds::{Metal, Power, Topology};
use serde_json::{Value, json};

use super::client::{Client, server};

const NONE: Value = Value::Null;

fn slow() -> Options {
    Options { delays: Delays::REALISTIC, ..Options::default() }
}

async fn pass(seconds: u64) {
    tokio::time::advance(Duration::from_secs(seconds)).await;
}

fn kinds(client: &Client) -> Vec<&'static str> {
    client.simulator.resources().iter().map(|resource| resource.kind).collect()
}

#[tokio::test(start_paused = true)]
async fn actions_take_their_stated_time_and_lock_the_server() {
    let client = Client::new(slow());
    let (id, deaf) = (client.make("server", server("a", NONE)), client.make("server", server("deaf", NONE)));
    for (seconds, status) in [(14, "initializing"), (1, "starting"), (9, "starting")] {
        pass(seconds).await;
        assert_eq!(client.show("server", id)["status"], status);
        client.refused(&format!("DELETE /servers/{id}"), NONE, "locked");
    }
    pass(1).await;
    client.simulator.ignore_shutdown("deaf");
    client.act("server", id, "shutdown", NONE);
    client.act("server", deaf, "shutdown", NONE);
    pass(11).await;
    assert!(client.simulator.actions().iter().all(|action| action["status"] == "success"));
    assert_eq!(client.servers("status=running"), ["a", "deaf"]);
    pass(1).await;
    assert_eq!(client.servers("status=running"), ["deaf"]);
    client.delete("server", id);
    client.delete("server", deaf);
    assert_eq!(client.simulator.deletions().iter().map(|it| it.was_off).collect::<Vec<_>>(), [true, false]);
    pass(7).await;
    assert_eq!(client.servers("status=deleting"), ["a", "deaf"]);
    pass(1).await;
    assert_eq!(client.simulator.resources(), []);
}

#[test]
fn a_failed_create_leaves_what_was_chosen() {
    let client = Client::new(Options { implicit_ips_survive: true, ..Options::default() });
    let one_ip = json!({"public_net": {"enable_ipv6": false}});
    client.simulator.fail_action("create_server", 1, Aftermath::Vanishes);
    client.make("server", server("gone", one_ip.clone()));
    assert_eq!(kinds(&client), ["primary_ip"]);
    client.simulator.fail_nth_action(2, Aftermath::Remains);
    for name in ["before", "failed", "after"] {
        client.make("server", server(name, one_ip.clone()));
    }
    assert_eq!(client.servers("status=off"), ["failed"]);
    let failed: Vec<_> =
        client.simulator.actions().iter().map(|action| action["status"] == "error").collect();
    assert_eq!(failed, [true, true, false, false, true, true, false, false]);
}

#[tokio::test(start_paused = true)]
async fn the_budget_is_shared_and_refills_by_one_a_second() {
    let client = Client::new(Options::default());
    let header =
        |name| client.send("GET /locations", NONE).headers()[name].to_str().unwrap().parse::<i64>().unwrap();
    let full_at = header("RateLimit-Reset");
    client.simulator.spend_budget(3597);
    assert_eq!(header("RateLimit-Remaining"), 1);
    assert_eq!(header("RateLimit-Reset") - full_at, 3599);
    client.refused("GET /locations", NONE, "rate_limit_exceeded");
    pass(10).await;
    assert_eq!(client.simulator.budget(), 10);
    client.simulator.spend_steadily(1800);
    pass(10).await;
    assert_eq!(client.simulator.budget(), 15);
    pass(100_000).await;
    assert_eq!(client.simulator.budget(), 3600);
}

#[tokio::test(start_paused = true)]
async fn lagging_lists_hide_a_creation_and_a_deletion() {
    let mut client = Client::new(Options::default());
    let old = client.make("server", server("old", NONE));
    client.lag = Duration::from_secs(5);
    let new = client.make("server", server("new", NONE));
    client.delete("server", old);
    pass(4).await;
    assert_eq!(client.servers(""), ["old"]);
    assert_eq!(client.show("server", new)["name"], "new");
    client.refused("POST /servers", server("new", NONE), "uniqueness_error");
    pass(1).await;
    assert_eq!(client.servers(""), ["new"]);
}

#[test]
fn selectors_follow_the_documented_language() {
    let client = Client::new(Options::default());
    for (name, labels) in
        [("a", json!({"x/env": "prod", "db": ""})), ("b", json!({"x/env": "test"})), ("c", NONE)]
    {
        client.make("server", server(name, json!({"labels": labels})));
    }
    for (selector, expected) in [
        ("", "abc"),
        ("x/env=prod", "a"),
        ("x/env==test", "b"),
        ("x/env!=prod", "bc"),
        ("db", "a"),
        ("!db", "bc"),
        ("x/env in (prod, test),!db", "b"),
        ("x/env notin (prod,test)", "c"),
    ] {
        assert_eq!(client.servers(&format!("label_selector={selector}")).concat(), expected, "{selector}");
    }
    client.refused("GET /servers?label_selector=db in (a", NONE, "label_selector");
    assert_eq!(client.servers("sort=name:desc&per_page=2").concat(), "cb");
}

#[test]
fn groups_quotas_and_stock_run_out() {
    let client =
        Client::new(Options { quotas: Quotas { servers: 11, ..Quotas::default() }, ..Options::default() });
    let group =
        json!({"placement_group": client.make("placement_group", json!({"name": "g", "type": "spread"}))});
    for number in 0..10 {
        client.make("server", server(&format!("s{number}"), group.clone()));
    }
    client.refused("POST /servers", server("more", group), "placement_group_member_limit_reached");
    client.simulator.set_stock("cx23", "fsn1", false);
    client.refused("POST /servers", server("more", NONE), "resource_unavailable");
    client.make("server", server("more", json!({"location": "nbg1"})));
    client.refused("POST /servers", server("most", json!({"location": "nbg1"})), "resource_limit_exceeded");
}

#[derive(Default)]
struct Recorder {
    powers: Mutex<Vec<Option<Power>>>,
    is_up: AtomicBool,
}

impl Metal for Recorder {
    fn sync(&self, world: &Topology) {
        self.powers.lock().expect("no panic").push(world.servers.first().map(|server| server.power));
    }

    fn public_address(&self) -> Ipv4Addr {
        Ipv4Addr::new(239, 0, 0, 1)
    }

    fn is_up(&self, _: u64) -> bool {
        self.is_up.load(Ordering::Relaxed)
    }
}

#[tokio::test(start_paused = true)]
async fn the_metal_hears_of_each_change_but_not_of_seeds() {
    let metal = Arc::new(Recorder::default());
    let client = Client::new(Options { metal: Some(metal.clone()), ..slow() });
    let kops = client.simulator.seed_kops("prod.k8s.local", 50);
    assert_eq!(
        (kops.servers.len(), kops.needs_update.len(), client.simulator.seed_strays().len()),
        (53, 10, 6)
    );
    assert_eq!(client.servers("label_selector=kops.k8s.io/needs-update&sort=created"), kops.needs_update);
    assert_eq!(client.simulator.list("servers").len(), 54);

    let id = client.make("server", server("real", NONE));
    pass(60).await;
    assert_eq!(client.show("server", id)["status"], "starting");
    metal.is_up.store(true, Ordering::Relaxed);
    client.act("server", id, "shutdown", NONE);
    pass(60).await;
    client.delete("server", id);
    pass(60).await;
    assert_eq!(client.simulator.topology(), Topology::default());
    let (on, off) = (Some(Power::On), Some(Power::Off));
    assert_eq!(*metal.powers.lock().unwrap(), [off, on, Some(Power::ShuttingDown), off, None]);
}
