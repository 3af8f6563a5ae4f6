//! The simulator against STACKIT's OpenAPI file for IaaS.

use keelyard_clouds::stackit::Options;
use serde_json::{Value, json};

use super::client::{Client, server};
use super::tour::tour;
use crate::logs::{Description, Spoiling};
use crate::tools::assert_faults;

pub const OPENAPI: Description = Description {
    file: "stackit-iaas-v2.json",
    script: "stackit_openapi.py",
    arguments: &["/iaas"],
    covers: |path| path.starts_with("/iaas/"),
};

#[test]
fn every_reply_of_a_tour_fits_the_specification() {
    let log = tour();
    let Some(openapi) = OPENAPI.find() else { return };
    // The file gives these two refusals no status. The simulator answers as OpenStack does.
    let departures = ["/rules: undocumented status 409", "undocumented status 409"];
    let faults = openapi.faults_of_tour(&log);
    assert_faults(&faults, &departures);
    assert!(faults[1].starts_with("reply DELETE") && faults[1].contains("/nics/"), "{faults:?}");
}

#[test]
fn wrong_requests_and_replies_are_rejected() {
    let Some(openapi) = OPENAPI.find() else { return };
    let client = Client::new(Options::default());
    let network = client.network();
    client.make("~/servers", server(&network, Value::Null));
    client.get("~/servers?details=true");
    client.refused(&format!("GET ~/servers/{network}"), Value::Null, 404, "not found");
    let log = client.simulator.requests();
    let (create, list, missing) = (1, 2, 3);

    let cases: [Spoiling; 11] = [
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
    openapi.assert_rejects(&log, &cases);
}
