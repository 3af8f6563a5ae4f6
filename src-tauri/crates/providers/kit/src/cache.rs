//! Keeps a cloud's catalogue for a while, since the wizard asks for it at every edit.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use keelyard_model::Result;
use tokio::time::Instant;

const LIFE: Duration = Duration::from_secs(120);

pub struct Cache<T>(Mutex<HashMap<String, (Instant, Arc<T>)>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// A failure is not kept.
    pub async fn get(&self, key: String, fetch: impl Future<Output = Result<T>>) -> Result<Arc<T>> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, kept)) = entries().get(&key).filter(|(read_at, _)| read_at.elapsed() < LIFE) {
            return Ok(kept.clone());
        }
        let fresh = Arc::new(fetch.await?);
        entries().insert(key, (Instant::now(), fresh.clone()));
        Ok(fresh)
    }
}
