//! The simulator against STACKIT's OpenAPI file for IaaS.

use std::path::PathBuf;

use keelyard_clouds::Exchange;
use keelyard_clouds::stackit::Options;
use serde_json::{Value, json};

use super::client::{Client, server};
use super::tour::tour;
use crate::tools::{assert_faults, lines_of, python, specification};

pub struct OpenApi(PathBuf);

impl OpenApi {
    pub fn find() -> Option<Self> {
        specification("stackit-iaas-v2.json").map(Self)
    }

    /// In every request to the IaaS API and every reply.
    pub fn faults(&self, log: &[Exchange]) -> Vec<String> {
        self.check("client", log)
    }

    fn check(&self, mode: &str, log: &[Exchange]) -> Vec<String> {
        let log: Value =
            log.iter().filter(|it| it.path.starts_with("/iaas/")).map(Exchange::to_json).collect();
        assert_ne!(log, json!([]), "nothing to check");
        lines_of(python("stackit_openapi.py").arg(&self.0).args(["/iaas", mode]), &log.to_string())
    }
}

#[test]
fn every_reply_of_a_tour_fits_the_specification() {
    let log = tour();
    let Some(openapi) = OpenApi::find() else { return };
    // The file gives these two refusals no status. The simulator answers as OpenStack does.
    let departures = ["/rules: undocumented status 409", "undocumented status 409"];
    let faults = openapi.check("tour", &log);
    assert_faults(&faults, &departures);
    assert!(faults[1].starts_with("reply DELETE") && faults[1].contains("/nics/"), "{faults:?}");
}

#[test]
fn wrong_requests_and_replies_are_rejected() {
    let Some(openapi) = OpenApi::find() else { return };
    let client = Client::new(Options::default());
    let network = client.network();
    client.make("~/servers", server(&network, Value::Null));
    client.get("~/servers?details=true");
    client.refused(&format!("GET ~/servers/{network}"), Value::Null, 404, "not found");
    let mut log = client.simulator.requests();
    let (create, list, missing) = (1, 2, 3);

    type Spoil = fn(&mut Exchange);
    let cases: [(usize, Spoil, &str); 11] = [
        (create, |it| it.body["userdata"] = json!(""), "unknown field userdata"),
        (create, |it| it.body["bootVolume"]["sizeGb"] = json!(1), "$.bootVolume: unknown field sizeGb"),
        (create, |it| it.body["name"] = json!("a_b"), "does not match"),
        (create, |it| it.body["bootVolume"]["size"] = json!("20"), "is not of type 'integer'"),
        (list, |it| it.query[0].0 = "detail".into(), "unknown parameter detail"),
        (list, |it| it.query[0].1 = "yes".into(), "is not of type 'boolean'"),
        (missing, |it| it.method = "PUT".into(), "no such operation"),
        (create, |it| it.status = 200, "undocumented status 200"),
        (list, |it| it.reply["items"][0]["nics"][0]["ip"] = json!(""), "unknown field ip"),
        (list, |it| it.reply = json!({}), "'items' is a required property"),
        (missing, |it| it.reply = json!({"code": 404}), "'msg' is a required property"),
    ];
    for (right, spoil, _) in cases {
        let mut wrong = log[right].clone();
        spoil(&mut wrong);
        log.push(wrong);
    }
    assert_faults(&openapi.faults(&log), &cases.map(|(.., fault)| fault));
}
