//! The services that speak HTTP: the grid proxy, KYC and the hub.

use http::Response;
use http::header::CONTENT_LENGTH;
use serde_json::{Value, json};

use super::faults::Kyc;
use super::grid::Grid;
use crate::{Exchange, kit};

const FLIST: &[u8] = b"a stand-in for an flist\n";

impl Grid {
    pub fn answer_http(&self, sent: &Exchange) -> Response<Vec<u8>> {
        let path = sent.path.as_str();
        if let Some((_, status)) = self.faults.http.iter().find(|(start, _)| path.starts_with(*start)) {
            return error(*status, "a simulated failure");
        }
        match (sent.method.as_str(), path.strip_prefix("/hub"), path.strip_prefix("/proxy")) {
            ("GET" | "HEAD", Some(file), _) => self.hub(file, sent.method == "HEAD"),
            ("GET", _, Some(path)) => {
                self.index.seen_at(self.now, self.options.delays.proxy_lag).answer(path, &sent.query)
            }
            ("GET", ..) if path == "/kyc/api/v1/status" => self.kyc_status(&sent.query),
            ("GET" | "HEAD", ..) => error(404, "not found"),
            _ => error(405, "method not allowed"),
        }
    }

    fn hub(&self, file: &str, head_only: bool) -> Response<Vec<u8>> {
        let checksum = file.strip_suffix(".md5").and_then(|flist| self.flists.get(flist));
        let (status, body) = match checksum {
            Some(checksum) => (200, format!("{checksum}\n").into_bytes()),
            None if self.flists.contains_key(file) => (200, FLIST.to_vec()),
            None => (404, b"Not Found".to_vec()),
        };
        let response = Response::builder().status(status).header(CONTENT_LENGTH, body.len());
        response.body(if head_only { Vec::new() } else { body }).expect("a valid response")
    }

    fn kyc_status(&self, query: &[(String, String)]) -> Response<Vec<u8>> {
        let asked = query.iter().find(|(key, _)| key == "twin_id").and_then(|(_, id)| id.parse().ok());
        let Some(id) = asked else { return error(400, "either client_id or twin_id must be provided") };
        let (twin, status) = match (self.chain.twin(id), self.kyc) {
            (_, Kyc::Down) => return error(503, "service unavailable"),
            (None, _) | (_, Kyc::Unknown) => return error(404, "verification not found"),
            (Some(twin), Kyc::Verified) => (twin, "VERIFIED"),
            (Some(twin), Kyc::Pending) => (twin, "PENDING"),
            (Some(twin), Kyc::Rejected) => (twin, "REJECTED"),
        };
        let (client, is_final) = (super::chain::address(&twin.account), self.kyc != Kyc::Pending);
        json_response(200, json!({"result": {"final": is_final, "clientId": client, "status": status}}))
    }
}

pub(super) fn json_response(status: u16, body: Value) -> Response<Vec<u8>> {
    kit::json_response(Response::builder().status(status), body)
}

pub(super) fn error(status: u16, message: &str) -> Response<Vec<u8>> {
    json_response(status, json!({"error": message}))
}
