//! The simulator against Hetzner's OpenAPI file.

use keelyard_clouds::hetzner::Options;
use serde_json::{Value, json};

use super::client::{Client, server};
use super::tour::tour;
use crate::logs::{Description, Spoiling};
use crate::tools::assert_faults;

pub const OPENAPI: Description = Description {
    file: "hetzner-cloud.json",
    script: "hetzner_openapi.py",
    arguments: &[],
    covers: |_| true,
};

#[test]
fn every_reply_of_a_tour_fits_the_specification() {
    let log = tour();
    let Some(openapi) = OPENAPI.find() else { return };
    assert_faults(&openapi.faults_of_tour(&log), &[]);
}

#[test]
fn wrong_requests_and_replies_are_rejected() {
    let Some(openapi) = OPENAPI.find() else { return };
    let client = Client::new(Options::default());
    client.make("server", server("a", Value::Null));
    client.get("/servers?sort=id:asc");
    client.refused("GET /servers/1", Value::Null, "not_found");
    let log = client.simulator.requests();
    let (create, list, missing) = (0, 1, 2);

    let cases: [Spoiling; 13] = [
        (create, |it| it.body["userdata"] = json!(""), "unknown field userdata"),
        (create, |it| it.body["public_net"] = json!({"ipv_4": 1}), "$.public_net: unknown field ipv_4"),
        (create, |it| it.body["networks"] = json!(["1"]), "is not of type 'integer'"),
        (create, |it| it.body["image"] = Value::Null, "is not of type 'string'"),
        (list, |it| it.query[0].0 = "order".into(), "unknown parameter order"),
        (list, |it| it.query[0].1 = "size".into(), "'size' is not one of"),
        (missing, |it| it.path = "/v1/server/1".into(), "no such operation"),
        (missing, |it| it.method = "PATCH".into(), "no such operation"),
        (create, |it| it.status = 200, "undocumented status 200"),
        (create, |it| it.reply["server"]["status"] = json!("up"), "'up' is not one of"),
        (list, |it| it.reply["servers"][0]["image"]["deprecated"] = Value::Null, "unknown field deprecated"),
        (list, |it| it.reply["meta"] = json!({}), "'pagination' is a required property"),
        (missing, |it| it.status = 409, "undocumented error 409 not_found"),
    ];
    openapi.assert_rejects(&log, &cases);
    assert!(openapi.faults_of_tour(&log[..1]).contains(&"no reply needs volumes_have_an_assignee".into()));
}
