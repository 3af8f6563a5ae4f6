//! Concerns in the window, in notifications and in the tray, on the test's own session bus.

use std::process::Command;

use keelyard_testbed::{ControlPlane, Daemon, eventually};
use serde_json::{Value, json};

use crate::support::find::{PAGE, button, exactly, named, row};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

const NOT_READY: &str = "Node worker-1 is not ready: KubeletNotReady.";
const CRASHING: &str = "Pod default/web keeps crashing: container app exited with code 3.";
const PENDING: &str = "Pod default/huge is pending: 0/2 nodes fit <b>R&D</b>.";
const PRESSURE: &str = "Node worker-2 has disk pressure.";

#[test]
fn concerns_are_shown_told_once_and_muted() {
    let _turn = alone();
    let plane = ControlPlane::start();
    let computer = Computer::with_keychain();
    let desktop = Desktop::start(&computer);
    populate(&plane);
    computer.connect(&kubeconfig(&[Context::admin("shop", &plane)]));
    let window = computer.launch();

    they_are_listed_and_lead_to_their_objects(&window);
    let escaped = PENDING.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let summary =
        ["3 things need attention".into(), format!("shop: {NOT_READY}\nshop: {CRASHING}\nshop: {escaped}")];
    assert_eq!(desktop.notifications(1), std::slice::from_ref(&summary));
    a_blip_is_shown(&window, &plane);
    the_tray_lists_and_mutes(&window, &desktop);

    // One flaps, one is muted as it comes, and the app is restarted. Only the one after all that is news.
    let since = |window: &Window| {
        window.script(
            "return [...document.querySelectorAll('main time')].map((time) => time.dateTime)",
            Vec::new(),
        )
    };
    set_conditions(&plane, "worker-1", "True", "False");
    window.wait_until_gone(&row("Concerns", NOT_READY));
    set_conditions(&plane, "worker-1", "False", "False");
    set_conditions(&plane, "worker-2", "True", "True");
    window.choose_for(PRESSURE, "Mute this concern");
    window.wait_for(&(row("Concerns", PRESSURE) + &exactly("span", "Muted")));
    window.screenshot("attention");
    let before = since(&window);
    window.quit();
    let window = computer.launch();
    window.press("Show all 4");
    window.wait_for(&(row("Concerns", PRESSURE) + &exactly("span", "Muted")));
    assert_eq!(since(&window), before);
    set_conditions(&plane, "worker-3", "Unknown", "False");
    let single = ["shop needs attention", "Node worker-3 is not ready. The kubelet has stopped reporting."];
    assert_eq!(desktop.notifications(2), [summary, single.map(String::from)]);
    eventually("a click on the notification to open the node", || {
        desktop.click_notification(2);
        window.texts(&format!("{PAGE}//aside")).pop().filter(|panel| panel.contains("worker-3"))
    });

    plane.kill_api_server();
    window.go("Fleet");
    window.wait_for(&(row("Needs attention", "Unreachable") + &button("Try again")));
    assert_eq!(window.texts(&(named("Needs attention") + "/li")).len(), 1);
    computer.cli(&["forget", "shop"]);
    window.go("Needs attention");
    window.see(PAGE, "Nothing needs attention");
    window.screenshot("attention-empty");
    desktop.tray_shows("Nothing needs attention");
    desktop.choose("Quit");
    eventually("the app to end", || desktop.tray().is_none().then_some(()));
}

fn set_status(plane: &ControlPlane, object: &str, status: Value) {
    let patch = json!({ "status": status }).to_string();
    plane.kubectl(&["patch", object, "--subresource=status", "--type=merge", "-p", &patch]);
}

fn set_conditions(plane: &ControlPlane, node: &str, ready: &str, disk_pressure: &str) {
    let conditions = json!([
        { "type": "Ready", "status": ready, "reason": "KubeletNotReady" },
        { "type": "DiskPressure", "status": disk_pressure },
    ]);
    set_status(plane, &format!("node/{node}"), json!({ "conditions": conditions }));
}

fn populate(plane: &ControlPlane) {
    for name in ["worker-1", "worker-2", "worker-3"] {
        plane.add_node(name, false, "4", "16Gi");
    }
    set_conditions(plane, "worker-1", "False", "False");
    let pods = [("web", "worker-2"), ("huge", "")].map(|(name, node)| {
        let spec = json!({ "nodeName": node, "containers": [{ "name": "app", "image": "app" }] });
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": name }, "spec": spec })
    });
    plane.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": pods }).to_string());
    let crashing = json!({
        "name": "app", "image": "app", "imageID": "", "ready": false, "restartCount": 5,
        "state": { "waiting": { "reason": "CrashLoopBackOff" } }, "lastState": { "terminated": { "exitCode": 3 } },
    });
    set_status(plane, "pod/web", json!({ "phase": "Running", "containerStatuses": [crashing] }));
    let refused = json!({
        "type": "PodScheduled", "status": "False", "message": "0/2 nodes fit <b>R&D</b>.",
        "lastTransitionTime": "2025-01-01T00:00:00Z",
    });
    set_status(plane, "pod/huge", json!({ "conditions": [refused] }));
}

fn they_are_listed_and_lead_to_their_objects(window: &Window) {
    window.see(&row("Needs attention", PENDING), "days");
    window.screenshot("attention-fleet");
    window.click(&(row("Needs attention", CRASHING) + &button("Show pod")));
    window.see(&format!("{PAGE}//aside"), "web");
    window.go("Needs attention");
    window.fill("Filter concerns", "crash shop");
    window.wait_for(&exactly("span", "1 of 3 concerns"));
    window.select("Kind", "Pending");
    window.press("Clear filters");
    window.see(&row("Concerns", NOT_READY), "Check that the machine is running");
}

fn a_blip_is_shown(window: &Window, plane: &ControlPlane) {
    set_conditions(plane, "worker-3", "True", "True");
    window.wait_for(&exactly("span", "4 concerns"));
    set_conditions(plane, "worker-3", "True", "False");
    window.wait_for(&exactly("span", "3 concerns"));
}

fn the_tray_lists_and_mutes(window: &Window, desktop: &Desktop) {
    let tooltip = desktop.tray_shows("3 things need attention");
    assert!(tooltip.contains("&lt;b&gt;R&amp;D"), "{tooltip}");
    desktop.choose(&format!("shop: {NOT_READY}"));
    window.see(&format!("{PAGE}//aside"), "worker-1");
    desktop.choose("3 things need attention");
    desktop.choose("Mute notifications");
    window.see(PAGE, "Notifications are muted");
    window.wait_for(&(row("Concerns", CRASHING) + &exactly("span", "Muted")));
    window.press("Unmute notifications");
    window.wait_until_gone(&exactly("span", "Muted"));
}

/// What a desktop does on the session bus: it shows notifications, and reads and clicks the tray.
struct Desktop<'a> {
    computer: &'a Computer,
    server: Daemon,
}

impl<'a> Desktop<'a> {
    fn start(computer: &'a Computer) -> Self {
        let mut command = computer.command("python3");
        command.args(["-c", include_str!("support/notification_server.py")]);
        Self { computer, server: Daemon::start(&command, &computer.path("notifications.log")) }
    }

    /// Title and body of all so far, once there are this many.
    fn notifications(&self, count: usize) -> Vec<[String; 2]> {
        let log = eventually("a notification", || {
            Some(self.server.output()).filter(|log| log.matches('\n').count() >= count)
        });
        log.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{log}"))).collect()
    }

    fn dbus_send(&self) -> Command {
        let mut command = self.computer.command("dbus-send");
        command.arg("--session");
        command
    }

    fn click_notification(&self, id: u32) {
        let signal = ["/org/freedesktop/Notifications", "org.freedesktop.Notifications.ActionInvoked"];
        let sent = self.dbus_send().args(signal).args([&format!("uint32:{id}"), "string:default"]).status();
        assert!(sent.unwrap().success());
    }

    fn call(&self, name: &str, args: &[&str]) -> String {
        let output = self.dbus_send().args(["--print-reply", &format!("--dest={name}")]).args(args).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    fn tray(&self) -> Option<String> {
        let names = self.call("org.freedesktop.DBus", &["/", "org.freedesktop.DBus.ListNames"]);
        names.split('"').find(|name| name.contains(".StatusNotifierItem-")).map(Into::into)
    }

    /// Gives the whole tooltip.
    fn tray_shows(&self, words: &str) -> String {
        let get = "org.freedesktop.DBus.Properties.Get";
        let tooltip = ["/StatusNotifierItem", get, "string:org.kde.StatusNotifierItem", "string:ToolTip"];
        eventually(words, || {
            Some(self.call(&self.tray()?, &tooltip)).filter(|tooltip| tooltip.contains(words))
        })
    }

    fn choose(&self, label: &str) {
        let layout =
            ["/MenuBar", "com.canonical.dbusmenu.GetLayout", "int32:0", "int32:-1", "array:string:label"];
        // The menu may be replaced between the two calls, and its old ids are then refused.
        eventually(label, || {
            let tray = self.tray()?;
            let menu = self.call(&tray, &layout);
            let (before, _) = menu.split_once(&format!("\"{label}\""))?;
            let id = format!("int32:{}", before.rsplit_once("int32 ")?.1.lines().next()?);
            let click = [
                "/MenuBar",
                "com.canonical.dbusmenu.Event",
                &id,
                "string:clicked",
                "variant:int32:0",
                "uint32:0",
            ];
            (self.call(&tray, &click).contains("method return") || self.tray().is_none()).then_some(())
        });
    }
}
