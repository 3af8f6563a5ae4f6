//! Lists, makes, changes and deletes things. Making and deleting end only once lists show it.

use std::time::Duration;

use http::Method;
use keelyard_model::{Error, ErrorCode, Result, text};
use keelyard_operations::Subject;
use keelyard_provider_kit::paging::{Page, all_pages};
use keelyard_provider_kit::wait::{Look, poll};
use keelyard_stackit_api::{Api, Refusal, Service, is_capacity};
use serde_json::Value;

use crate::labels;
use crate::objects::{Kind, Object};

pub const INTERVAL: Duration = Duration::from_secs(5);
const LISTING_LIMIT: Duration = Duration::from_secs(2 * 60);
const IN_USE_LIMIT: Duration = Duration::from_secs(5 * 60);
const DELETE_LIMIT: Duration = Duration::from_secs(20 * 60);
const MAX_PAGES: usize = 100;

pub struct Project(pub Api);

impl Project {
    pub async fn list(&self, kind: Kind) -> Result<Vec<Object>> {
        self.select(kind, None).await
    }

    pub async fn of_cluster(&self, kind: Kind, subject: &Subject) -> Result<Vec<Object>> {
        self.select(kind, Some((labels::CLUSTER, subject.id.as_str()))).await
    }

    pub async fn of_machine(&self, kind: Kind, subject: &Subject, name: &str) -> Result<Vec<Object>> {
        let mut found = self.select(kind, Some((labels::MACHINE, name))).await?;
        found.retain(|object| object.is_of(subject));
        Ok(found)
    }

    /// Oldest first. The label is checked again here, so that nothing rests on how selectors are read.
    async fn select(&self, kind: Kind, label: Option<(&str, &str)>) -> Result<Vec<Object>> {
        let mut found = match kind {
            Kind::Balancer => self.balancers().await?,
            _ => {
                let selector = label.map(|(key, value)| format!("label_selector={key}%3D{}", escaped(value)));
                let details = (kind == Kind::Server).then(|| "details=true".to_owned());
                let query = Vec::from_iter(details.into_iter().chain(selector)).join("&");
                let path = format!("{}?{query}", kind.collection());
                let items =
                    self.items(&format!("list the {}s", kind.noun()), path.trim_end_matches('?')).await?;
                items.into_iter().map(|json| Object::new(kind, json)).collect()
            }
        };
        found.retain(|object| {
            object.status() != "DELETED" && label.is_none_or(|(key, value)| object.label(key) == Some(value))
        });
        found.sort_by_cached_key(Object::created);
        Ok(found)
    }

    /// A reply without `items` is an error, not an empty list.
    pub async fn items(&self, doing: &str, path: &str) -> Result<Vec<Value>> {
        Api::read(&self.0.get::<Value>(Service::Iaas, doing, path).await?["items"])
    }

    async fn balancers(&self) -> Result<Vec<Object>> {
        let endless = || {
            Error::new(ErrorCode::Unavailable, "STACKIT's list of load balancers does not end.", "Try again.")
        };
        all_pages(MAX_PAGES, endless, |place| async move {
            let mut path = Kind::Balancer.collection().to_owned();
            if !place.token.is_empty() {
                path += &format!("?pageId={}", escaped(&place.token));
            }
            let page: serde_json::Map<String, Value> =
                self.0.get(Service::LoadBalancer, "list the load balancers", &path).await?;
            let page = Object::new(Kind::Balancer, page.into());
            let items =
                page.items("/loadBalancers").iter().map(|json| Object::new(Kind::Balancer, json.clone()));
            Ok(Page { items: items.collect(), next: page.text("/nextPageId").into() })
        })
        .await
    }

    pub async fn by_id(&self, kind: Kind, id: &str) -> Result<Option<Object>> {
        let details = if kind == Kind::Server { "?details=true" } else { "" };
        let path = format!("{}/{}{details}", kind.collection(), escaped(id));
        let found = self.0.find(service(kind), &format!("read a {}", kind.noun()), &path).await?;
        Ok(found.map(|json| Object::new(kind, json)).filter(|object| object.status() != "DELETED"))
    }

    pub async fn afresh(&self, object: &Object) -> Result<Option<Object>> {
        self.by_id(object.kind, object.id()).await
    }

    pub async fn create(&self, kind: Kind, body: &Value) -> Result<Object> {
        self.create_at(kind, kind.collection(), body).await
    }

    /// STACKIT has no key against a repeated create, so the next look by label must not miss it.
    pub async fn create_at(&self, kind: Kind, path: &str, body: &Value) -> Result<Object> {
        let name = body["name"].as_str().map(|name| format!(" {name}")).unwrap_or_default();
        let doing = format!("create the {}{name}", kind.noun());
        let made = match self.0.call(service(kind), &doing, Method::POST, path, body).await {
            // The name has a part of the cluster's id, so an earlier request has taken it.
            Err(Refusal { status: Some(409), error })
                if kind.goes_by_name() && error.code != ErrorCode::Quota =>
            {
                return Err(Error { code: ErrorCode::Unavailable, ..error });
            }
            made => Object::new(kind, made?),
        };
        poll(LISTING_LIMIT, INTERVAL, || async {
            Ok(match self.is_listed(&made).await? || self.afresh(&made).await?.is_none() {
                true => Look::Done(()),
                false => Look::NotYet(format!("STACKIT does not list the new {made}.")),
            })
        })
        .await?;
        Ok(made)
    }

    /// `below` is added to the object's path. `verb` completes "STACKIT could not … the server".
    pub async fn call(
        &self,
        verb: &str,
        object: &Object,
        (method, below): (Method, &str),
        body: &Value,
    ) -> Result<Value, Refusal> {
        let collection = match object.kind {
            Kind::Nic => nics_of(object.text("/networkId")),
            kind => kind.collection().into(),
        };
        let path = format!("{collection}/{}{below}", escaped(object.id()));
        self.0.call(service(object.kind), &format!("{verb} the {object}"), method, &path, body).await
    }

    pub async fn patch(&self, object: &Object, body: &Value) -> Result<(), Refusal> {
        self.call("change", object, (Method::PATCH, ""), body).await.map(drop)
    }

    /// Waits while it is still in use, since what used it may be on its way out.
    pub async fn delete(&self, object: &Object) -> Result<()> {
        poll(IN_USE_LIMIT, INTERVAL, || async {
            match self.afresh(object).await? {
                Some(now) if ["DELETING", "STATUS_TERMINATING"].contains(&now.status()) => Ok(Look::Done(())),
                Some(now) if now.kind == Kind::Volume && now.holder().is_some() => {
                    Ok(Look::NotYet(format!("The {now} is still attached.")))
                }
                Some(now) => match self.call("delete", &now, (Method::DELETE, ""), &Value::Null).await {
                    Err(Refusal { status: Some(409), error }) => Ok(Look::NotYet(error.message)),
                    Err(refusal) if !refusal.is_not_found() => Err(refusal.into()),
                    _ => Ok(Look::Done(())),
                },
                None => Ok(Look::Done(())),
            }
        })
        .await?;
        poll(DELETE_LIMIT, INTERVAL, || async {
            Ok(match self.afresh(object).await?.is_some() || self.is_listed(object).await? {
                true => Look::NotYet(format!("STACKIT has not finished deleting the {object}.")),
                false => Look::Done(()),
            })
        })
        .await
    }

    async fn is_listed(&self, object: &Object) -> Result<bool> {
        let label =
            [labels::MACHINE, labels::CLUSTER].into_iter().find_map(|key| Some((key, object.label(key)?)));
        Ok(self.select(object.kind, label).await?.iter().any(|found| found.id() == object.id()))
    }
}

fn service(kind: Kind) -> Service {
    if kind == Kind::Balancer { Service::LoadBalancer } else { Service::Iaas }
}

pub fn nics_of(network: &str) -> String {
    format!("~/networks/{}/nics", escaped(network))
}

/// An @, as in a key pair's name, needs no escape.
pub fn escaped(part: &str) -> String {
    url::form_urlencoded::byte_serialize(part.as_bytes())
        .collect::<String>()
        .replace('+', "%20")
        .replace("%40", "@")
}

pub fn at_most_one(found: Vec<Object>) -> Result<Option<Object>> {
    let describe = |object: &Object| format!("{object} ({})", text::one_line(object.id()));
    keelyard_provider_kit::labels::at_most_one(found, describe, "the STACKIT Portal")
}

/// For work that STACKIT accepted and then gave up on, with what it `said` about that.
pub fn failure(object: &Object, said: &str, action: &str) -> Error {
    let said: String = text::one_line(said.trim_end_matches('.')).chars().take(400).collect();
    let message =
        format!("The {object} failed: {}.", if said.is_empty() { "STACKIT gave no reason" } else { &said });
    match is_capacity(&said) {
        true => Error::new(
            ErrorCode::Quota,
            message,
            "Choose another zone or machine type, free something, or ask STACKIT for more quota.",
        ),
        false => Error::conflict(message, action),
    }
}
