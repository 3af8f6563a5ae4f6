//! What must exist before any machine: an SSH key, a network, a firewall and an address for the API.

use keelyard_k3s::Keyring;
use keelyard_model::{ClusterSpec, Error, ErrorCode, Result};
use keelyard_operations::Subject;
use keelyard_provider_kit::wait::look_until;
use serde_json::json;

use super::api::{Api, Refusal};
use super::estate::is_api;
use super::objects::{Kind, Object};
use super::settings::{self, ApiAccess};
use super::{balancer, firewall, labels, network};

const ADDRESS_PAUSES: [u64; 20] = [3; 20];

pub fn kinds(spec: &ClusterSpec) -> Vec<Kind> {
    let network = matches!(settings::network(spec), Ok(None)).then_some(Kind::Network);
    let access = settings::api_access(spec).unwrap_or(ApiAccess::Balancer).kind();
    [Some(Kind::SshKey), network, Some(Kind::Firewall), Some(access)].into_iter().flatten().collect()
}

pub struct Foundations<'a> {
    pub api: &'a Api,
    pub subject: &'a Subject,
}

impl Foundations<'_> {
    /// Finds it or makes it, and then makes it match the spec.
    pub async fn acquire(&self, kind: Kind) -> Result<()> {
        let Self { api, subject } = self;
        let found = match self.find(kind).await? {
            Some(found) => found,
            None => self.create(kind).await?,
        };
        match kind {
            Kind::Firewall => {
                let servers = api.labelled(Kind::Server, &[(labels::CLUSTER, subject.id.as_str())]).await?;
                firewall::mend(api, &found, &subject.spec, &servers).await
            }
            Kind::Balancer => {
                balancer::mend(api, &self.with_address(found).await?, &subject.id, self.network().await?.id)
                    .await
            }
            _ => Ok(()),
        }
    }

    pub async fn require(&self, kind: Kind) -> Result<Object> {
        self.find(kind).await?.ok_or_else(|| {
            let message = format!("The cluster's {} is gone.", kind.noun());
            Error::new(ErrorCode::NotFound, message, "Apply the spec again, so that it is made anew.")
        })
    }

    pub async fn network(&self) -> Result<Object> {
        match network::supplied(self.api, &self.subject.spec).await? {
            Some(supplied) => Ok(supplied),
            None => self.require(Kind::Network).await,
        }
    }

    async fn find(&self, kind: Kind) -> Result<Option<Object>> {
        let mut found = self.api.labelled(kind, &[(labels::CLUSTER, self.subject.id.as_str())]).await?;
        found.retain(|object| is_api(object) || !serves_api(kind));
        at_most_one(found)
    }

    async fn create(&self, kind: Kind) -> Result<Object> {
        let Self { api, subject } = self;
        let mut body = match kind {
            Kind::SshKey => json!({"public_key": Keyring(subject).public_key().await?}),
            Kind::Network => network::body(api, subject).await?,
            Kind::Firewall => json!({"rules": firewall::rules(&subject.spec)?}),
            Kind::Balancer => balancer::body(api, subject, self.network().await?.id).await?,
            _ => json!({"type": "ipv4", "location": settings::location(&subject.spec), "auto_delete": false}),
        };
        let (ending, role) =
            if serves_api(kind) { ("-api", &[(labels::ROLE, labels::API)][..]) } else { ("", &[][..]) };
        body["name"] = json!(labels::stem(subject) + ending);
        body["labels"] = labels::of(subject, role);
        api.create(kind, &body).await.map_err(not_listed_yet)
    }

    /// Read afresh. One that never gets an address has failed, and is deleted so that it is made anew.
    async fn with_address(&self, balancer: Object) -> Result<Object> {
        let is_ready = |now: &Object| now.public_address().is_some() || now.public_net.enabled == Some(false);
        let look = || self.api.by_id(Kind::Balancer, balancer.id);
        let last = look_until(&ADDRESS_PAUSES, look, |now| now.as_ref().is_none_or(is_ready)).await?;
        if let Some(ready) = last.filter(is_ready) {
            return Ok(ready);
        }
        self.api.delete(&balancer).await?;
        Err(Error::new(ErrorCode::Unavailable, format!("The {balancer} got no address."), "Retry."))
    }
}

fn serves_api(kind: Kind) -> bool {
    matches!(kind, Kind::Balancer | Kind::PrimaryIp)
}

/// For a thing whose name has a part of the cluster's id: if that is taken, an earlier request took it.
pub fn not_listed_yet(refusal: Refusal) -> Error {
    if refusal.is("uniqueness_error") {
        Error { code: ErrorCode::Unavailable, ..refusal.error }
    } else {
        refusal.error
    }
}

pub fn at_most_one(found: Vec<Object>) -> Result<Option<Object>> {
    keelyard_provider_kit::labels::at_most_one(found, Object::to_string, "the Hetzner Console")
}
