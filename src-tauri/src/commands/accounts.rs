//! Accounts at providers.

use std::collections::BTreeMap;

use keelyard_app::{AccountDraft, Interaction, Saving};
use keelyard_ipc::AccountCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl AccountCommands for Shell {
    async fn account_list(&self) -> Result<Vec<Account>> {
        self.app().await?.accounts().await
    }

    async fn account_pick_file(&self, key: String) -> Result<Option<String>> {
        Ok(self.pick(&key, "Choose the file").await)
    }

    async fn account_found(&self, provider: String) -> Result<Vec<AccountSource>> {
        self.app().await?.account_sources(&provider).await
    }

    async fn account_found_in(&self, provider: String, cluster: ClusterId) -> Result<Vec<AccountSource>> {
        self.app().await?.account_sources_in(&provider, &cluster, Interaction::Window).await
    }

    async fn account_save_from(
        &self,
        name: String,
        provider: String,
        cluster: ClusterId,
        found: String,
        address: Option<String>,
        replace: bool,
        assume_gone: bool,
    ) -> Result<AccountSaved> {
        let app = self.app().await?;
        let draft = app
            .draft_from_cluster(
                &name,
                &provider,
                &cluster,
                Some(&found),
                address.as_deref(),
                Interaction::Window,
            )
            .await?;
        app.submit_account(draft, Saving { replace, assume_gone }).await
    }

    async fn account_save(
        &self,
        name: String,
        provider: String,
        fields: BTreeMap<String, Secret>,
        picked: Vec<String>,
        found: Option<String>,
        replace: bool,
        assume_gone: bool,
    ) -> Result<AccountSaved> {
        let (app, saving) = (self.app().await?, Saving { replace, assume_gone });
        if let Some(source) = found {
            return app.submit_account(app.draft_from(&name, &provider, &source).await?, saving).await;
        }
        let mut files = BTreeMap::new();
        for key in picked {
            files.insert(key.clone(), self.picked(&key).await?);
        }
        app.submit_account(AccountDraft { name, provider, fields, files }, saving).await
    }

    async fn account_test(&self, name: String) -> Result<()> {
        self.app().await?.test_account(&name).await
    }

    async fn account_facts(&self, name: String) -> Result<Vec<AccountFact>> {
        self.app().await?.account_facts(&name).await
    }

    async fn account_remove(&self, name: String) -> Result<()> {
        self.app().await?.remove_account(&name).await
    }

    async fn account_clusters(&self, name: String) -> Result<Vec<RegistryEntry>> {
        self.app().await?.account_clusters(&name).await
    }

    async fn account_survey(&self, name: String) -> Result<Survey> {
        self.app().await?.survey(&name).await
    }

    async fn account_view(&self, name: String, found: String) -> Result<CloudView> {
        self.app().await?.found_view(&name, &found).await
    }

    async fn account_connect(&self, account: String, found: String, name: String) -> Result<Cluster> {
        self.app().await?.connect_found(&account, &found, Some(&name)).await
    }
}
