//! A small signing client of the simulator, in-process.

use http::{Request, Response};
use jiff::{SignedDuration, Timestamp};
use keelyard_clouds::alibaba::{Credentials, Options, REGION, Signable, Simulator};
use serde_json::{Value, json};

pub const ACK: &str = "2015-12-15";

pub struct Client {
    pub simulator: Simulator,
    pub credentials: Credentials,
    pub clock_offset: SignedDuration,
}

/// The reply, or the error's code.
pub fn outcome(response: &Response<Vec<u8>>) -> Result<Value, String> {
    let reply: Value = serde_json::from_slice(response.body()).expect("JSON");
    if response.status().is_success() {
        return Ok(reply);
    }
    Err(reply["Code"].as_str().or(reply["code"].as_str()).expect("a code").to_owned())
}

impl Client {
    pub fn new(options: Options) -> Self {
        let simulator = Simulator::new(options);
        Self { credentials: simulator.credentials(), simulator, clock_offset: SignedDuration::ZERO }
    }

    /// `line` is a method and a path, whose query needs no encoding.
    pub fn signed(&self, version: &str, action: &str, line: &str, body: Value) -> Request<Vec<u8>> {
        let (method, target) = line.split_once(' ').expect("a method and a path");
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let query: Vec<_> = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let body_hash = Signable::hash(&body);
        let headers = [
            ("content-type", (!body.is_empty()).then(|| "application/json".to_owned())),
            ("host", Some("simulator.invalid".into())),
            ("x-acs-action", Some(action.into())),
            ("x-acs-content-sha256", Some(body_hash.clone())),
            ("x-acs-date", Some(format!("{:.0}", Timestamp::now() + self.clock_offset))),
            ("x-acs-security-token", self.credentials.token.clone()),
            ("x-acs-signature-nonce", Some(self.simulator.request_count().to_string())),
            ("x-acs-version", Some(version.into())),
        ];
        let headers: Vec<_> =
            headers.into_iter().filter_map(|(name, it)| Some((name.to_owned(), it?))).collect();
        let signable = Signable { method, path, query: &query, headers: &headers, body_hash: &body_hash };
        let names: Vec<_> = headers.iter().map(|(name, _)| name.as_str()).collect();
        let authorization = format!(
            "ACS3-HMAC-SHA256 Credential={},SignedHeaders={},Signature={}",
            self.credentials.id,
            names.join(";"),
            signable.signature(&self.credentials.secret)
        );
        let request = Request::builder().method(method).uri(target).header("authorization", authorization);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        request.body(body).expect("a valid request")
    }

    pub fn ack(&self, action: &str, line: &str, body: Value) -> Result<Value, String> {
        outcome(&self.simulator.handle(self.signed(ACK, action, line, body)))
    }

    pub fn vpc(&self, action: &str, query: &str) -> Result<Value, String> {
        outcome(&self.simulator.handle(self.signed(
            "2016-04-28",
            action,
            &format!("POST /?{query}"),
            Value::Null,
        )))
    }

    /// A fit body for CreateCluster, in a new VPC.
    pub fn order(&self, name: &str) -> Value {
        let vpc = self.simulator.rpc("CreateVpc", &[("RegionId", REGION), ("CidrBlock", "192.168.0.0/16")]);
        let vpc = vpc["VpcId"].as_str().expect("an id");
        let place = [("VpcId", vpc), ("ZoneId", "eu-central-1a"), ("CidrBlock", "192.168.0.0/20")];
        let vswitches = json!([self.simulator.rpc("CreateVSwitch", &place)["VSwitchId"]]);
        let group = json!({
            "vswitch_ids": vswitches,
            "instance_types": ["ecs.c6.xlarge"],
            "desired_size": 2,
            "system_disk_category": "cloud_essd",
            "login_password": "Sample-1234",
        });
        json!({
            "name": name,
            "region_id": REGION,
            "cluster_type": "ManagedKubernetes",
            "vpcid": vpc,
            "vswitch_ids": vswitches,
            "container_cidr": "172.20.0.0/16",
            "service_cidr": "172.21.0.0/20",
            "nodepools": [{"nodepool_info": {"name": "workers"}, "scaling_group": group}],
        })
    }
}
