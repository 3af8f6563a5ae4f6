//! Creates a thing once, although its request may land late, lose its reply or be listed late.
//!
//! An order is noted in the vault before it is sent, and stays open until its result has been seen.
//! While it is open, an empty list is not believed at once.

use keelyard_model::{Error, ErrorCode, Result};
use keelyard_provider_kit::wait::look_until;
use serde_json::Value;

use super::Work;
use crate::api::Refusal;

/// In seconds. Together they are longer than a request's deadline.
const PAUSES: [u64; 9] = [1, 2, 3, 5, 8, 11, 15, 15, 30];

impl Work<'_> {
    /// What `look` finds, once an open order for `what` has had the time to show.
    pub(super) async fn sight<T, F>(&self, what: &str, look: impl Fn() -> F) -> Result<Vec<T>>
    where
        F: Future<Output = Result<Vec<T>>>,
    {
        let is_open = self.record().await?.open_orders.contains_key(what);
        let found = look_until(if is_open { &PAUSES } else { &[] }, look, |found| !found.is_empty()).await?;
        if !found.is_empty() {
            self.close_order(what).await?;
        }
        Ok(found)
    }

    /// For what `sight` has not found. `send` gets a client token, the same while the order is open.
    /// Gives the thing and the reply, which is null if an earlier request made it.
    pub(super) async fn order<T, F, S>(
        &self,
        what: &str,
        look: impl Fn() -> F,
        send: impl FnOnce(String) -> S,
    ) -> Result<(T, Value)>
    where
        F: Future<Output = Result<Vec<T>>>,
        S: Future<Output = Result<Value, Refusal>>,
    {
        let earlier = self.record().await?.open_orders.remove(what);
        let token = earlier.clone().unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        self.note(|record| drop(record.open_orders.insert(what.into(), token.clone()))).await?;
        let (reply, otherwise) = match send(token).await {
            Ok(reply) => (reply, unlisted(what)),
            // Only the list can tell whether it was our earlier request that took the name.
            Err(refusal) if refusal.is_name_taken() && earlier.is_some() => (Value::Null, refusal.error),
            Err(refusal) => {
                if refusal.had_no_effect && earlier.is_none() {
                    self.close_order(what).await?;
                }
                return Err(refusal.error);
            }
        };
        Ok((only(what, self.sight(what, look).await?)?.ok_or(otherwise)?, reply))
    }

    pub(super) async fn close_order(&self, what: &str) -> Result<()> {
        self.note(|record| drop(record.open_orders.remove(what))).await
    }
}

pub(super) fn only<T>(what: &str, mut found: Vec<T>) -> Result<Option<T>> {
    if found.len() > 1 { Err(several(what)) } else { Ok(found.pop()) }
}

pub fn several(what: &str) -> Error {
    Error::conflict(
        format!("More than one {what} carries this cluster's tag."),
        "Delete the spare one in Alibaba Cloud's console, or destroy the cluster, which removes them all.",
    )
}

fn unlisted(what: &str) -> Error {
    let message = format!("Alibaba Cloud accepted the new {what}, but does not list it yet.");
    Error::new(ErrorCode::TimedOut, message, "Retry in a few minutes.")
}
