//! Credentials and certificates that end, and that nothing renews.

use std::collections::HashMap;
use std::time::Duration;

use keelyard_model::{ClusterId, ConcernKind, ConcernLink, CredentialKind, GuestState, Result, Timestamp};
use keelyard_store::ClusterRecord;

use super::finding::Finding;
use crate::access::Access;
use crate::{App, blocking};

/// As on the vault's screen.
const SOON: Duration = Duration::from_hours(14 * 24);

pub(super) struct Expiry {
    at: Timestamp,
    /// Its `what` is only the sentence's subject.
    finding: Finding,
}

impl Expiry {
    pub(super) fn finding(&self, now: Timestamp) -> Option<Finding> {
        let has_ended = self.at <= now;
        let verb = if has_ended { "expired" } else { "expires" };
        (self.at < now + SOON).then(|| Finding {
            // The end is news of its own.
            key: format!("{}/{verb}", self.finding.key),
            what: format!("{} {verb} on {}.", self.finding.what, self.at.strftime("%Y-%m-%d at %H:%M UTC")),
            since: has_ended.then_some(self.at),
            ..self.finding.clone()
        })
    }
}

/// What only a cluster's sealed kubeconfig tells.
#[derive(Clone, Copy)]
pub(super) struct Sealed {
    access_revision: i64,
    authority_ends_at: Option<Timestamp>,
    follows_token_file: bool,
}

/// Kept between readings, so that a large fleet's kubeconfigs are opened once.
pub(super) type Unsealed = HashMap<ClusterId, Sealed>;

impl App {
    /// Needs the vault.
    pub(super) async fn expiries(
        &self,
        records: &[ClusterRecord],
        cache: &mut Unsealed,
    ) -> Result<Vec<Expiry>> {
        let mut expiries = Vec::new();
        let earlier = std::mem::take(cache);
        for record in records.iter().filter(|record| !record.is_forgotten()) {
            let known =
                earlier.get(record.id()).filter(|known| known.access_revision == record.access_revision);
            let sealed = match known {
                Some(known) => Some(*known),
                None => self.unseal(record).await,
            };
            if let Some(sealed) = sealed {
                cache.insert(record.id().clone(), sealed);
                expiries.extend(of_cluster(record, sealed));
            }
        }
        for account in self.store.accounts().await? {
            let Some(at) = self.account_expiry(&account).await else { continue };
            let (key, what) = (format!("account/{}", account.id), "The account's credential".into());
            expiries.push(of_account(at, key, account.name, what, "Replace it with a new one."));
        }
        for guest in self.guests().await?.into_iter().filter(|guest| guest.state != GuestState::PartlyRevoked)
        {
            let Some(at) = guest.grant.and_then(|grant| grant.expires_at) else { continue };
            let what = format!("The scoped credential of {}", guest.request.guest);
            let mut expiry = of_account(at, format!("guest/{}", guest.id), guest.account, what, "Rotate it.");
            if let Some(created) = guest.created {
                expiry.finding.link = ConcernLink::Cluster { id: created.id.clone() };
                (expiry.finding.cluster, expiry.finding.place) = (Some(created.id), created.name);
            }
            expiries.push(expiry);
        }
        Ok(expiries)
    }

    /// A kubeconfig that cannot be read is reported by its cluster's status.
    async fn unseal(&self, record: &ClusterRecord) -> Option<Sealed> {
        let Access { kubeconfig, origin, .. } = Access::find(&self.store, record.id()).await.ok()??;
        // Of the files that a kubeconfig can name, only a token's holds no PEM.
        let is_token = |path| std::fs::read_to_string(path).is_ok_and(|text| !text.contains("-----BEGIN"));
        Some(Sealed {
            access_revision: record.access_revision,
            authority_ends_at: kubeconfig.authority_expiry().filter(|_| origin.leased_at.is_none()),
            follows_token_file: !origin.files.is_empty()
                && blocking(move || origin.files.into_iter().any(is_token)).await.ok()?,
        })
    }
}

fn of_cluster(record: &ClusterRecord, sealed: Sealed) -> impl Iterator<Item = Expiry> {
    let expiry = |at, key, what: &str, action| Expiry {
        at,
        finding: Finding::of(&record.cluster, key, ConcernKind::Expiring, what.into(), action),
    };
    // One that a plugin, an issuer or a cloud renews has no date here.
    let credential = record.cluster.endpoint.as_ref().map(|endpoint| &endpoint.credential);
    let own = credential.filter(|_| !sealed.follows_token_file).and_then(|credential| {
        let is_certificate = credential.kind == CredentialKind::ClientCertificate;
        let what = if is_certificate { "Its client certificate" } else { "Its token" };
        Some(expiry(credential.expires_at?, "credential", what, "Replace its kubeconfig with a newer one."))
    });
    let action = "Rotate the cluster's certificate authority, then replace its kubeconfig.";
    let authority = sealed.authority_ends_at.map(|at| expiry(at, "authority", "Its CA certificate", action));
    own.into_iter().chain(authority)
}

fn of_account(at: Timestamp, key: String, name: String, what: String, action: &str) -> Expiry {
    let (place, link) = (name.clone(), ConcernLink::Account { name });
    let kind = ConcernKind::Expiring;
    Expiry {
        at,
        finding: Finding { key, kind, cluster: None, place, what, action: action.into(), since: None, link },
    }
}
