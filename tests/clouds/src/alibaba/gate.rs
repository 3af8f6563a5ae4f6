//! What the gateway checks before a request reaches a product.

use std::collections::HashSet;

use http::Request;
use jiff::{SignedDuration, Timestamp};

use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure};
use super::keys::Key;
use super::signature::{ALGORITHM, Signable};
use crate::kit::{Faults, query_pairs};

const WINDOW: SignedDuration = SignedDuration::from_mins(15);

#[derive(Default)]
pub(super) struct Gate {
    nonces: HashSet<String>,
    /// Error codes, by action.
    pub faults: Faults<String>,
}

pub(super) struct Authorization<'a> {
    pub key_id: &'a str,
    signed: Vec<&'a str>,
    signature: &'a str,
}

impl<'a> Authorization<'a> {
    pub fn of(request: &'a Request<Vec<u8>>) -> Option<Self> {
        let rest = header(request, "authorization")?.strip_prefix(ALGORITHM)?.strip_prefix(" Credential=")?;
        let (key_id, rest) = rest.split_once(",SignedHeaders=")?;
        let (signed, signature) = rest.split_once(",Signature=")?;
        Some(Self { key_id, signed: signed.split(';').collect(), signature })
    }
}

pub(super) fn header<'a>(request: &'a Request<Vec<u8>>, name: &str) -> Option<&'a str> {
    request.headers().get(name).and_then(|value| value.to_str().ok())
}

impl Gate {
    pub fn admit(&mut self, cloud: &Cloud, request: &Request<Vec<u8>>) -> Result<()> {
        let required = |name| header(request, name).ok_or_else(|| ApiError::missing(name));
        let authorization = Authorization::of(request).ok_or_else(incomplete)?;
        let key = cloud.keys.iter().find(|key| key.credentials.id == authorization.key_id);
        let unknown = || ApiError::new("InvalidAccessKeyId.NotFound", "Specified access key is not found.");
        let key = key.ok_or_else(unknown)?;
        check_date(cloud, required("x-acs-date")?)?;
        check_token(cloud, key, header(request, "x-acs-security-token"))?;
        let body_hash = required("x-acs-content-sha256")?;
        let is_whole = body_hash == Signable::hash(request.body());
        ensure(is_whole, "SignatureDoesNotMatch", "x-acs-content-sha256 is not the hash of the body.")?;
        check_signature(request, &authorization, body_hash, &key.credentials.secret)?;
        let is_fresh = self.nonces.insert(required("x-acs-signature-nonce")?.to_owned());
        ensure(is_fresh, "SignatureNonceUsed", "Specified signature nonce was used already.")?;
        let fault = self.faults.strike(required("x-acs-action")?);
        fault
            .map_or(Ok(()), |code| Err(ApiError::new(&code, "The request was refused by a simulated fault.")))
    }
}

fn incomplete() -> ApiError {
    ApiError::new("IncompleteSignature", "The request signature does not conform to Aliyun standards.")
}

fn check_date(cloud: &Cloud, text: &str) -> Result<()> {
    let date = text.parse::<Timestamp>().ok().filter(|_| text.len() == 20 && text.ends_with('Z'));
    let date = date.ok_or_else(|| ApiError::new("IllegalTimestamp", "x-acs-date is not well formatted."))?;
    // In paused time a client's wall clock stands still while the simulator's runs, so either will do.
    let clocks = [cloud.clock(cloud.now), Timestamp::now() + cloud.clock_offset];
    let is_near = clocks.iter().any(|clock| clock.duration_since(date).abs() <= WINDOW);
    ensure(is_near, "InvalidTimeStamp.Expired", "Specified time stamp or date value is expired.")
}

fn check_token(cloud: &Cloud, key: &Key, token: Option<&str>) -> Result<()> {
    let matches = token == key.credentials.token.as_deref();
    let mismatch = "Specified SecurityToken mismatch with the AccessKey.";
    ensure(matches, "InvalidSecurityToken.MismatchWithAccessKey", mismatch)?;
    let is_alive = key.session.as_ref().is_none_or(|session| cloud.now < session.ends);
    ensure(is_alive, "InvalidSecurityToken.Expired", "Specified SecurityToken is expired.")
}

fn check_signature(
    request: &Request<Vec<u8>>,
    authorization: &Authorization,
    body_hash: &str,
    secret: &str,
) -> Result<()> {
    let mut headers: Vec<_> = (request.headers().iter())
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
        .collect();
    if header(request, "host").is_none() {
        headers.push(("host".into(), request.uri().authority().ok_or_else(incomplete)?.to_string()));
    }
    let is_signed = |name: &str| authorization.signed.contains(&name);
    let must_be = |name: &str| name == "host" || name == "content-type" || name.starts_with("x-acs-");
    if headers.iter().any(|(name, _)| must_be(name) && !is_signed(name)) || !authorization.signed.is_sorted()
    {
        return Err(incomplete());
    }
    headers.retain(|(name, _)| is_signed(name));
    let (path, query) = (decoded(request.uri().path()), query_pairs(request.uri()));
    let method = request.method().as_str();
    let signable = Signable { method, path: &path, query: &query, headers: &headers, body_hash };
    if signable.signature(secret) == authorization.signature {
        return Ok(());
    }
    // As the real gateway does, this echoes the signed headers, a security token among them.
    let message = "Specified signature does not match our calculation. server CanonicalRequest is";
    Err(ApiError::new("SignatureDoesNotMatch", format!("{message} [{}]", signable.canonical())))
}

fn decoded(path: &str) -> String {
    let as_form = path.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    url::form_urlencoded::parse(as_form.as_bytes()).map(|(text, _)| text).collect()
}
