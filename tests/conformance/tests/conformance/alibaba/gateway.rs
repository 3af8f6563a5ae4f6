//! The simulator's signature on the known vectors, and what its gateway refuses.

use std::time::Duration;

use http::{HeaderValue, Request};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use keelyard_clouds::alibaba::{Options, Signable};
use serde_json::{Value, json};

use super::client::{ACK, Client, outcome};

fn owned(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn list(client: &Client) -> Result<(), String> {
    client.ack("DescribeClustersV1", "GET /api/v1/clusters", Value::Null).map(drop)
}

#[test]
fn signatures_match_the_known_vectors() {
    let sign = |path: &str, query: &[(&str, &str)], own: &[(&str, &str)], body: &str| {
        let body_hash = Signable::hash(body.as_bytes());
        let shared = [
            ("x-acs-date", "2023-10-26T10:22:32Z"),
            ("x-acs-signature-nonce", "3156853299f313e23d1673dc12e1703d"),
            ("x-acs-content-sha256", body_hash.as_str()),
        ];
        let (query, headers) = (owned(query), [owned(own), owned(&shared)].concat());
        Signable { method: "POST", path, query: &query, headers: &headers, body_hash: &body_hash }
            .signature("YourAccessKeySecret")
    };
    // The worked example of Alibaba's guide.
    let query =
        [("RegionId", "cn-shanghai"), ("ImageId", "win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd")];
    let headers = [
        ("host", "ecs.cn-shanghai.aliyuncs.com"),
        ("x-acs-action", "RunInstances"),
        ("x-acs-version", "2014-05-26"),
    ];
    assert_eq!(
        sign("/", &query, &headers, ""),
        "06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0"
    );

    // From the tests of Alibaba's Go SDK.
    let signable = Signable {
        method: "",
        path: "/",
        query: &owned(&[("test", "ok"), ("empty", "")]),
        headers: &owned(&[("x-acs-test", "https"), ("x-acs-test", " http")]),
        body_hash: "55e12e91650d2fec56ec74e1d3e4ddbfce2ef3a65890c2a19ecf88a307e76a23",
    };
    assert_eq!(
        signable.signature("secret"),
        "4ab59fffe3c5738ff8a2729f90cc04fe18b02a4b15b2102cbaf92f9ff3df2ea3"
    );

    // Not Alibaba's: computed separately, to cover a path, a body and a token.
    let headers = [
        ("host", "cs.eu-central-1.aliyuncs.com"),
        ("x-acs-action", "ScaleClusterNodePool"),
        ("x-acs-version", ACK),
        ("content-type", "application/json; charset=utf-8"),
        ("x-acs-security-token", "tok"),
    ];
    assert_eq!(
        sign("/clusters/c1/nodepools/np1", &[("x", "a b*~/")], &headers, r#"{"count":2}"#),
        "0a39740c097cdda79cb107804b9b7daa76ee995d6c2d85c15b85a34b7d014c0b"
    );
}

#[test]
fn a_request_that_changed_after_signing_or_comes_twice_is_refused() {
    fn set(request: &mut Request<Vec<u8>>, name: &'static str, value: &'static str) {
        request.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    let client = Client::new(Options::default());
    let body = json!({"roles": [{"name": "a"}]});
    let signed = client.signed(ACK, "CheckServiceRole", "POST /ram/check-service-role", body);
    type Spoil = fn(&mut Request<Vec<u8>>);
    let cases: [(Spoil, &str); 8] = [
        (|it| it.body_mut().push(b' '), "SignatureDoesNotMatch"),
        (|it| *it.method_mut() = http::Method::PUT, "SignatureDoesNotMatch"),
        (|it| *it.uri_mut() = http::Uri::from_static("/ram/check-service-role?a=b"), "SignatureDoesNotMatch"),
        (|it| set(it, "host", "other.invalid"), "SignatureDoesNotMatch"),
        (|it| set(it, "x-acs-unsigned", "a"), "IncompleteSignature"),
        (|it| set(it, "authorization", "Bearer a"), "IncompleteSignature"),
        (|it| set(it, "x-acs-date", "2026-01-01 00:00:00"), "IllegalTimestamp"),
        (|it| set(it, "x-acs-security-token", "a"), "InvalidSecurityToken.MismatchWithAccessKey"),
    ];
    for (spoil, code) in cases {
        let mut request = signed.clone();
        spoil(&mut request);
        assert_eq!(outcome(&client.simulator.handle(request)).unwrap_err(), code);
    }
    outcome(&client.simulator.handle(signed.clone())).unwrap();
    assert_eq!(outcome(&client.simulator.handle(signed)).unwrap_err(), "SignatureNonceUsed");
}

#[test]
fn a_wrong_key_and_a_missing_cluster_share_a_status_but_not_a_spelling() {
    let mut client = Client::new(Options::default());
    client.ack("DescribeClusterDetail", "GET /clusters/c1", Value::Null).unwrap_err();
    client.credentials.id = "LTAIWrong".into();
    client.ack("DescribeClusterDetail", "GET /clusters/c1", Value::Null).unwrap_err();
    let [gone, refused] = [0, 1].map(|index| client.simulator.requests().remove(index).exchange);
    assert_eq!((gone.status, &gone.reply["code"]), (404, &json!("ErrorClusterNotFound")));
    assert_eq!((refused.status, &refused.reply["Code"]), (404, &json!("InvalidAccessKeyId.NotFound")));
}

#[test]
fn a_clock_that_is_off_is_refused_until_it_follows_the_date_header() {
    let mut client = Client::new(Options::default());
    for minutes in [-20, 20] {
        client.clock_offset = SignedDuration::ZERO;
        client.simulator.set_clock_offset(SignedDuration::from_mins(minutes / 2));
        list(&client).unwrap();
        client.simulator.set_clock_offset(SignedDuration::from_mins(minutes));
        let request = client.signed(ACK, "DescribeClustersV1", "GET /api/v1/clusters", Value::Null);
        let response = client.simulator.handle(request);
        assert_eq!(outcome(&response).unwrap_err(), "InvalidTimeStamp.Expired");
        let date = DateTimeParser::new().parse_timestamp(response.headers()["date"].as_bytes()).unwrap();
        client.clock_offset = date.duration_since(Timestamp::now());
        list(&client).unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn temporary_credentials_need_their_token_and_expire() {
    let mut client = Client::new(Options::default());
    client.credentials = client.simulator.issue_token(Duration::from_secs(3600));
    tokio::time::advance(Duration::from_secs(3599)).await;
    list(&client).unwrap();
    tokio::time::advance(Duration::from_secs(1)).await;
    assert_eq!(list(&client).unwrap_err(), "InvalidSecurityToken.Expired");
    client.credentials.token = None;
    assert_eq!(list(&client).unwrap_err(), "InvalidSecurityToken.MismatchWithAccessKey");
}
