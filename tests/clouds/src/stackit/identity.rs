//! The token service: signed assertions in, short-lived bearer tokens out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Method, Request, Response};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::keys::{AUDIENCE, ISSUER, SUBJECT, ServiceKey};
use super::{json_response, random_uuid};
use crate::kit::lock;

const GRANT: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const CLOCK_TOLERANCE_SECONDS: i64 = 60;

/// One service account. Clones share it. Tokens age by tokio's time.
#[derive(Clone)]
pub struct Identity {
    born: Instant,
    state: Arc<Mutex<State>>,
}

struct State {
    keys: Vec<ServiceKey>,
    revoked: BTreeSet<String>,
    used_ids: BTreeSet<String>,
    tokens: BTreeMap<String, Token>,
    /// Each works once.
    refresh_tokens: BTreeMap<String, Token>,
    token_life: Duration,
}

struct Token {
    kid: String,
    /// `None` once it was ended early.
    until: Option<Instant>,
}

impl Default for Identity {
    fn default() -> Self {
        Self::new()
    }
}

impl Identity {
    pub fn new() -> Self {
        let state = State {
            keys: vec![ServiceKey::new(1)],
            revoked: BTreeSet::new(),
            used_ids: BTreeSet::new(),
            tokens: BTreeMap::new(),
            refresh_tokens: BTreeMap::new(),
            token_life: Duration::from_secs(3600),
        };
        Self { born: Instant::now(), state: Arc::new(Mutex::new(state)) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The first key.
    pub fn key(&self) -> ServiceKey {
        self.state().keys[0].clone()
    }

    pub fn add_key(&self) -> ServiceKey {
        let mut state = self.state();
        let key = ServiceKey::new(state.keys.len() + 1);
        state.keys.push(key.clone());
        key
    }

    /// Its tokens end with it.
    pub fn revoke_key(&self, key: &ServiceKey) {
        self.state().revoked.insert(key.kid().to_owned());
    }

    /// With the first key.
    pub fn account_json(&self, endpoint: &str) -> String {
        self.key().account_json(endpoint)
    }

    /// For tokens issued from now on.
    pub fn set_token_life(&self, life: Duration) {
        self.state().token_life = life;
    }

    /// Ends all tokens sooner than their holders were told.
    pub fn expire_tokens(&self) {
        self.state().tokens.values_mut().for_each(|token| token.until = None);
    }

    pub fn tokens_issued(&self) -> usize {
        self.state().tokens.len()
    }

    /// Every access token issued so far.
    pub fn secrets(&self) -> Vec<String> {
        self.state().tokens.keys().cloned().collect()
    }

    /// A token of the first key, without the key flow.
    pub fn issue_token(&self) -> String {
        let kid = self.key().kid().to_owned();
        self.state().issue(kid)
    }

    /// Answers a request to the token URL, whatever its path.
    pub fn handle(&self, request: &Request<Vec<u8>>) -> Response<Vec<u8>> {
        let mut state = self.state();
        match form_of(request).and_then(|form| state.grant(&form, self.born.elapsed())) {
            Ok(kid) => {
                let (refresh_token, token) = state.mint(kid.clone());
                state.refresh_tokens.insert(refresh_token.clone(), token);
                let reply = json!({
                    "access_token": state.issue(kid),
                    "refresh_token": refresh_token,
                    "token_type": "Bearer",
                    "expires_in": state.token_life.as_secs(),
                    "scope": "",
                });
                json_response(200, reply)
            }
            Err((code, message)) => {
                let status = if code == 400 { "Bad Request" } else { "Forbidden" };
                json_response(code, json!({"error": {"code": code, "status": status, "message": message}}))
            }
        }
    }

    /// Checks the bearer token of a request to another service. The error is the reply to send.
    #[allow(clippy::result_large_err)]
    pub fn authorize(&self, request: &Request<Vec<u8>>) -> Result<(), Response<Vec<u8>>> {
        let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let state = self.state();
        let token = header.and_then(|value| state.tokens.get(value.strip_prefix("Bearer ")?));
        if token.is_some_and(|token| state.is_live(token)) {
            return Ok(());
        }
        Err(json_response(401, json!({"status": 401, "message": "Unauthenticated token"})))
    }
}

type Refusal = (u16, String);

fn require(holds: bool, status: u16, message: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err((status, message.to_owned())) }
}

fn form_of(request: &Request<Vec<u8>>) -> Result<BTreeMap<String, String>, Refusal> {
    let kind = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let is_form = kind.is_some_and(|kind| kind.starts_with("application/x-www-form-urlencoded"));
    require(request.method() == Method::POST && is_form, 400, "expected the POST of a form")?;
    Ok(url::form_urlencoded::parse(request.body()).into_owned().collect())
}

impl State {
    fn is_live(&self, token: &Token) -> bool {
        token.until.is_some_and(|until| Instant::now() < until) && !self.revoked.contains(&token.kid)
    }

    /// Gives the id of the key that the form proves.
    fn grant(&mut self, form: &BTreeMap<String, String>, age: Duration) -> Result<String, Refusal> {
        let field = |name: &str| form.get(name).map_or("", String::as_str);
        match field("grant_type") {
            GRANT => self.verify(field("assertion"), age),
            "refresh_token" => {
                let token = self.refresh_tokens.remove(field("refresh_token"));
                let live = token.filter(|token| self.is_live(token));
                live.map(|token| token.kid).ok_or((400, "invalid refresh token".into()))
            }
            _ => Err((400, "unsupported grant_type".into())),
        }
    }

    /// A client's clock may have run ahead with paused time, by `age`.
    fn verify(&mut self, assertion: &str, age: Duration) -> Result<String, Refusal> {
        let malformed = || (400, "the assertion is no JWT".to_owned());
        let bytes = |part: &str| URL_SAFE_NO_PAD.decode(part).map_err(|_| malformed());
        let object = |part: &str| serde_json::from_slice::<Value>(&bytes(part)?).map_err(|_| malformed());
        let (signed, signature) = assertion.rsplit_once('.').ok_or_else(malformed)?;
        let (header, claims) = signed.split_once('.').ok_or_else(malformed)?;
        let (header, claims) = (object(header)?, object(claims)?);
        require(header["alg"] == "RS512", 400, "the algorithm must be RS512")?;

        let kid = header["kid"].as_str().unwrap_or_default();
        let key = self.keys.iter().find(|key| key.kid() == kid && !self.revoked.contains(kid));
        let key = key.ok_or_else(|| (403, format!("Key with kid {kid} was not found")))?;
        require(key.has_signed(signed.as_bytes(), &bytes(signature)?), 403, "JWT signature does not match")?;
        for (claim, expected) in [("iss", ISSUER), ("sub", SUBJECT), ("aud", AUDIENCE)] {
            require(claims[claim] == expected, 400, &format!("the claim {claim} does not match the key"))?;
        }

        let now = Timestamp::now().as_second();
        let latest = now + age.as_secs() as i64 + CLOCK_TOLERANCE_SECONDS;
        require(
            claims["exp"].as_i64().is_some_and(|end| end > now),
            400,
            "the claim exp is missing or past",
        )?;
        let began = claims["iat"].as_i64().is_some_and(|start| start <= latest);
        require(began, 400, "the claim iat is missing or in the future")?;
        let is_new = claims["jti"].as_str().is_some_and(|id| self.used_ids.insert(id.to_owned()));
        require(is_new, 400, "the claim jti is missing or was used before")?;
        Ok(kid.to_owned())
    }

    fn issue(&mut self, kid: String) -> String {
        let (text, token) = self.mint(kid);
        self.tokens.insert(text.clone(), token);
        text
    }

    /// Shaped as a JWT, because STACKIT's SDKs read its `exp`.
    fn mint(&self, kid: String) -> (String, Token) {
        let end = (Timestamp::now() + self.token_life).as_second();
        let claims = json!({"sub": SUBJECT, "email": ISSUER, "exp": end, "jti": random_uuid()});
        let parts = [json!({"alg": "RS512", "typ": "JWT"}).to_string(), claims.to_string(), random_uuid()];
        let text = parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
        (text, Token { kid, until: Some(Instant::now() + self.token_life) })
    }
}
