//! Two hundred clusters, some with very long names and labels, most of them out of reach.

use keelyard_testbed::{ControlPlane, Port};
use serde_json::json;

use crate::support::find::{DIALOG, PAGE, exactly, fact, named};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window};

const ARN: &str = "arn:aws:eks:eu-central-1:123456789012:cluster/payments-settlement-production";
const LONG: &str =
    "analytics-and-reporting-platform-for-the-northern-european-warehouses-disaster-recovery-second-attempt";
const LABEL: &str =
    "finance.example.com/cost-centre=logistics-and-warehousing-northern-europe-capital-expenses";

/// What reaches beyond the window, or makes a part of the page scroll sideways.
const OVERFLOWING: &str = "
    const parts = [...document.querySelectorAll('main, .page-header, .page-body, .card, [role=dialog]')];
    return parts.filter((part) => part.scrollWidth > part.clientWidth + 1 || part.getBoundingClientRect().right > innerWidth)
        .map((part) => part.className);
";

/// The fleet has one cluster so far.
pub fn two_hundred_clusters_stay_usable(window: &Window, computer: &Computer, plane: &ControlPlane) {
    let closed = Port::reserve();
    let mut contexts = vec![Context::admin(ARN, plane), Context::admin(LONG, plane)];
    contexts.extend((1..=197).map(|number| {
        let store = Context::admin(&format!("store-{number:03}"), plane);
        let server = format!("https://127.0.0.1:{}", closed.number());
        if number % 20 == 0 { store } else { Context { server, ..store } }
    }));
    computer.connect(&kubeconfig(&contexts));
    computer.cli(&["edit", LONG, "-l", LABEL, "-l", "env=prod", "--description", &"x".repeat(300)]);
    computer.cli(&["mark", LONG, "--production"]);
    let fits = |screen: &str| {
        window.resize(1024, 700);
        assert_eq!(window.script(OVERFLOWING, Vec::new()), json!([]), "{screen}");
        window.screenshot(screen);
    };

    window.wait_for(&exactly("span", "200 clusters"));
    window.select("Sort", "By name");
    window.see_in_fleet(LONG, "Healthy");
    window.wait_for(&exactly("button", "Show all 189"));
    fits("crowd-fleet");
    window.script("document.querySelector('.table').scrollTop = 1e6", Vec::new());
    window.see_in_fleet("store-197", "Unreachable");
    assert!(window.texts(&(named("Clusters") + "/tbody/tr")).len() < 40);

    window.press("Labels");
    window.press(LABEL);
    window.wait_for(&exactly("span", "1 of 200 clusters"));
    fits("crowd-label");
    window.press(&format!("Remove the filter {LABEL}"));

    window.go("Needs attention");
    window.wait_for(&exactly("span", "189 concerns"));
    assert!(window.texts(&(named("Concerns") + "/li")).len() < 40);
    fits("crowd-attention");

    window.go("Resources");
    window.press("Clusters");
    window.see(DIALOG, "type to find 140 more");
    fits("crowd-picker");
    window.keys(&["Escape"]);
    window.wait_until_gone(DIALOG);

    window.keys(&["ctrl+k"]);
    window.fill("Jump to a cluster, a screen or an action", "ment");
    window.see(DIALOG, "payments-settlement-production");
    fits("crowd-palette");
    window.fill("Jump to a cluster, a screen or an action", "second-attempt");
    window.keys(&["Return"]);
    window.wait_for(&exactly("h1", LONG));
    window.see(&fact("Labels"), LABEL);
    fits("crowd-cluster");
    window.script("document.querySelector('.facts').closest('.page-body').scrollTop = 1e9", Vec::new());
    fits("crowd-details");
    window.press("Settings");
    window.press("Forget…");
    window.see(DIALOG, LONG);
    window.fill("Type the cluster's name to confirm", LONG);
    fits("crowd-forget");
    window.press("Forget");
    window.see(PAGE, "199 clusters");
}
