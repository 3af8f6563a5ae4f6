//! The real journal and store around one provider. Every question is agreed to.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use keelyard_model::{ClusterSpec, Operation, Question, Result, Secret};
use keelyard_operations::{Journal, Observed, Provider, Subject};
use keelyard_store::{ClusterRecord, Store};

use crate::Faults;
use crate::clocks::Clocks;
use crate::watched::{Seen, Watched};

pub struct Rig {
    pub journal: Journal,
    pub store: Store,
    watched: Arc<Watched>,
}

impl Rig {
    pub fn run<T>(provider: Arc<dyn Provider>, faults: Faults, test: impl AsyncFnOnce(Self) -> T) -> T {
        // The store syncs every commit, which costs nothing in memory.
        let folder = tempfile::tempdir_in(Path::new("/dev/shm")).or_else(|_| tempfile::tempdir()).unwrap();
        Clocks::run(async |clocks| {
            let store = Store::open(folder.path()).await.unwrap();
            store.unlock(Some(&Secret::new("a passphrase for tests"))).await.unwrap();
            test(Self::new(store, Watched { provider, faults, clocks, seen: Arc::default() })).await
        })
    }

    /// The same store, for another provider.
    pub(crate) fn around(&self, provider: Arc<dyn Provider>, faults: Faults) -> Self {
        let clocks = self.watched.clocks.clone();
        Self::new(self.store.clone(), Watched { provider, faults, clocks, seen: Arc::default() })
    }

    fn new(store: Store, watched: Watched) -> Self {
        let (host, watched): (Arc<Seen>, _) = (watched.seen.clone(), Arc::new(watched));
        Self { journal: Journal::new(store.clone(), vec![watched.clone()], host), store, watched }
    }

    /// Validates, plans and runs. `None` if there is nothing to do.
    pub async fn apply(&self, spec: &ClusterSpec) -> Result<Option<Operation>> {
        if let Some(fault) = self.watched.validate(spec, None).await?.into_iter().next() {
            return Err(fault);
        }
        match self.journal.apply(spec, None, true).await? {
            Some(run) => run.finish().await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn cluster(&self, name: &str) -> ClusterRecord {
        self.store.cluster_named(name).await.unwrap().unwrap()
    }

    pub async fn observe(&self, name: &str) -> Observed {
        self.journal.observe(&self.cluster(name).await).await.unwrap()
    }

    /// Calls the provider directly, in paused time.
    pub async fn call<T>(&self, name: &str, call: impl AsyncFnOnce(&dyn Provider, &Subject) -> T) -> T {
        let (_, subject) = self.journal.subject(&self.cluster(name).await).await.unwrap();
        let Watched { provider, clocks, .. } = &*self.watched;
        clocks.in_paused_time(call(&**provider, &self.watched.subject(&subject))).await
    }

    pub async fn let_pass(&self, time: Duration) {
        self.watched.clocks.in_paused_time(async { tokio::time::sleep(time).await }).await;
    }

    pub fn questions(&self) -> Vec<Question> {
        self.watched.seen.questions.lock().unwrap().clone()
    }

    /// The last that was stored.
    pub fn kubeconfig(&self) -> Option<Secret> {
        self.watched.seen.kubeconfig.lock().unwrap().clone()
    }
}
