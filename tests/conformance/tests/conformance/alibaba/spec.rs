//! Exchanges against Alibaba Cloud's API metadata.

use keelyard_clouds::alibaba::{Logged, Options};
use serde_json::{Value, json};

use super::client::Client;
use crate::logs::{Description, Spoiling};

pub const METADATA: Description =
    Description { file: "alibaba-ack.json", script: "alibaba_spec.py", arguments: &[], covers: |_| true };

#[test]
fn wrong_requests_and_replies_are_rejected() {
    let Some(spec) = METADATA.find() else { return };
    let client = Client::new(Options::default());
    client.ack("CreateCluster", "POST /clusters", client.order("a")).unwrap();
    client.ack("DescribeClustersV1", "GET /api/v1/clusters?page_size=5", Value::Null).unwrap();
    client.vpc("CreateVpc", "RegionId=eu-central-1&Tag.1.Key=a").unwrap();
    client.vpc("DescribeVpcs", "RegionId=eu-central-1&Tag.1.Key=a").unwrap();
    client.ack("DescribeClusterDetail", "GET /clusters/c1", Value::Null).unwrap_err();
    let log = client.simulator.requests();
    let (create, list, vpc, vpcs, missing) = (0, 1, 2, 3, 4);

    let cases: [Spoiling<Logged>; 17] = [
        (create, |it| it.exchange.body["vpc_id"] = json!("a"), "body: unknown field vpc_id"),
        (create, |it| it.exchange.body["snat_entry"] = json!("true"), "snat_entry is not of type boolean"),
        (create, |it| it.exchange.body["nodepools"][0]["size"] = json!(1), "nodepools[]: unknown field size"),
        (create, |it| it.exchange.body["vswitch_ids"] = json!("a"), "vswitch_ids is not an array"),
        (create, |it| it.exchange.body = Value::Null, "a body is missing"),
        (create, |it| it.exchange.method = "PUT".into(), "wrong method or path"),
        (list, |it| it.exchange.path = "/clusters".into(), "wrong method or path"),
        (list, |it| it.exchange.query[0].0 = "pageSize".into(), "unknown parameter pageSize"),
        (list, |it| it.exchange.query[0].1 = "all".into(), "page_size is not of type Long"),
        (list, |it| it.exchange.reply["clusters"][0]["size"] = json!("2"), "size is not of type integer"),
        (list, |it| it.version = "2015-12-16".into(), "unknown version"),
        (vpc, |it| it.exchange.query[1].0 = "Tag.0.Key".into(), "unknown parameter Tag.0.Key"),
        (vpc, |it| drop(it.exchange.query.remove(0)), "missing parameter RegionId"),
        (vpc, |it| it.exchange.reply["Id"] = json!("a"), "reply: unknown field Id"),
        (vpcs, |it| it.exchange.query[1].0 = "Tag.1.TagKey".into(), "request.Tag[]: unknown field TagKey"),
        (vpcs, |it| it.exchange.reply["Vpcs"]["Vpc"][0]["State"] = json!(""), "Vpc[]: unknown field State"),
        (missing, |it| it.exchange.reply = json!({"code": "a"}), "an error lacks"),
    ];
    spec.assert_rejects(&log, &cases);
    assert!(spec.faults_of_tour(&log[..1]).contains(&"the tour lacks DeleteCluster".into()));
}
