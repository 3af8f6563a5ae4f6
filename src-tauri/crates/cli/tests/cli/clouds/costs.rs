use keelyard_model::{Decimal, FleetCost, Money};
use keelyard_testbed::eventually;
use serde_json::{Value, json};

use super::{Project, amount, gross, line, named};
use crate::computer::{Computer, admin, kubeconfig};
use crate::window::Window;

fn link(computer: &Computer, name: &str) -> Value {
    named(&computer.json(&["list"]), name)["cloud"].clone()
}

#[test]
fn the_cost_is_remembered_after_a_failure_and_for_what_a_destroy_keeps() {
    let (project, computer) = Project::with_computer();
    project.half_create(&computer);
    let (requests, known) = (project.simulator.request_count(), link(&computer, "demo"));
    let balancer = amount(&known["monthly"]);
    assert!(line(&computer.ok(&["list"]), "demo").contains(&format!("{balancer:.2} EUR")));
    assert!(balancer == gross(600) && project.simulator.request_count() == requests);

    project.simulator.fail_request("GET", "/servers", usize::MAX, "forbidden");
    assert_eq!(computer.run(&["cloud", "demo"]).code, 1);
    assert_eq!(link(&computer, "demo"), known);
    project.simulator.clear_faults();
    project.simulator.fail_request("GET", "/pricing", usize::MAX, "forbidden");
    assert!(computer.ok(&["cloud", "demo"]).contains("Cost: price not available"));
    assert_eq!(link(&computer, "demo"), known);
    project.simulator.clear_faults();

    let labels = json!({"keelyard/cluster": computer.json(&["list"])[0]["id"], "managed-by": "csi-driver"});
    project
        .simulator
        .make("volume", json!({"name": "pvc-1", "size": 30, "location": "fsn1", "labels": labels}));
    assert_eq!(amount(&computer.json(&["plan", "-f", "demo.json"])["monthlyBefore"]), balancer);
    assert_eq!(amount(&link(&computer, "demo")["monthly"]), balancer + gross(150));
    let destroyed = computer.run(&["destroy", "demo", "--yes"]);
    assert!(line(&destroyed.stderr, "Keeps: volume pvc-1").ends_with("(billed, 1.79 EUR a month)"));
    assert!(line(&destroyed.stderr, "Removes: load balancer").contains(&format!("{balancer:.2} EUR")));
    destroyed.ok();
    assert_eq!(amount(&computer.json(&["list", "--forgotten"])[0]["cloud"]["monthly"]), gross(150));
    let requests = project.simulator.request_count();
    let left = computer.ok(&["attention"]);
    assert!(line(&left, "demo").ends_with("left 1 billed resource: volume pvc-1."), "{left}");
    assert_eq!(project.simulator.request_count(), requests);
}

#[test]
fn an_open_window_refreshes_a_stale_cost_and_leaves_a_fresh_one() {
    let (project, computer) = Project::with_computer();
    for name in ["stale", "fresh"] {
        project.simulator.seed_kops(name, 1);
        computer.pipe(&["connect", "-", "--name", name], &kubeconfig(name, admin()).to_string()).ok();
        computer.ok(&["attach", name, "test", &format!("kops/{name}")]);
    }
    let fresh = link(&computer, "fresh");
    let window = Window::open_with_stale_cost(&computer, "stale");
    assert!(line(&computer.ok(&["list"]), "stale").contains("1.00 EUR (3d ago)"));

    window.unlock();
    eventually("the stale cost to be read again", || {
        (link(&computer, "stale")["monthly"] == fresh["monthly"]).then_some(())
    });
    assert_eq!(link(&computer, "fresh"), fresh);
    let both = Money::new(amount(&fresh["monthly"]) * Decimal::TWO, "EUR");
    let fleet = window.runtime.block_on(window.app.fleet_cost()).unwrap();
    assert_eq!(fleet, FleetCost { monthly: vec![both], clusters: 2, unpriced: 0 });
}

#[test]
fn an_attached_cluster_that_has_gone_costs_nothing() {
    let (project, computer) = Project::with_computer();
    let labels = json!({"kops.k8s.io/cluster": "shop"});
    let server = json!({"name": "only", "server_type": "cx23", "image": "ubuntu-24.04", "location": "fsn1", "labels": labels});
    let server = project.simulator.make("server", server);
    computer.connect("shop", admin());
    computer.ok(&["attach", "shop", "test", "kops/shop"]);
    assert_eq!(amount(&link(&computer, "shop")["monthly"]), gross(450));
    project.simulator.call("DELETE", &format!("/servers/{server}"), Value::Null);
    computer.run(&["cloud", "shop"]).fails("detach or forget");
    assert_eq!(amount(&link(&computer, "shop")["monthly"]), Decimal::ZERO);
}
