//! Exchanges against Alibaba Cloud's API metadata.

use std::path::PathBuf;

use keelyard_clouds::alibaba::{Logged, Options};
use serde_json::{Value, json};

use super::client::Client;
use crate::tools::{assert_faults, lines_of, python, specification};

pub struct Spec(PathBuf);

impl Spec {
    pub fn find() -> Option<Self> {
        specification("alibaba-ack.json").map(Self)
    }

    /// The faults in every request and every reply. In the mode `tour`, a call that is left out is one too.
    pub fn check(&self, mode: &str, log: &[Logged]) -> Vec<String> {
        let render = |entry: &Logged| {
            let mut json = entry.exchange.to_json();
            (json["action"], json["version"]) = (json!(entry.action), json!(entry.version));
            json
        };
        let log: Value = log.iter().map(render).collect();
        lines_of(python("alibaba_spec.py").arg(&self.0).arg(mode), &log.to_string())
    }
}

#[test]
fn wrong_requests_and_replies_are_rejected() {
    let Some(spec) = Spec::find() else { return };
    let client = Client::new(Options::default());
    client.ack("CreateCluster", "POST /clusters", client.order("a")).unwrap();
    client.ack("DescribeClustersV1", "GET /api/v1/clusters?page_size=5", Value::Null).unwrap();
    client.vpc("CreateVpc", "RegionId=eu-central-1&Tag.1.Key=a").unwrap();
    client.vpc("DescribeVpcs", "RegionId=eu-central-1&Tag.1.Key=a").unwrap();
    client.ack("DescribeClusterDetail", "GET /clusters/c1", Value::Null).unwrap_err();
    let mut log = client.simulator.requests();
    let (create, list, vpc, vpcs, missing) = (0, 1, 2, 3, 4);

    type Spoil = fn(&mut Logged);
    let cases: [(usize, Spoil, &str); 17] = [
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
    for (right, spoil, _) in cases {
        let mut wrong = log[right].clone();
        spoil(&mut wrong);
        log.push(wrong);
    }
    assert_faults(&spec.check("client", &log), &cases.map(|(.., fault)| fault));
    assert!(spec.check("tour", &log[..1]).contains(&"the tour lacks DeleteCluster".into()));
}
