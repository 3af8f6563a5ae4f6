//! When a short-lived kubeconfig is to be replaced.

use std::time::Duration;

use keelyard_model::Timestamp;

use crate::access::Access;

/// Room for a cloud that is briefly away, and for a clock that is a little behind.
const MAX_MARGIN: Duration = Duration::from_mins(10);
/// Where the credential states no expiry, or one that this computer's clock had already passed.
const ASSUMED_LIFE: Duration = Duration::from_mins(15);

#[derive(Clone, Copy)]
pub(crate) struct Lease {
    pub issued_at: Timestamp,
    pub due_at: Timestamp,
    pub ends_at: Timestamp,
}

impl Lease {
    /// `None` for a kubeconfig that Keelyard does not renew, such as one that the user put in its place.
    pub(crate) fn of(access: &Access) -> Option<Self> {
        let issued_at = access.origin.leased_at?;
        let stated = access.kubeconfig.endpoint().credential.expires_at.filter(|expiry| *expiry > issued_at);
        let ends_at = stated.or(issued_at.checked_add(ASSUMED_LIFE).ok())?;
        let margin = (ends_at.duration_since(issued_at).unsigned_abs() / 3).min(MAX_MARGIN);
        Some(Self { issued_at, due_at: ends_at.checked_sub(margin).ok()?, ends_at })
    }

    pub(crate) fn is_due(&self) -> bool {
        Timestamp::now() >= self.due_at
    }

    pub(crate) fn has_ended(&self) -> bool {
        Timestamp::now() >= self.ends_at
    }

    pub(crate) fn age(&self) -> Duration {
        Timestamp::now().duration_since(self.issued_at).unsigned_abs()
    }
}
