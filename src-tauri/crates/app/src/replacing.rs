//! Giving an account another credential without losing track of what the old one made.

use std::collections::HashSet;
use std::time::Duration;

use futures::StreamExt;
use keelyard_model::{Account, AccountSaved, Error, ErrorCode, Result};
use keelyard_operations::AccountFields;
use keelyard_store::ClusterRecord;

use crate::{App, within};

const CLUSTERS_AT_ONCE: usize = 8;
const PASS_ON_PATIENCE: Duration = Duration::from_secs(60);

/// Resources, by kind and id.
type Seen = HashSet<(String, String)>;

impl App {
    /// With another project's credential a destroy would find nothing left, and end the record of a
    /// cluster that is still billed.
    pub(crate) async fn check_same_project(&self, account: &Account, new: &AccountFields) -> Result<()> {
        let mut users = self.users_of(account).await?;
        users.retain(|record| self.is_at_cloud(record));
        let Some(old) = self.store.account_fields(&account.id).await? else {
            return self.check_without_old(account, &users, new).await;
        };
        if old.iter().map(exposed).eq(new.iter().map(exposed)) {
            return Ok(());
        }
        for record in &users {
            let before = match self.seen(record, account, &old).await {
                Ok(before) => before,
                Err(error) if matches!(error.code, ErrorCode::Unauthorized | ErrorCode::Forbidden) => {
                    return self.check_without_old(account, &users, new).await;
                }
                Err(error) => return self.check_while_old_is_silent(account, &users, new, error).await,
            };
            let unseen = &before - &self.seen(record, account, new).await?;
            // Asked again, since something may have been deleted between the two questions.
            if !unseen.is_empty() && !unseen.is_disjoint(&self.seen(record, account, &old).await?) {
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
        Ok(())
    }

    /// A cluster that was handed over has had machines, so the right credential sees something of it.
    async fn check_without_old(
        &self,
        account: &Account,
        users: &[ClusterRecord],
        new: &AccountFields,
    ) -> Result<()> {
        let in_use =
            users.iter().filter(|record| !record.is_forgotten() && record.cluster.endpoint.is_some());
        let (created, attached): (Vec<_>, Vec<_>) = in_use.partition(|record| record.spec.is_some());
        // An attached cluster may be known by its name alone, which another project can have too.
        let (witnesses, way_out) =
            if created.is_empty() { (attached, "detach") } else { (created, "forget") };
        if witnesses.is_empty() || self.sees_any(account, &witnesses, new).await? {
            return Ok(());
        }
        let names: Vec<_> = witnesses.iter().map(|record| format!("\"{}\"", record.name())).collect();
        Err(Error::conflict(
            format!(
                "The new credential sees nothing of {}, so it seems to belong to another project. The \
                 account was left as it is.",
                names.join(" or ")
            ),
            format!(
                "Use a credential of the same project. If a cluster is really gone, {way_out} it, then \
                 replace the credential."
            ),
        ))
    }

    /// "Could not ask" is not "no longer works", so only seeing a cluster proves the new one right.
    async fn check_while_old_is_silent(
        &self,
        account: &Account,
        users: &[ClusterRecord],
        new: &AccountFields,
        silence: Error,
    ) -> Result<()> {
        let (created, attached): (Vec<_>, Vec<_>) = users.iter().partition(|record| record.spec.is_some());
        if self.sees_any(account, if created.is_empty() { &attached } else { &created }, new).await? {
            return Ok(());
        }
        let message = format!(
            "The new credential sees none of the account's clusters, and the old one could not be asked \
             whether it does. The account was left as it is. {}",
            silence.message
        );
        Err(Error { message, field: None, ..silence })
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
            Err(error) if error.code == ErrorCode::NotFound && record.found().is_some() => Ok(Seen::new()),
            Err(error) => Err(error),
        }
    }

    /// Gives the stored credential to the controllers of the account's clusters. A forgotten cluster is
    /// left alone; it gets it with the first apply after it is restored.
    pub(crate) async fn pass_on(&self, account: Account) -> Result<AccountSaved> {
        let mut records = self.users_of(&account).await?;
        records.retain(|record| record.spec.is_some() && !record.is_forgotten());
        let passing = records.into_iter().map(|record| async move {
            let outcome = within(PASS_ON_PATIENCE, "The cluster", self.pass_on_to(&record)).await;
            (record.cluster.details.name, outcome)
        });
        let outcomes: Vec<_> = futures::stream::iter(passing).buffered(CLUSTERS_AT_ONCE).collect().await;
        let mut saved = AccountSaved { account, updated: Vec::new(), failed: Vec::new() };
        for (name, outcome) in outcomes {
            match outcome {
                Ok(true) => saved.updated.push(name),
                Ok(false) => {}
                Err(error) => saved.failed.push((name, error)),
            }
        }
        Ok(saved)
    }

    async fn pass_on_to(&self, record: &ClusterRecord) -> Result<bool> {
        // A running operation still has the old credential, and could hand that over afterwards.
        let _no_operation =
            if self.is_at_cloud(record) { Some(self.journal.hold(record).await?) } else { None };
        let (provider, subject) = self.journal.subject(record).await?;
        provider.pass_on_account(&subject).await
    }
}

fn exposed<'a>((key, value): (&'a String, &'a keelyard_model::Secret)) -> (&'a str, &'a str) {
    (key, value.expose())
}
