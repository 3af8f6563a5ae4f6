//! Requests to the Hetzner Cloud API: paced, retried within bounds, paged, and awaited.

mod actions;
mod budget;
mod refusal;

use std::collections::HashSet;
use std::sync::Arc;

use http::{HeaderValue, Method, Request, header};
use keelyard_model::{Error, ErrorCode, Result};
pub use refusal::Refusal;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;

use keelyard_provider_kit::Transport;
use keelyard_provider_kit::wait::back_off;

use super::account::Account;
use super::catalogue::Cached;
use super::objects::{Kind, Object};

const MAX_RETRIES: u32 = 5;
/// Each of these may have waited for its deadline.
const MAX_RETRIES_OF_FAILED_READS: u32 = 2;
const MAX_PAGES: usize = 400;

/// What all requests with one token share.
#[derive(Default)]
pub struct Project {
    budget: budget::Budget,
    actions: actions::Actions,
    pub catalogue: Cached,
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
        let doing = format!("list the {}", collection.replace('_', " "));
        let (mut items, mut seen, mut page) = (Vec::new(), HashSet::new(), 1);
        for _ in 0..MAX_PAGES {
            let query = url::form_urlencoded::Serializer::new(String::new())
                .extend_pairs(query)
                .extend_pairs([("per_page", "50"), ("page", &page.to_string())])
                .finish();
            let reply = self.get(&doing, &format!("/{collection}?{query}")).await?;
            // Pages shift while things are made, so one may be met twice.
            for item in reply[collection].as_array().ok_or_else(unexpected)? {
                if seen.insert(item["id"].as_i64()) {
                    items.push(read(item)?);
                }
            }
            match reply["meta"]["pagination"]["next_page"].as_u64() {
                Some(next) => page = next,
                None => return Ok(items),
            }
        }
        Err(unexpected())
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
        let mut retries = 0;
        loop {
            let refusal = match self.send(doing, &method, path, body).await {
                Ok(reply) => return Ok(reply),
                Err(refusal) => refusal,
            };
            let bound = match &refusal {
                refusal if refusal.is_passing() => MAX_RETRIES,
                refusal if refusal.error.is_transient() && method == Method::GET => {
                    MAX_RETRIES_OF_FAILED_READS
                }
                _ => 0,
            };
            if retries >= bound {
                return Err(refusal);
            }
            back_off(retries).await;
            retries += 1;
        }
    }

    async fn send(&self, doing: &str, method: &Method, path: &str, body: &Value) -> Result<Value, Refusal> {
        let Account { token, endpoint } = &self.account;
        let mut bearer =
            HeaderValue::try_from(format!("Bearer {}", token.expose())).map_err(Error::internal)?;
        bearer.set_sensitive(true);
        let request = Request::builder()
            .method(method)
            .uri(format!("{endpoint}{path}"))
            .header(header::AUTHORIZATION, bearer)
            .header(header::USER_AGENT, concat!("keelyard/", env!("CARGO_PKG_VERSION")));
        let request = match body {
            Value::Null => request.body(Vec::new()),
            _ => request.header(header::CONTENT_TYPE, "application/json").body(body.to_string().into_bytes()),
        };
        self.project.budget.wait_turn().await;
        let reply = self.transport.send(request.map_err(Error::internal)?).await?;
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
        match reply.body().as_slice() {
            [] => Ok(Value::Null),
            body => Ok(serde_json::from_slice(body).map_err(|_| unexpected())?),
        }
    }
}

/// The parser's own message is left out: a reply may hold a root password.
pub fn read<T: DeserializeOwned>(reply: &Value) -> Result<T> {
    T::deserialize(reply).map_err(|_| unexpected())
}

fn unexpected() -> Error {
    let action = "Check the account's API address. If that is right, update Keelyard.";
    Error::new(ErrorCode::Unavailable, "The answer is not what Hetzner's API gives.", action)
}
