//! Revoking. The record goes only once the platform that issued it has confirmed that nothing is left.

use keelyard_access::Interaction;
use keelyard_model::text::without_quote;
use keelyard_model::{Error, ErrorCode, GuestId, GuestState, Result, Revocation};
use keelyard_store::GuestRecord;

use super::issuer_of;
use super::platform::check_platform;
use crate::{App, confirmed};

impl App {
    /// Carries on past a failure. `typed_name` must be the guest's name.
    pub async fn revoke_guest(
        &self,
        id: &GuestId,
        typed_name: &str,
        interaction: Interaction,
    ) -> Result<Revocation> {
        let _lock = self.hold_guest(id).await?;
        let mut record = self.guest_record(id).await?;
        if typed_name.trim() != record.request.guest {
            let action = format!("Type {} to revoke its credential.", record.request.guest);
            return Err(
                Error::invalid("That is not the guest's name, so nothing was revoked.", action).at("name")
            );
        }
        confirmed(vec![typed_name.into()], self.permit_ending(&record)).await?;
        let left = match self.remove_from_platform(&mut record, interaction).await {
            Ok(left) => left,
            // The account's credential was lost with the vault's key, which must not rule out forgetting.
            Err(error) if error.code == ErrorCode::Unauthorized => vec![error],
            Err(error) => return Err(error),
        };
        if left.is_empty() {
            self.drop_guest(id).await?;
        } else {
            // They are stored in the clear, so what a server said is left out.
            let own_words =
                |error: &Error| Error { message: without_quote(&error.message).into(), ..error.clone() };
            record.left = left.iter().map(own_words).collect();
            self.mark_revoked(&mut record).await?;
        }
        tracing::info!(guest = %id, left = left.len(), "scoped credential revoked");
        Ok(Revocation { left })
    }

    /// Drops the record of one that could not be revoked in full, and removes nothing.
    pub async fn forget_guest(&self, id: &GuestId) -> Result<()> {
        let _lock = self.hold_guest(id).await?;
        let record = self.guest_record(id).await?;
        if record.state != GuestState::PartlyRevoked {
            return Err(Error::conflict(
                format!("The credential of \"{}\" may still work, so it was kept.", record.request.guest),
                "Revoke it. If that leaves something behind, it can be forgotten.",
            ));
        }
        self.drop_guest(id).await
    }

    async fn remove_from_platform(
        &self,
        record: &mut GuestRecord,
        interaction: Interaction,
    ) -> Result<Vec<Error>> {
        let account = self.issuing_account(record).await?;
        let provider = self.journal.provider(&account.provider)?;
        let issuer = issuer_of(&*provider)?;
        let order = self.order(record, &account, interaction).await?;
        self.mark_revoked(record).await?;
        // On another platform it finds nothing with its id, but still removes the delivered copy.
        let (platform, mut left) =
            tokio::join!(check_platform(issuer, &order.account, record), issuer.revoke(&order));
        if let Err(doubt) = platform
            && !left.contains(&doubt)
        {
            left.insert(0, doubt);
        }
        Ok(left)
    }

    async fn mark_revoked(&self, record: &mut GuestRecord) -> Result<()> {
        record.state = GuestState::PartlyRevoked;
        let mut change = self.store.change().await?;
        change.save_guest(record).await?;
        change.save_guest_kubeconfig(&record.id, None).await?;
        change.commit().await
    }

    async fn drop_guest(&self, id: &GuestId) -> Result<()> {
        let mut change = self.store.change().await?;
        change.delete_guest(id).await?;
        change.commit().await
    }
}
