//! Alibaba Cloud's request signature V3, ACS3-HMAC-SHA256.

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;

const ALGORITHM: &str = "ACS3-HMAC-SHA256";

/// A request as it is signed. Nothing in it is encoded yet.
pub struct Signable<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub query: &'a [(&'a str, &'a str)],
    /// Only `host`, `content-type` and those that start with `x-acs-` count.
    pub headers: &'a [(&'a str, &'a str)],
    pub body_hash: &'a str,
}

impl Signable<'_> {
    /// The value of the `Authorization` header.
    pub fn authorization(&self, key_id: &str, secret: &str) -> String {
        let names = Vec::from_iter(self.signed_headers().into_keys()).join(";");
        let text = format!("{ALGORITHM}\n{}", hash(self.canonical().as_bytes()));
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), text.as_bytes());
        format!("{ALGORITHM} Credential={key_id},SignedHeaders={names},Signature={}", hex::encode(signature))
    }

    pub fn canonical(&self) -> String {
        let signed = self.signed_headers();
        let lines: String =
            signed.iter().map(|(name, values)| format!("{name}:{}\n", values.join(","))).collect();
        let names = Vec::from_iter(signed.into_keys()).join(";");
        [self.method, &self.encoded_path(), &self.encoded_query(), &lines, &names, self.body_hash].join("\n")
    }

    /// The path and query to send, which must be the very ones that were signed.
    pub fn target(&self) -> String {
        let separator = if self.query.is_empty() { "" } else { "?" };
        format!("{}{separator}{}", self.encoded_path(), self.encoded_query())
    }

    fn encoded_path(&self) -> String {
        Vec::from_iter(self.path.split('/').map(encode)).join("/")
    }

    fn encoded_query(&self) -> String {
        let mut pairs = self.query.to_vec();
        pairs.sort_unstable();
        Vec::from_iter(pairs.iter().map(|(name, value)| format!("{}={}", encode(name), encode(value))))
            .join("&")
    }

    fn signed_headers(&self) -> BTreeMap<String, Vec<&str>> {
        let mut signed = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in self.headers {
            signed.entry(name.to_lowercase()).or_default().push(value.trim());
        }
        signed.retain(|name, _| name == "host" || name == "content-type" || name.starts_with("x-acs-"));
        signed.values_mut().for_each(|values| values.sort_unstable());
        signed
    }
}

/// SHA-256, in lower-case hexadecimal.
pub fn hash(bytes: &[u8]) -> String {
    hex::encode(digest(&SHA256, bytes))
}

pub(crate) fn encode(text: &str) -> String {
    let one = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(one).collect()
}
