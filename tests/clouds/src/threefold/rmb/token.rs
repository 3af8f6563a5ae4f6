//! The JWT with which a twin connects.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Address, verify_typed};
use crate::threefold::chain::AccountId;

#[derive(Deserialize)]
struct Header {
    alg: String,
}

#[derive(Deserialize)]
struct Claims {
    sub: u32,
    #[serde(rename = "iat")]
    _issued: u64,
    exp: u64,
    sid: Option<String>,
}

/// Returns the address that the token's holder may send from.
pub fn verify_token(
    token: &str,
    unix_now: u64,
    account_of: impl Fn(u32) -> Option<AccountId>,
) -> Result<Address, String> {
    let malformed = || "invalid jwt: malformed token".to_owned();
    let (signed, signature) = token.rsplit_once('.').ok_or_else(malformed)?;
    let (header, claims) = signed.split_once('.').ok_or_else(malformed)?;
    decode::<Header>(header).filter(|header| header.alg == "RS512").ok_or_else(malformed)?;
    let claims: Claims = decode(claims).ok_or_else(malformed)?;
    if unix_now > claims.exp {
        return Err("invalid jwt: token has expired".to_owned());
    }
    let account = account_of(claims.sub).ok_or_else(|| format!("twin not found {}", claims.sub))?;
    let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).map_err(|_| malformed())?;
    if !verify_typed(&account, signed.as_bytes(), &signature) {
        return Err("invalid jwt: invalid signature".to_owned());
    }
    Ok(Address { twin: claims.sub, connection: claims.sid })
}

fn decode<T: DeserializeOwned>(part: &str) -> Option<T> {
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(part).ok()?).ok()
}
