//! What a provider does to give a guest cluster a scoped credential.

use async_trait::async_trait;
use keelyard_access::Connection;
use keelyard_model::{Error, GuestGrant, GuestId, GuestRequest, Result, Secret};
use serde::{Deserialize, Serialize};

use crate::AccountFields;

/// The entry in a `ClusterVault` that holds a created cluster's [`GuestNote`], as JSON. Empty for none.
pub const GUEST_NOTE: &str = "guest-credential";
/// The action that gives a created cluster a new token.
pub const ROTATE_CREDENTIAL: &str = "rotate-credential";

/// Each method may be dropped at any await and called again. They touch only what carries the order's id.
#[async_trait]
pub trait Issuer: Send + Sync {
    /// Tells this installation from every other, whatever the address and user. It is no secret.
    async fn platform_id(&self, account: &AccountFields) -> Result<String>;

    /// Empty where the account may not list them.
    async fn namespaces(&self, account: &AccountFields) -> Result<Vec<String>>;

    /// Changes nothing. Refuses a faulty request or a name that another id has taken, and lists every
    /// missing right.
    async fn check(&self, order: &GuestOrder) -> Result<()>;

    /// Makes what is missing, and a token for the order's serial. Earlier tokens keep working.
    async fn issue(&self, order: &GuestOrder) -> Result<Issued>;

    /// Gives the kubeconfig to the order's manager. Does nothing without a delivery.
    async fn deliver(&self, order: &GuestOrder, kubeconfig: &Secret) -> Result<()>;

    /// Ends the tokens of every other serial.
    async fn retire_others(&self, order: &GuestOrder) -> Result<()>;

    /// Removes all that the other methods made, and carries on past a failure. Gives one error for each
    /// thing that may be left.
    async fn revoke(&self, order: &GuestOrder) -> Vec<Error>;
}

pub struct GuestOrder {
    pub id: GuestId,
    pub account: AccountFields,
    pub request: GuestRequest,
    /// 1 for the first token, and higher with each rotation. It may skip any number of values.
    pub serial: u32,
    /// The cluster of the request's delivery, or why there is no way to it.
    pub manager: Option<Result<Connection>>,
}

pub struct Issued {
    pub kubeconfig: Secret,
    pub grant: GuestGrant,
}

/// What the vault screen shows of a created cluster's credential. Its id is the cluster's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GuestNote {
    pub request: GuestRequest,
    pub grant: GuestGrant,
}
