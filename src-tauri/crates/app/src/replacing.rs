//! Giving an account another credential without losing track of what the old one made.

use std::collections::HashSet;
use std::time::Duration;

use futures::StreamExt;
use keelyard_model::{
    Account, AccountSaved, Error, ErrorCode, OperationKind, OperationState, Result, Secret,
};
use keelyard_operations::AccountFields;
use keelyard_store::ClusterRecord;

use crate::cloud::is_gone;
use crate::{App, within};

const CLUSTERS_AT_ONCE: usize = 8;
const PASS_ON_PATIENCE: Duration = Duration::from_secs(60);

/// Resources, by kind and id.
type Seen = HashSet<(String, String)>;

enum Passed {
    Updated,
    Skipped,
    HoldsNone,
}

impl App {
    /// With another project's credential a destroy would find nothing left, and end the record of a
    /// cluster that is still billed.
    pub(crate) async fn check_same_project(
        &self,
        account: &Account,
        new: &AccountFields,
        assume_gone: bool,
    ) -> Result<()> {
        let mut users = self.users_of(account).await?;
        users.retain(|record| self.is_at_cloud(record));
        let old_one = match self.store.account_fields(&account.id).await? {
            Some(old) if old.iter().map(exposed).eq(new.iter().map(exposed)) => return Ok(()),
            Some(old) => match self.compare(account, &users, &old, new).await? {
                None => return Ok(()),
                Some(ErrorCode::Unauthorized | ErrorCode::Forbidden) => "is no longer accepted",
                Some(_) => "could not be asked",
            },
            None => "is not in the vault",
        };
        if assume_gone { Ok(()) } else { self.check_without_old(account, &users, new, old_one).await }
    }

    /// Refuses a new one that sees less. Gives the way in which the old one failed, if it did.
    async fn compare(
        &self,
        account: &Account,
        users: &[ClusterRecord],
        old: &AccountFields,
        new: &AccountFields,
    ) -> Result<Option<ErrorCode>> {
        for record in users {
            let before = match self.seen(record, account, old).await {
                Ok(before) => before,
                Err(error) => return Ok(Some(error.code)),
            };
            let unseen = &before - &self.seen(record, account, new).await?;
            // Asked again, since something may have been deleted between the two questions.
            if !unseen.is_empty() && !unseen.is_disjoint(&self.seen(record, account, old).await?) {
                return Err(Error::conflict(
                    format!(
                        "The new credential does not see the resources of \"{}\", so it belongs to another \
                         project. The account was left as it is.",
                        record.name()
                    ),
                    "Use a credential of the same project, or add this one as a new account.",
                ));
            }
        }
        Ok(None)
    }

    /// The right credential sees something of a cluster that may still be billed.
    async fn check_without_old(
        &self,
        account: &Account,
        users: &[ClusterRecord],
        new: &AccountFields,
        old_one: &str,
    ) -> Result<()> {
        let mut witnesses = Vec::new();
        for record in users {
            if !self.is_known_to_be_free(record).await? {
                witnesses.push(record);
            }
        }
        // An attached cluster may be known by its name alone, which another project can have too.
        if witnesses.iter().any(|record| record.spec.is_some()) {
            witnesses.retain(|record| record.spec.is_some());
        }
        if witnesses.is_empty() || self.sees_any(account, &witnesses, new).await? {
            return Ok(());
        }
        let names: Vec<_> = witnesses.iter().map(|record| format!("\"{}\"", record.name())).collect();
        Err(Error::new(
            ErrorCode::NeedsConsent,
            format!(
                "The new credential sees nothing of {}, and the old one {old_one}. It may belong to another \
                 project, so the account was left as it is.",
                names.join(" or ")
            ),
            "Use a credential of the same project, or confirm that what it does not see is really gone.",
        ))
    }

    async fn is_known_to_be_free(&self, record: &ClusterRecord) -> Result<bool> {
        let monthly = record.cluster.cloud.as_ref().and_then(|link| link.monthly.as_ref());
        Ok(monthly.is_some_and(|monthly| monthly.amount.is_zero())
            && self.cost_read_at(record).await?.is_some())
    }

    async fn sees_any(
        &self,
        account: &Account,
        records: &[&ClusterRecord],
        fields: &AccountFields,
    ) -> Result<bool> {
        for record in records {
            if !self.seen(record, account, fields).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn seen(&self, record: &ClusterRecord, account: &Account, fields: &AccountFields) -> Result<Seen> {
        match self.view_with(record, account, fields).await {
            Ok(view) => Ok(view.resources.into_iter().map(|resource| (resource.kind, resource.id)).collect()),
            Err(error) if is_gone(record, &error) || leads_elsewhere(&error) => Ok(Seen::new()),
            Err(error) => Err(error),
        }
    }

    /// Gives the stored credential to the controllers of the account's clusters.
    pub(crate) async fn pass_on(&self, account: Account) -> Result<AccountSaved> {
        let mut records = self.users_of(&account).await?;
        records.retain(|record| record.spec.is_some());
        let passing = records.into_iter().map(|record| async move {
            let outcome = within(PASS_ON_PATIENCE, "The cluster", self.pass_on_to(&record)).await;
            (record.cluster.details.name, outcome)
        });
        let outcomes: Vec<_> = futures::stream::iter(passing).buffered(CLUSTERS_AT_ONCE).collect().await;
        let mut saved =
            AccountSaved { account, updated: Vec::new(), failed: Vec::new(), skipped: Vec::new() };
        for (name, outcome) in outcomes {
            match outcome {
                Ok(Passed::Updated) => saved.updated.push(name),
                Ok(Passed::Skipped) => saved.skipped.push(name),
                Ok(Passed::HoldsNone) => {}
                Err(error) => saved.failed.push((name, error)),
            }
        }
        Ok(saved)
    }

    async fn pass_on_to(&self, record: &ClusterRecord) -> Result<Passed> {
        if self.is_managed(record) {
            // Its service holds no copy, but a watch may be waiting for a key that can renew its kubeconfig.
            return self.reconnect(record.id()).await.map(|()| Passed::HoldsNone);
        }
        let skipped = if self.is_at_cloud(record) { Passed::Skipped } else { Passed::HoldsNone };
        if record.is_forgotten() {
            let was_destroyed = self.store.latest_operation(record.id()).await?.is_some_and(|latest| {
                latest.kind == OperationKind::Destroy && latest.state == OperationState::Succeeded
            });
            return Ok(if was_destroyed { Passed::HoldsNone } else { skipped });
        }
        // A running operation still has the old credential, and could hand that over afterwards.
        let no_operation = self.journal.hold(record).await;
        match self.permit(record.id()).await {
            Err(error) if matches!(error.code, ErrorCode::ReadOnly | ErrorCode::NeedsName) => {
                return Ok(skipped);
            }
            verdict => verdict?,
        }
        let (provider, subject) = self.journal.subject(record).await?;
        match provider.pass_on_account(&subject).await? {
            true => no_operation.map(|_| Passed::Updated),
            false if no_operation.is_err() && record.cluster.endpoint.is_none() => Ok(skipped),
            false => Ok(Passed::HoldsNone),
        }
    }
}

/// A provider that knows its installation refuses to look in another.
fn leads_elsewhere(error: &Error) -> bool {
    error.code == ErrorCode::Conflict && error.field.as_deref() == Some("account")
}

fn exposed<'a>((key, value): (&'a String, &'a Secret)) -> (&'a str, &'a str) {
    (key, value.expose())
}
