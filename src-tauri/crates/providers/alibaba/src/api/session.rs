//! What is kept about an account between calls: how far the clock is off, and the assumed role's key.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use http::{HeaderMap, header};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use keelyard_model::Secret;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Api, Call, Product, Refusal, unexpected};
use crate::account::Key;

/// Of the hour for which a role's key is valid.
const USED_FOR: Duration = Duration::from_secs(50 * 60);

#[derive(Default)]
pub struct Session {
    seconds_behind: AtomicI64,
    assumed: Mutex<Option<(Key, Instant)>>,
}

impl Session {
    pub fn date(&self) -> String {
        let (now, behind) = (Timestamp::now(), self.seconds_behind.load(Ordering::Relaxed));
        now.checked_add(SignedDuration::from_secs(behind))
            .unwrap_or(now)
            .strftime("%Y-%m-%dT%H:%M:%SZ")
            .to_string()
    }

    pub fn set_clock_by(&self, reply: &HeaderMap) {
        let date = reply.get(header::DATE).and_then(|date| DateTimeParser::new().parse_timestamp(date).ok());
        if let Some(date) = date {
            self.seconds_behind.store(date.duration_since(Timestamp::now()).as_secs(), Ordering::Relaxed);
        }
    }

    pub async fn drop_role_key(&self) {
        *self.assumed.lock().await = None;
    }
}

impl Api {
    /// The account's own key, or that of its role.
    pub(super) async fn key(&self) -> Result<Key, Refusal> {
        let Some(role) = &self.account.role else { return Ok(self.account.key.clone()) };
        let mut assumed = self.session.assumed.lock().await;
        if let Some((key, _)) = assumed.as_ref().filter(|(_, since)| since.elapsed() < USED_FOR) {
            return Ok(key.clone());
        }
        let mut query = vec![("RoleArn", role.arn.as_str()), ("RoleSessionName", &role.session_name)];
        query.extend(role.external_id.as_deref().map(|id| ("ExternalId", id)));
        let call = Call::rpc(Product::Sts, "AssumeRole", &query);
        let reply = self.persist(&call, &self.account.key).await;
        let reply = reply.map_err(|refusal| Refusal { had_no_effect: true, ..refusal })?;
        let key = read_key(&reply["Credentials"]).ok_or_else(unexpected)?;
        *assumed = Some((key.clone(), Instant::now()));
        Ok(key)
    }
}

fn read_key(credentials: &Value) -> Option<Key> {
    Some(Key {
        id: credentials["AccessKeyId"].as_str()?.into(),
        secret: Secret::new(credentials["AccessKeySecret"].as_str()?),
        token: Some(Secret::new(credentials["SecurityToken"].as_str()?)),
    })
}
