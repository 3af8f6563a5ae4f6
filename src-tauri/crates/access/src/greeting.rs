//! The connection test. Many servers tell anyone their version, so it also asks who we are.

use std::time::Duration;

use http::{Request, StatusCode};
use keelyard_model::text::one_line;
use keelyard_model::{Error, ErrorCode, Greeting, Result};
use serde_json::{Value, json};

use crate::Connection;
use crate::connection::no_credential;
use crate::load::MAX_VALUE_BYTES;
use crate::net::{Budget, Refusal};

const DEADLINE: Duration = Duration::from_secs(8);
const ANONYMOUS: &str = "system:anonymous";

impl Connection {
    /// Proves that this is a Kubernetes API server and that it accepts the credential. Needs no
    /// permission, and takes 8 seconds at most, not counting any sign-in.
    pub async fn greet(&self) -> Result<Greeting> {
        let mut test = Test { connection: self, budget: Budget::new(DEADLINE) };
        let version = test.ask(Request::get("/version"), vec![]).await?;
        let version = version.ok().and_then(|answer| answer["gitVersion"].as_str().map(one_line));
        let greeting = match test.review().await? {
            Some(user) => Greeting {
                version,
                user: user["username"].as_str().map(one_line),
                groups: user["groups"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str)
                    .map(one_line)
                    .collect(),
            },
            None => Greeting { version, user: test.discover().await?, groups: vec![] },
        };
        let user = &self.kubeconfig().user;
        if greeting.user.as_deref() == Some(ANONYMOUS)
            && user.has_credential()
            && user.impersonation.user.is_none()
        {
            return Err(test.unrecognised());
        }
        Ok(greeting)
    }
}

struct Test<'a> {
    connection: &'a Connection,
    budget: Budget,
}

impl Test<'_> {
    async fn review(&mut self) -> Result<Option<Value>> {
        for version in ["authentication.k8s.io/v1", "authentication.k8s.io/v1beta1"] {
            let body = json!({"apiVersion": version, "kind": "SelfSubjectReview"}).to_string();
            match self.ask(Request::post(format!("/apis/{version}/selfsubjectreviews")), body.into()).await? {
                Ok(answer) => return Ok(answer.pointer("/status/userInfo").cloned()),
                Err(refusal) if refusal.status == StatusCode::NOT_FOUND => {}
                Err(_) => break,
            }
        }
        Ok(None)
    }

    /// Discovery is closed to anonymous users, and a refusal names the user that it refuses.
    async fn discover(&mut self) -> Result<Option<String>> {
        let detail = match self.ask(Request::get("/api"), vec![]).await? {
            Ok(answer) if answer["versions"].is_array() => return Ok(None),
            Ok(_) => "it answers with something else".into(),
            Err(refusal) if refusal.status == StatusCode::FORBIDDEN && refusal.from_kubernetes => {
                let user =
                    refusal.reason.split_once("User \"").and_then(|(_, rest)| rest.split_once("\" cannot"));
                return match user {
                    Some((ANONYMOUS, _)) => Err(self.unrecognised()),
                    Some((user, _)) if !refusal.reason.contains("cannot impersonate") => {
                        Ok(Some(user.into()))
                    }
                    _ => Err(refusal.to_error()),
                };
            }
            Err(refusal) if refusal.reason.contains("HTTPS") => "it expects https://, not http://".into(),
            Err(refusal) => format!("it answers {}", refusal.status),
        };
        Err(Error::invalid(
            format!("{} is not a Kubernetes API server: {detail}.", self.server()),
            "Check the address, its port and its path.",
        ))
    }

    /// A server that is failing ends the test. Any other refusal is for the caller to judge.
    async fn ask(
        &mut self,
        request: http::request::Builder,
        body: Vec<u8>,
    ) -> Result<Result<Value, Refusal>> {
        let request = request.body(body).map_err(Error::internal)?;
        let mut response = self.connection.exchange(request, &mut self.budget).await?;
        let read = async {
            if response.status().is_success() {
                return Ok(Ok(
                    serde_json::from_slice(&response.bytes(MAX_VALUE_BYTES).await?).unwrap_or_default()
                ));
            }
            let refusal = response.into_refusal().await;
            let error = refusal.to_error();
            if error.is_transient() && refusal.status != StatusCode::NOT_IMPLEMENTED {
                Err(error)
            } else {
                Ok(Err(refusal))
            }
        };
        self.budget.spend(&self.connection.kubeconfig().cluster.server, read).await
    }

    fn server(&self) -> &str {
        &self.connection.kubeconfig().cluster.server
    }

    fn unrecognised(&self) -> Error {
        if !self.connection.kubeconfig().user.has_credential() {
            return no_credential(self.server());
        }
        Error::new(
            ErrorCode::Unauthorized,
            format!("{} ignored the credential, and took us for an anonymous user.", self.server()),
            "Get a kubeconfig with a kind of credential that this cluster accepts, such as a token.",
        )
    }
}
