//! Credentials, and the ways to get one.

mod credential;
mod launch;
pub(crate) mod oidc;
pub(crate) mod plugin;
pub(crate) mod review;
pub(crate) mod summary;

pub use credential::Credential;
use keelyard_model::Result;

/// How far a sign-in may involve the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interaction {
    /// Nobody is waiting: no browser, and a short deadline.
    Background,
    /// The user has clicked, so a browser may open.
    Window,
    /// The plugin gets our standard input and standard error.
    Terminal,
}

/// Where a connection gets its credential.
#[async_trait::async_trait]
pub trait CredentialSource: Send + Sync {
    /// `rejected` is a credential that the server has just refused, and that should not be given again.
    async fn credential(&self, rejected: Option<&Credential>) -> Result<Credential>;
}
