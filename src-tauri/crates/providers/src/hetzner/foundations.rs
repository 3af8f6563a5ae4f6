//! What must exist before any machine: an SSH key, a network, a firewall and an address for the API.

use std::time::Duration;

use keelyard_k3s::Keyring;
use keelyard_model::{ClusterSpec, Error, ErrorCode, Result};
use keelyard_operations::Subject;
use serde_json::json;
use tokio::time::sleep;

use super::api::{Api, Refusal};
use super::estate::is_api;
use super::objects::{Kind, Object};
use super::settings::{self, ApiAccess};
use super::{balancer, firewall, labels, network};

const ADDRESS_LOOKS: usize = 20;
const LOOK_INTERVAL: Duration = Duration::from_secs(3);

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
        for _ in 0..ADDRESS_LOOKS {
            match self.api.by_id(Kind::Balancer, balancer.id).await? {
                Some(now) if now.public_address().is_some() || now.public_net.enabled == Some(false) => {
                    return Ok(now);
                }
                Some(_) => sleep(LOOK_INTERVAL).await,
                None => break,
            }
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
    if let [one, other, ..] = found.as_slice() {
        return Err(Error::conflict(
            format!(
                "The {one} and the {other} carry the same marks of this cluster, and there must be only one."
            ),
            "Delete one in the Hetzner Console, or take its keelyard labels off.",
        ));
    }
    Ok(found.into_iter().next())
}
