//! The simulator against SKE's OpenAPI file.

use std::path::PathBuf;

use keelyard_clouds::Exchange;
use keelyard_clouds::ske::Simulator;
use serde_json::{Value, json};

use super::client::Client;
use super::tour::tour;
use crate::tools::{assert_faults, lines_of, python, specification};

pub struct OpenApi(PathBuf);

impl OpenApi {
    pub fn find() -> Option<Self> {
        specification("stackit-ske.json").map(Self)
    }

    /// In every request and every reply.
    pub fn faults(&self, log: &[Exchange]) -> Vec<String> {
        self.check("client", log)
    }

    /// The file describes neither the token service nor service enablement.
    fn check(&self, mode: &str, log: &[Exchange]) -> Vec<String> {
        let is_described =
            |it: &&Exchange| it.path != "/token" && !it.path.starts_with("/service-enablement/");
        let log: Value = log.iter().filter(is_described).map(Exchange::to_json).collect();
        lines_of(python("stackit_openapi.py").arg(&self.0).args(["/ske", mode]), &log.to_string())
    }
}

#[tokio::test(start_paused = true)]
async fn every_reply_of_a_tour_fits_the_specification() {
    let log = tour().await;
    let Some(openapi) = OpenApi::find() else { return };
    assert_faults(&openapi.check("tour", &log), &[]);
}

#[tokio::test(start_paused = true)]
async fn wrong_requests_and_replies_are_rejected() {
    let Some(openapi) = OpenApi::find() else { return };
    let client = Client::new(true);
    client.simulator.seed_running("old");
    client.accepted("PUT clusters/shop", &Simulator::sample_cluster());
    client.accepted("POST clusters/old/kubeconfig", &json!({"expirationSeconds": "600"}));
    client.ok("GET /ske/v2/regions/eu01/provider-options?versionState=SUPPORTED");
    let mut log = client.simulator.requests();
    let (put, kubeconfig, options) = (0, 1, 2);

    type Spoil = fn(&mut Exchange);
    let cases: [(usize, Spoil, &str); 11] = [
        (put, |it| it.body["name"] = json!("shop"), "unknown field name"),
        (put, |it| it.body["nodepools"][0]["volume"]["class"] = json!(""), "volume: unknown field class"),
        (put, |it| it.body["nodepools"][0]["volume"]["size"] = json!(10), "less than the minimum of 20"),
        (put, |it| it.body["kubernetes"]["version"] = json!("1.34"), "'1.34' does not match"),
        (put, |it| it.method = "POST".into(), "no such operation"),
        (kubeconfig, |it| it.body["expirationSeconds"] = json!(600), "is not of type 'string'"),
        (options, |it| it.query[0].1 = "supported".into(), "'supported' is not one of"),
        (put, |it| it.status = 200, "undocumented status 200"),
        (put, |it| it.reply["status"]["aggregated"] = json!("CREATING"), "'CREATING' is not one of"),
        (kubeconfig, |it| it.reply["expires"] = json!(""), "unknown field expires"),
        (options, |it| it.reply["machineTypes"][0]["memory"] = json!("4"), "is not of type 'integer'"),
    ];
    for (right, spoil, _) in cases {
        let mut wrong = log[right].clone();
        spoil(&mut wrong);
        // What matches no operation can only be refused.
        if wrong.method != log[right].method {
            wrong.status = 404;
        }
        log.push(wrong);
    }
    assert_faults(&openapi.faults(&log), &cases.map(|(.., fault)| fault));
}
