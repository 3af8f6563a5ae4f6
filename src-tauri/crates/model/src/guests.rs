//! Scoped credentials, with which a guest cluster's controllers reach the platform that it runs on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClusterId, CredentialUser, Error, GuestId};

/// What a scoped credential is for. It is stored, and holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct GuestRequest {
    /// The guest cluster's name.
    pub guest: String,
    /// Where its machines are.
    pub namespace: String,
    /// Missing for a token that lasts until it is revoked. The server may grant less.
    pub lifetime_seconds: Option<u32>,
    /// Also gives the rights of the storage driver, which reach beyond the namespace.
    pub storage: bool,
    /// Where the guest reaches the platform. Missing to let the provider find it.
    pub address: Option<String>,
    pub delivery: Option<GuestDelivery>,
}

/// A connected cluster that manages the guest, such as Rancher, and gets a copy of the credential.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GuestDelivery {
    pub cluster: ClusterId,
    pub namespace: String,
}

/// What the platform granted. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GuestGrant {
    /// Whom the token stands for, such as `vms/prov-shop`.
    pub subject: String,
    /// The address in the kubeconfig.
    pub server: String,
    pub issued_at: Timestamp,
    /// As the server gave it. Missing for a token that lasts until it is revoked.
    pub expires_at: Option<Timestamp>,
    /// What to know about it, such as that the server shortened its life, a sentence each.
    #[serde(default)]
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum GuestState {
    Active,
    /// Issuing or rotating it stopped midway. Rotating finishes that, and revoking removes what was made.
    Unfinished,
    /// Revoking it left something behind, and can be tried again.
    PartlyRevoked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GuestCredential {
    pub id: GuestId,
    /// The name of the account that issued it.
    pub account: String,
    #[serde(flatten)]
    pub request: GuestRequest,
    pub state: GuestState,
    /// Missing until a token has been made.
    pub grant: Option<GuestGrant>,
    /// The name of `delivery`'s cluster, while that is in the registry.
    pub delivered_to: Option<String>,
    /// Set where Keelyard created the guest. The credential is then rotated by that cluster's action
    /// `rotate-credential`, and ends with the cluster.
    pub created: Option<CredentialUser>,
    /// What the last try to revoke it left behind.
    pub left: Vec<Error>,
}

/// How a provider words its scoped credentials, so that the window needs no code for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GuestTerms {
    /// What the credential allows, in full sentences.
    pub summary: String,
    /// What `GuestRequest::storage` adds, in full sentences.
    pub storage_warning: String,
    /// The product that a credential can be delivered to, such as "Rancher".
    pub manager: String,
    /// A suggestion for `GuestDelivery::namespace`.
    pub manager_namespace: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Revocation {
    /// Each thing that could not be removed, and why. The record stays while there are any.
    pub left: Vec<Error>,
}
