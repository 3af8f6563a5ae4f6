//! The token that opens a connection to the relay. Whoever holds it can take that connection over.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use keelyard_tfchain::Identity;
use serde_json::json;

/// A fixed label: the signature is the account's own.
const HEADER: &str = r#"{"alg":"RS512","typ":"JWT"}"#;

/// Times are in Unix seconds.
pub fn token(identity: &Identity, twin_id: u32, sid: &str, issued: u64, expires: u64) -> String {
    let claims = json!({ "sub": twin_id, "iat": issued, "exp": expires, "sid": sid }).to_string();
    let signed = format!("{}.{}", URL_SAFE_NO_PAD.encode(HEADER), URL_SAFE_NO_PAD.encode(claims));
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(identity.sign_typed(signed.as_bytes())))
}
