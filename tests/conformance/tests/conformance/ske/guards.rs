//! What the simulator must refuse or notice: tests on it prove nothing unless these hold.

use keelyard_clouds::ske::Simulator;
use serde_json::{Value, json};
use tokio::time::advance;

use super::client::{Client, DELAY};

fn names(client: &Client) -> Vec<Value> {
    let list = client.ok("GET clusters");
    list["items"].as_array().expect("a list").iter().map(|cluster| cluster["name"].clone()).collect()
}

#[tokio::test(start_paused = true)]
async fn wrong_orders_are_refused_and_change_nothing() {
    let client = Client::new(true);
    client.simulator.seed_running("shop");
    let before = client.ok("GET clusters/shop");
    let pool = Simulator::sample_cluster()["nodepools"][0].clone();
    let cases = [
        ("", "name", json!("shop"), "unknown field"),
        ("", "nodepools", json!([]), "at least 1"),
        ("", "nodepools", json!([pool, pool]), "unique"),
        ("", "labels", json!({"a b": "c"}), "invalid key"),
        ("", "labels", json!({"a": "-"}), "invalid value"),
        ("", "extensions", json!({"acl": {"enabled": true}}), "allowedCidrs: is required"),
        ("", "extensions", json!({"acl": {"enabled": true, "allowedCidrs": ["any"]}}), "CIDR"),
        ("/kubernetes", "version", json!("1.34"), "not in the provider options"),
        ("/kubernetes", "version", json!("1.32.9"), "downgrade"),
        ("/kubernetes", "version", json!("1.35.0"), "skip a minor"),
        ("/nodepools/0", "kubernetes", json!({"version": "1.34.2"}), "at most one minor below"),
        ("/nodepools/0", "kubernetes", json!({"version": "1.32.9"}), "downgrade"),
        ("/nodepools/0", "name", json!("sixteen-letters1"), "1 to 15"),
        ("/nodepools/0", "minimum", json!(4), "exceeds the maximum"),
        ("/nodepools/0", "maximum", json!("3"), "whole number"),
        ("/nodepools/0", "maxSurge", json!(0), "must be above 0"),
        ("/nodepools/0", "availabilityZones", json!(["eu01-1", "eu01-2"]), "number of zones"),
        ("/nodepools/0", "availabilityZones", json!(["eu01"]), "availabilityZones: is not in"),
        ("/nodepools/0", "allowSystemComponents", json!(false), "allowSystemComponents"),
        ("/nodepools/0", "taints", json!([{"key": "a", "effect": "Never"}]), "one of"),
        ("/nodepools/0/machine", "type", json!("cx23"), "machine.type"),
        ("/nodepools/0/machine/image", "name", json!("ubuntu"), "machine.image"),
        ("/nodepools/0/volume", "size", json!(19), "from 20"),
        ("/nodepools/0/volume", "type", json!("ssd"), "volume.type"),
    ];
    for (object, field, value, words) in cases {
        let mut order = Simulator::sample_cluster();
        order.pointer_mut(object).expect("an object of the sample")[field] = value;
        client.refused("PUT clusters/shop", &order, 400, words);
    }
    client.refused("PUT clusters/twelve-chars", &Simulator::sample_cluster(), 400, "1 to 11");
    for (seconds, words) in
        [(json!(3600), "a string"), (json!("599"), "from 600"), (json!("15552001"), "from 600")]
    {
        client.refused("POST clusters/shop/kubeconfig", &json!({"expirationSeconds": seconds}), 400, words);
    }
    client.refused(
        "GET /ske/v2/projects/other/regions/eu01/clusters",
        &Value::Null,
        404,
        "project not found",
    );
    assert_eq!(client.ok("GET clusters"), json!({"items": [before]}));
}

#[tokio::test(start_paused = true)]
async fn an_update_that_drops_an_unknown_field_is_noticed() {
    let client = Client::new(true);
    client.simulator.seed_running("shop");
    for object in ["", "/kubernetes", "/nodepools/0"] {
        client.simulator.add_unknown_fields("shop");
        let mut order = client.ok("GET clusters/shop");
        order.as_object_mut().expect("an object").remove("name");
        client.accepted("PUT clusters/shop", &order);
        assert!(client.simulator.kept_unknown_fields("shop"));
        order.pointer_mut(object).and_then(Value::as_object_mut).expect("an object").remove("futureSetting");
        client.accepted("PUT clusters/shop", &order);
        assert!(!client.simulator.kept_unknown_fields("shop"), "{object}");
    }
}

#[tokio::test(start_paused = true)]
async fn lists_lag_requests_fail_and_a_seeded_creation_waits() {
    let client = Client::new(true);
    client.simulator.fail_request("PUT", "/shop", 1, 503);
    client.refused("PUT clusters/shop", &Simulator::sample_cluster(), 503, "Unavailable");
    assert_eq!(client.simulator.resources(), []);

    client.simulator.handle_lagging(client.request("PUT clusters/shop", &Simulator::sample_cluster()), DELAY);
    assert!(names(&client).is_empty());
    assert_eq!(client.status("shop")["aggregated"], "STATE_CREATING");
    advance(DELAY).await;
    assert_eq!(names(&client), ["shop"]);
    client.simulator.handle_lagging(client.request("DELETE clusters/shop", &Value::Null), DELAY * 2);
    advance(DELAY).await;
    client.refused("GET clusters/shop", &Value::Null, 404, "cluster not found");
    assert_eq!(names(&client), ["shop"]);

    client.simulator.seed_creating("pending");
    advance(DELAY * 10).await;
    assert_eq!(names(&client), ["pending"]);
    assert_eq!(client.status("pending")["aggregated"], "STATE_CREATING");
    client.simulator.finish_creating("pending");
    assert_eq!(client.status("pending")["aggregated"], "STATE_HEALTHY");
}
