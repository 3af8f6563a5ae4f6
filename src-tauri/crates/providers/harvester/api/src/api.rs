//! Reads and writes a cluster's objects.

use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{Method, Request};
use keelyard_access::paging::{all_pages, kubernetes_page, kubernetes_query};
use keelyard_access::{Connection, Kubeconfig};
use keelyard_model::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use crate::object::{Object, text};
use crate::refusal::{Peer, Topic, unless_forbidden};
use crate::{Kind, Link, kinds};

const PAGE_SIZE: usize = 250;
const MAX_PAGES: usize = 400;
/// Without it, a misspelt field is dropped in silence.
const STRICT: &str = "fieldValidation=Strict";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Propagation {
    Background,
    /// The object stays until what it owns is gone.
    Foreground,
}

/// A `namespace` is ignored for a kind that has none.
#[derive(Clone)]
pub struct Api {
    link: Arc<dyn Link>,
    connection: Connection,
    peer: Peer,
}

impl Api {
    pub(crate) fn new(link: Arc<dyn Link>, connection: Connection, peer: Peer) -> Self {
        Self { link, connection, peer }
    }

    pub(crate) fn kubeconfig(&self) -> &Kubeconfig {
        self.connection.kubeconfig()
    }

    /// With the path of Rancher's proxy, if it leads through that.
    pub fn server(&self) -> String {
        self.kubeconfig().endpoint().server
    }

    /// The one that the context names.
    pub fn namespace(&self) -> Option<String> {
        self.kubeconfig().endpoint().namespace
    }

    /// `None` only if Kubernetes says that this very object does not exist.
    pub async fn get(&self, kind: Kind, namespace: &str, name: &str) -> Result<Option<Value>> {
        let topic = topic("read", kind, namespace, name);
        match self.object(Method::GET, kind.path(namespace, name)?, None, &topic).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    /// An empty `namespace` means all of them, and an empty label `selector` every object.
    pub async fn list(&self, kind: Kind, namespace: &str, selector: &str) -> Result<Vec<Value>> {
        let place = match kind.is_namespaced && !namespace.is_empty() {
            true => format!(" in {namespace}"),
            false => String::new(),
        };
        let topic = &Topic { doing: format!("list {}{place}", kind.plural), needs: vec![] };
        let (collection, strange) = (&kind.collection(namespace)?, || topic.strange_answer(self.peer));
        all_pages(MAX_PAGES, strange, |page| async move {
            let query = kubernetes_query(&page, PAGE_SIZE, ("labelSelector", selector));
            let answer = self.object(Method::GET, format!("{collection}?{query}"), None, topic).await?;
            kubernetes_page(answer).ok_or_else(strange)
        })
        .await
    }

    /// Sorted. Empty where the account may not list them.
    pub async fn namespaces(&self) -> Result<Vec<String>> {
        let listed = unless_forbidden(self.list(kinds::NAMESPACE, "", "").await)?.unwrap_or_default();
        let lasting = listed.iter().filter(|namespace| !namespace.is_going());
        let mut names: Vec<String> = lasting.map(|namespace| namespace.name().into()).collect();
        names.sort();
        Ok(names)
    }

    /// A name that is taken is a `Conflict`.
    pub async fn create(&self, kind: Kind, namespace: &str, object: &Value) -> Result<Value> {
        self.post(kind, namespace, object, "").await
    }

    /// Has the server check all that `create` would, and store nothing.
    pub async fn rehearse(&self, kind: Kind, namespace: &str, object: &Value) -> Result<Value> {
        self.post(kind, namespace, object, "&dryRun=All").await
    }

    /// A JSON merge patch. With `metadata.uid` in it, it fails on another object of that name.
    pub async fn patch(&self, kind: Kind, namespace: &str, name: &str, patch: &Value) -> Result<Value> {
        let path = format!("{}?{STRICT}", kind.path(namespace, name)?);
        self.object(Method::PATCH, path, Some(patch), &topic("change", kind, namespace, name)).await
    }

    pub async fn update(&self, kind: Kind, namespace: &str, name: &str, object: &Value) -> Result<Value> {
        let path = format!("{}?{STRICT}", kind.path(namespace, name)?);
        let topic = topic("change", kind, namespace, name);
        self.object(Method::PUT, path, Some(&typed(kind, object)), &topic).await
    }

    /// Succeeds if it is gone already, and does not wait. Another object of that name is a `Conflict`.
    pub async fn delete(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        uid: &str,
        propagation: Propagation,
    ) -> Result<()> {
        let policy = match propagation {
            Propagation::Background => "Background",
            Propagation::Foreground => "Foreground",
        };
        let options = json!({
            "apiVersion": "v1",
            "kind": "DeleteOptions",
            "preconditions": {"uid": uid},
            "propagationPolicy": policy,
        });
        let path = format!("{}?{STRICT}", kind.path(namespace, name)?);
        match self.send(Method::DELETE, path, Some(&options), &topic("delete", kind, namespace, name)).await {
            Err(error) if error.code != ErrorCode::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    pub(crate) async fn request_token(&self, namespace: &str, account: &str, spec: Value) -> Result<Value> {
        let kind = kinds::SERVICE_ACCOUNT;
        let path = format!("{}/token?{STRICT}", kind.path(namespace, account)?);
        let request = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec});
        let topic = topic("make a token for", kind, namespace, account);
        self.send(Method::POST, path, Some(&request), &topic).await
    }

    /// The names of the API groups, which every signed-in user may read.
    pub(crate) async fn groups(&self) -> Result<Vec<String>> {
        let topic = Topic { doing: "list its APIs".into(), needs: vec![] };
        let list = self.send(Method::GET, "/apis".into(), None, &topic).await?;
        let groups = list["groups"].as_array().ok_or_else(|| topic.strange_answer(self.peer))?;
        Ok(groups.iter().map(|group| text(&group["name"]).into()).collect())
    }

    async fn post(&self, kind: Kind, namespace: &str, object: &Value, options: &str) -> Result<Value> {
        let topic = Topic {
            doing: match object.name() {
                "" => format!("create a {}", kind.name),
                name => format!("create {}", kind.title(namespace, name)),
            },
            needs: vec![
                (kinds::NAMESPACE.plural, namespace),
                (kinds::CLUSTER_ROLE.plural, text(&object["roleRef"]["name"])),
            ],
        };
        let path = format!("{}?{STRICT}{options}", kind.collection(namespace)?);
        self.object(Method::POST, path, Some(&typed(kind, object)), &topic).await
    }

    async fn object(
        &self,
        method: Method,
        path: String,
        body: Option<&Value>,
        topic: &Topic<'_>,
    ) -> Result<Value> {
        let answer = self.send(method, path, body, topic).await?;
        if answer["metadata"].is_object() { Ok(answer) } else { Err(topic.strange_answer(self.peer)) }
    }

    async fn send(
        &self,
        method: Method,
        path: String,
        body: Option<&Value>,
        topic: &Topic<'_>,
    ) -> Result<Value> {
        let format =
            if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = Request::builder().method(method).uri(path);
        let request = match body {
            Some(body) => request.header(CONTENT_TYPE, format).body(body.to_string().into_bytes()),
            None => request.body(vec![]),
        };
        let answer = self.link.send(&self.connection, request.map_err(Error::internal)?).await;
        let (status, body) = answer.map_err(|error| self.peer.advise(error))?;
        if status.is_success() { Ok(body) } else { Err(topic.refusal(self.peer, status, &body)) }
    }
}

fn topic<'a>(verb: &str, kind: Kind, namespace: &str, name: &'a str) -> Topic<'a> {
    Topic { doing: format!("{verb} {}", kind.title(namespace, name)), needs: vec![(kind.plural, name)] }
}

fn typed(kind: Kind, object: &Value) -> Value {
    let mut fields = object.as_object().cloned().unwrap_or_default();
    fields.insert("apiVersion".into(), kind.api_version().into());
    fields.insert("kind".into(), kind.name.into());
    fields.into()
}
