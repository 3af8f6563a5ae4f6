//! Tables whose cells are longer than the window is wide.

use keelyard_model::Timestamp;
use keelyard_testbed::{ControlPlane, eventually};
use serde_json::json;

use super::{PANEL, apply, line, pick, pod, see_column};
use crate::support::Window;
use crate::support::find::row;

const NAMESPACE: &str = "warehouse-logistics-and-returns-for-northern-europe-integration";
const POD: &str =
    "inventory-reconciliation-and-stock-forecasting-nightly-batch-worker-for-all-regions-7d9c8b7f6d-x2k4q";
const MESSAGE: &str = "0/12 nodes are available: 3 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, \
                       9 Insufficient memory. preemption: 0/12 nodes are available: 12 No preemption victims found.";

/// The headers that can be seen whole, with nothing over them.
const IN_SIGHT: &str = "
    return [...document.querySelectorAll('[role=columnheader]')].filter((header) => {
        const { left, right, top } = header.getBoundingClientRect();
        return [left + 2, right - 2].every((x) => header.contains(document.elementFromPoint(x, top + 9)));
    }).map((header) => header.textContent);
";

#[track_caller]
fn see_headers(window: &Window, wanted: &[&str]) {
    window.resize(1024, 700);
    eventually(&format!("{wanted:?} to be in sight"), || {
        let shown: Vec<String> = serde_json::from_value(window.script(IN_SIGHT, Vec::new())).unwrap();
        wanted.iter().all(|title| shown.iter().any(|each| each == title)).then_some(())
    });
}

pub fn names_leave_room_for_the_state(window: &Window, plane: &ControlPlane) {
    plane.kubectl(&["create", "namespace", NAMESPACE]);
    let mut long = pod(NAMESPACE, POD, "inventory");
    long["metadata"]["labels"]["finance.example.com/cost-centre-of-the-owning-team"] = json!(NAMESPACE);
    apply(plane, vec![long]);
    window.open_cluster("east", "Resources");
    pick(window, "Kind", "pods");
    pick(window, "Namespace", "all namespaces");
    window.wait_for(&line(POD));
    see_headers(window, &["NAMESPACE", "NAME", "STATUS"]);
    window.screenshot("resources-long");

    window.click(&format!("{}/*[2]", line(POD)));
    window.see(&row("Labels", "finance.example.com/cost-centre-of-the-owning-team"), NAMESPACE);
    see_headers(window, &["NAME", "STATUS"]);
    window.screenshot("resources-long-details");
    window.press("Delete…");
    window.screenshot("resources-long-dialog");
    window.press("Cancel");
    window.press("Close the panel");
}

pub fn events_are_read_newest_first(window: &Window, plane: &ControlPlane) {
    let event = |pod: &str, kind: &str, reason: &str, message: &str, minutes: i64| {
        let at = Timestamp::from_second(Timestamp::now().as_second() - 60 * minutes).unwrap();
        json!({
            "apiVersion": "v1", "kind": "Event", "metadata": { "namespace": NAMESPACE, "name": format!("{pod}.{minutes}") },
            "involvedObject": { "apiVersion": "v1", "kind": "Pod", "namespace": NAMESPACE, "name": pod },
            "type": kind, "reason": reason, "message": message, "firstTimestamp": at, "lastTimestamp": at,
        })
    };
    apply(
        plane,
        vec![
            event("cart", "Normal", "Pulled", "Container image \"app\" is already present", 50),
            event(POD, "Warning", "FailedScheduling", MESSAGE, 3),
            event("web-2", "Warning", "BackOff", "Back-off restarting failed container", 20),
        ],
    );
    pick(window, "Kind", "events");
    pick(window, "Namespace", NAMESPACE);
    see_column(window, "REASON", &["FailedScheduling", "BackOff", "Pulled"]);
    window.see(&(line("BackOff") + "//*[@class='state warn']"), "Warning");
    see_headers(window, &["TYPE", "REASON", "OBJECT"]);
    window.screenshot("resources-events");

    window.click(&format!("{}/*[1]", line("FailedScheduling")));
    window.see(PANEL, "No preemption victims found");
    see_headers(window, &["TYPE", "OBJECT"]);
    window.screenshot("resources-event");
}
