//! What is kept between calls: an account's session, and a catalogue that the wizard asks for at every edit.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use keelyard_model::Result;
use tokio::time::Instant;

const LIFE: Duration = Duration::from_secs(120);

/// One value for each key, made when it is first asked for. A credential is hashed before it is a key.
#[derive(Default)]
pub struct Keyed<T>(Mutex<HashMap<Vec<u8>, Arc<T>>>);

impl<T: Default> Keyed<T> {
    pub fn of(&self, key: impl AsRef<[u8]>) -> Arc<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.as_ref().into()).or_default().clone()
    }
}

/// One answer, kept for two minutes.
pub struct Cached<T>(tokio::sync::Mutex<Option<(Instant, Arc<T>)>>);

/// An answer for each key.
pub type Cache<T> = Keyed<Cached<T>>;

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(tokio::sync::Mutex::default())
    }
}

impl<T> Cached<T> {
    /// Those who ask during a fetch share its answer. A failure is neither shared nor kept.
    pub async fn get(&self, fetch: impl Future<Output = Result<T>>) -> Result<Arc<T>> {
        let (mut kept, has_waited) = match self.0.try_lock() {
            Ok(kept) => (kept, false),
            Err(_) => (self.0.lock().await, true),
        };
        if let Some((_, answer)) = kept.as_ref().filter(|(read_at, _)| read_at.elapsed() < LIFE) {
            return Ok(answer.clone());
        }
        // After a failure they ask side by side, or a silent cloud would cost each a deadline in turn.
        let fresh = if has_waited {
            drop(kept);
            let fresh = fetch.await?;
            kept = self.0.lock().await;
            fresh
        } else {
            fetch.await?
        };
        Ok(kept.insert((Instant::now(), Arc::new(fresh))).1.clone())
    }

    pub async fn forget(&self) {
        *self.0.lock().await = None;
    }
}
