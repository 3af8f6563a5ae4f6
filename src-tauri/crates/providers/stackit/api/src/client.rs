//! Requests to STACKIT's services, signed in and retried within bounds.

use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use http::Method;
use keelyard_model::{Error, Result, Secret};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::cache::Keyed;
use keelyard_provider_kit::retry::{Failure, Retries};
use keelyard_provider_kit::{Https, Transport, rest};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::account::Account;
use crate::refusal::{Refusal, reason};
use crate::token::Session;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Iaas,
    Ske,
    LoadBalancer,
    Enablement,
}

impl Service {
    fn name(self) -> &'static str {
        match self {
            Self::Iaas => "iaas",
            Self::Ske => "ske",
            Self::LoadBalancer => "load-balancer",
            Self::Enablement => "service-enablement",
        }
    }
}

/// Keeps each key's access token between calls.
pub struct Client {
    transport: Arc<dyn Transport>,
    /// By a hash of the key and the endpoint.
    sessions: Keyed<Session>,
}

impl Default for Client {
    fn default() -> Self {
        Self::with_transport(Arc::new(Https::new("STACKIT")))
    }
}

impl Client {
    pub fn with_transport(transport: Arc<dyn Transport>) -> Self {
        Self { transport, sessions: Keyed::default() }
    }

    pub fn api(&self, fields: Option<&AccountFields>) -> Result<Api> {
        let account = Account::of(fields)?;
        let parts = [
            Some(account.key.expose()),
            account.private_key.as_ref().map(Secret::expose),
            account.endpoint.as_deref(),
        ];
        let session =
            self.sessions.of(digest(&SHA256, parts.map(Option::unwrap_or_default).join("\0").as_bytes()));
        Ok(Api { transport: self.transport.clone(), session, account })
    }
}

pub struct Api {
    transport: Arc<dyn Transport>,
    session: Arc<Session>,
    pub account: Account,
}

/// A path that starts with `~` starts at the account's project and region. Its parts must be safe in a
/// URL. `doing` completes "STACKIT could not …".
impl Api {
    pub async fn get<T: DeserializeOwned>(&self, service: Service, doing: &str, path: &str) -> Result<T> {
        Self::read(&self.call(service, doing, Method::GET, path, &Value::Null).await?)
    }

    /// `None` only where the service itself says that there is no such thing.
    pub async fn find<T: DeserializeOwned>(
        &self,
        service: Service,
        doing: &str,
        path: &str,
    ) -> Result<Option<T>> {
        match self.call(service, doing, Method::GET, path, &Value::Null).await {
            Err(refusal) if refusal.is_not_found() => Ok(None),
            reply => Self::read(&reply?).map(Some),
        }
    }

    /// The parser's own message is left out: a reply may hold a kubeconfig.
    pub fn read<T: DeserializeOwned>(reply: &Value) -> Result<T> {
        T::deserialize(reply).map_err(|_| unexpected())
    }

    /// A write is repeated only if it is known to have had no effect. Otherwise its step looks first.
    pub async fn call(
        &self,
        service: Service,
        doing: &str,
        method: Method,
        path: &str,
        body: &Value,
    ) -> Result<Value, Refusal> {
        self.attempt(service, doing, (method, path, body), true).await
    }

    /// As `call`, but never waits to repeat it: for a write that is safe only right after a look.
    pub async fn call_once(
        &self,
        service: Service,
        doing: &str,
        method: Method,
        path: &str,
        body: &Value,
    ) -> Result<Value, Refusal> {
        self.attempt(service, doing, (method, path, body), false).await
    }

    async fn attempt(
        &self,
        service: Service,
        doing: &str,
        (method, path, body): (Method, &str, &Value),
        may_repeat: bool,
    ) -> Result<Value, Refusal> {
        let (mut retries, mut rejected) = (Retries::default(), None);
        loop {
            let (refusal, was_sent) =
                match self.session.token(&*self.transport, &self.account, rejected.as_ref()).await {
                    Err(error) => (error.into(), false),
                    Ok(token) => match self.send(service, doing, (&method, path, body), &token).await {
                        Err(refusal) if refusal.status == Some(401) && rejected.is_none() => {
                            rejected = Some(token);
                            continue;
                        }
                        Err(refusal) => (refusal, true),
                        reply => return reply,
                    },
                };
            let failure = match &refusal {
                Refusal { error, .. } if !may_repeat || !error.is_transient() => Failure::Final,
                Refusal { status: Some(429), .. } => Failure::TurnedAway,
                _ if method == Method::GET || !was_sent => Failure::Harmless,
                _ => Failure::Final,
            };
            if !retries.allow(failure).await {
                return Err(refusal);
            }
        }
    }

    fn url(&self, service: Service, path: &str) -> String {
        let Account { project, region, endpoint, .. } = &self.account;
        let base = match endpoint {
            Some(endpoint) => format!("{endpoint}/{}", service.name()),
            None => format!("https://{}.api.stackit.cloud", service.name()),
        };
        match path.strip_prefix('~') {
            Some(rest) => format!("{base}/v2/projects/{project}/regions/{region}{rest}"),
            None => base + path,
        }
    }

    async fn send(
        &self,
        service: Service,
        doing: &str,
        (method, path, body): (&Method, &str, &Value),
        token: &Secret,
    ) -> Result<Value, Refusal> {
        let bearer = rest::bearer(token).ok_or_else(unexpected)?;
        let reply =
            self.transport.send(rest::request(method, &self.url(service, path), bearer, body)?).await?;
        if !reply.status().is_success() {
            let said = reason(&String::from_utf8_lossy(reply.body()).replace(token.expose(), "[token]"));
            let trace = reply.headers().get("x-trace-id").and_then(|id| id.to_str().ok());
            return Err(Refusal::new(doing, reply.status().as_u16(), &said, trace));
        }
        Ok(rest::reply(reply.body().trim_ascii()).ok_or_else(unexpected)?)
    }
}

pub(crate) fn unexpected() -> Error {
    rest::unexpected("STACKIT")
}
