//! The Create wizard's drafts: one for each provider, the latest first.

use std::collections::BTreeSet;

use keelyard_model::{ClusterSpec, FormPage, Result};
use serde::{Deserialize, Serialize};

use crate::{App, locked};

const WIZARD: &str = "create";

#[derive(Serialize, Deserialize)]
pub struct CreateDraft {
    pub spec: ClusterSpec,
    /// The labels of the fields that were filled in and not kept.
    pub missing: BTreeSet<String>,
}

impl App {
    /// As `form`. It also notes which fields may be kept, so that saving a draft need ask no cloud.
    pub async fn wizard_form(&self, draft: &ClusterSpec) -> Result<Vec<FormPage>> {
        let pages = self.form(draft).await?;
        let mut sieves = locked(&self.drafts.sieves);
        let sieve = sieves.entry(draft.provider.clone()).or_default();
        pages.iter().flat_map(|page| &page.fields).for_each(|field| sieve.learn(field));
        Ok(pages)
    }

    /// An account that has been removed since is taken out of them.
    pub async fn create_drafts(&self) -> Result<Vec<CreateDraft>> {
        let mut drafts = self.stored_create_drafts().await;
        let accounts = self.store.accounts().await?;
        for CreateDraft { spec, missing } in &mut drafts {
            let provider = &spec.provider;
            let removed = spec
                .account
                .take_if(|name| !accounts.iter().any(|it| it.name == *name && it.provider == *provider));
            // The wizard may choose another by itself, so it must say that this one is gone.
            missing.extend(removed.map(|_| "Account".into()));
        }
        Ok(drafts)
    }

    /// Gives the labels of what it took out of this spec.
    pub async fn save_create_draft(&self, mut spec: ClusterSpec) -> Result<BTreeSet<String>> {
        let secret_settings = self.journal.provider(&spec.provider)?.info().secret_settings;
        let sieve = locked(&self.drafts.sieves).get(&spec.provider).cloned().unwrap_or_default();
        let withheld = sieve.sift(&mut spec, &secret_settings);

        let _turn = self.drafts.turn.lock().await;
        let mut drafts = self.stored_create_drafts().await;
        // A restored draft lacks these already, and may be left again before they are entered.
        let earlier = drafts.extract_if(.., |it| it.spec.provider == spec.provider).flat_map(|it| it.missing);
        let missing = earlier.chain(withheld.clone()).collect();
        drafts.insert(0, CreateDraft { spec, missing });
        self.write_draft(WIZARD, Some(drafts)).await?;
        Ok(withheld)
    }

    /// With a name, only if the draft is of that cluster.
    pub async fn drop_create_draft(&self, provider: &str, name: Option<&str>) -> Result<()> {
        let _turn = self.drafts.turn.lock().await;
        let mut drafts = self.stored_create_drafts().await;
        let is_meant = |spec: &ClusterSpec| {
            spec.provider == provider && name.is_none_or(|name| name == spec.name.trim())
        };
        if drafts.extract_if(.., |draft| is_meant(&draft.spec)).count() == 0 {
            return Ok(());
        }
        self.write_draft(WIZARD, Some(drafts).filter(|drafts| !drafts.is_empty())).await
    }

    async fn stored_create_drafts(&self) -> Vec<CreateDraft> {
        let mut drafts: Vec<CreateDraft> = self.read_draft(WIZARD).await.unwrap_or_default();
        drafts.retain(|CreateDraft { spec, .. }| {
            spec.spec_version <= keelyard_model::SPEC_VERSION && self.journal.provider(&spec.provider).is_ok()
        });
        drafts
    }
}
