//! Taking in a managed cluster that was not created here, to treat it like one that was.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use keelyard_access::Connection;
use keelyard_model::{
    Account, Cluster, ClusterDetails, ClusterSpec, Error, ErrorCode, FoundCluster, Labels, RegistryEntry,
    Result, Secret, Timestamp, validate_labels, validate_spec_name, web_link,
};
use keelyard_operations::{Adoption, ClusterVault, Subject, provider_secret_name};
use keelyard_store::ClusterRecord;
use serde_json::Value;

use super::{cloud_of, entry};
use crate::access::Access;
use crate::{App, locked};

/// Leaves room in a spec's name for a number.
const MAX_STEM: usize = 36;

impl App {
    /// `found` is an id from the account's survey. Without a name it gets the cloud's, made valid and free.
    pub async fn connect_found(&self, account: &str, found: &str, name: Option<&str>) -> Result<Cluster> {
        self.adopt(account, &self.find(account, found).await?, name).await
    }

    /// As `connect_found`, for a caller that has just surveyed the account.
    pub async fn adopt(&self, account: &str, found: &FoundCluster, name: Option<&str>) -> Result<Cluster> {
        if let Some(entry) = &found.entry {
            return Err(self.already_here(entry).await);
        }
        let name = match name.map(str::trim).filter(|name| !name.is_empty()) {
            Some(name) => self.check_free_name(name).await.map(|()| name.to_owned())?,
            None => self.free_name(&found.name).await?,
        };
        let account = self.account_named(account).await?;
        let provider = self.journal.provider(&account.provider)?;
        let asked_at = Timestamp::now();
        let adoption = cloud_of(&*provider)?.adopt(&self.fields_of(&account).await?, &found.id).await?;
        self.check_no_twin(&account, found, &adoption).await?;
        let mut record = new_record(name, &account, &adoption)?;
        let access = self.proven_access(&record, found, &adoption).await?;

        let mut change = self.store.change().await?;
        change.save_cluster(&record).await?;
        change.mark_adopted(record.id(), &account.id, &found.id).await?;
        change.save_cost(record.id(), found.monthly.as_ref(), asked_at).await?;
        for (name, secret) in &adoption.secrets {
            change.save_secret(record.id(), &provider_secret_name(name), secret).await?;
        }
        if let Some(access) = access {
            access.save(&self.store, &mut change, &mut record).await?;
        }
        change.commit().await?;
        tracing::info!(cluster = %record.id(), "adopted");
        self.cluster(record.id()).await
    }

    pub(super) async fn already_here(&self, entry: &RegistryEntry) -> Error {
        let is_attached = self.store.cluster(&entry.id).await.is_ok_and(|record| record.spec.is_none());
        let action = match (entry.forgotten, is_attached) {
            (true, _) => "It was forgotten; restore it.",
            (_, true) => "Use that entry, or detach it first.",
            _ => "Use that entry.",
        };
        Error::conflict(format!("That cluster is already in Keelyard, as \"{}\".", entry.name), action)
    }

    /// Two accounts may lead to one project, and two projects may each have a cluster with this id.
    async fn check_no_twin(
        &self,
        account: &Account,
        found: &FoundCluster,
        adoption: &Adoption,
    ) -> Result<()> {
        for record in self.store.clusters().await? {
            let mut is_same = record.found() == Some(&found.id)
                && record.cluster.provider.as_ref() == Some(&account.provider);
            for (name, secret) in &adoption.secrets {
                is_same = is_same
                    && (self.store.secret(record.id(), &provider_secret_name(name)).await?)
                        .is_some_and(|stored| stored.expose() == secret.expose());
            }
            if is_same {
                return Err(self.already_here(&entry(&record)).await);
            }
        }
        Ok(())
    }

    async fn check_free_name(&self, name: &str) -> Result<()> {
        let message = "That name cannot be used for a cluster from a cloud account.";
        validate_spec_name(name).map_err(|error| Error { message: message.into(), ..error })?;
        if self.store.cluster_named(name).await?.is_some() {
            let message = format!("A cluster named \"{name}\" already exists.");
            return Err(Error::conflict(message, "Choose another name.").at("name"));
        }
        self.journal.check_not_out_of_sight(name).await
    }

    /// One that a spec can have, and that no other cluster's spec has.
    async fn free_name(&self, wish: &str) -> Result<String> {
        let mut taken = HashSet::new();
        for record in self.store.clusters().await? {
            taken.extend(record.spec.map(|spec| spec.name));
            taken.insert(record.cluster.details.name);
        }
        let wish = wish.to_ascii_lowercase();
        let words = wish.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let joined: String = words.collect::<Vec<_>>().join("-").chars().take(MAX_STEM).collect();
        let stem = Some(joined.trim_end_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("cluster");
        let numbered = (2..=taken.len() + 2).map(|number| format!("{stem}-{number}"));
        let mut names = [wish.clone(), stem.to_owned()].into_iter().chain(numbered);
        names
            .find(|name| validate_spec_name(name).is_ok() && !taken.contains(name))
            .ok_or_else(|| Error::conflict("No free name was found.", "Give one.").at("name"))
    }

    /// `None` for a cluster that does not run yet, or is switched off. It gets its kubeconfig later.
    async fn proven_access(
        &self,
        record: &ClusterRecord,
        found: &FoundCluster,
        adoption: &Adoption,
    ) -> Result<Option<Access>> {
        let Some(kubeconfig) = adoption.kubeconfig.as_ref().filter(|_| found.creation.is_none()) else {
            return Ok(None);
        };
        let access = Access::from_provider(kubeconfig, true)?;
        let Err(error) = prove(&access).await else { return Ok(Some(access)) };
        let (provider, subject) = self.journal.subject(record).await?;
        let vault = Arc::new(UnsavedVault(Mutex::new(adoption.secrets.clone())));
        if provider.info().stops && provider.observe(&Subject { vault, ..subject }).await?.stopped {
            return Ok(None);
        }
        let message = format!("The cloud gave a kubeconfig, but it does not work. {}", error.message);
        Err(Error { message, ..error })
    }
}

/// A cloud may hand a kubeconfig to a user who has no rights inside the cluster.
async fn prove(access: &Access) -> Result<()> {
    let connection = Connection::direct(&access.kubeconfig)?;
    connection.greet().await?;
    let pods = format!("/api/v1/namespaces/{}/pods?limit=1", connection.namespace());
    for path in ["/api/v1/nodes?limit=1", &pods] {
        match connection.get::<Value>(path).await {
            Err(error) if error.code == ErrorCode::Forbidden => {}
            answer => return answer.map(drop),
        }
    }
    Err(Error::new(
        ErrorCode::Forbidden,
        "Its user may list neither nodes nor pods.",
        "Give the account's user a role inside the cluster, then connect it again.",
    ))
}

fn new_record(name: String, account: &Account, adoption: &Adoption) -> Result<ClusterRecord> {
    let spec =
        ClusterSpec { name: name.clone(), account: Some(account.name.clone()), ..adoption.spec.clone() };
    let details = ClusterDetails {
        labels: fit_labels(spec.labels.iter().chain(&adoption.labels)),
        dashboard_url: adoption.console_url.clone().filter(|address| web_link(address).is_ok()),
        ..ClusterDetails::named(name)
    };
    let mut record = ClusterRecord::new(details.checked()?);
    record.cluster.facts.clone_from(&adoption.facts);
    Ok(ClusterRecord { spec: Some(spec), account: Some(account.id.clone()), ..record })
}

/// A cloud's tags are freer than labels here. One that cannot be a label must not keep the cluster out.
fn fit_labels<'a>(offered: impl Iterator<Item = (&'a String, &'a String)>) -> Labels {
    let mut labels = Labels::new();
    for (key, value) in offered {
        labels.entry(key.clone()).or_insert_with(|| value.clone());
        if validate_labels(&labels).is_err() {
            labels.remove(key);
        }
    }
    labels
}

/// Lets a provider look at a cluster that is not stored yet.
struct UnsavedVault(Mutex<BTreeMap<String, Secret>>);

#[async_trait]
impl ClusterVault for UnsavedVault {
    async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        Ok(locked(&self.0).get(name).cloned())
    }

    async fn store_secret(&self, name: &str, value: Secret) -> Result<()> {
        locked(&self.0).insert(name.into(), value);
        Ok(())
    }
}
