//! The simulator against SKE's OpenAPI file.

use keelyard_clouds::ske::Simulator;
use serde_json::json;

use super::client::Client;
use super::tour::tour;
use crate::logs::{Description, Spoiling};
use crate::tools::assert_faults;

pub const OPENAPI: Description = Description {
    file: "stackit-ske.json",
    script: "stackit_openapi.py",
    arguments: &["/ske"],
    covers: |path| path != "/token" && !path.starts_with("/service-enablement/"),
};

#[tokio::test(start_paused = true)]
async fn every_reply_of_a_tour_fits_the_specification() {
    let log = tour().await;
    let Some(openapi) = OPENAPI.find() else { return };
    assert_faults(&openapi.faults_of_tour(&log), &[]);
}

#[tokio::test(start_paused = true)]
async fn wrong_requests_and_replies_are_rejected() {
    let Some(openapi) = OPENAPI.find() else { return };
    let client = Client::new(true);
    client.simulator.seed_running("old");
    client.accepted("PUT clusters/shop", &Simulator::sample_cluster());
    client.accepted("POST clusters/old/kubeconfig", &json!({"expirationSeconds": "600"}));
    client.ok("GET /ske/v2/regions/eu01/provider-options?versionState=SUPPORTED");
    let log = client.simulator.requests();
    let (put, kubeconfig, options) = (0, 1, 2);

    let cases: [Spoiling; 11] = [
        (put, |it| it.body["name"] = json!("shop"), "unknown field name"),
        (put, |it| it.body["nodepools"][0]["volume"]["class"] = json!(""), "volume: unknown field class"),
        (put, |it| it.body["nodepools"][0]["volume"]["size"] = json!(10), "less than the minimum of 20"),
        (put, |it| it.body["kubernetes"]["version"] = json!("1.34"), "'1.34' does not match"),
        // What matches no operation can only be refused.
        (put, |it| (it.method, it.status) = ("POST".into(), 404), "no such operation"),
        (kubeconfig, |it| it.body["expirationSeconds"] = json!(600), "is not of type 'string'"),
        (options, |it| it.query[0].1 = "supported".into(), "'supported' is not one of"),
        (put, |it| it.status = 200, "undocumented status 200"),
        (put, |it| it.reply["status"]["aggregated"] = json!("CREATING"), "'CREATING' is not one of"),
        (kubeconfig, |it| it.reply["expires"] = json!(""), "unknown field expires"),
        (options, |it| it.reply["machineTypes"][0]["memory"] = json!("4"), "is not of type 'integer'"),
    ];
    openapi.assert_rejects(&log, &cases);
}
