//! Every call and state of the simulator, with what each must lead to.

use keelyard_clouds::Exchange;
use keelyard_clouds::ske::Simulator;
use serde_json::{Value, json};
use tokio::time::advance;

use super::client::{Client, DELAY};

const SHOP: &str = "PUT clusters/shop";
const NOTHING: &Value = &Value::Null;

pub async fn tour() -> Vec<Exchange> {
    let client = Client::new(false);
    enable(&client).await;
    create(&client).await;
    update(&client).await;
    meet_trouble(&client).await;
    sleep_and_rotate(&client).await;
    delete(&client).await;
    client.simulator.requests()
}

async fn enable(client: &Client) {
    let service = "/service-enablement/~/services/cloud.stackit.ske";
    let state = || client.ok(&format!("GET {service}"))["state"].clone();
    assert_eq!(state(), "DISABLED");
    client.ok(&format!("POST {service}"));
    assert_eq!(state(), "ENABLING");
    client.refused(SHOP, &Simulator::sample_cluster(), 404, "project not found");
    advance(DELAY).await;
    assert_eq!(state(), "ENABLED");
    assert_eq!(client.ok("GET clusters"), json!({"items": []}));
    let options = "GET /ske/v2/regions/eu01/provider-options";
    assert!(client.ok(options).to_string().contains("deprecated"));
    assert!(!client.ok(&format!("{options}?versionState=SUPPORTED")).to_string().contains("deprecated"));
}

async fn create(client: &Client) {
    let mut order = Simulator::sample_cluster();
    order["extensions"] = json!({"acl": {"enabled": true, "allowedCidrs": ["192.0.2.0/24"]}});
    order["hibernation"] = json!({"schedules": [{"start": "0 20 * * *", "end": "0 6 * * *"}]});
    let mut second = order["nodepools"][0].clone();
    (second["name"], second["taints"]) = (json!("batch"), json!([{"key": "batch", "effect": "NoSchedule"}]));
    order["nodepools"] = json!([order["nodepools"][0], second]);
    assert_eq!(client.accepted(SHOP, &order)["status"]["aggregated"], "STATE_CREATING");
    client.refused("POST clusters/shop/kubeconfig", &json!({}), 400, "FailedPrecondition");
    client.refused("POST clusters/shop/hibernate", NOTHING, 400, "FailedPrecondition");
    advance(DELAY / 2).await;
    assert_eq!(client.status("shop")["aggregated"], "STATE_UNHEALTHY");
    advance(DELAY / 2).await;
    assert_eq!(client.ok("GET clusters")["items"][0]["status"]["aggregated"], "STATE_HEALTHY");
    let kubeconfig = client.accepted("POST clusters/shop/kubeconfig", &json!({"expirationSeconds": "600"}));
    assert!(kubeconfig["kubeconfig"].to_string().contains("server: https://127.0.0.1:"));
}

async fn update(client: &Client) {
    let mut order = Simulator::sample_cluster();
    order["kubernetes"]["version"] = json!("1.34.2");
    let updated = client.accepted(SHOP, &order);
    assert!(updated["extensions"].is_null() && updated["nodepools"][1].is_null(), "{updated}");
    client.goes("shop", "STATE_RECONCILING", "STATE_HEALTHY").await;
    for trigger in ["reconcile", "maintenance"] {
        client.ok(&format!("POST clusters/shop/{trigger}"));
        client.goes("shop", "STATE_RECONCILING", "STATE_HEALTHY").await;
    }
}

async fn meet_trouble(client: &Client) {
    client.simulator.set_max_nodes(3);
    client.accepted("PUT clusters/more", &Simulator::sample_cluster());
    let status = client.goes("more", "STATE_CREATING", "STATE_UNHEALTHY").await;
    assert_eq!(status["error"]["code"], "SKE_QUOTA_EXCEEDED");
    client.simulator.set_max_nodes(4);
    assert_eq!(client.status("more")["aggregated"], "STATE_RECONCILING");
    client.goes("more", "STATE_RECONCILING", "STATE_HEALTHY").await;

    client.simulator.fail_next_change("SKE_NODE_NO_VALID_HOST_FOUND");
    client.accepted("PUT clusters/more", &Simulator::sample_cluster());
    let status = client.goes("more", "STATE_RECONCILING", "STATE_UNHEALTHY").await;
    assert_eq!(status["errors"][0]["code"], "SKE_NODE_NO_VALID_HOST_FOUND");
    client.simulator.heal("more");
    assert_eq!(client.status("more")["aggregated"], "STATE_HEALTHY");
}

async fn sleep_and_rotate(client: &Client) {
    for (call, from, to) in [
        ("hibernate", "STATE_HIBERNATING", "STATE_HIBERNATED"),
        ("wakeup", "STATE_WAKINGUP", "STATE_HEALTHY"),
    ] {
        client.ok(&format!("POST clusters/shop/{call}"));
        assert_eq!(client.goes("shop", from, to).await["hibernated"], call == "hibernate");
        client.ok(&format!("POST clusters/shop/{call}"));
        assert_eq!(client.status("shop")["aggregated"], to, "a second {call} does nothing");
    }
    client.refused("POST clusters/shop/complete-credentials-rotation", NOTHING, 400, "FailedPrecondition");
    for (step, phase) in [("start", "PREPARED"), ("complete", "COMPLETED")] {
        client.ok(&format!("POST clusters/shop/{step}-credentials-rotation"));
        let status = client.goes("shop", "STATE_RECONCILING", "STATE_HEALTHY").await;
        assert_eq!(status["credentialsRotation"]["phase"], phase);
        assert_eq!(status["credentialsRotation"]["lastCompletionTime"].is_string(), step == "complete");
    }
}

async fn delete(client: &Client) {
    client.ok("DELETE clusters/shop");
    client.ok("DELETE clusters/more");
    assert_eq!(client.status("shop")["aggregated"], "STATE_DELETING");
    client.refused(SHOP, &Simulator::sample_cluster(), 400, "FailedPrecondition");
    assert_eq!(client.simulator.resources().len(), 2);
    advance(DELAY).await;
    client.refused("GET clusters/shop", NOTHING, 404, "cluster not found");
    client.refused("DELETE clusters/shop", NOTHING, 404, "cluster not found");
    assert_eq!(client.simulator.resources(), []);
    client.simulator.identity().expire_tokens();
    client.refused("GET clusters", NOTHING, 401, "");
}
