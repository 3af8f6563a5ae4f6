//! Every secret that the vault holds, so that none gets into a report.

use keelyard_model::{Account, Control, Result, Secret};

use crate::{App, Redactor};

impl App {
    /// Gives the number of entries that could not be opened. One of those does not spare the others.
    pub(super) async fn teach_secrets(&self, redactor: &mut Redactor) -> Result<usize> {
        let mut entries: Vec<Result<Vec<Secret>>> = Vec::new();
        for record in self.store.clusters().await? {
            let named = self.store.secrets(record.id()).await;
            entries.push(named.map(|named| named.into_iter().map(|(_, secret)| secret).collect()));
            if let Some(credential) = &record.credential {
                entries.push(self.store.sign_in(credential).await.map(Vec::from_iter));
            }
        }
        for account in self.store.accounts().await? {
            entries.push(self.account_secrets(&account).await);
        }
        for guest in self.store.guests().await? {
            entries.push(self.store.guest_kubeconfig(&guest.id).await.map(Vec::from_iter));
        }
        entries.iter().flatten().flatten().for_each(|secret| redactor.learn(secret));
        Ok(entries.iter().filter(|entry| entry.is_err()).count())
    }

    /// All of its fields but those that its provider shows in the clear, such as a region.
    async fn account_secrets(&self, account: &Account) -> Result<Vec<Secret>> {
        let mut fields = self.store.account_fields(&account.id).await?.unwrap_or_default();
        for field in self.journal.provider(&account.provider)?.info().account_fields {
            if !matches!(field.control, Control::Secret | Control::SecretFile) {
                fields.remove(&field.key);
            }
        }
        Ok(fields.into_values().collect())
    }
}
