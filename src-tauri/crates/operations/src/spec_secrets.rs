//! The secret settings of a spec, on their way from it into the cluster's vault.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use keelyard_model::{ClusterId, ClusterSpec, Error, Result, Secret};
use keelyard_store::{Change, Store};
use serde_json::Value;

use crate::{ClusterVault, Journal, Observed, provider_secret_name, spec_secret_name};

/// By their key under `settings`.
#[derive(Clone, Default)]
pub struct SpecSecrets(BTreeMap<String, Secret>);

impl Journal {
    /// The spec as it may be stored and shown, and what was taken out of it. An empty value counts as none.
    pub fn split_secrets(&self, spec: &ClusterSpec) -> Result<(ClusterSpec, SpecSecrets)> {
        let (mut spec, mut secrets) = (spec.clone(), BTreeMap::new());
        for key in self.provider(&spec.provider)?.info().secret_settings {
            match spec.settings.shift_remove(&key) {
                None | Some(Value::Null) => {}
                Some(Value::String(text)) if text.is_empty() => {}
                Some(Value::String(text)) => drop(secrets.insert(key, Secret::new(text))),
                // YAML has read it as a number or the like, and may have changed it.
                Some(_) => {
                    let error = Error::invalid("This must be text.", "Put it in quotes.");
                    return Err(error.at(format!("settings.{key}")));
                }
            }
        }
        Ok((spec, SpecSecrets(secrets)))
    }
}

impl SpecSecrets {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Only those that the cluster's vault does not hold with the same value.
    pub(crate) async fn unstored(self, store: &Store, cluster: &ClusterId) -> Result<Self> {
        let mut unstored = BTreeMap::new();
        for (key, value) in self.0 {
            let stored = store.secret(cluster, &stored_name(&key)).await?;
            if stored.is_none_or(|stored| stored.expose() != value.expose()) {
                unstored.insert(key, value);
            }
        }
        Ok(Self(unstored))
    }

    /// What has been made holds the earlier value, and would not work with what is made next.
    pub(crate) fn check_nothing_made(&self, spec: &ClusterSpec, observed: &Observed) -> Result<()> {
        let Some(key) = self.keys().next().filter(|_| !observed.resources.is_empty()) else { return Ok(()) };
        Err(Error::conflict(
            format!("\"{}\" was made with another {key}, which cannot be changed.", spec.name),
            "Leave this setting out, and Keelyard goes on with the cluster's own.",
        )
        .at(format!("settings.{key}")))
    }

    pub(crate) async fn save(&self, change: &mut Change, cluster: &ClusterId) -> Result<()> {
        for (key, value) in &self.0 {
            change.save_secret(cluster, &stored_name(key), value).await?;
        }
        Ok(())
    }

    /// The vault as it will be once these are saved.
    pub(crate) fn over(&self, stored: Arc<dyn ClusterVault>) -> Arc<dyn ClusterVault> {
        Arc::new(PlannedVault { unsaved: self.clone(), stored })
    }
}

fn stored_name(key: &str) -> String {
    provider_secret_name(&spec_secret_name(key))
}

struct PlannedVault {
    unsaved: SpecSecrets,
    stored: Arc<dyn ClusterVault>,
}

#[async_trait]
impl ClusterVault for PlannedVault {
    async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        match self.unsaved.0.iter().find(|(key, _)| spec_secret_name(key) == name) {
            Some((_, value)) => Ok(Some(value.clone())),
            None => self.stored.secret(name).await,
        }
    }

    async fn store_secret(&self, name: &str, value: Secret) -> Result<()> {
        self.stored.store_secret(name, value).await
    }
}
