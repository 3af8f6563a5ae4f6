//! Accounts at providers.

use std::collections::BTreeMap;

use keelyard_model::{
    Account, AccountId, Error, ErrorCode, Result, Secret, Timestamp, read_document, text, validate_name,
};
use keelyard_operations::AccountFields;

use crate::App;

impl App {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        self.store.accounts().await
    }

    /// `document` is the provider's account fields as YAML or JSON. They are checked with the
    /// provider before they are stored.
    pub async fn add_account(&self, name: &str, provider_id: &str, document: &[u8]) -> Result<Account> {
        validate_name(name)?;
        let provider = self.journal.provider(provider_id)?;
        let known = provider.info().account_fields;
        if known.is_empty() {
            let message = format!("The provider \"{provider_id}\" needs no account.");
            return Err(Error::invalid(message, "Leave `account` out of the spec."));
        }
        let written: BTreeMap<String, Option<String>> = read_document(document, "The account file")?;
        let given = |(key, value): (String, Option<String>)| {
            Some((key, Secret::new(Some(value?.trim()).filter(|value| !value.is_empty())?)))
        };
        let fields: AccountFields = written.into_iter().filter_map(given).collect();
        let keys: Vec<_> = known.iter().map(|field| field.key.as_str()).collect();
        let refuse =
            |message: String| Err(Error::invalid(message, format!("Its fields are {}.", keys.join(", "))));
        // The key is not quoted: in a file that holds only a token, the token would be the key.
        if fields.keys().any(|key| !keys.contains(&key.as_str())) {
            return refuse("The account file has a field that this provider does not know.".into());
        }
        if let Some(missing) = known.iter().find(|field| field.required && !fields.contains_key(&field.key)) {
            return refuse(format!("The account file has no {}.", missing.key));
        }
        provider.check_account(&fields).await?;

        let mut account = Account {
            id: AccountId::random(),
            name: name.into(),
            provider: provider_id.into(),
            created_at: Timestamp::now(),
        };
        // One whose fields were lost with the vault's key gets them back, and keeps its clusters.
        if let Ok(old) = self.account_named(name).await
            && old.provider == provider_id
            && self.store.account_fields(&old.id).await?.is_none()
        {
            account = old;
        }
        let mut change = self.store.change().await?;
        change.save_account(&account, &fields).await?;
        change.commit().await.map(|()| account)
    }

    pub async fn remove_account(&self, name: &str) -> Result<()> {
        let account = self.account_named(name).await?;
        let mut change = self.store.change().await?;
        change.delete_account(&account.id).await?;
        change.commit().await
    }

    pub(crate) async fn account_named(&self, name: &str) -> Result<Account> {
        self.accounts().await?.into_iter().find(|account| account.name == name).ok_or_else(|| {
            let message = format!("There is no account named \"{}\".", text::one_line(name));
            Error::new(ErrorCode::NotFound, message, "Add it first.").at("account")
        })
    }
}
