//! The real journal and store around one provider. Every question is agreed to.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use keelyard_model::{Account, AccountId, ClusterSpec, Operation, Question, Result, Secret, Timestamp};
use keelyard_operations::{AccountFields, Journal, Observed, Provider, Run, Subject};
use keelyard_store::{ClusterRecord, Store};
use tokio::time::Instant;

use crate::clocks::Clocks;
use crate::watched::{Seen, Watched};
use crate::{Faults, World};

pub struct Rig {
    pub journal: Journal,
    pub store: Store,
    watched: Arc<Watched>,
    account: Option<AccountId>,
}

impl Rig {
    /// Makes the world in paused time, and stores its account.
    pub fn run_in<W: World, T>(world: impl FnOnce(Faults) -> W, test: impl AsyncFnOnce(Self, W) -> T) -> T {
        Clocks::run(async |clocks| {
            let faults = Faults::default();
            let world = clocks.now(|| world(faults.clone()));
            let watched = Watched::new(clocks.now(|| world.provider()), faults, clocks);
            Self::open(watched, async |mut rig| {
                if let Some(account) = rig.now(|| world.account()) {
                    rig.set_account(&account).await;
                }
                test(rig, world).await
            })
            .await
        })
    }

    async fn open<T>(watched: Watched, test: impl AsyncFnOnce(Self) -> T) -> T {
        // The store syncs every commit, which costs nothing in memory.
        let folder = tempfile::tempdir_in(Path::new("/dev/shm")).or_else(|_| tempfile::tempdir()).unwrap();
        let store = Store::open(folder.path()).await.unwrap();
        store.unlock(Some(&Secret::new("a passphrase for tests"))).await.unwrap();
        test(Self::new(store, watched)).await
    }

    /// The same store and account, for another provider.
    pub(crate) fn around(&self, provider: Arc<dyn Provider>, faults: Faults) -> Self {
        let watched = Watched::new(provider, faults, self.watched.clocks.clone());
        Self { account: self.account(), ..Self::new(self.store.clone(), watched) }
    }

    fn new(store: Store, watched: Watched) -> Self {
        let (host, watched): (Arc<Seen>, _) = (watched.seen.clone(), Arc::new(watched));
        Self {
            journal: Journal::new(store.clone(), vec![watched.clone()], host),
            store,
            watched,
            account: None,
        }
    }

    /// Stores the account "test", or replaces its fields. Clusters are then created with it.
    pub async fn set_account(&mut self, fields: &AccountFields) {
        let id = self.account.get_or_insert_with(AccountId::random).clone();
        let provider = self.watched.info().id;
        let account = Account { id, name: "test".into(), provider, created_at: Timestamp::now() };
        let mut change = self.store.change().await.unwrap();
        change.save_account(&account, Some(fields)).await.unwrap();
        change.commit().await.unwrap();
    }

    pub fn account(&self) -> Option<AccountId> {
        self.account.clone()
    }

    /// Validates, plans and runs. `None` if there is nothing to do.
    pub async fn apply(&self, spec: &ClusterSpec) -> Result<Option<Operation>> {
        let fields = self.journal.account_fields(self.account.as_ref()).await?;
        if let Some(fault) = self.watched.validate(spec, fields.as_ref()).await?.into_iter().next() {
            return Err(fault);
        }
        match self.journal.apply(spec, self.account(), true).await? {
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

    /// As `call`, for what is about no cluster.
    pub async fn ask<T>(&self, call: impl AsyncFnOnce(&dyn Provider) -> T) -> T {
        self.watched.clocks.in_paused_time(call(&*self.watched.provider)).await
    }

    /// For work that reads the paused clock and does not wait, such as a call to a simulator.
    pub fn now<T>(&self, work: impl FnOnce() -> T) -> T {
        self.watched.clocks.now(work)
    }

    /// Finishes a new operation, none of whose steps may fail. Gives the paused time that it took, in
    /// which the journal's own work counts for nothing.
    pub async fn time(&self, run: Run) -> (Operation, Duration) {
        let Watched { provider, clocks, stopwatch, .. } = &*self.watched;
        let steps = self.store.operation(run.id()).await.unwrap().plan.steps;
        assert!(provider.limits().step_interval.is_zero(), "the journal's pacing would not be counted");
        stopwatch.begin(steps, provider.limits().parallel_steps, clocks.clone());
        let began = self.now(Instant::now);
        let ended = run.finish().await.unwrap();
        assert!(stopwatch.end(), "a step failed: {:?}", ended.error);
        (ended, self.now(|| began.elapsed()))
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
