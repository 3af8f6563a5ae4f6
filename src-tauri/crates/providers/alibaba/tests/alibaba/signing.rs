//! The V3 signature, on the known vectors.

use keelyard_alibaba::signing::{Signable, hash};

const DATE: (&str, &str) = ("x-acs-date", "2023-10-26T10:22:32Z");
const NONCE: (&str, &str) = ("x-acs-signature-nonce", "3156853299f313e23d1673dc12e1703d");

#[test]
fn the_worked_example_of_alibabas_guide() {
    let empty = hash(b"");
    let request = Signable {
        method: "POST",
        path: "/",
        query: &[
            ("RegionId", "cn-shanghai"),
            ("ImageId", "win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd"),
        ],
        headers: &[
            ("x-acs-version", "2014-05-26"),
            ("Host", "ecs.cn-shanghai.aliyuncs.com"),
            ("accept", "application/json"),
            ("x-acs-action", " RunInstances "),
            ("x-acs-content-sha256", &empty),
            NONCE,
            DATE,
        ],
        body_hash: &empty,
    };
    assert_eq!(
        hash(request.canonical().as_bytes()),
        "7ea06492da5221eba5297e897ce16e55f964061054b7695beedaac1145b1e259"
    );
    assert_eq!(
        request.authorization("YourAccessKeyId", "YourAccessKeySecret"),
        "ACS3-HMAC-SHA256 Credential=YourAccessKeyId,\
         SignedHeaders=host;x-acs-action;x-acs-content-sha256;x-acs-date;x-acs-signature-nonce;x-acs-version,\
         Signature=06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0"
    );
}

#[test]
fn the_vector_of_alibabas_sdk() {
    let request = Signable {
        method: "",
        path: "/",
        query: &[("test", "ok"), ("empty", "")],
        headers: &[("x-acs-test", "https"), ("x-acs-TEST", "http")],
        body_hash: "55e12e91650d2fec56ec74e1d3e4ddbfce2ef3a65890c2a19ecf88a307e76a23",
    };
    let signed = request.authorization("id", "secret");
    assert!(
        signed.ends_with("=4ab59fffe3c5738ff8a2729f90cc04fe18b02a4b15b2102cbaf92f9ff3df2ea3"),
        "{signed}"
    );
}

#[test]
fn a_path_a_body_and_a_token() {
    let body_hash = hash(br#"{"count":2}"#);
    let request = Signable {
        method: "POST",
        path: "/clusters/c1/nodepools/np1",
        query: &[("x", "a b*~/")],
        headers: &[
            ("host", "cs.eu-central-1.aliyuncs.com"),
            ("content-type", "application/json; charset=utf-8"),
            ("x-acs-action", "ScaleClusterNodePool"),
            ("x-acs-version", "2015-12-15"),
            ("x-acs-security-token", "tok"),
            ("x-acs-content-sha256", &body_hash),
            DATE,
            NONCE,
        ],
        body_hash: &body_hash,
    };
    assert_eq!(request.target(), "/clusters/c1/nodepools/np1?x=a%20b%2A~%2F");
    let signed = request.authorization("YourAccessKeyId", "YourAccessKeySecret");
    assert!(
        signed.ends_with("=0a39740c097cdda79cb107804b9b7daa76ee995d6c2d85c15b85a34b7d014c0b"),
        "{signed}"
    );
}
