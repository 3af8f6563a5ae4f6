//! The commands on accounts at providers.

use keelyard_app::{AccountDraft, Interaction, Saving};
use keelyard_model::text::{count, shell_quote};
use keelyard_model::{
    Account, AccountFact, AccountSaved, Error, ErrorCode, MAX_DOCUMENT_BYTES, ProviderInfo, Result,
};
use serde::Serialize;
use serde_json::json;

use crate::arguments::{AccountCommand, AddAccount};
use crate::output::{self, ago, note, table};
use crate::{Cli, Outcome, input};

#[derive(Serialize)]
struct Saved<'a> {
    #[serde(flatten)]
    account: &'a Account,
    updated: &'a [String],
    failed: &'a [(String, Error)],
    skipped: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    facts: &'a [AccountFact],
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    account: &'a Account,
    facts: &'a [AccountFact],
}

impl Cli {
    pub async fn account(&self, command: AccountCommand) -> Outcome {
        match command {
            AccountCommand::Add(options) => self.add_account(options).await,
            AccountCommand::Found { provider, in_cluster } => self.found_accounts(provider, in_cluster).await,
            AccountCommand::List => {
                let accounts = self.app.accounts().await?;
                let rows = accounts.iter().map(|account| {
                    vec![account.name.clone(), account.provider.clone(), ago(account.created_at)]
                });
                self.out.show(&accounts, || table(&["NAME", "PROVIDER", "ADDED"], rows))
            }
            AccountCommand::Show { name } => self.show_account(&name).await,
            AccountCommand::Test { name } => {
                self.unlock().await?;
                self.app.test_account(&name).await?;
                self.out.say(&json!({"name": name}), format!("The account {name} works"))
            }
            AccountCommand::Survey { name, found } => self.survey(&name, found.as_deref()).await,
            AccountCommand::Connect(options) => self.connect_found(options).await,
            AccountCommand::Cancel { account, found, yes } => {
                self.cancel_creation(&account, &found, yes).await
            }
            AccountCommand::Remove { name } => {
                self.app.remove_account(&name).await?;
                self.out.say(&json!({"name": name}), format!("Removed the account {name}"))
            }
        }
    }

    pub async fn provider_of_account(&self, name: &str) -> Result<Option<ProviderInfo>> {
        let account = self.app.accounts().await?.into_iter().find(|account| account.name == name);
        Ok(account
            .and_then(|account| self.app.providers().into_iter().find(|info| info.id == account.provider)))
    }

    async fn show_account(&self, name: &str) -> Outcome {
        let account = self.app.account_named(name).await?;
        self.unlock().await?;
        let facts = self.app.account_facts(name).await?;
        self.out.show(&Shown { account: &account, facts: &facts }, || {
            let own = [
                format!("Name: {}", account.name),
                format!("Provider: {}", account.provider),
                format!("Added: {}", ago(account.created_at)),
            ];
            own.into_iter().chain(fact_lines(&facts)).collect()
        })
    }

    async fn add_account(&self, options: AddAccount) -> Outcome {
        let AddAccount { name, provider, file, from, from_cluster, address, replace, assume_gone } = options;
        let draft = match (file, from_cluster) {
            (Some(file), _) => {
                let document = input::read(&file, MAX_DOCUMENT_BYTES).await?;
                AccountDraft::parse(&name, &provider, &document, file.parent().unwrap_or(&file))?
            }
            (None, Some(cluster)) => {
                let id = self.unlocked_cluster(&cluster).await?.id;
                self.app
                    .draft_from_cluster(
                        &name,
                        &provider,
                        &id,
                        from.as_deref(),
                        address.as_deref(),
                        Interaction::Terminal,
                    )
                    .await?
            }
            (None, None) => self.app.draft_from(&name, &provider, &from.unwrap_or_default()).await?,
        };
        self.unlock().await?;
        let with_flag = |error: Error| match error.code {
            ErrorCode::NeedsConsent => {
                Error { action: format!("{} To confirm, add --assume-gone.", error.action), ..error }
            }
            _ => error,
        };
        let saved =
            self.app.submit_account(draft, Saving { replace, assume_gone }).await.map_err(with_flag)?;
        let AccountSaved { account, updated, failed, skipped } = saved;
        for cluster in &skipped {
            note(format!(
                "{cluster} is forgotten, still being created, or marked read-only or production. It may hold the \
                 old credential until its next apply."
            ));
        }
        let facts = self.app.account_facts(&account.name).await.unwrap_or_else(|error| {
            note(format!("warning: The account is saved, but its details could not be read. {error}"));
            Vec::new()
        });
        self.out.show(
            &Saved {
                account: &account,
                updated: &updated,
                failed: &failed,
                skipped: &skipped,
                facts: &facts,
            },
            || {
                let updated = updated.iter().map(|cluster| format!("Gave the new credential to {cluster}"));
                [format!("Saved the account {name}")]
                    .into_iter()
                    .chain(fact_lines(&facts))
                    .chain(updated)
                    .collect()
            },
        )?;
        for (cluster, error) in &failed {
            output::error(&Error {
                message: format!("{cluster}: {}", error.message),
                field: None,
                ..error.clone()
            });
        }
        let Some((first, error)) = failed.first() else { return Ok(()) };
        let first = shell_quote(first);
        Err(Error::new(
            error.code,
            format!(
                "The account was saved, but {} may still hold the old credential.",
                count(failed.len(), "cluster")
            ),
            format!("The next apply mends that, as in `keelyard spec {first} | keelyard apply -f - --yes`."),
        )
        .into())
    }

    async fn found_accounts(&self, provider: Option<String>, in_cluster: Option<String>) -> Outcome {
        let cluster = match &in_cluster {
            Some(name) => Some(self.unlocked_cluster(name).await?.id),
            None => None,
        };
        let can_answer = |info: &ProviderInfo| cluster.is_none() || info.account_in_cluster.is_some();
        let all = || self.app.providers().into_iter().filter(can_answer).map(|info| info.id).collect();
        let (mut found, mut rows) = (Vec::new(), Vec::new());
        for provider in provider.map_or_else(all, |one| vec![one]) {
            let sources = match &cluster {
                Some(id) => self.app.account_sources_in(&provider, id, Interaction::Terminal).await?,
                None => self.app.account_sources(&provider).await?,
            };
            for source in sources {
                found.push(json!({"provider": provider, "source": source.source, "name": source.name}));
                rows.push(vec![provider.clone(), source.source, source.name]);
            }
        }
        self.out.show(&found, || {
            note(match rows.first().map(Vec::as_slice) {
                Some([provider, source, name]) => {
                    let (name, source) = (shell_quote(name), shell_quote(source));
                    let inside = in_cluster.map(|cluster| format!(" --from-cluster {}", shell_quote(&cluster)));
                    let inside = inside.unwrap_or_default();
                    format!(
                        "Add one as in `keelyard account add {name} --provider {provider}{inside} --from {source}`."
                    )
                }
                _ => "None found.".into(),
            });
            table(&["PROVIDER", "SOURCE", "NAME"], rows)
        })
    }
}

fn fact_lines(facts: &[AccountFact]) -> impl Iterator<Item = String> {
    facts.iter().flat_map(|AccountFact { title, text, problem }| {
        [format!("{title}: {text}")].into_iter().chain(problem.iter().map(|problem| format!("  {problem}")))
    })
}
