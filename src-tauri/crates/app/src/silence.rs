//! Why a cluster does not answer, where only its provider knows.

use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{ClusterId, ClusterStatus, Error, ErrorCode, Health, Result};
use keelyard_operations::created_spec;

use crate::sign_in::Purpose;
use crate::{App, within};

const PROVIDER_PATIENCE: Duration = Duration::from_secs(5);
/// A cloud may want a sign-in first.
const CLOUD_PATIENCE: Duration = Duration::from_secs(15);

pub(crate) enum Silence {
    /// The provider knows better than the status did.
    Explained(Box<ClusterStatus>),
    /// It has another address or CA, which is now stored.
    Moved,
    Unexplained,
}

impl App {
    pub(crate) async fn explain(&self, id: &ClusterId, status: &ClusterStatus, purpose: Purpose) -> Silence {
        if !matches!(status.health, Health::Unreachable | Health::NeedsSignIn) {
            return Silence::Unexplained;
        }
        let Ok(record) = self.store.cluster(id).await else { return Silence::Unexplained };
        let provider = created_spec(&record).and_then(|spec| self.journal.provider(&spec.provider));
        let Ok(info) = provider.map(|provider| provider.info()) else { return Silence::Unexplained };
        let is_unreachable = status.health == Health::Unreachable;
        let silent = |health, reason: &str, action: &str| {
            Silence::Explained(Box::new(ClusterStatus::silent(health, reason, Some(action.into()))))
        };
        if !info.is_managed {
            let observed = within(PROVIDER_PATIENCE, "The provider", self.journal.observe(&record));
            return match is_unreachable && info.stops && observed.await.is_ok_and(|seen| seen.stopped) {
                true => silent(Health::Stopped, "It is stopped.", "Start it to use it."),
                false => Silence::Unexplained,
            };
        }
        match within(CLOUD_PATIENCE, "The cloud", self.journal.observe(&record)).await {
            Ok(seen) if seen.stopped => silent(Health::Stopped, "It is hibernated.", "Wake it to use it."),
            Ok(seen)
                if seen.resources.is_empty()
                    && (record.is_adopted() || record.cluster.endpoint.is_some()) =>
            {
                let action = if record.is_adopted() {
                    "Forget it here."
                } else {
                    "Destroy it here to end its record."
                };
                silent(Health::Unreachable, "Its cloud account no longer holds it.", action)
            }
            Ok(_) if is_unreachable && self.follow_move(&record, purpose).await => Silence::Moved,
            Err(error) if is_unreachable && error.code == ErrorCode::Unauthorized => {
                let reason =
                    format!("It does not answer, and its cloud could not be asked why. {}", error.message);
                silent(Health::NeedsSignIn, &reason, &error.action)
            }
            _ => Silence::Unexplained,
        }
    }

    /// Asks a cluster once. A managed one is followed if it has moved, and said to be hibernated if it is.
    pub(crate) async fn ask<T, Answer: Future<Output = Result<T>>>(
        &self,
        id: &ClusterId,
        purpose: Purpose,
        question: impl Fn(Connection) -> Answer,
    ) -> Result<T> {
        let attempt = || async { question(self.connection(id, purpose).await?).await };
        let error = match self.connection(id, purpose).await {
            Ok(connection) => match question(connection).await {
                Err(error) if error.is_transient() || error.code == ErrorCode::Untrusted => error,
                answer => return answer,
            },
            Err(error) => error,
        };
        match self.explain_failure(id, error, purpose).await {
            Some(error) => Err(error),
            None => attempt().await,
        }
    }

    /// `None` if a managed cluster has moved, so that another try may succeed.
    pub(crate) async fn explain_failure(
        &self,
        id: &ClusterId,
        error: Error,
        purpose: Purpose,
    ) -> Option<Error> {
        if !self.store.cluster(id).await.is_ok_and(|record| self.is_managed(&record)) {
            return Some(error);
        }
        match self.explain(id, &ClusterStatus::from(&error), purpose).await {
            Silence::Explained(status) => Some(Error {
                message: status.reason.unwrap_or(error.message),
                action: status.action.unwrap_or(error.action),
                ..error
            }),
            Silence::Moved => None,
            Silence::Unexplained => Some(error),
        }
    }
}
