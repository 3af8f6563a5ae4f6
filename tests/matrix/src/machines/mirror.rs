//! The release mirror.

use keelyard_model::{Error, ErrorCode, Result};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{MIRROR, State};

pub const CHANNELS: [(&str, &str); 6] = [
    ("stable", "v1.34.3+k3s1"),
    ("latest", "v1.36.0+k3s1"),
    ("testing", "v1.37.0-rc1+k3s1"),
    ("v1.33", "v1.33.7+k3s3"),
    ("v1.34", "v1.34.3+k3s1"),
    ("v1.35", "v1.35.1+k3s1"),
];

pub fn checksum(url: &str) -> String {
    hex::encode(Sha256::digest(url))
}

impl State {
    pub(super) fn fetch(&mut self, url: &str) -> Result<Option<String>> {
        self.fetches += 1;
        let path = url.strip_prefix(MIRROR).unwrap_or_else(|| panic!("{url} is not at the mirror"));
        if self.channels.is_empty() {
            return Err(Error::new(ErrorCode::Unavailable, "The mirror is down.", "Wait."));
        }
        if path == "/v1-release/channels" {
            let channels = self.channels.iter().map(|(id, latest)| json!({"id": id, "latest": latest}));
            return Ok(Some(
                json!({"data": Vec::from_iter(channels.chain([json!({"id": "v1.99"})]))}).to_string(),
            ));
        }
        let (folder, list) = url.rsplit_once('/').unwrap();
        let program = if list == "sha256sum-amd64.txt" { "k3s" } else { "k3s-arm64" };
        let line = |file: &str| format!("{}  {file}\n", checksum(&format!("{folder}/{file}")));
        Ok((!folder.contains(".99")).then(|| line("k3s-airgap-images.tar") + &line(program)))
    }
}
