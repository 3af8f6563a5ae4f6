//! Keeps a credential tied to the installation that issued it. On any other, revoking would find nothing
//! to remove, and pass for done while the token still works.

use keelyard_model::{Account, Error, ErrorCode, Result};
use keelyard_operations::{AccountFields, Issuer};
use keelyard_store::GuestRecord;

use super::issuer_of;
use crate::App;

pub(super) async fn check_platform(
    issuer: &dyn Issuer,
    account: &AccountFields,
    record: &GuestRecord,
) -> Result<()> {
    if issuer.platform_id(account).await? == record.platform {
        return Ok(());
    }
    Err(Error::conflict(
        format!(
            "The account now leads to another installation than the one that issued the credential of \"{}\", \
             where its token may still work.",
            record.request.guest
        ),
        "Give the account a credential of that installation. If it is gone for good, revoke and forget this one.",
    ))
}

impl App {
    /// Before the account gets the fields `new`. `assume_gone` does not count against an installation
    /// that still answers to the old ones.
    pub(crate) async fn check_same_platform(
        &self,
        account: &Account,
        new: &AccountFields,
        assume_gone: bool,
    ) -> Result<()> {
        let mut guests = self.store.guests().await?;
        guests.retain(|guest| guest.account == account.id);
        if guests.is_empty() {
            return Ok(());
        }
        let provider = self.journal.provider(&account.provider)?;
        let issuer = issuer_of(&*provider)?;
        let platform = issuer.platform_id(new).await?;
        // After an earlier replacement they may be of several, and going back to one must stay possible.
        if guests.iter().any(|guest| guest.platform == platform) {
            return Ok(());
        }
        let old_platform = match self.store.account_fields(&account.id).await? {
            Some(old) => issuer.platform_id(&old).await.ok(),
            None => None,
        };
        let names: Vec<_> = guests.iter().map(|guest| format!("\"{}\"", guest.request.guest)).collect();
        let message = format!(
            "The new credential is for another installation than the one that issued the credential of {}. \
             The account was left as it is.",
            names.join(" and ")
        );
        if guests.iter().any(|guest| Some(&guest.platform) == old_platform.as_ref()) {
            return Err(Error::conflict(
                message,
                "Revoke what it issued first, or add this one as a new account.",
            ));
        }
        if assume_gone {
            return Ok(());
        }
        let action = "Use a credential of the same installation, or confirm that it is really gone.";
        Err(Error::new(ErrorCode::NeedsConsent, message, action))
    }
}
