//! Scoped credentials, into and out of a backup.

use keelyard_model::{GuestRequest, GuestState, Result, Secret, Timestamp};
use keelyard_store::Change;

use super::document::GuestEntry;
use crate::App;

impl App {
    pub(super) async fn guest_entries(&self) -> Result<Vec<GuestEntry>> {
        let mut entries = Vec::new();
        for guest in self.store.guests().await? {
            let kubeconfig = self.store.guest_kubeconfig(&guest.id).await?;
            entries
                .push(GuestEntry { guest, kubeconfig: kubeconfig.map(|secret| secret.expose().to_owned()) });
        }
        Ok(entries)
    }

    /// After their accounts. Names each that was skipped, since the guest has another credential here.
    pub(super) async fn restore_guests(
        &self,
        change: &mut Change,
        entries: Vec<GuestEntry>,
    ) -> Result<Vec<String>> {
        let (here, mut skipped) = (self.store.guests().await?, Vec::new());
        for GuestEntry { mut guest, kubeconfig } in entries {
            match here.iter().find(|other| other.is_for(&guest.account, &guest.request)) {
                Some(other) if other.id != guest.id => {
                    let GuestRequest { guest, namespace, .. } = &other.request;
                    skipped.push(format!(
                        "{guest} (another credential in {namespace}; the backup's was skipped)"
                    ));
                    continue;
                }
                Some(other) => {
                    let is_same_token = other.grant == guest.grant;
                    let has_one = matches!(self.store.guest_kubeconfig(&other.id).await, Ok(Some(_)));
                    if has_one || !is_same_token || other.state == GuestState::PartlyRevoked {
                        continue;
                    }
                }
                None => {
                    guest.serial = guest.serial.max(serial_beyond_any_used());
                    change.save_guest(&guest).await?;
                }
            }
            change.save_guest_kubeconfig(&guest.id, kubeconfig.map(Secret::new).as_ref()).await?;
        }
        Ok(skipped)
    }
}

/// It may have been rotated since the backup. Using that serial again would keep its token alive, on a
/// computer that may have been lost.
fn serial_beyond_any_used() -> u32 {
    u32::try_from(Timestamp::now().as_second() / 60).unwrap_or_default()
}
