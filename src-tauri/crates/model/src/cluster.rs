//! The registry's record of a cluster.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Account, ClusterId, ClusterStatus, CredentialSummary, Error, Labels, Money, Result, text, validate_labels,
};

pub const MAX_NAME_LENGTH: usize = 253;

/// The part of a record that the user edits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct ClusterDetails {
    /// Unique, and how the command line refers to the cluster.
    pub name: String,
    /// Shown in place of the name.
    pub alias: Option<String>,
    pub description: Option<String>,
    /// An emoji or up to three letters.
    pub icon: Option<String>,
    pub labels: Labels,
    pub dashboard_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub id: ClusterId,
    #[serde(flatten)]
    pub details: ClusterDetails,
    /// How it is reached. Missing while the cluster is being created.
    pub endpoint: Option<Endpoint>,
    /// The provider with which Keelyard created it. Missing for a connected cluster.
    pub provider: Option<String>,
    /// What the provider says about it, as title and text.
    pub facts: BTreeMap<String, String>,
    /// Missing unless it was created at a cloud, or is attached to one.
    #[serde(default)]
    pub cloud: Option<CloudLink>,
    /// The kubeconfig file that it was imported from.
    pub source: Option<SourceFile>,
    /// The hub is listed first and cannot be forgotten.
    pub hub: bool,
    #[serde(default)]
    pub marks: Marks,
    /// The last known status; its `checkedAt` gives the age.
    pub status: Option<ClusterStatus>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Set on a created cluster that was forgotten, and so may still be running and billed.
    pub forgotten_at: Option<Timestamp>,
}

/// Guards against changing a cluster by mistake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Marks {
    /// Every change is refused.
    pub read_only: bool,
    /// Every change asks for the cluster's name.
    pub production: bool,
}

/// Where a cluster is billed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CloudLink {
    /// The account's name.
    pub account: String,
    /// The id of the `FoundCluster` that a connected cluster is attached to.
    pub found: Option<String>,
    /// The last known cost; `checkedAt` gives its age.
    pub monthly: Option<Money>,
    pub checked_at: Option<Timestamp>,
}

/// The last known costs of all clusters at clouds, the forgotten ones included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FleetCost {
    /// A sum for each currency.
    pub monthly: Vec<Money>,
    pub clusters: usize,
    /// How many of those have no known cost, and so are in no sum.
    pub unpriced: usize,
}

/// A credential that a cloud's own tools have left on this computer, without its secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct AccountSource {
    /// Where it is from, such as the name of a variable.
    pub source: String,
    /// A suggestion for the account's name.
    pub name: String,
}

/// An account that was saved, and the names of the clusters that held a copy of its old credential.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct AccountSaved {
    pub account: Account,
    pub updated: Vec<String>,
    /// These may still hold the old one. Their next apply mends that.
    pub failed: Vec<(String, Error)>,
    /// Forgotten or still being created, and so left alone. These too may hold it until their next apply.
    pub skipped: Vec<String>,
}

/// What a kubeconfig says that is no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    /// The API address, without any user name or password.
    pub server: String,
    pub namespace: Option<String>,
    /// The server's certificate is not checked, or it is reached over plain HTTP.
    pub insecure: bool,
    pub credential: CredentialSummary,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SourceFile {
    pub path: String,
    pub context: String,
    /// The file now describes this context differently, so an update is on offer.
    pub changed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ClusterOrder {
    /// Newest first, or best match first while searching.
    #[default]
    Newest,
    Name,
    /// Worst first.
    Health,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct ClusterQuery {
    /// Matched fuzzily against names and aliases, and as words against the other text.
    pub text: String,
    /// See `LabelFilter`.
    pub labels: Vec<String>,
    /// Only clusters that need attention.
    pub attention: bool,
    pub order: ClusterOrder,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClusterPage {
    pub items: Vec<Cluster>,
    /// How many match the query, on all pages.
    pub total: usize,
}

impl ClusterDetails {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Trims the text, drops what is empty, and refuses what cannot be stored.
    pub fn checked(self) -> Result<Self> {
        let name = self.name.trim().to_owned();
        validate_name(&name)?;
        validate_labels(&self.labels)?;
        let dashboard_url = tidy(self.dashboard_url, "dashboardUrl", "dashboard URL", 2048)?;
        if let Some(address) = &dashboard_url {
            web_link(address).map_err(|error| error.at("dashboardUrl"))?;
        }
        Ok(Self {
            name,
            alias: tidy(self.alias, "alias", "alias", MAX_NAME_LENGTH)?,
            description: tidy(self.description, "description", "description", 4000)?,
            icon: tidy(self.icon, "icon", "icon", 16)?,
            labels: self.labels,
            dashboard_url,
        })
    }
}

/// Names are as free as kubeconfig context names, so that ARNs and `user@cluster` stay as they are.
pub fn validate_name(name: &str) -> Result<()> {
    let (message, action) = if name.is_empty() {
        ("The name is empty.".into(), "Type a name.")
    } else if name.chars().count() > MAX_NAME_LENGTH {
        (format!("The name is over {MAX_NAME_LENGTH} characters."), "Shorten it.")
    } else if name.chars().any(text::is_disruptive) {
        ("The name has a line break or a control character.".into(), "Type it again without.")
    } else if name.starts_with('-') {
        ("A name that starts with \"-\" would be read as a flag.".into(), "Start it with a letter or digit.")
    } else {
        return Ok(());
    };
    Err(Error::invalid(message, action).at("name"))
}

/// Accepts only an address that is safe to store in the clear and to hand to the browser.
pub fn web_link(address: &str) -> Result<url::Url> {
    match url::Url::parse(address) {
        Ok(url) if url.password().is_some() => Err(Error::invalid(
            "The address holds a password, which would be stored outside the vault.",
            "Remove the password from it.",
        )),
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(Error::invalid("That is not a web address.", "Start it with https:// or http://.")),
    }
}

fn tidy(value: Option<String>, field: &str, title: &str, limit: usize) -> Result<Option<String>> {
    let Some(value) = value.as_deref().map(str::trim).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    if value.chars().count() > limit {
        return Err(
            Error::invalid(format!("The {title} is over {limit} characters."), "Shorten it.").at(field)
        );
    }
    Ok(Some(value.to_owned()))
}
