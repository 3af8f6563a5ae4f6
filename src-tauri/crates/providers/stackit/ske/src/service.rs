//! The calls to SKE, and to the service that switches it on.

use std::time::Duration;

use http::Method;
use keelyard_model::{Error, ErrorCode, Result, Secret, text};
use keelyard_provider_kit::wait::{Look, poll};
use keelyard_stackit_api::Service::{Enablement, Ske};
use keelyard_stackit_api::account::Account;
use keelyard_stackit_api::{Api, Refusal};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::catalogue::Catalogue;
use crate::cluster::{Cluster, State};
use crate::validate::is_cluster_name;

const SWITCH: &str = "~/services/cloud.stackit.ske";
const ENABLING: Duration = Duration::from_secs(15 * 60);
const KUBECONFIG_SECONDS: &str = "3600";

pub struct Service {
    api: Api,
}

#[derive(Deserialize)]
struct Clusters {
    items: Option<Vec<Cluster>>,
}

#[derive(Deserialize)]
struct Switch {
    state: String,
}

#[derive(Deserialize)]
struct Issued {
    kubeconfig: Secret,
}

impl Service {
    pub fn new(api: Api) -> Self {
        Self { api }
    }

    pub fn account(&self) -> &Account {
        &self.api.account
    }

    pub async fn catalogue(&self) -> Result<Catalogue> {
        let path = format!("/v2/regions/{}/provider-options", self.account().region);
        self.api.get(Ske, "tell what SKE offers", &path).await
    }

    /// Empty in a project in which SKE is not switched on.
    pub async fn clusters(&self) -> Result<Vec<Cluster>> {
        self.list(false).await
    }

    /// "No such service" may also come from a wrong address, so it never means that a cluster has gone.
    async fn list(&self, has_been_used: bool) -> Result<Vec<Cluster>> {
        let refusal = match self.api.get::<Clusters>(Ske, "list the SKE clusters", "~/clusters").await {
            Ok(listed) => return Ok(listed.items.unwrap_or_default()),
            Err(error) if error.is_transient() || error.code == ErrorCode::Unauthorized => return Err(error),
            Err(refusal) => refusal,
        };
        match self.switch_state().await {
            Ok(Some(state)) if state == "DISABLED" || state == "ENABLING" => Ok(Vec::new()),
            Ok(None) if !has_been_used => Ok(Vec::new()),
            Err(error) if error.is_transient() => Err(error),
            _ => Err(refusal),
        }
    }

    /// Whoever's it is. A 404 may be about the project or the path, so only the list tells that there is none.
    pub async fn named(&self, name: &str, has_been_used: bool) -> Result<Option<Cluster>> {
        let refusal = match self.api.get(Ske, "read the cluster", &path(name)?).await {
            Ok(cluster) => return Ok(Some(cluster)),
            Err(error) if error.is_transient() || error.code == ErrorCode::Unauthorized => return Err(error),
            Err(refusal) => refusal,
        };
        let listed = self.list(has_been_used).await?;
        // A list may show only what the key is allowed to see.
        if refusal.code == ErrorCode::Forbidden && has_been_used {
            return Err(refusal);
        }
        Ok(listed.into_iter().find(|cluster| cluster.name == name))
    }

    /// Creates the cluster, or overwrites whichever has that name. Gives it, if the reply can be read.
    pub async fn put(
        &self,
        doing: &str,
        name: &str,
        body: Map<String, Value>,
    ) -> Result<Option<Cluster>, Refusal> {
        let reply = self.api.call_once(Ske, doing, Method::PUT, &path(name)?, &body.into()).await?;
        Ok(Api::read(&reply).ok())
    }

    pub async fn delete(&self, cluster: &Cluster) -> Result<()> {
        let path = path(&cluster.name)?;
        match self.api.call_once(Ske, "delete the cluster", Method::DELETE, &path, &Value::Null).await {
            Err(refusal) if !refusal.is_not_found() => Err(refusal.into()),
            _ => Ok(()),
        }
    }

    pub async fn trigger(&self, doing: &str, cluster: &Cluster, verb: &str) -> Result<()> {
        let path = format!("{}/{verb}", path(&cluster.name)?);
        self.api.call_once(Ske, doing, Method::POST, &path, &Value::Null).await?;
        Ok(())
    }

    /// `Unavailable` where the cluster's state is why it gives none.
    pub async fn kubeconfig(&self, cluster: &Cluster) -> Result<Secret> {
        let path = format!("{}/kubeconfig", path(&cluster.name)?);
        let life = json!({"expirationSeconds": KUBECONFIG_SECONDS});
        let is_up = cluster.state() == State::Healthy;
        match self.api.call(Ske, "issue a kubeconfig", Method::POST, &path, &life).await {
            Ok(reply) => Ok(Api::read::<Issued>(&reply)?.kubeconfig),
            Err(Refusal { status: Some(400 | 404 | 409 | 412), error }) if !is_up => {
                let action =
                    if cluster.is_stopped() { "Wake it to use it." } else { "Wait until it is healthy." };
                Err(Error::new(
                    ErrorCode::Unavailable,
                    format!("{} {}", cluster.standing(), error.message),
                    action,
                ))
            }
            Err(refusal) => Err(refusal.into()),
        }
    }

    pub async fn enable(&self) -> Result<()> {
        match self.switch_state().await {
            Ok(Some(state)) if state == "ENABLED" => return Ok(()),
            // A role may allow clusters and not this. If SKE is off, the create says so.
            Err(error) if error.code == ErrorCode::Forbidden => return Ok(()),
            Err(error) => return Err(error),
            Ok(Some(state)) if state == "ENABLING" => {}
            Ok(_) => drop(self.api.call(Enablement, "enable SKE", Method::POST, SWITCH, &Value::Null).await?),
        }
        poll(ENABLING, Duration::from_secs(5), || async {
            let state = text::one_line(self.switch_state().await?.as_deref().unwrap_or("disabled"));
            Ok(match state.as_str() {
                "ENABLED" => Look::Done(()),
                _ => Look::NotYet(format!("SKE is still {} in the project.", state.to_lowercase())),
            })
        })
        .await
    }

    async fn switch_state(&self) -> Result<Option<String>> {
        let switch = self.api.find::<Switch>(Enablement, "tell whether SKE is enabled", SWITCH).await?;
        Ok(switch.map(|switch| switch.state))
    }
}

fn path(name: &str) -> Result<String> {
    if !is_cluster_name(name) {
        let message = format!("\"{}\" is no SKE cluster's name.", text::one_line(name));
        return Err(
            Error::invalid(message, "Use up to 11 lower-case letters, digits and hyphens.").at("name")
        );
    }
    Ok(format!("~/clusters/{name}"))
}
