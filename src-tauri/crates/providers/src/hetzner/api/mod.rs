//! Requests to the Hetzner Cloud API: paced, retried within bounds, paged, and awaited.

mod actions;
mod budget;
mod refusal;

use std::collections::HashSet;
use std::sync::Arc;

use http::Method;
use keelyard_model::{Error, Result};
use keelyard_provider_kit::cache::Cached;
use keelyard_provider_kit::paging::{Page, all_pages};
use keelyard_provider_kit::retry::{Failure, Retries};
use keelyard_provider_kit::{Transport, rest};
pub use refusal::Refusal;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;

use super::account::Account;
use super::catalogue::Catalogue;
use super::objects::{Kind, Object};

const MAX_PAGES: usize = 400;

/// What all requests with one token share.
#[derive(Default)]
pub struct Project {
    budget: budget::Budget,
    actions: actions::Actions,
    pub catalogue: Cached<Catalogue>,
    /// Held while placement groups are looked up and then made or deleted.
    pub placing: Mutex<()>,
}

pub struct Api {
    pub transport: Arc<dyn Transport>,
    pub account: Account,
    pub project: Arc<Project>,
}

/// Wherever it is taken, `doing` completes "Hetzner could not …".
impl Api {
    pub async fn get(&self, doing: &str, path: &str) -> Result<Value, Refusal> {
        self.request(doing, Method::GET, path, &Value::Null).await
    }

    /// Every page of `/{collection}`.
    pub async fn pages<T: DeserializeOwned>(
        &self,
        collection: &str,
        query: &[(&str, &str)],
    ) -> Result<Vec<T>> {
        let doing = &format!("list the {}", collection.replace('_', " "));
        let listed = all_pages(MAX_PAGES, unexpected, |place| async move {
            let page = if place.token.is_empty() { "1" } else { &place.token };
            let query = url::form_urlencoded::Serializer::new(String::new())
                .extend_pairs(query)
                .extend_pairs([("per_page", "50"), ("page", page)])
                .finish();
            let reply = self.get(doing, &format!("/{collection}?{query}")).await?;
            let next = reply["meta"]["pagination"]["next_page"].as_u64().map(|next| next.to_string());
            Ok(Page::<Value> { items: read(&reply[collection])?, next: next.unwrap_or_default() })
        });
        // Pages shift while things are made, so one may be met twice.
        let mut seen = HashSet::new();
        listed.await?.iter().filter(|item| seen.insert(item["id"].as_i64())).map(read).collect()
    }

    /// Oldest first.
    pub async fn list(&self, kind: Kind, filter: &[(&str, &str)]) -> Result<Vec<Object>> {
        let query = [filter, kind.filter(), &[("sort", "id:asc")]].concat();
        let objects: Vec<Object> = self.pages(&kind.collection(), &query).await?;
        Ok(objects.into_iter().map(|object| Object { kind, ..object }).collect())
    }

    /// Those that have all of these labels, of which there is at least one.
    pub async fn labelled(&self, kind: Kind, labels: &[(&str, &str)]) -> Result<Vec<Object>> {
        let terms: Vec<_> = labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let mut objects = self.list(kind, &[("label_selector", &terms.join(","))]).await?;
        // What is found may be deleted next, so the API's filter is not taken on trust.
        objects.retain(|object| {
            !labels.is_empty() && labels.iter().all(|(key, value)| object.label(key) == Some(value))
        });
        Ok(objects)
    }

    pub async fn by_id(&self, kind: Kind, id: i64) -> Result<Option<Object>> {
        match self.get(&format!("find the {} {id}", kind.noun()), &kind.path(id)).await {
            Ok(reply) => Ok(Some(Object { kind, ..read(&reply[kind.key()])? })),
            Err(refusal) if refusal.is("not_found") => Ok(None),
            Err(refusal) => Err(refusal.into()),
        }
    }

    /// One whose making fails halfway may be left behind, with the labels that it was given.
    pub async fn create(&self, kind: Kind, body: &Value) -> Result<Object, Refusal> {
        let (object, outcome) = self.order(kind, body).await?;
        outcome.map(|()| object)
    }

    /// As `create`, but gives what was accepted even if its making then failed.
    pub async fn order(&self, kind: Kind, body: &Value) -> Result<(Object, Result<(), Refusal>), Refusal> {
        let doing = format!("create the {} {}", kind.noun(), body["name"].as_str().unwrap_or_default());
        let reply = self.request(&doing, Method::POST, &format!("/{}", kind.collection()), body).await?;
        let outcome = self.finish(&doing, &reply).await;
        Ok((Object { kind, ..read(&reply[kind.key()])? }, outcome))
    }

    /// `verb` completes "Hetzner could not … the server".
    pub async fn act(&self, verb: &str, object: &Object, action: &str, body: &Value) -> Result<(), Refusal> {
        let path = format!("{}/actions/{action}", object.kind.path(object.id));
        self.change(&format!("{verb} the {object}"), Method::POST, &path, body).await.map(drop)
    }

    pub async fn update(&self, kind: Kind, id: i64, body: &Value) -> Result<(), Refusal> {
        self.change(&format!("update the {} {id}", kind.noun()), Method::PUT, &kind.path(id), body)
            .await
            .map(drop)
    }

    /// Content if it is gone already.
    pub async fn delete(&self, object: &Object) -> Result<()> {
        let (doing, path) = (format!("delete the {object}"), object.kind.path(object.id));
        match self.change(&doing, Method::DELETE, &path, &Value::Null).await {
            Err(refusal) if !refusal.is("not_found") => Err(refusal.into()),
            _ => Ok(()),
        }
    }

    async fn change(&self, doing: &str, method: Method, path: &str, body: &Value) -> Result<Value, Refusal> {
        let reply = self.request(doing, method, path, body).await?;
        self.finish(doing, &reply).await.map(|()| reply)
    }

    /// A write is repeated only if it is known to have had no effect. Otherwise its step looks first.
    async fn request(&self, doing: &str, method: Method, path: &str, body: &Value) -> Result<Value, Refusal> {
        let mut retries = Retries::default();
        loop {
            let refusal = match self.send(doing, &method, path, body).await {
                Ok(reply) => return Ok(reply),
                Err(refusal) => refusal,
            };
            let failure = match &refusal {
                refusal if refusal.is_passing() => Failure::TurnedAway,
                refusal if refusal.error.is_transient() && method == Method::GET => Failure::Harmless,
                _ => Failure::Final,
            };
            if !retries.allow(failure).await {
                return Err(refusal);
            }
        }
    }

    async fn send(&self, doing: &str, method: &Method, path: &str, body: &Value) -> Result<Value, Refusal> {
        let Account { token, endpoint } = &self.account;
        let bearer =
            rest::bearer(token).ok_or_else(|| Error::internal("the token is not fit for a header"))?;
        let request = rest::request(method, &format!("{endpoint}{path}"), bearer, body)?;
        self.project.budget.wait_turn().await;
        let reply = self.transport.send(request).await?;
        self.project.budget.learn(reply.headers());
        if !reply.status().is_success() {
            let said = String::from_utf8_lossy(reply.body());
            // A short one is no real token, and would match ordinary words.
            let said =
                if token.expose().len() < 16 { said } else { said.replace(token.expose(), "[token]").into() };
            let fault: Value = serde_json::from_str(&said).unwrap_or_default();
            let correlation = reply.headers().get("x-correlation-id").and_then(|id| id.to_str().ok());
            return Err(Refusal::new(doing, Some(reply.status().as_u16()), &fault["error"], correlation));
        }
        Ok(rest::reply(reply.body()).ok_or_else(unexpected)?)
    }
}

/// The parser's own message is left out: a reply may hold a root password.
pub fn read<T: DeserializeOwned>(reply: &Value) -> Result<T> {
    T::deserialize(reply).map_err(|_| unexpected())
}

fn unexpected() -> Error {
    rest::unexpected("Hetzner")
}
