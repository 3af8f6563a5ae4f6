//! A cluster's charts, and the marks that guard it.

use keelyard_model::{ClusterStatus, Health, Timestamp, Usage};
use keelyard_store::Store;
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::{Value, json};

use crate::support::find::{DIALOG, PAGE, button, choice, field, named};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

const NAME_FIELD: &str = "Type the production cluster's name";

#[test]
fn history_is_sampled_and_drawn_and_marks_guard_a_change() {
    let _turn = alone();
    let plane = ControlPlane::start();
    plane.add_node("worker", false, "8", "32Gi");
    let containers = [
        json!({ "name": "main", "image": "app", "resources": { "limits": { "cpu": "3", "memory": "12Gi" } } }),
    ];
    let spec = json!({ "nodeName": "worker", "containers": containers });
    plane.apply(
        &json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" }, "spec": spec })
            .to_string(),
    );
    let computer = Computer::with_keychain();
    computer.connect(&kubeconfig(&[Context::admin("prod", &plane)]));
    let window = computer.launch();
    window.open_cluster("prod", "Overview");

    let sample = eventually("a sample with the pod in it", || {
        let samples: Vec<Value> =
            serde_json::from_str(&computer.cli(&["history", "prod", "-o", "json"])).unwrap();
        samples.into_iter().find(|sample| sample["pods"]["requested"] == 1)
    });
    let cpu = json!({ "capacity": 8000, "allocatable": 8000, "requested": 3000, "used": null });
    assert_eq!((&sample["health"], &sample["cpuMillis"]), (&json!("healthy"), &cpu));

    seed_older_samples(&computer);
    charts_show_gaps_and_their_basis(&window);
    marks_guard_a_namespace(&window, &plane);
    window.quit();
}

/// Twenty days of nights off, then an hour with use, an outage, a gap, and requests alone.
#[tokio::main(flavor = "current_thread")]
async fn seed_older_samples(computer: &Computer) {
    let store = Store::open(&computer.data()).await.unwrap();
    let id = store.cluster_named("prod").await.unwrap().unwrap().cluster.id;
    let now = Timestamp::now();
    let days = (2..20).flat_map(|day| (0..28).map(move |half_hour| day * 86_400 + half_hour * 1800));
    let mut change = store.change().await.unwrap();
    for age in days.chain((1800..7000).step_by(30)).chain((300..1200).step_by(30)) {
        let at = Timestamp::from_second(now.as_second() - age).unwrap();
        let health = if (2400..2640).contains(&age) { Health::Unreachable } else { Health::Healthy };
        let mut status = ClusterStatus { observed_at: Some(at), ..ClusterStatus::silent(health, "", None) };
        let usage = |whole: i64, requested| Usage {
            capacity: Some(whole),
            allocatable: Some(whole),
            requested: Some(requested),
            used: (age >= 1800).then_some(whole * (16 + (age / 30 % 31 - 15).abs()) / 100),
        };
        let resources = &mut status.figures.resources;
        (resources.cpu_millis, resources.memory_bytes) = (usage(8000, 2500), usage(32 << 30, 10 << 30));
        resources.pods = usage(110, 12 + age / 600 % 3);
        change.save_sample(&id, &status, at).await.unwrap();
    }
    change.thin_samples(now).await.unwrap();
    change.commit().await.unwrap();
}

fn charts_show_gaps_and_their_basis(window: &Window) {
    let (cpu, strip) = (named("CPU over time"), named("Health over time") + "/li");
    window.click(&choice("30 d"));
    eventually("the nights to show", || (window.texts(&strip).len() > 30).then_some(()));
    window.wait_for(&format!("{cpu}//canvas"));
    window.screenshot("history-month");

    window.click(&choice("1 h"));
    let runs = ["Healthy", "Unreachable", "Healthy", "Not watched", "Healthy", "Not watched", "Healthy"];
    eventually("the last hour's health", || {
        let shown = window.texts(&strip);
        shown.iter().map(|text| text.split(',').next().unwrap()).eq(runs).then_some(())
    });
    window.see(&cpu, "3 of 8 cores requested");
    window.see(PAGE, "Requests are shown where no metrics API reported use.");
    // Minutes 5 to 15 and 42 to 52 have samples, and minutes 32 to 38 have none.
    eventually("the line, and its gap", || {
        ([10, 35, 47].map(|minute| is_drawn(window, minute)) == [true, false, true]).then_some(())
    });
    window.screenshot("history-hour");

    point_at(window, 10);
    window.see(&cpu, "of 8 cores used");
    point_at(window, 35);
    window.see(&cpu, "Not watched");
    window.script("document.querySelector('figure.history').focus()", Vec::new());
    window.keys(&["Right"]);
    window.see(&cpu, "2.5 of 8 cores requested");
}

const PLACE: &str = "
    const chart = document.querySelector('[aria-label=\"CPU over time\"]');
    const over = chart.querySelector('.u-over');
    const x = over.clientWidth * arguments[0] / 60;
";

/// Whether the CPU chart has anything but its grid at this minute of the hour.
fn is_drawn(window: &Window, minute: u32) -> bool {
    let look = "
        const context = chart.querySelector('canvas').getContext('2d');
        const { data } = context.getImageData(over.offsetLeft + x, over.offsetTop, 1, over.clientHeight);
        return data.filter((value, index) => index % 4 === 3 && value > 0).length > over.clientHeight / 4;
    ";
    window.script(&format!("{PLACE}{look}"), vec![json!(minute)]) == json!(true)
}

fn point_at(window: &Window, minute: u32) {
    let point = "
        const { left, top } = over.getBoundingClientRect();
        const place = { clientX: left + x, clientY: top + 20, movementX: 1 };
        for (const kind of ['mouseenter', 'mousemove']) over.dispatchEvent(new MouseEvent(kind, place));
    ";
    window.script(&format!("{PLACE}{point}"), vec![json!(minute)]);
}

fn marks_guard_a_namespace(window: &Window, plane: &ControlPlane) {
    let exists = || plane.kubectl(&["get", "namespaces"]).contains("checkout");
    let switch = |mark: &str, state: &str| {
        window.press("Settings");
        let switch = named(mark) + "[@role='switch']";
        window.click(&switch);
        window.see(&format!("{switch}[@aria-checked='{}']/..", state == "On"), state);
    };
    let create = || {
        window.press("Namespaces");
        window.press("New namespace…");
        window.fill("Name", "checkout");
        window.press("Create");
    };
    switch("Production", "On");
    switch("Read-only", "On");
    window.screenshot("marks-settings");
    window.press("Overview");
    window.see(PAGE, "This cluster is marked read-only");
    window.screenshot("marks-read-only");
    create();
    window.see(DIALOG, "\"prod\" is marked read-only.");
    window.press("Cancel");

    switch("Read-only", "Off");
    create();
    window.fill(NAME_FIELD, "test");
    assert!(!window.is_enabled(&button("Confirm")));
    window.screenshot("marks-prompt");
    window.keys(&["Escape"]);
    window.see(DIALOG, "was not confirmed");
    assert!(!exists());
    window.press("Create");
    window.wait_for(&field(NAME_FIELD));
    window.type_line("prod");
    window.wait_until_gone(DIALOG);
    assert!(exists());
}
