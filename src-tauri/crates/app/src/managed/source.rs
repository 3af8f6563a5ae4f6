//! Keeps an open connection supplied with a managed cluster's current credential.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use keelyard_access::{Credential, CredentialSource, Kubeconfig};
use keelyard_model::{ClusterId, Error, ErrorCode, Result};

use super::Lease;
use crate::access::Access;
use crate::{App, locked};

/// After a renewal that failed, or that did not end the server's rejections.
const REST: Duration = Duration::from_secs(30);

pub(super) struct LeaseSource {
    app: App,
    cluster: ClusterId,
    /// It names the server that the connection talks to.
    opened_with: Kubeconfig,
    failure: Mutex<Option<(Instant, Error)>>,
    rejected_at: Mutex<Option<Instant>>,
}

impl LeaseSource {
    pub(super) fn shared(app: &App, cluster: &ClusterId, access: &Access) -> Arc<Self> {
        Arc::new(Self {
            app: app.clone(),
            cluster: cluster.clone(),
            opened_with: access.kubeconfig.clone(),
            failure: Mutex::default(),
            rejected_at: Mutex::default(),
        })
    }

    async fn renew(&self, old: &Access, is_early: bool) -> Result<Access> {
        if let Some((_, error)) = locked(&self.failure).clone().filter(|(at, _)| at.elapsed() < REST) {
            return Err(error);
        }
        let renewed = match is_early {
            true => self.app.renew_early(&self.cluster, old).await,
            false => self.app.renew(&self.cluster, Some(old)).await,
        };
        *locked(&self.failure) = renewed.as_ref().err().map(|error| (Instant::now(), error.clone()));
        renewed
    }

    fn may_renew_after_rejection(&self) -> bool {
        let mut last = locked(&self.rejected_at);
        let has_rested = last.is_none_or(|at| at.elapsed() >= REST);
        if has_rested {
            *last = Some(Instant::now());
        }
        has_rested
    }

    /// It lasts until the renewal is due, which is when the connection asks again.
    fn credential_in(&self, access: &Access) -> Result<(Credential, Lease)> {
        let credential = access.kubeconfig.fixed_credential().zip(Lease::of(access));
        let usable = credential.filter(|_| access.kubeconfig.has_same_server(&self.opened_with));
        usable.map(|(credential, lease)| (credential.lasting_until(lease.due_at), lease)).ok_or_else(|| {
            let message = "Its address, its certificate authority or its kubeconfig has just changed.";
            Error::new(ErrorCode::Unavailable, message, "Try again.")
        })
    }
}

#[async_trait]
impl CredentialSource for LeaseSource {
    async fn credential(&self, rejected: Option<&Credential>) -> Result<Credential> {
        let access = Access::load(&self.app.store, &self.app.store.cluster(&self.cluster).await?).await?;
        let (credential, lease) = self.credential_in(&access)?;
        let is_rejected = rejected == Some(&credential);
        let renewed = if lease.has_ended() || is_rejected && self.may_renew_after_rejection() {
            self.renew(&access, false).await?
        } else if lease.is_due() {
            self.renew(&access, true).await.unwrap_or(access)
        } else {
            return Ok(credential);
        };
        Ok(self.credential_in(&renewed)?.0)
    }
}
