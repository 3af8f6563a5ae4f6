//! Tests an import's contexts, and saves the chosen ones.

use std::sync::Arc;

use futures::StreamExt;
use keelyard_access::Interaction;
use keelyard_model::{
    Cluster, Consent, Error, ErrorCode, Greeting, ImportChoice, ImportId, ImportOutcome, ImportTarget,
    Result, SourceFile, Timestamp,
};
use keelyard_store::{Change, ClusterRecord};

use super::Held;
use crate::access::{Access, Origin};
use crate::sign_in::{Purpose, VaultSource};
use crate::{App, blocking, locked};

const TESTS_AT_ONCE: usize = 16;

impl Held {
    /// Reads the files that the context refers to, but only once all that needs consent has it.
    fn access(&self, key: usize, consent: Consent) -> Result<Access> {
        let offer = self
            .offers
            .get(key)
            .ok_or_else(|| Error::invalid("That context is not on offer.", "Choose again."))?;
        let entry = offer.context.entry.as_ref().map_err(Error::clone)?;
        let files = entry.files();
        let refuse = |message: &str| {
            Err(Error::new(ErrorCode::NeedsConsent, message, "Look at it, and allow it if you trust it."))
        };
        if !(files.is_empty() || self.may_read_files || consent.files) {
            return refuse("This context reads files on this computer and sends them to its server.");
        }
        let mut origin =
            Origin { context: offer.context.name.clone(), digest: entry.digest(), ..Origin::default() };
        if offer.context.path.is_some() {
            (origin.kubeconfigs, origin.files) = (self.kubeconfigs.clone(), files);
        }
        let mut access =
            Access { kubeconfig: entry.inline()?, origin, approved_exec: offer.approved_exec.clone() };
        if consent.exec {
            access.approve();
        }
        if access.is_approved() {
            Ok(access)
        } else {
            refuse("This context runs a program on this computer to sign in.")
        }
    }
}

fn subject(id: &ImportId, key: usize) -> String {
    format!("{id}/{key}")
}

impl App {
    pub async fn test_import(
        &self,
        id: &ImportId,
        key: usize,
        consent: Consent,
        interaction: Interaction,
    ) -> Result<Greeting> {
        let held = self.imports.get(id)?;
        let reader = Arc::clone(&held);
        let access = blocking(move || reader.access(key, consent)).await??;
        self.test(id, &held, key, &access, interaction).await
    }

    pub fn cancel_import_test(&self, id: &ImportId, key: usize) {
        if let Ok(held) = self.imports.get(id) {
            held.tests.cancel(&subject(id, key));
        }
    }

    /// With `test`, a context that has not passed `test_import` is tested first. A replacement always
    /// is. A context that is refused does not hold up the others; a storage failure saves none.
    pub async fn save_import(
        &self,
        id: &ImportId,
        choices: Vec<ImportChoice>,
        test: bool,
        interaction: Interaction,
    ) -> Result<Vec<ImportOutcome>> {
        let held = self.imports.get(id)?;
        let reader = Arc::clone(&held);
        let read = move |choice: ImportChoice| {
            let access = reader.access(choice.key, choice.consent);
            (choice, access)
        };
        let choices: Vec<_> = blocking(move || choices.into_iter().map(read).collect()).await?;

        let held = &held;
        let tests: Vec<_> = choices
            .into_iter()
            .map(|(choice, access)| async move {
                let must_test = test || matches!(choice.target, ImportTarget::Replace { .. });
                let proven = async {
                    let access = access?;
                    if must_test && locked(&held.tested).get(&choice.key) != Some(&access.kubeconfig) {
                        self.test(id, held, choice.key, &access, interaction).await?;
                    }
                    Ok(access)
                };
                let proven: Result<Access> = proven.await;
                (choice, proven)
            })
            .collect();
        let mut proven: Vec<_> = futures::stream::iter(tests).buffer_unordered(TESTS_AT_ONCE).collect().await;
        proven.sort_by_key(|(choice, _)| choice.key);

        let mut outcomes = Vec::new();
        let mut change = self.store.change().await?;
        for (choice, access) in proven {
            let key = choice.key;
            let saved = match access {
                Ok(access) => match self.save_one(&mut change, held, choice, access).await {
                    Err(error) if !is_refusal(&error) => return Err(error),
                    saved => saved,
                },
                Err(error) => Err(error),
            };
            outcomes.push(ImportOutcome { key, error: saved.as_ref().err().cloned(), cluster: saved.ok() });
        }
        change.commit().await?;
        tracing::info!(
            saved = outcomes.iter().filter(|outcome| outcome.error.is_none()).count(),
            "contexts imported"
        );
        Ok(outcomes)
    }

    async fn test(
        &self,
        id: &ImportId,
        held: &Held,
        key: usize,
        access: &Access,
        interaction: Interaction,
    ) -> Result<Greeting> {
        let subject = subject(id, key);
        let source = VaultSource::new(
            self,
            access.clone(),
            Purpose::Asked(interaction),
            subject.clone(),
            held.sign_ins.clone(),
        );
        let greeting = held.tests.run(&subject, source.connect()?.greet()).await?;
        locked(&held.tested).insert(key, access.kubeconfig.clone());
        Ok(greeting)
    }

    async fn save_one(
        &self,
        change: &mut Change,
        held: &Held,
        choice: ImportChoice,
        access: Access,
    ) -> Result<Cluster> {
        let mut record = match choice.target {
            ImportTarget::New { details } => ClusterRecord::new(details.checked()?),
            ImportTarget::Replace { id } => change.cluster(&id).await?,
        };
        let context = &held.offers[choice.key].context;
        let source = |path: &std::path::PathBuf| SourceFile {
            path: path.display().to_string(),
            context: context.name.clone(),
            changed: false,
        };
        record.cluster.source = context.path.as_ref().map(source);
        record.cluster.updated_at = Timestamp::now();
        access.save(&self.store, change, &mut record).await?;

        // The test's sign-in comes along, so that the user does not sign in twice.
        let fingerprint = access.fingerprint(&self.store)?;
        let sign_in = locked(&held.sign_ins).get(&fingerprint).cloned();
        if let Some(sign_in) = sign_in
            && self.store.sign_in(&fingerprint).await?.is_none()
        {
            sign_in.save(change, &fingerprint, None).await?;
        }
        Ok(self.listed(record))
    }
}

/// These come before anything is written, so the transaction can go on.
fn is_refusal(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Invalid | ErrorCode::Conflict | ErrorCode::NotFound)
}
