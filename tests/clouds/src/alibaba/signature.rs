//! ACS3-HMAC-SHA256.

use aws_lc_rs::{digest, hmac};

pub(super) const ALGORITHM: &str = "ACS3-HMAC-SHA256";

/// The parts of a request that a signature covers, none of them encoded.
#[derive(Clone, Copy, Debug)]
pub struct Signable<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub query: &'a [(String, String)],
    /// The signed ones, with names in lower case. A name may repeat.
    pub headers: &'a [(String, String)],
    pub body_hash: &'a str,
}

impl Signable<'_> {
    /// The value of `x-acs-content-sha256` for a body.
    pub fn hash(bytes: &[u8]) -> String {
        hex(digest::digest(&digest::SHA256, bytes).as_ref())
    }

    pub fn signature(&self, secret: &str) -> String {
        let text = format!("{ALGORITHM}\n{}", Self::hash(self.canonical().as_bytes()));
        hex(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), text.as_bytes()).as_ref())
    }

    pub(super) fn canonical(&self) -> String {
        let path: Vec<_> = self.path.split('/').map(encode).collect();
        let mut query = self.query.to_vec();
        query.sort();
        let query: Vec<_> = query.iter().map(|(name, value)| encode(name) + "=" + &encode(value)).collect();
        let mut headers: Vec<_> = self.headers.iter().map(|(name, value)| (&**name, value.trim())).collect();
        headers.sort_unstable();
        let (mut lines, mut names) = (String::new(), Vec::new());
        for same in headers.chunk_by(|one, other| one.0 == other.0) {
            let values: Vec<_> = same.iter().map(|(_, value)| *value).collect();
            lines += &format!("{}:{}\n", same[0].0, values.join(","));
            names.push(same[0].0);
        }
        [self.method, &path.join("/"), &query.join("&"), &lines, &names.join(";"), self.body_hash].join("\n")
    }
}

fn encode(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.' | b'~' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(spell).collect()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |text, byte| text + &format!("{byte:02x}"))
}
