//! What Keelyard remembers of a cluster, in its part of the vault. Later releases must still read it.

use keelyard_model::{Error, ErrorCode, Result};
use keelyard_operations::Subject;
use keelyard_operations::vault::{load, save};
use serde::{Deserialize, Serialize};

use crate::address::ApiAddress;
use crate::releases::Release;

const RECORD: &str = "k3s/record";
const TOKENS: &str = "k3s/tokens";

/// Holds no secret. Only steps that run alone write it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub pin: Option<Pin>,
    pub api_address: Option<ApiAddress>,
    /// The server on which etcd was started anew.
    pub founder: Option<String>,
    /// Rises whenever that happens. A machine of a lower one must rejoin; 0 is one that never joined.
    pub generation: u32,
    /// The cluster may hold the user's data, so only a restore starts etcd anew.
    pub founded: bool,
    /// The user has its kubeconfig.
    pub handed_over: bool,
    /// Its nodes leave addresses and balancers to an add-on. All servers must agree on that.
    pub cloud_controller: bool,
}

/// The release that a spec's version stood for when it was first applied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub asked: String,
    pub release: Release,
}

impl Record {
    pub async fn load(subject: &Subject) -> Result<Self> {
        Ok(load(subject, RECORD).await?.unwrap_or_default())
    }

    pub async fn save(&self, subject: &Subject) -> Result<()> {
        save(subject, RECORD, self).await
    }
}

/// The passwords in k3s's tokens. The server's also decrypts the CA keys in a snapshot.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub server: String,
    pub agent: String,
}

impl Tokens {
    pub async fn load(subject: &Subject) -> Result<Option<Self>> {
        load(subject, TOKENS).await
    }

    pub async fn required(subject: &Subject) -> Result<Self> {
        Self::load(subject).await?.ok_or_else(|| missing("tokens"))
    }

    pub async fn load_or_create(subject: &Subject) -> Result<Self> {
        if let Some(tokens) = Self::load(subject).await? {
            return Ok(tokens);
        }
        let password = || {
            let mut bytes = [0; 32];
            getrandom::fill(&mut bytes).map(|()| hex::encode(bytes)).map_err(Error::internal)
        };
        let tokens = Self { server: password()?, agent: password()? };
        tokens.save(subject).await?;
        Ok(tokens)
    }

    pub async fn save(&self, subject: &Subject) -> Result<()> {
        save(subject, TOKENS, self).await
    }

    /// Those that were put aside for the snapshot, or else the cluster's.
    pub async fn of_snapshot(subject: &Subject, snapshot: &str) -> Result<Self> {
        match load(subject, &format!("{TOKENS}/{snapshot}")).await? {
            Some(tokens) => Ok(tokens),
            None => Self::required(subject).await,
        }
    }

    pub async fn save_for_snapshot(&self, subject: &Subject, snapshot: &str) -> Result<()> {
        save(subject, &format!("{TOKENS}/{snapshot}"), self).await
    }

    pub fn hide_in(&self, text: &str) -> String {
        text.replace(&self.server, "[token]").replace(&self.agent, "[token]")
    }
}

pub fn missing(what: &str) -> Error {
    let action = "Restore a backup of the vault that was made after the cluster was created.";
    Error::new(ErrorCode::NotFound, format!("The vault does not have this cluster's {what}."), action)
}
