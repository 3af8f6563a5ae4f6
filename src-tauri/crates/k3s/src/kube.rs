//! The Kubernetes API, through whichever of the cluster's addresses answers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::future::select_ok;
use http::{Method, Request, StatusCode, header};
use keelyard_access::paging::{Page, all_pages, kubernetes_page, kubernetes_query};
use keelyard_model::{Error, ErrorCode, Result, Secret, text};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::links::Web;

const PAGE: usize = 500;
const MAX_PAGES: usize = 200;

pub struct Kube<'a> {
    web: &'a dyn Web,
    /// One for each address. Never empty.
    kubeconfigs: Vec<Secret>,
    answering: Mutex<Option<usize>>,
}

impl<'a> Kube<'a> {
    pub fn new(web: &'a dyn Web, first: Secret, others: impl Iterator<Item = Secret>) -> Self {
        Self { web, kubeconfigs: std::iter::once(first).chain(others).collect(), answering: Mutex::default() }
    }

    /// `None` if there is no such object.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        self.send(Method::GET, path, &Value::Null).await?.map(read).transpose()
    }

    pub async fn list<T: DeserializeOwned>(&self, path: &str, field_selector: &str) -> Result<Vec<T>> {
        all_pages(MAX_PAGES, unexpected, |place| async move {
            let query = kubernetes_query(&place, PAGE, ("fieldSelector", field_selector));
            let Page { items, next } = self
                .get(&format!("{path}?{query}"))
                .await?
                .and_then(kubernetes_page)
                .ok_or_else(unexpected)?;
            Ok(Page { items: read(items.into())?, next })
        })
        .await
    }

    /// A merge patch. An object that is gone needs none.
    pub async fn patch(&self, path: &str, patch: &Value) -> Result<()> {
        self.send(Method::PATCH, path, patch).await.map(drop)
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        self.send(Method::DELETE, path, &Value::Null).await.map(drop)
    }

    async fn send(&self, method: Method, path: &str, body: &Value) -> Result<Option<Value>> {
        match self.send_any(method, path, body).await? {
            (status, body) if status.is_success() => Ok(Some(body)),
            (StatusCode::NOT_FOUND, _) => Ok(None),
            (status, body) => Err(refusal(status, &body)),
        }
    }

    pub async fn send_any(&self, method: Method, path: &str, body: &Value) -> Result<(StatusCode, Value)> {
        let known = self.answering().take();
        let index = match known {
            Some(index) => index,
            None => self.find_server().await?,
        };
        let answer = self.ask(index, method, path, body).await?;
        *self.answering() = Some(index).filter(|_| !answer.0.is_server_error());
        Ok(answer)
    }

    /// Asks for something that needs etcd, so that a server without quorum does not win.
    async fn find_server(&self) -> Result<usize> {
        let attempts = (0..self.kubeconfigs.len()).map(|index| {
            Box::pin(async move {
                match self.ask(index, Method::GET, "/api/v1/nodes?limit=1", &Value::Null).await? {
                    (status, _) if status.is_success() => Ok(index),
                    (status, body) => Err(refusal(status, &body)),
                }
            })
        });
        select_ok(attempts).await.map(|(index, _)| index).map_err(|error| {
            let message = format!("The cluster's API does not answer this computer. {}", error.message);
            Error::new(
                ErrorCode::Unavailable,
                message,
                "Check that k3s runs, and that port 6443 can be reached.",
            )
        })
    }

    async fn ask(
        &self,
        index: usize,
        method: Method,
        path: &str,
        body: &Value,
    ) -> Result<(StatusCode, Value)> {
        let kind = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request =
            Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, kind).body(body);
        self.web.kubernetes(&self.kubeconfigs[index], request.map_err(Error::internal)?).await
    }

    fn answering(&self) -> MutexGuard<'_, Option<usize>> {
        self.answering.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A conflict is transient: the object has changed since it was read, and can be read again.
pub fn refusal(status: StatusCode, body: &Value) -> Error {
    let (code, action) = match status.as_u16() {
        408..=410 | 429 | 500.. => (ErrorCode::Unavailable, "Try again in a moment."),
        401 | 403 => (ErrorCode::Forbidden, "Check the cluster's admission rules and webhooks."),
        _ => (ErrorCode::Invalid, "Mend that in the cluster, then try again."),
    };
    let reason: String =
        body["message"].as_str().unwrap_or("no reason was given").chars().take(500).collect();
    Error::new(
        code,
        format!("The cluster answered {status}: {}.", text::one_line(reason.trim_end_matches('.'))),
        action,
    )
}

fn read<T: DeserializeOwned>(body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|_| unexpected())
}

fn unexpected() -> Error {
    let action = "Check that the API address leads to this cluster.";
    Error::new(ErrorCode::Unavailable, "The cluster's answer is not what Kubernetes gives.", action)
}
