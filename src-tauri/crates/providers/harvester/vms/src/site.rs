//! Where a cluster is. That is noted before anything is made, and looked in from then on, so that neither
//! an edited spec nor a replaced account makes what exists read as gone.

use std::net::Ipv4Addr;

use keelyard_harvester_api::{Api, Client};
use keelyard_model::{ClusterSpec, Error, Result, text};
use keelyard_operations::{AccountFields, Subject};
use keelyard_provider_kit::labels::short_id;
use keelyard_provider_kit::vault;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{labels, settings};

const ENTRY: &str = "harvester/site";

/// What cannot change. Later releases must still read it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Fixed {
    /// The identity of the Harvester. Missing until this is stored.
    harvester: Option<String>,
    /// The cluster's name when it was created.
    pub name: String,
    pub namespace: String,
    pub network: String,
    pub virtual_ip: Option<Ipv4Addr>,
}

impl Fixed {
    fn of(spec: &ClusterSpec) -> Result<Self> {
        Ok(Self {
            harvester: None,
            name: spec.name.clone(),
            namespace: settings::namespace(spec)?,
            network: settings::network(spec)?.to_string(),
            virtual_ip: settings::virtual_ip(spec)?,
        })
    }

    pub fn check_unmoved(&self, spec: &ClusterSpec) -> Result<()> {
        let wanted = Self::of(spec)?;
        let (key, what, value) = match self.virtual_ip {
            _ if wanted.namespace != self.namespace => ("namespace", "namespace", self.namespace.clone()),
            _ if wanted.network != self.network => ("network", "network", self.network.clone()),
            same if same == wanted.virtual_ip => return Ok(()),
            Some(ip) if wanted.virtual_ip.is_some() => ("virtualIp", "virtual IP", ip.to_string()),
            Some(_) => ("apiAccess", "API access", settings::KUBE_VIP.into()),
            None => ("apiAccess", "API access", settings::BALANCER.into()),
        };
        Err(cannot_change(key, what, &value))
    }
}

pub fn cannot_change(key: &str, what: &str, value: &str) -> Error {
    Error::invalid(
        format!("The cluster's {what} is {}, and cannot change.", text::one_line(value)),
        "Keep it as it was. If the cluster is still being created, roll that back and start again.",
    )
    .at(format!("settings.{key}"))
}

pub struct Site<'a> {
    pub client: &'a Client,
    pub api: Api,
    pub subject: &'a Subject,
    pub fixed: Fixed,
}

impl<'a> Site<'a> {
    pub async fn open(client: &'a Client, subject: &'a Subject) -> Result<Self> {
        let api = client.api(account(subject.account.as_ref())?)?;
        let fixed = vault::load(subject, ENTRY).await?.map_or_else(|| Fixed::of(&subject.spec), Ok)?;
        Ok(Self { client, api, subject, fixed })
    }

    /// For a step that makes something.
    pub async fn settle(client: &'a Client, subject: &'a Subject) -> Result<Self> {
        let mut site = Self::open(client, subject).await?;
        if site.fixed.harvester.is_none() {
            site.fixed.harvester = Some(site.api.harvester().await?.uid);
            vault::save(subject, ENTRY, &site.fixed).await?;
        }
        Ok(site)
    }

    /// To be asked before an empty list is believed. A conflict at `account` is how a replacement of the
    /// account learns that it sees nothing of the cluster.
    pub async fn check_same_harvester(&self) -> Result<()> {
        match &self.fixed.harvester {
            Some(known) if *known != self.api.harvester().await?.uid => Err(Error::conflict(
                format!(
                    "The account leads to another Harvester than the one that \"{}\" was created on.",
                    self.subject.spec.name
                ),
                "Give the account a kubeconfig of that one. If it is gone for good, forget the cluster.",
            )
            .at("account")),
            _ => Ok(()),
        }
    }

    pub fn namespace(&self) -> &str {
        &self.fixed.namespace
    }

    pub fn guest_name(&self) -> String {
        guest_name(&self.fixed, self.subject)
    }

    pub fn short_id(&self) -> &str {
        short_id(self.subject)
    }

    pub fn labels(&self, more: &[(&str, &str)]) -> Value {
        let mut labels = json!({labels::CLUSTER: self.subject.id, labels::NAME: self.fixed.name});
        for (key, value) in more {
            labels[key] = json!(value);
        }
        labels
    }
}

/// Harvester and the cloud provider tell guests apart by this alone, so it has a part of the cluster's id.
pub fn guest_name(fixed: &Fixed, subject: &Subject) -> String {
    format!("{}-{}", fixed.name, short_id(subject))
}

pub fn account(fields: Option<&AccountFields>) -> Result<&AccountFields> {
    fields.ok_or_else(|| {
        Error::invalid("Harvester needs an account.", "Add one with a kubeconfig, and name it in the spec.")
            .at("account")
    })
}
