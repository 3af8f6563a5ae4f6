//! Credentials for an account that need not be typed: on this computer, or in a connected cluster.

use std::collections::BTreeMap;

use keelyard_access::Interaction;
use keelyard_model::{AccountSource, ClusterId, Error, ErrorCode, Result, Secret};
use keelyard_operations::FoundAccount;

use crate::cloud::cloud_of;
use crate::sign_in::Purpose;
use crate::{AccountDraft, App};

/// The account field that says where guests reach the platform. No cluster gives it.
const GUEST_ADDRESS: &str = "address";

impl App {
    /// The credentials that a cloud's own tools have left on this computer. Asks no server.
    pub async fn account_sources(&self, provider: &str) -> Result<Vec<AccountSource>> {
        let provider = self.journal.provider(provider)?;
        let Some(cloud) = provider.cloud() else { return Ok(Vec::new()) };
        Ok(without_secrets(cloud.found_accounts().await?))
    }

    /// With the fields of one of `account_sources`.
    pub async fn draft_from(&self, name: &str, provider: &str, source: &str) -> Result<AccountDraft> {
        draft(name, provider, cloud_of(&*self.journal.provider(provider)?)?.found_accounts().await?, source)
    }

    /// The accounts that a connected cluster is, or holds.
    pub async fn account_sources_in(
        &self,
        provider: &str,
        cluster: &ClusterId,
        interaction: Interaction,
    ) -> Result<Vec<AccountSource>> {
        self.accounts_in(provider, cluster, interaction).await.map(without_secrets)
    }

    /// With the fields of one of `account_sources_in`. The only one there is need not be named.
    /// Without an `address` for guests, an account of that name keeps the one that it has.
    pub async fn draft_from_cluster(
        &self,
        name: &str,
        provider: &str,
        cluster: &ClusterId,
        source: Option<&str>,
        address: Option<&str>,
        interaction: Interaction,
    ) -> Result<AccountDraft> {
        let found = self.accounts_in(provider, cluster, interaction).await?;
        let source = match (source, found.as_slice()) {
            (_, []) => {
                let message = "That cluster neither is nor holds an account at this provider.";
                let which = self.journal.provider(provider)?.info().account_in_cluster;
                return Err(Error::new(ErrorCode::NotFound, message, which.unwrap_or_default()));
            }
            (Some(source), _) => source.to_owned(),
            (None, [only]) => only.source.clone(),
            (None, _) => {
                return Err(Error::invalid("That cluster offers several accounts.", choose_one(&found)));
            }
        };
        let mut draft = draft(name, provider, found, &source)?;
        let address = match address.filter(|address| !address.trim().is_empty()) {
            Some(typed) => Some(Secret::new(typed)),
            None => self.stored_address(name.trim()).await?,
        };
        draft.fields.extend(address.map(|address| (GUEST_ADDRESS.into(), address)));
        Ok(draft)
    }

    async fn stored_address(&self, name: &str) -> Result<Option<Secret>> {
        let Some(account) = self.accounts().await?.into_iter().find(|account| account.name == name) else {
            return Ok(None);
        };
        Ok(self.store.account_fields(&account.id).await?.and_then(|mut fields| fields.remove(GUEST_ADDRESS)))
    }

    async fn accounts_in(
        &self,
        provider: &str,
        cluster: &ClusterId,
        interaction: Interaction,
    ) -> Result<Vec<FoundAccount>> {
        let provider = self.journal.provider(provider)?;
        let info = provider.info();
        let Some(cloud) = provider.cloud().filter(|_| info.account_in_cluster.is_some()) else {
            let message = format!("The provider \"{}\" takes no account from a cluster.", info.id);
            return Err(Error::invalid(message, "Give the account's fields instead."));
        };
        let record = self.store.cluster(cluster).await?;
        let name = record.name();
        self.follow_referenced_files(cluster).await?;
        let question = |connection| async move { cloud.accounts_in(name, &connection).await };
        self.ask(cluster, Purpose::Asked(interaction), question).await
    }
}

fn without_secrets(found: Vec<FoundAccount>) -> Vec<AccountSource> {
    found.into_iter().map(|found| AccountSource { source: found.source, name: found.name }).collect()
}

fn draft(name: &str, provider: &str, found: Vec<FoundAccount>, source: &str) -> Result<AccountDraft> {
    let action = choose_one(&found);
    let Some(chosen) = found.into_iter().find(|found| found.source == source) else {
        // Not quoted: it may be a token, given where its source was meant.
        return Err(Error::new(ErrorCode::NotFound, "No credential was found in that source.", action));
    };
    Ok(AccountDraft {
        name: name.into(),
        provider: provider.into(),
        fields: chosen.fields,
        files: BTreeMap::new(),
    })
}

fn choose_one(found: &[FoundAccount]) -> String {
    let sources: Vec<_> = found.iter().map(|found| format!("\"{}\"", found.source)).collect();
    match sources.is_empty() {
        true => "None was found anywhere else either, so give the account's fields.".into(),
        false => format!("Choose one of {}.", sources.join(", ")),
    }
}
