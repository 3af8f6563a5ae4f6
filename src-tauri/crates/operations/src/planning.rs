//! Asks a provider what exists, and for the steps towards a goal. Nothing here is stored.

use std::collections::HashSet;

use keelyard_model::{AccountId, ClusterAction, ClusterDetails, ClusterSpec, Error, Plan, Result, text};
use keelyard_store::ClusterRecord;

use crate::{Goal, Journal, Observed, SpecSecrets};

impl Journal {
    pub async fn observe(&self, record: &ClusterRecord) -> Result<Observed> {
        let (provider, subject) = self.subject(record).await?;
        provider.observe(&subject).await
    }

    pub async fn plan(&self, record: &ClusterRecord, goal: &Goal) -> Result<Plan> {
        let (provider, subject) = self.subject(record).await?;
        in_order(provider.plan(&subject, goal, &provider.observe(&subject).await?)?)
    }

    /// Refuses an action that the cluster does not offer as it is now.
    pub async fn plan_action(&self, record: &ClusterRecord, id: &str) -> Result<(ClusterAction, Plan)> {
        self.prepare_action(record, id).await.map(|(action, plan, _)| (action, plan))
    }

    /// Also gives the spec that the action leaves behind.
    pub(crate) async fn prepare_action(
        &self,
        record: &ClusterRecord,
        id: &str,
    ) -> Result<(ClusterAction, Plan, ClusterSpec)> {
        let (provider, mut subject) = self.subject(record).await?;
        let observed = provider.observe(&subject).await?;
        let action = observed.actions.iter().find(|offer| offer.id == id).cloned().ok_or_else(|| {
            let ids: Vec<_> = observed.actions.iter().map(|offer| offer.id.as_str()).collect();
            Error::conflict(
                format!(
                    "\"{}\" does not offer \"{}\" in its present state.",
                    record.name(),
                    text::one_line(id)
                ),
                if ids.is_empty() {
                    "Check its status.".into()
                } else {
                    format!("It offers: {}.", ids.join(", "))
                },
            )
        })?;
        if let Some(spec) = provider.spec_after(&subject, id, &observed)? {
            subject.spec = spec;
        }
        let plan = in_order(provider.plan(&subject, &Goal::Action(action.id.clone()), &observed)?)?;
        Ok((action, plan, subject.spec))
    }

    /// What `apply` would do. The spec must have been validated.
    pub async fn plan_apply(&self, spec: &ClusterSpec, account: Option<AccountId>) -> Result<Plan> {
        let existing = self.store.cluster_named(&spec.name).await?;
        let (wanted, secrets) = self.wanted(existing, spec, account).await?;
        self.plan_wanted(&wanted, &secrets).await
    }

    pub(crate) async fn plan_wanted(&self, wanted: &ClusterRecord, secrets: &SpecSecrets) -> Result<Plan> {
        let (provider, mut subject) = self.subject(wanted).await?;
        subject.vault = secrets.over(subject.vault);
        let observed = provider.observe(&subject).await?;
        secrets.check_nothing_made(&subject.spec, &observed)?;
        in_order(provider.plan(&subject, &Goal::Apply, &observed)?)
    }

    /// Applying an old spec must not make, and pay for, a second copy of a cluster that still exists.
    pub async fn check_not_out_of_sight(&self, name: &str) -> Result<()> {
        let made_from_it =
            |record: &ClusterRecord| record.spec.as_ref().is_some_and(|spec| spec.name == name);
        let Some(record) = self.store.clusters().await?.into_iter().find(made_from_it) else { return Ok(()) };
        let (fate, action) = match record.is_forgotten() {
            true => ("was forgotten".into(), "Restore it, or use another name."),
            false => {
                (format!("is named \"{}\"", record.name()), "Put that name in its spec, or use another name.")
            }
        };
        Err(Error::conflict(
            format!("A cluster that was created as \"{name}\" already exists, and {fate}."),
            action,
        )
        .at("name"))
    }

    /// The record as it would be with this spec, and the spec's secrets that its vault lacks.
    pub(crate) async fn wanted(
        &self,
        existing: Option<ClusterRecord>,
        spec: &ClusterSpec,
        account: Option<AccountId>,
    ) -> Result<(ClusterRecord, SpecSecrets)> {
        let (spec, mut secrets) = self.split_secrets(spec)?;
        let mut record = match existing {
            None => {
                self.check_not_out_of_sight(&spec.name).await?;
                ClusterRecord { account, ..ClusterRecord::new(ClusterDetails::named(&spec.name)) }
            }
            Some(record) => {
                let (_, subject) = self.subject(&record).await?;
                if subject.spec.provider != spec.provider || record.account != account {
                    return Err(Error::conflict(
                        format!(
                            "\"{}\" exists with another provider or account, and cannot be moved.",
                            spec.name
                        ),
                        "Use another name, or destroy it first.",
                    ));
                }
                secrets = secrets.unstored(&self.store, record.id()).await?;
                record
            }
        };
        record.spec = Some(spec);
        Ok((record, secrets))
    }
}

/// With every step after those it waits for, a plan can neither loop nor stall.
fn in_order(plan: Plan) -> Result<Plan> {
    let mut earlier = HashSet::new();
    for step in &plan.steps {
        if !step.after.iter().all(|id| earlier.contains(id)) || !earlier.insert(&step.id) {
            return Err(Error::internal(format!("the step {} is repeated or out of order", step.id)));
        }
    }
    Ok(plan)
}
