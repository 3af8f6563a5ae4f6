//! Authenticated requests to one cluster.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode};
use keelyard_model::{Error, ErrorCode, Result, Timestamp};
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use crate::auth::summary;
use crate::net::{Budget, Transport, secret_header};
use crate::schema::Impersonation;
use crate::{Credential, CredentialSource, Interaction, Kubeconfig, Response, Stream, address};

const READ_DEADLINE: Duration = Duration::from_secs(10);
/// Admission webhooks may hold a write for 30 seconds.
const WRITE_DEADLINE: Duration = Duration::from_secs(35);
const MAX_RETRIES_WHEN_BUSY: usize = 2;

/// Keeps its credential until that expires. When the server rejects it, asks for another and tries
/// once more. Clones share the credential and the sockets.
#[derive(Clone)]
pub struct Connection(Arc<Shared>);

struct Shared {
    kubeconfig: Kubeconfig,
    base: String,
    impersonation: HeaderMap,
    source: Arc<dyn CredentialSource>,
    /// Locked while the source is asked, so that parallel requests cause one sign-in.
    session: Mutex<Option<Arc<Session>>>,
}

struct Session {
    credential: Credential,
    transport: Transport,
}

impl Connection {
    /// Reaches no server, and asks `source` nothing, until the first request.
    pub fn new(kubeconfig: &Kubeconfig, source: Arc<dyn CredentialSource>) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            base: address::base(&address::server(&kubeconfig.cluster.server, "https")?),
            impersonation: impersonation_headers(&kubeconfig.user.impersonation)?,
            kubeconfig: kubeconfig.clone(),
            source,
            session: Mutex::default(),
        })))
    }

    /// Signs in by itself, in the background, and keeps the credential in memory only.
    pub fn direct(kubeconfig: &Kubeconfig) -> Result<Self> {
        Self::new(kubeconfig, Arc::new(InMemory { kubeconfig: kubeconfig.clone(), last: Mutex::default() }))
    }

    pub fn namespace(&self) -> &str {
        self.0.kubeconfig.namespace.as_deref().unwrap_or("default")
    }

    pub fn kubeconfig(&self) -> &Kubeconfig {
        &self.0.kubeconfig
    }

    /// Of the certificate that the server last showed. Unknown before a request, and during a sign-in.
    pub fn certificate_validity(&self) -> Option<Range<Timestamp>> {
        self.0.session.try_lock().ok()?.as_ref()?.transport.certificate_validity()
    }

    /// The URI is a path and query. Waits for the headers 10 seconds for a GET and 35 otherwise, not
    /// counting any sign-in. An answer that is not a success becomes an error.
    pub async fn send(&self, request: Request<Vec<u8>>) -> Result<Response> {
        let response = self.send_any(request).await?;
        if response.status().is_success() { Ok(response) } else { Err(response.into_error().await) }
    }

    /// As `send`, but the only status that becomes an error is 401.
    pub async fn send_any(&self, request: Request<Vec<u8>>) -> Result<Response> {
        let deadline = if request.method() == Method::GET { READ_DEADLINE } else { WRITE_DEADLINE };
        self.exchange(request, &mut Budget::new(deadline)).await
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        let request = Request::get(path).body(vec![]).map_err(|_| bad_path())?;
        self.send(request).await?.json().await
    }

    /// Sends a request with an `Upgrade` header, and gives the answer's headers and the socket. Waits as
    /// long as for a write, because admission webhooks see these requests too.
    pub async fn upgrade(&self, request: Request<Vec<u8>>) -> Result<(HeaderMap, Stream)> {
        let (server, mut budget) = (&self.0.kubeconfig.cluster.server, Budget::new(WRITE_DEADLINE));
        let response = self.exchange(request, &mut budget).await?;
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS => {
                Ok((response.headers().clone(), budget.spend(server, response.into_stream()).await?))
            }
            status if status.is_success() => Err(Error::new(
                ErrorCode::Unavailable,
                format!("{server} did not switch to a WebSocket."),
                "Check that any proxy or gateway in between lets WebSockets through.",
            )),
            _ => Err(response.into_error().await),
        }
    }

    pub(crate) async fn exchange(&self, request: Request<Vec<u8>>, budget: &mut Budget) -> Result<Response> {
        let server = &self.0.kubeconfig.cluster.server;
        let mut session = self.session(None).await?;
        let (mut renewed, mut retries) = (false, 0);
        loop {
            let attempt = self.address(request.clone(), &session.credential)?;
            let response = budget.spend(server, session.transport.send(attempt)).await?;
            if response.status() == StatusCode::UNAUTHORIZED {
                if !renewed {
                    renewed = true;
                    let refused = session.clone();
                    session = self.session(Some(&refused)).await?;
                    if session.credential != refused.credential {
                        continue;
                    }
                }
                return Err(rejection(&session.credential, server));
            }
            let may_retry = request.method() == Method::GET && retries < MAX_RETRIES_WHEN_BUSY;
            let Some(wait) = response.retry_after().filter(|wait| may_retry && budget.allows(*wait)) else {
                return Ok(response.hiding(session.credential.secrets()));
            };
            retries += 1;
            let pause = async {
                tokio::time::sleep(wait).await;
                Ok(())
            };
            budget.spend(server, pause).await?;
        }
    }

    async fn session(&self, refused: Option<&Arc<Session>>) -> Result<Arc<Session>> {
        let mut current = self.0.session.lock().await;
        let was_refused =
            |session: &Arc<Session>| refused.is_some_and(|refused| Arc::ptr_eq(refused, session));
        if let Some(session) = current.as_ref().filter(|it| it.credential.is_fresh() && !was_refused(it)) {
            return Ok(session.clone());
        }
        let cluster = &self.0.kubeconfig.cluster;
        let credential = if cluster.uses_tls() {
            self.0.source.credential(refused.map(|refused| &refused.credential)).await?
        } else {
            Credential::default()
        };
        // A client certificate is bound to the socket, so a new one needs new sockets.
        let transport = match current.as_ref().filter(|it| it.credential.identity == credential.identity) {
            Some(session) => session.transport.clone(),
            None => Transport::new(cluster, credential.identity.as_ref()).await?,
        };
        Ok(current.insert(Arc::new(Session { credential, transport })).clone())
    }

    fn address(&self, mut request: Request<Vec<u8>>, credential: &Credential) -> Result<Request<Vec<u8>>> {
        let path = request.uri().to_string();
        if !path.starts_with('/') {
            return Err(bad_path());
        }
        *request.uri_mut() = format!("{}{path}", self.0.base).parse().map_err(|_| bad_path())?;
        let has_body = !request.body().is_empty();
        let headers = request.headers_mut();
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static("application/json, */*"));
        if has_body {
            headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        }
        headers.extend(self.0.impersonation.clone());
        if let Some(value) = credential.authorization() {
            headers.insert(AUTHORIZATION, secret_header(&value)?);
        }
        Ok(request)
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connection").field(&self.0.base).finish()
    }
}

pub(crate) fn impersonation_headers(wanted: &Impersonation) -> Result<HeaderMap> {
    let fixed = [("user", wanted.user.as_slice()), ("uid", wanted.uid.as_slice()), ("group", &wanted.groups)];
    let extra =
        wanted.extra.iter().map(|(key, values)| (format!("extra-{}", address::escape(key)), &values[..]));
    let mut headers = HeaderMap::new();
    for (name, values) in fixed.map(|(name, values)| (name.to_owned(), values)).into_iter().chain(extra) {
        for value in values {
            let name = HeaderName::try_from(format!("impersonate-{name}")).ok();
            let header = name.zip(HeaderValue::from_bytes(value.as_bytes()).ok());
            header.and_then(|(name, value)| headers.try_append(name, value).ok()).ok_or_else(|| {
                Error::invalid(
                    "A name to impersonate has a line break or a control character, or there are too many.",
                    "Correct \"as\", \"as-uid\", \"as-groups\" or \"as-user-extra\".",
                )
            })?;
        }
    }
    Ok(headers)
}

fn bad_path() -> Error {
    Error::invalid("That is not a path of the Kubernetes API.", "Check the names in it.")
}

pub(crate) fn no_credential(server: &str) -> Error {
    let why =
        if server.starts_with("https") { "the context has none" } else { "none is sent over plain HTTP" };
    Error::new(
        ErrorCode::Unauthorized,
        format!("{server} wants a credential, and {why}."),
        "Use a kubeconfig with an https:// address and a user.",
    )
}

fn rejection(credential: &Credential, server: &str) -> Error {
    let what = match (&credential.token, &credential.identity, &credential.login) {
        (Some(_), None, _) => "token",
        (Some(_), Some(_), _) => "token and client certificate",
        (None, Some(_), _) => "client certificate",
        (None, None, Some(_)) => "user name and password",
        (None, None, None) => return no_credential(server),
    };
    let expired = summary::stated_expiry(credential).filter(|expiry| *expiry < Timestamp::now());
    let since = expired.map(|expiry| format!(", which expired on {}", summary::moment(expiry)));
    Error::new(
        ErrorCode::Unauthorized,
        format!("{server} rejected the {what}{}.", since.unwrap_or_default()),
        "Sign in again, or get a new kubeconfig: the credential may have been revoked, or be another cluster's.",
    )
}

struct InMemory {
    kubeconfig: Kubeconfig,
    /// Holds any rotated refresh token.
    last: Mutex<Option<Credential>>,
}

#[async_trait::async_trait]
impl CredentialSource for InMemory {
    async fn credential(&self, _rejected: Option<&Credential>) -> Result<Credential> {
        let mut last = self.last.lock().await;
        let issued = self.kubeconfig.sign_in(last.as_ref(), Interaction::Background, &drop).await?;
        Ok(last.insert(issued).clone())
    }
}
