//! Requests to Alibaba Cloud's products, signed and retried within bounds.

pub mod refusal;
mod session;

use std::sync::Arc;

use http::{Method, Request, header};
use keelyard_model::{Error, ErrorCode, Result, Secret};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::cache::Keyed;
use keelyard_provider_kit::retry::{Failure, Retries};
use keelyard_provider_kit::{Transport, rest};
pub use refusal::Refusal;
use serde::de::DeserializeOwned;
use serde_json::Value;
use session::Session;

use crate::account::{Account, Key, is_region};
use crate::signing::{Signable, encode, hash};

#[derive(Clone, Copy)]
pub enum Product {
    Ack,
    Ecs,
    Vpc,
    Sts,
    Ros,
}

impl Product {
    /// Its name in a host, and its API's version.
    fn address(self) -> (&'static str, &'static str) {
        match self {
            Self::Ack => ("cs", "2015-12-15"),
            Self::Ecs => ("ecs", "2014-05-26"),
            Self::Vpc => ("vpc", "2016-04-28"),
            Self::Sts => ("sts", "2015-04-01"),
            Self::Ros => ("ros", "2019-09-10"),
        }
    }
}

pub struct Call<'a> {
    product: Product,
    action: &'a str,
    method: Method,
    path: String,
    query: &'a [(&'a str, &'a str)],
    body: Value,
}

impl<'a> Call<'a> {
    pub fn rpc(product: Product, action: &'a str, query: &'a [(&'a str, &'a str)]) -> Self {
        Self { product, action, method: Method::POST, path: "/".into(), query, body: Value::Null }
    }

    pub fn ack(action: &'a str, method: Method, path: impl Into<String>) -> Self {
        Self { product: Product::Ack, action, method, path: path.into(), query: &[], body: Value::Null }
    }

    pub fn query(self, query: &'a [(&'a str, &'a str)]) -> Self {
        Self { query, ..self }
    }

    pub fn body(self, body: Value) -> Self {
        Self { body, ..self }
    }

    fn is_harmless(&self) -> bool {
        ["Describe", "Get", "Check", "Assume"].iter().any(|verb| self.action.starts_with(verb))
    }
}

pub struct Client {
    transport: Arc<dyn Transport>,
    /// By `Api::identity`.
    sessions: Keyed<Session>,
}

impl Client {
    pub fn new(transport: Arc<dyn Transport>) -> Self {
        Self { transport, sessions: Keyed::default() }
    }

    /// For the account's own region.
    pub fn api(&self, fields: Option<&AccountFields>) -> Result<Api> {
        let account = Account::of(fields)?;
        let values = fields.into_iter().flatten().flat_map(|(key, value)| [key.as_str(), value.expose()]);
        let identity = hash(Vec::from_iter(values).join("\0").as_bytes());
        let session = self.sessions.of(&identity);
        Ok(Api {
            transport: self.transport.clone(),
            session,
            region: account.region.clone(),
            account,
            identity,
        })
    }
}

#[derive(Clone)]
pub struct Api {
    transport: Arc<dyn Transport>,
    session: Arc<Session>,
    account: Account,
    pub region: String,
    /// A hash of the account's fields.
    pub identity: String,
}

impl Api {
    /// Stays where it is if that is no region's id, as when it is empty.
    pub fn in_region(&self, region: &str) -> Self {
        Self { region: if is_region(region) { region.into() } else { self.region.clone() }, ..self.clone() }
    }

    /// The id of the Alibaba Cloud account that the key belongs to.
    pub async fn owner(&self) -> Result<String> {
        let reply = self.call(Call::rpc(Product::Sts, "GetCallerIdentity", &[])).await?;
        reply["AccountId"].as_str().map(Into::into).ok_or_else(unexpected)
    }

    pub async fn get<T: DeserializeOwned>(&self, call: Call<'_>) -> Result<T> {
        read(self.call(call).await?)
    }

    /// `None` only where the product itself says that there is no such thing.
    pub async fn find(&self, call: Call<'_>) -> Result<Option<Value>, Refusal> {
        match self.call(call).await {
            Err(refusal) if refusal.is_gone() => Ok(None),
            reply => reply.map(Some),
        }
    }

    pub async fn call(&self, call: Call<'_>) -> Result<Value, Refusal> {
        match self.persist(&call, &self.key().await?).await {
            // A role's key can run out early by our clock, which stops while the computer sleeps.
            Err(refusal) if self.account.role.is_some() && refusal.error.code == ErrorCode::Unauthorized => {
                self.session.drop_role_key().await;
                self.persist(&call, &self.key().await?).await
            }
            reply => reply,
        }
    }

    /// A write is repeated only if it is known to have had no effect. Otherwise its step looks first.
    async fn persist(&self, call: &Call<'_>, key: &Key) -> Result<Value, Refusal> {
        let (mut retries, mut has_set_clock) = (Retries::default(), false);
        loop {
            let refusal = match self.send(call, key).await {
                Ok(reply) => return Ok(reply),
                Err(refusal) => refusal,
            };
            if refusal.is_about_the_clock() && !has_set_clock {
                has_set_clock = true;
                continue;
            }
            let failure = match refusal.error.is_transient() {
                true if refusal.had_no_effect || refusal.is_throttling() => Failure::TurnedAway,
                true if call.is_harmless() => Failure::Harmless,
                _ => Failure::Final,
            };
            if !retries.allow(failure).await {
                return Err(refusal);
            }
        }
    }

    async fn send(&self, call: &Call<'_>, key: &Key) -> Result<Value, Refusal> {
        let reply = self.transport.send(self.signed(call, key)?).await?;
        if reply.status().is_success() {
            return Ok(serde_json::from_slice(reply.body()).map_err(|_| unexpected())?);
        }
        let secrets = [Some(&key.secret), key.token.as_ref()].into_iter().flatten().map(Secret::expose);
        let hide = |said: &str| {
            let forms = secrets.clone().flat_map(|secret| [secret.to_owned(), encode(secret)]);
            forms.fold(said.to_owned(), |said, form| said.replace(&form, "[hidden]"))
        };
        let refusal = Refusal::new(call.action, reply.status().as_u16(), reply.body(), hide);
        if refusal.is_about_the_clock() {
            self.session.set_clock_by(reply.headers());
        }
        Err(refusal)
    }

    fn signed(&self, call: &Call<'_>, key: &Key) -> Result<Request<Vec<u8>>> {
        let (product, version) = call.product.address();
        let base = match (&self.account.endpoint, call.product) {
            (Some(endpoint), _) => endpoint.clone(),
            (None, Product::Ros) => format!("https://{product}.aliyuncs.com"),
            (None, _) => format!("https://{product}.{}.aliyuncs.com", self.region),
        };
        let (scheme, rest) = base.split_once("://").unwrap_or_default();
        let (host, prefix) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let body = if call.body.is_null() { Vec::new() } else { call.body.to_string().into_bytes() };
        let (body_hash, date, nonce) = (hash(&body), self.session.date(), uuid::Uuid::new_v4().to_string());
        let mut headers = vec![
            ("host", host),
            ("accept", "application/json"),
            ("user-agent", rest::USER_AGENT),
            ("x-acs-action", call.action),
            ("x-acs-version", version),
            ("x-acs-date", &date),
            ("x-acs-signature-nonce", &nonce),
            ("x-acs-content-sha256", &body_hash),
        ];
        headers.extend((!body.is_empty()).then_some(("content-type", "application/json; charset=utf-8")));
        if let Some(token) = &key.token {
            headers
                .extend([("x-acs-accesskey-id", key.id.as_str()), ("x-acs-security-token", token.expose())]);
        }
        let (method, path) = (call.method.as_str(), &format!("{prefix}{}", call.path));
        let signable = Signable { method, path, query: call.query, headers: &headers, body_hash: &body_hash };
        let request = Request::builder()
            .method(method)
            .uri(format!("{scheme}://{host}{}", signable.target()))
            .header(header::AUTHORIZATION, signable.authorization(&key.id, key.secret.expose()));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut request = request.body(body).map_err(Error::internal)?;
        request.headers_mut().values_mut().for_each(|value| value.set_sensitive(true));
        Ok(request)
    }
}

/// A null counts as missing. The parser's own message is left out: a reply may hold a kubeconfig.
pub fn read<T: DeserializeOwned>(mut reply: Value) -> Result<T> {
    drop_nulls(&mut reply);
    serde_json::from_value(reply).map_err(|_| unexpected())
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

pub fn unexpected() -> Error {
    rest::unexpected("Alibaba Cloud")
}
