//! The use cases. The window and the command line call [`App`], and nothing below it.

mod access;
mod account_sources;
mod accounts;
mod attention;
mod backup;
mod cloud;
mod creating;
mod diagnostics;
mod drafts;
mod envelope;
mod files;
mod guests;
mod history;
mod import;
mod instance;
mod kubectl;
mod live;
mod logs;
mod machines;
mod managed;
mod marks;
mod objects;
mod redaction;
mod registry;
mod replacing;
mod search;
mod settings;
mod sign_in;
mod silence;
mod sources;
mod spec_edits;
mod spec_schema;
mod status;
mod streams;
mod tables;
mod terminals;
mod vault;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use accounts::{AccountDraft, Saving};
pub use diagnostics::diagnostics;
pub use drafts::{ConnectDraft, CreateDraft};
pub use import::read_limited;
pub use instance::{WindowClaim, WindowLock};
pub use keelyard_access::{Interaction, MAX_KUBECONFIG_BYTES, MAX_MANIFEST_BYTES};
use keelyard_model::{AppEvent, Error, ErrorCode, Result};
pub use keelyard_monitor::{Listing, Scope};
use keelyard_operations::Journal;
pub use keelyard_operations::ROTATE_CREDENTIAL;
pub use keelyard_providers::install_kubernetes_programs;
use keelyard_store::Store;
pub use keelyard_workloads::LogEvent;
pub use keelyard_workloads::{Edit, stamp_yaml};
pub use logs::log_folder;
pub use marks::confirmed;
pub use redaction::Redactor;
pub use settings::{PASSPHRASE_VARIABLE, Settings};
pub use spec_schema::spec_schema;
use tokio::sync::broadcast;
use tokio_util::task::TaskTracker;

/// Cheap to clone; clones share everything.
#[derive(Clone)]
pub struct App {
    store: Store,
    journal: Journal,
    settings: Arc<Settings>,
    events: broadcast::Sender<AppEvent>,
    unlocking: Arc<vault::Unlocking>,
    imports: Arc<import::Imports>,
    sign_ins: Arc<sign_in::Cancellable>,
    live: Arc<live::Live>,
    terminals: Arc<terminals::Terminals>,
    tables: Arc<tables::Tables>,
    streams: Arc<streams::Streams>,
    attention: Arc<attention::Concerns>,
    drafts: Arc<drafts::Drafts>,
    runs: TaskTracker,
}

impl App {
    /// Opens the data folder. Asks neither the keychain nor any cluster.
    pub async fn open(settings: Settings) -> Result<Self> {
        let store = Store::open(&settings.folder).await?;
        // Work goes on without a log, as it must on a full disk.
        let _ = logs::start(store.folder());
        let providers = keelyard_providers::all();
        let host = Arc::new(access::KubeconfigKeeper::new(&store, &providers));
        Ok(Self {
            journal: Journal::new(store.clone(), providers, host),
            store,
            settings: Arc::new(settings),
            events: broadcast::channel(1024).0,
            unlocking: Arc::default(),
            imports: Arc::default(),
            sign_ins: Arc::default(),
            live: Arc::default(),
            terminals: Arc::default(),
            tables: Arc::default(),
            streams: Arc::default(),
            attention: Arc::default(),
            drafts: Arc::default(),
            runs: TaskTracker::new(),
        })
    }

    /// Looks for damage in the database.
    pub async fn verify(&self) -> Result<()> {
        self.store.verify().await
    }

    pub fn folder(&self) -> &std::path::Path {
        self.store.folder()
    }

    pub fn subscribe(&self) -> broadcast::Receiver<AppEvent> {
        self.events.subscribe()
    }

    pub fn announce(&self, event: AppEvent) {
        // Nobody need be listening.
        let _ = self.events.send(event);
    }

    /// Ends running plugins and closes the database. A running operation is left to be resumed.
    pub async fn close(&self) {
        self.lock();
        self.live.stop().await;
        let _ = tokio::time::timeout(Duration::from_secs(2), self.store.close()).await;
    }
}

/// No guarded value here is left half-changed by a panic, so poisoning says nothing.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `who` starts the sentence that says that it did not answer.
async fn within<T>(patience: Duration, who: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(patience, work).await.unwrap_or_else(|_| {
        let message = format!("{who} did not answer within {} seconds.", patience.as_secs());
        Err(Error::new(ErrorCode::TimedOut, message, "Check the network, then try again."))
    })
}

/// Runs file or CPU work off the async threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
