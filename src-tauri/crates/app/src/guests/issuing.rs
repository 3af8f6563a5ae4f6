//! Issuing and rotating. The record is written before each thing that it must account for.

use keelyard_access::Interaction;
use keelyard_model::{Error, GuestCredential, GuestId, GuestRequest, GuestState, Result};
use keelyard_operations::{GuestOrder, Issued, Issuer};
use keelyard_store::GuestRecord;

use super::platform::check_platform;
use super::{issuer_of, refuse_revoked};
use crate::App;

impl App {
    /// Creates and stores nothing unless the provider's check passes.
    pub async fn issue_guest(
        &self,
        account: &str,
        request: GuestRequest,
        interaction: Interaction,
    ) -> Result<GuestCredential> {
        let (account, request) = (self.account_named(account).await?, trimmed(request));
        let provider = self.journal.provider(&account.provider)?;
        let issuer = issuer_of(&*provider)?;
        if let Some(other) =
            self.store.guests().await?.iter().find(|other| other.is_for(&account.id, &request))
        {
            return Err(other.already_issued());
        }
        let mut record = GuestRecord {
            id: GuestId::random(),
            account: account.id.clone(),
            platform: String::new(),
            request,
            serial: 1,
            state: GuestState::Unfinished,
            grant: None,
            left: Vec::new(),
        };
        self.permit_guest(&record).await?;
        let _lock = self.hold_guest(&record.id).await?;
        let order = self.order(&record, &account, interaction).await?;
        issuer.check(&order).await?;
        record.platform = issuer.platform_id(&order.account).await?;
        self.carry_out(issuer, &order, record).await
    }

    /// Also finishes one that is unfinished. Each try makes a token of its own, so it does not matter
    /// where the last one stopped: the earlier tokens work until the new one is stored and delivered.
    pub async fn rotate_guest(&self, id: &GuestId, interaction: Interaction) -> Result<GuestCredential> {
        let _lock = self.hold_guest(id).await?;
        let mut record = self.guest_record(id).await?;
        refuse_revoked(&record)?;
        self.permit_ending(&record).await?;
        let account = self.issuing_account(&record).await?;
        let provider = self.journal.provider(&account.provider)?;
        let issuer = issuer_of(&*provider)?;
        record.serial = record.serial.checked_add(1).ok_or_else(|| {
            Error::conflict("That credential cannot be rotated again.", "Revoke it, and issue a new one.")
        })?;
        record.state = GuestState::Unfinished;
        let order = self.order(&record, &account, interaction).await?;
        check_platform(issuer, &order.account, &record).await?;
        issuer.check(&order).await?;
        self.carry_out(issuer, &order, record).await
    }

    async fn carry_out(
        &self,
        issuer: &dyn Issuer,
        order: &GuestOrder,
        mut record: GuestRecord,
    ) -> Result<GuestCredential> {
        self.save_guest(&record).await?;
        self.put_token_in_place(issuer, order, &mut record).await.map_err(|error| Error {
            action: format!(
                "{} The credential is listed as unfinished: rotate it to finish, or revoke it.",
                error.action
            ),
            ..error
        })?;
        tracing::info!(guest = %record.id, serial = record.serial, "scoped credential issued");
        self.guest(&record.id).await
    }

    async fn put_token_in_place(
        &self,
        issuer: &dyn Issuer,
        order: &GuestOrder,
        record: &mut GuestRecord,
    ) -> Result<()> {
        let Issued { kubeconfig, grant } = issuer.issue(order).await?;
        record.grant = Some(grant);
        let mut change = self.store.change().await?;
        change.save_guest(record).await?;
        change.save_guest_kubeconfig(&record.id, Some(&kubeconfig)).await?;
        change.commit().await?;
        issuer.deliver(order, &kubeconfig).await?;
        issuer.retire_others(order).await?;
        record.state = GuestState::Active;
        self.save_guest(record).await
    }
}

fn trimmed(mut request: GuestRequest) -> GuestRequest {
    let delivery = request.delivery.as_mut().map(|delivery| &mut delivery.namespace);
    let optional = request.address.as_mut().into_iter().chain(delivery);
    for text in [&mut request.guest, &mut request.namespace].into_iter().chain(optional) {
        *text = text.trim().to_owned();
    }
    request.address.take_if(|address| address.is_empty());
    request
}
