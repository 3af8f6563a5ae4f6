//! Accounts at providers.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use keelyard_model::{
    Account, AccountFact, AccountId, AccountSaved, Control, Error, ErrorCode, Field, MAX_DOCUMENT_BYTES,
    RegistryEntry, Result, Secret, Timestamp, read_document, text, validate_name,
};
use keelyard_operations::AccountFields;
use keelyard_store::ClusterRecord;
use serde_json::Value;

use crate::cloud::entry;
use crate::{App, blocking, read_limited, within};

const FACTS_PATIENCE: Duration = Duration::from_secs(60);

pub struct AccountDraft {
    pub name: String,
    pub provider: String,
    pub fields: AccountFields,
    /// Files to read into the fields of these keys.
    pub files: BTreeMap<String, PathBuf>,
}

#[derive(Clone, Copy)]
pub struct Saving {
    /// The account of that name gets the fields and keeps its clusters, whose controllers get them too.
    pub replace: bool,
    /// The user says that the clusters which the new credential does not see no longer exist. That does
    /// not count against an old credential that still sees them.
    pub assume_gone: bool,
}

impl AccountDraft {
    /// From YAML or JSON. A key that ends in `File` gives the path, from `folder`, of that field's value.
    pub fn parse(name: &str, provider: &str, document: &[u8], folder: &Path) -> Result<Self> {
        let mut draft = Self {
            name: name.into(),
            provider: provider.into(),
            fields: BTreeMap::new(),
            files: BTreeMap::new(),
        };
        let written: BTreeMap<String, Option<String>> = read_document(document, "The account file")
            .or_else(|error| with_pasted_json(document).ok_or(error))?;
        for (key, value) in written.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            match key.strip_suffix("File") {
                Some(key) => {
                    let in_home =
                        value.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
                    draft.files.insert(key.into(), in_home.unwrap_or_else(|| folder.join(value)));
                }
                None => drop(draft.fields.insert(key, Secret::new(value))),
            }
        }
        Ok(draft)
    }

    /// The complete fields, with the files read.
    fn resolve(self, known: &[Field]) -> Result<AccountFields> {
        let keys: Vec<_> = known.iter().map(|field| field.key.as_str()).collect();
        let refuse = |message: String| {
            Error::invalid(message, format!("The account's fields are {}.", keys.join(", ")))
        };
        // The key is not quoted: in a file that holds only a token, the token would be the key.
        if self.fields.keys().chain(self.files.keys()).any(|key| !keys.contains(&key.as_str())) {
            return Err(refuse("The account has a field that this provider does not know.".into()));
        }
        let mut fields = AccountFields::new();
        for Field { key, label, required, control, .. } in known {
            let typed = self.fields.get(key).filter(|value| !value.expose().trim().is_empty());
            let value = match (typed, self.files.get(key)) {
                (Some(_), Some(_)) => {
                    return Err(refuse(format!("{label} is given both as text and as a file.")).at(key));
                }
                (None, Some(path)) => read_field(path).map_err(|error| error.at(key))?,
                // A password may end in a space.
                (Some(value), None) if matches!(control, Control::Secret) => {
                    Secret::new(value.expose().trim_end_matches(['\r', '\n']))
                }
                (Some(value), None) => Secret::new(value.expose().trim()),
                (None, None) if *required => return Err(refuse(format!("{label} is missing.")).at(key)),
                (None, None) => continue,
            };
            fields.insert(key.clone(), value);
        }
        Ok(fields)
    }
}

/// A key that is itself JSON may be pasted in without quotes. A number is refused, as its spelling is lost.
fn with_pasted_json(document: &[u8]) -> Option<BTreeMap<String, Option<String>>> {
    let written: BTreeMap<String, Value> = read_document(document, "The account file").ok()?;
    let as_text = |(key, value): (String, Value)| match value {
        Value::Null => Some((key, None)),
        Value::String(text) => Some((key, Some(text))),
        Value::Object(_) | Value::Bool(_) => Some((key, Some(value.to_string()))),
        Value::Number(_) | Value::Array(_) => None,
    };
    written.into_iter().map(as_text).collect()
}

fn read_field(path: &Path) -> Result<Secret> {
    let shown = path.display().to_string();
    let bytes = File::open(path).and_then(|file| read_limited(file, MAX_DOCUMENT_BYTES));
    let bytes = bytes.map_err(|cause| Error::io(format!("read {shown}"), &cause))?;
    if bytes.len() > MAX_DOCUMENT_BYTES || bytes.trim_ascii().is_empty() {
        return Err(Error::invalid(
            format!("{shown} is empty or over 1 MiB."),
            "Check that this is the right file.",
        ));
    }
    Ok(Secret::new(text::decode(&bytes, &shown)?.trim()))
}

impl App {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        self.store.accounts().await
    }

    /// As `submit_account`, for a caller that does not report on clusters.
    pub async fn save_account(&self, draft: AccountDraft, replace: bool) -> Result<Account> {
        Ok(self.submit_account(draft, Saving { replace, assume_gone: false }).await?.account)
    }

    /// Checks it with its provider first.
    pub async fn submit_account(&self, draft: AccountDraft, saving: Saving) -> Result<AccountSaved> {
        let Saving { replace, assume_gone } = saving;
        let (name, provider_id) = (draft.name.trim().to_owned(), draft.provider.clone());
        validate_name(&name)?;
        let provider = self.journal.provider(&provider_id)?;
        let known = provider.info().account_fields;
        if known.is_empty() {
            let message = format!("The provider \"{provider_id}\" needs no account.");
            return Err(Error::invalid(message, "Leave `account` out of the spec."));
        }
        let account = match replace {
            true => self.account_named(&name).await?,
            false => Account {
                id: AccountId::random(),
                name,
                provider: provider_id.clone(),
                created_at: Timestamp::now(),
            },
        };
        if account.provider != provider_id {
            return Err(Error::conflict(
                format!("That account is at {}.", account.provider),
                "Use another name.",
            )
            .at("name"));
        }
        let fields = blocking(move || draft.resolve(&known)).await??;
        provider.check_account(&fields).await?;
        if replace && provider.cloud().is_some() {
            self.check_same_platform(&account, &fields, assume_gone).await?;
            self.check_same_project(&account, &fields, assume_gone).await?;
        }
        let mut change = self.store.change().await?;
        change.save_account(&account, Some(&fields)).await?;
        change.commit().await?;
        self.pass_on(account).await
    }

    /// Proves the stored credential again.
    pub async fn test_account(&self, name: &str) -> Result<()> {
        let account = self.account_named(name).await?;
        self.journal.provider(&account.provider)?.check_account(&self.fields_of(&account).await?).await
    }

    /// What its cloud says about it now, such as its balance. Most say nothing.
    pub async fn account_facts(&self, name: &str) -> Result<Vec<AccountFact>> {
        let account = self.account_named(name).await?;
        let provider = self.journal.provider(&account.provider)?;
        let Some(cloud) = provider.cloud() else { return Ok(Vec::new()) };
        within(FACTS_PATIENCE, "The cloud", cloud.account_facts(&self.fields_of(&account).await?)).await
    }

    /// The clusters that were created with it or are attached to it. Asks nobody.
    pub async fn account_clusters(&self, name: &str) -> Result<Vec<RegistryEntry>> {
        Ok(self.users_of(&self.account_named(name).await?).await?.iter().map(entry).collect())
    }

    pub async fn remove_account(&self, name: &str) -> Result<()> {
        let account = self.account_named(name).await?;
        let mut change = self.store.change().await?;
        change.delete_account(&account.id).await?;
        change.commit().await
    }

    /// By name, the forgotten ones included.
    pub(crate) async fn users_of(&self, account: &Account) -> Result<Vec<ClusterRecord>> {
        let mut records = self.store.clusters().await?;
        records.retain(|record| record.account.as_ref() == Some(&account.id));
        records.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(records)
    }

    pub(crate) async fn fields_of(&self, account: &Account) -> Result<AccountFields> {
        Ok(self.journal.account_fields(Some(&account.id)).await?.unwrap_or_default())
    }

    pub async fn account_named(&self, name: &str) -> Result<Account> {
        self.accounts().await?.into_iter().find(|account| account.name == name).ok_or_else(|| {
            let message = format!("There is no account named \"{}\".", text::one_line(name));
            Error::new(ErrorCode::NotFound, message, "Add it first.").at("account")
        })
    }
}
