//! What must exist before any machine: a key pair, a network, a security group and the API's address.

use std::time::Duration;

use keelyard_k3s::Keyring;
use keelyard_model::{ClusterSpec, Error, ErrorCode, Result};
use keelyard_operations::Subject;
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::json;

use crate::objects::{Kind, Object};
use crate::project::{INTERVAL, Project, at_most_one, failure};
use crate::{firewall, labels, settings, validate};

pub const KINDS: [Kind; 4] = [Kind::KeyPair, Kind::Network, Kind::SecurityGroup, Kind::PublicIp];
const NETWORK_LIMIT: Duration = Duration::from_secs(30 * 60);
/// Quad9's. A project outside a network area may have none to hand out.
const NAME_SERVERS: [&str; 2] = ["9.9.9.9", "149.112.112.112"];

pub fn kinds(spec: &ClusterSpec) -> Vec<Kind> {
    let has_own_network = matches!(settings::network(spec), Ok(None));
    KINDS.into_iter().filter(|kind| *kind != Kind::Network || has_own_network).collect()
}

pub fn is_half_made(network: &Object) -> bool {
    ["CREATING", "FAILED"].contains(&network.status())
}

pub struct Foundations<'a> {
    pub project: &'a Project,
    pub subject: &'a Subject,
}

impl Foundations<'_> {
    /// Finds it or makes it, and then makes it match the spec.
    pub async fn acquire(&self, kind: Kind) -> Result<()> {
        let found = match self.find(kind).await? {
            Some(found) => found,
            None => self.create(kind).await?,
        };
        match kind {
            Kind::Network => self.await_network(&found).await,
            Kind::SecurityGroup => {
                firewall::mend(self.project, self.subject, &found, &self.network().await?).await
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
        match settings::network(&self.subject.spec)? {
            Some(id) => validate::supplied(self.project, Kind::Network, &id, "network").await,
            None => self.require(Kind::Network).await,
        }
    }

    async fn find(&self, kind: Kind) -> Result<Option<Object>> {
        let mut found = self.project.of_cluster(kind, self.subject).await?;
        found.retain(|object| kind != Kind::PublicIp || object.is_api());
        at_most_one(found)
    }

    async fn create(&self, kind: Kind) -> Result<Object> {
        let Self { project, subject } = self;
        let (name, marks) = (labels::stem(subject), labels::of(subject, &[]));
        let body = match kind {
            Kind::KeyPair => {
                json!({"name": name, "labels": marks, "publicKey": Keyring(subject).public_key().await?})
            }
            // In a network area, only STACKIT knows which range is free.
            Kind::Network => {
                let ipv4 = json!({"prefixLength": 24, "nameservers": NAME_SERVERS});
                json!({"name": name, "labels": marks, "routed": true, "ipv4": ipv4})
            }
            Kind::SecurityGroup => json!({"name": name, "labels": marks, "stateful": true}),
            _ => {
                let network = settings::network(&subject.spec)?;
                let fixed = [
                    (labels::ROLE, labels::API),
                    (labels::ACCESS, settings::api_access(&subject.spec)?.word()),
                    (labels::NETWORK, network.as_deref().unwrap_or(labels::OWN_NETWORK)),
                ];
                json!({"labels": labels::of(subject, &fixed)})
            }
        };
        project.create(kind, &body).await
    }

    /// One that cannot be used is deleted, so that a retry makes it anew.
    async fn await_network(&self, network: &Object) -> Result<()> {
        let settled = poll(NETWORK_LIMIT, INTERVAL, || async {
            Ok(match self.project.afresh(network).await? {
                Some(now) if now.status() == "CREATING" => {
                    Look::NotYet(format!("The {now} is still being created."))
                }
                now => Look::Done(now),
            })
        });
        let fault = match settled.await?.filter(|now| !["FAILED", "DELETING"].contains(&now.status())) {
            Some(now) => validate::overlap(&now).map(|fault| Error {
                action: "Make a network with another range, and give its id as settings.network.".into(),
                ..fault
            }),
            None => Some(failure(network, "", "Retry.")),
        };
        let Some(fault) = fault else { return Ok(()) };
        self.project.delete(network).await?;
        Err(fault)
    }
}
