//! The commands on accounts at providers.

use keelyard_app::{AccountDraft, Saving};
use keelyard_model::text::{count, shell_quote};
use keelyard_model::{Account, AccountSaved, Error, ErrorCode, FoundCluster, MAX_DOCUMENT_BYTES, Survey};
use serde::Serialize;
use serde_json::json;

use crate::arguments::{AccountCommand, AddAccount};
use crate::output::{self, ago, note, or_dash, sections, table};
use crate::prices::{a_month, price};
use crate::{Cli, Outcome, cloud, input};

#[derive(Serialize)]
struct Saved<'a> {
    #[serde(flatten)]
    account: &'a Account,
    updated: &'a [String],
    failed: &'a [(String, Error)],
    skipped: &'a [String],
}

impl Cli {
    pub async fn account(&self, command: AccountCommand) -> Outcome {
        match command {
            AccountCommand::Add(options) => self.add_account(options).await,
            AccountCommand::Found { provider } => self.found_accounts(provider).await,
            AccountCommand::List => {
                let accounts = self.app.accounts().await?;
                let rows = accounts.iter().map(|account| {
                    vec![account.name.clone(), account.provider.clone(), ago(account.created_at)]
                });
                self.out.show(&accounts, || table(&["NAME", "PROVIDER", "ADDED"], rows))
            }
            AccountCommand::Test { name } => {
                self.unlock().await?;
                self.app.test_account(&name).await?;
                self.out.say(&json!({"name": name}), format!("The account {name} works"))
            }
            AccountCommand::Survey { name, found: None } => {
                self.unlock().await?;
                let survey = self.app.survey(&name).await?;
                self.out.show(&survey, || describe(&survey))
            }
            AccountCommand::Connect(options) => self.connect_found(options).await,
            AccountCommand::Cancel { account, found, yes } => {
                self.cancel_creation(&account, &found, yes).await
            }
            AccountCommand::Survey { name, found: Some(found) } => {
                self.unlock().await?;
                let view = self.app.found_view(&name, &found).await?;
                self.out
                    .show(&view, || sections([cloud::group_lines(&view.groups), cloud::view_lines(&view)]))
            }
            AccountCommand::Remove { name } => {
                self.app.remove_account(&name).await?;
                self.out.say(&json!({"name": name}), format!("Removed the account {name}"))
            }
        }
    }

    async fn add_account(&self, options: AddAccount) -> Outcome {
        let AddAccount { name, provider, file, from, replace, assume_gone } = options;
        let draft = match file {
            Some(file) => {
                let document = input::read(&file, MAX_DOCUMENT_BYTES).await?;
                AccountDraft::parse(&name, &provider, &document, file.parent().unwrap_or(&file))?
            }
            None => self.app.draft_from(&name, &provider, &from.unwrap_or_default()).await?,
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
                "{cluster} is forgotten or still being created, and may hold the old credential until its next apply."
            ));
        }
        self.out.show(
            &Saved { account: &account, updated: &updated, failed: &failed, skipped: &skipped },
            || {
                let updated = updated.iter().map(|cluster| format!("Gave the new credential to {cluster}"));
                [format!("Saved the account {name}")].into_iter().chain(updated).collect()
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

    async fn found_accounts(&self, provider: Option<String>) -> Outcome {
        let all = || self.app.providers().into_iter().map(|info| info.id).collect();
        let (mut found, mut rows) = (Vec::new(), Vec::new());
        for provider in provider.map_or_else(all, |one| vec![one]) {
            for source in self.app.account_sources(&provider).await? {
                found.push(json!({"provider": provider, "source": source.source, "name": source.name}));
                rows.push(vec![provider.clone(), source.source, source.name]);
            }
        }
        self.out.show(&found, || {
            note(match rows.first().map(Vec::as_slice) {
                Some([provider, source, name]) => {
                    let (name, source) = (shell_quote(name), shell_quote(source));
                    format!(
                        "Add one as in `keelyard account add {name} --provider {provider} --from {source}`."
                    )
                }
                _ => "None found.".into(),
            });
            table(&["PROVIDER", "SOURCE", "NAME"], rows)
        })
    }
}

fn describe(survey: &Survey) -> Vec<String> {
    let header = ["ID", "NAME", "MADE BY", "MACHINES", "API ADDRESS", "MONTHLY", "IN KEELYARD"];
    let managed_header = ["ID", "NAME", "STATE", "VERSION", "LOCATION", "MACHINES", "MONTHLY", "IN KEELYARD"];
    let clusters = match survey.clusters.as_slice() {
        [] => vec!["The account holds no cluster.".into()],
        all if all.iter().any(|found| found.state.is_some()) => {
            table(&managed_header, all.iter().map(managed_row))
        }
        all => table(&header, all.iter().map(row)),
    };
    let creations = survey
        .clusters
        .iter()
        .filter_map(|found| Some(format!("Being created: {}: {}", found.name, found.creation.as_ref()?)));
    let heading = match survey.unclaimed.is_empty() {
        true => "Billed, but in no cluster: nothing".into(),
        false => format!("Billed, but in no cluster: {}", a_month(survey.unclaimed_monthly.as_ref())),
    };
    let unclaimed = [vec![heading], cloud::resource_lines(&survey.unclaimed)].concat();
    sections([
        clusters,
        creations.collect(),
        unclaimed,
        survey.price_note.lines().map(str::to_owned).collect(),
    ])
}

fn row(found: &FoundCluster) -> Vec<String> {
    vec![
        found.id.clone(),
        found.name.clone(),
        found.tool.clone(),
        found.machines.to_string(),
        or_dash(found.api_address.as_ref()),
        price(found.monthly.as_ref()),
        entry_name(found),
    ]
}

fn managed_row(found: &FoundCluster) -> Vec<String> {
    vec![
        found.id.clone(),
        found.name.clone(),
        or_dash(found.state.as_ref()),
        or_dash(found.version.as_ref()),
        or_dash(found.location.as_ref()),
        found.machines.to_string(),
        price(found.monthly.as_ref()),
        entry_name(found),
    ]
}

fn entry_name(found: &FoundCluster) -> String {
    let entry = found.entry.as_ref();
    or_dash(entry.map(|entry| entry.name.clone() + if entry.forgotten { " (forgotten)" } else { "" }))
}
