//! Adds what a backup holds and this computer lacks. Nothing that is here is overwritten.

use std::collections::HashMap;
use std::path::PathBuf;

use keelyard_access::{Credential, Kubeconfig};
use keelyard_model::{Account, ClusterId, RestoreReport, Result, Secret};
use keelyard_store::{Change, ClusterRecord};

use super::document::{AccountEntry, ClusterEntry, Document, Ownership};
use crate::access::{Access, Origin, SECRET_NAME};
use crate::registry::Names;
use crate::sign_in::SignIn;
use crate::{App, blocking, envelope};

const MAX_BACKUP_MIB: usize = 256;

impl App {
    /// All or nothing. `key` is the backup's passphrase, or an age identity.
    pub async fn restore_backup(&self, path: PathBuf, key: Secret) -> Result<RestoreReport> {
        let read = move || Document::read(&envelope::read(&path, &key, "backup", MAX_BACKUP_MIB)?);
        let document = blocking(read).await??;

        let mut change = self.store.change().await?;
        self.restore_accounts(&mut change, document.accounts).await?;
        let skipped_guests = self.restore_guests(&mut change, document.guests).await?;
        let here: HashMap<ClusterId, ClusterRecord> =
            self.store.clusters().await?.into_iter().map(|record| (record.id().clone(), record)).collect();
        let has_hub = here.values().any(|record| record.cluster.hub);
        let mut names = self.names().await?;
        let mut report = RestoreReport { already_here: skipped_guests, ..RestoreReport::default() };
        for entry in document.clusters {
            if let Some(twin) = twin_of(&mut change, &entry).await? {
                report.already_here.push(change.cluster(&twin).await?.cluster.details.name);
                continue;
            }
            let existing = here.get(&entry.id);
            let mut record = match existing {
                Some(record) => record.clone(),
                None => new_record(&entry, has_hub, &mut names)?,
            };
            if existing.is_none() && record.name() != entry.details.name {
                report.renamed.push((entry.details.name.clone(), record.name().to_owned()));
            }
            let marks = entry.marks;
            let gained = self.fill_in(&mut change, &mut record, entry).await?;
            if existing.is_none() {
                change.save_marks(record.id(), marks).await?;
            }
            let list =
                if gained || existing.is_none() { &mut report.restored } else { &mut report.already_here };
            list.push(record.name().to_owned());
        }
        change.commit().await?;
        tracing::info!(clusters = report.restored.len(), "backup restored");
        Ok(report)
    }

    async fn restore_accounts(&self, change: &mut Change, entries: Vec<AccountEntry>) -> Result<()> {
        let here = self.store.accounts().await?;
        let mut names = Names::taken(here.iter().map(|account| account.name.clone()));
        for AccountEntry { account, fields } in entries {
            let account = match here.iter().find(|other| other.id == account.id) {
                Some(_) if self.store.account_fields(&account.id).await?.is_some() => continue,
                Some(without_fields) => without_fields.clone(),
                None => Account { name: names.claim(&account.name), ..account },
            };
            let conceal = |(key, value)| (key, Secret::new(value));
            let fields = fields.map(|fields| fields.into_iter().map(conceal).collect());
            change.save_account(&account, fields.as_ref()).await?;
        }
        Ok(())
    }

    /// Saves the record with whatever it lacks. Says whether it lacked anything.
    async fn fill_in(
        &self,
        change: &mut Change,
        record: &mut ClusterRecord,
        entry: ClusterEntry,
    ) -> Result<bool> {
        let (mut gained, mut adopted_as) = (false, None);
        if let Some(ownership) =
            entry.ownership.as_ref().filter(|ownership| ownership.spec.is_some() && record.spec.is_none())
        {
            // A copy from a colleague may have been attached before its owner's backup came.
            change.detach(record.id()).await?;
            record.spec.clone_from(&ownership.spec);
            record.account.clone_from(&ownership.account);
            record.cluster.facts.clone_from(&ownership.facts);
            (gained, adopted_as) = (true, ownership.account.as_ref().zip(ownership.found.as_ref()));
        }
        let is_newly_owned = gained;
        change.save_cluster(record).await?;
        if let Some((account, found)) = adopted_as {
            change.mark_adopted(record.id(), account, found).await?;
        }
        let leased_at = entry.ownership.as_ref().and_then(|ownership| ownership.leased_at);
        if let Some(ownership) = &entry.ownership {
            gained |= restore_cloud_link(change, record, ownership).await?;
        }
        let (secrets, issued) =
            entry.ownership.map(|owned| (owned.secrets, owned.issued_credential)).unwrap_or_default();
        for (name, value) in secrets.into_iter().filter(|(name, _)| name != SECRET_NAME) {
            if change.secret(record.id(), &name).await?.is_none() {
                change.save_secret(record.id(), &name, &Secret::new(value)).await?;
                gained = true;
            }
        }
        let Some(kubeconfig) = entry.kubeconfig else { return Ok(gained) };
        // One that is there but damaged is as good as missing.
        let has_one = matches!(change.secret(record.id(), SECRET_NAME).await, Ok(Some(_)));
        // A copy for a colleague does not renew, so the owner's takes its place.
        if has_one && !(is_newly_owned && leased_at.is_some()) {
            return Ok(gained);
        }
        // A backup may come from anyone, so it approves no program and names no file to follow.
        let access = Access {
            kubeconfig: Kubeconfig::from_stored(&Secret::new(kubeconfig))?,
            origin: Origin { context: entry.context, leased_at, ..Origin::default() },
            approved_exec: None,
        };
        record.cluster.source = None;
        access.save(&self.store, change, record).await?;
        let fingerprint = access.fingerprint(&self.store)?;
        if let Some(issued) = issued
            && self.store.sign_in(&fingerprint).await?.is_none()
        {
            SignIn::of(Credential::from_stored(&Secret::new(issued))?)
                .save(change, &fingerprint, None)
                .await?;
        }
        Ok(true)
    }
}

/// The entry here that already stands for an adopted cluster, under another id.
async fn twin_of(change: &mut Change, entry: &ClusterEntry) -> Result<Option<ClusterId>> {
    let Some(Ownership { spec: Some(_), account: Some(account), found: Some(found), .. }) = &entry.ownership
    else {
        return Ok(None);
    };
    Ok(change.attached_to(account, found).await?.filter(|id| *id != entry.id))
}

/// Says whether the record gained an attachment. One that another entry has here stays with that.
async fn restore_cloud_link(
    change: &mut Change,
    record: &mut ClusterRecord,
    owned: &Ownership,
) -> Result<bool> {
    let mut attached = false;
    if let (Some(account), Some(found)) = (&owned.account, &owned.found)
        && record.spec.is_none()
        && record.account.is_none()
        && change.attached_to(account, found).await?.is_none()
    {
        change.attach(record.id(), account, found).await?;
        record.account = Some(account.clone());
        attached = true;
    }
    let link = change.cluster(record.id()).await?.cluster.cloud;
    if let Some(at) = owned.monthly_checked_at
        && link.is_some_and(|link| link.checked_at.is_none() && link.found == owned.found)
    {
        change.save_cost(record.id(), owned.monthly.as_ref(), at).await?;
    }
    Ok(attached)
}

fn new_record(entry: &ClusterEntry, has_hub: bool, names: &mut Names) -> Result<ClusterRecord> {
    let mut record = ClusterRecord::new(entry.details.clone().checked()?);
    let cluster = &mut record.cluster;
    (cluster.id, cluster.created_at) = (entry.id.clone(), entry.created_at);
    if let Some(ownership) = &entry.ownership {
        (cluster.hub, cluster.forgotten_at) = (ownership.hub && !has_hub, ownership.forgotten_at);
    }
    if cluster.forgotten_at.is_none() {
        cluster.details.name = names.claim(&cluster.details.name);
    }
    Ok(record)
}
