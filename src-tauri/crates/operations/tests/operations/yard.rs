//! A provider with an in-memory account: a network, `servers` servers behind it, and a volume.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::*;
use keelyard_operations::*;
use keelyard_store::Store;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Fault {
    /// Fails without doing anything.
    Refuse(ErrorCode),
    /// Does its work, then never answers.
    Hang,
    /// Claims success without doing anything.
    Lie,
    Ask,
}

#[derive(Default)]
pub struct Account {
    pub things: BTreeSet<(ClusterId, String)>,
    pub faults: HashMap<String, VecDeque<Fault>>,
    pub calls: Vec<String>,
    pub unreachable: bool,
    pub at_once: usize,
    pub most_at_once: usize,
    /// What the vault held for the secret setting when the cluster was last observed.
    pub token_seen: Option<String>,
}

#[derive(Default)]
pub struct Yard(Mutex<Account>);

pub struct Bench {
    pub folder: tempfile::TempDir,
    pub store: Store,
    pub journal: Journal,
    yard: Arc<Yard>,
}

pub fn spec(servers: u64) -> ClusterSpec {
    let mut spec = ClusterSpec::new("demo", "yard");
    spec.settings.insert("servers".into(), servers.into());
    spec
}

impl Bench {
    pub async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).await.unwrap();
        let yard = Arc::new(Yard::default());
        Self { journal: Journal::new(store.clone(), vec![yard.clone()], yard.clone()), folder, store, yard }
    }

    /// A journal with connections and locks of its own, as another process has.
    pub async fn other_journal(&self) -> Journal {
        Journal::new(
            Store::open(self.folder.path()).await.unwrap(),
            vec![self.yard.clone()],
            self.yard.clone(),
        )
    }

    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.yard.0.lock().unwrap()
    }

    pub fn inject(&self, call: &str, faults: &[Fault]) {
        self.account().faults.insert(call.into(), faults.iter().copied().collect());
    }

    pub fn things(&self) -> Vec<String> {
        self.account().things.iter().map(|(_, name)| name.clone()).collect()
    }

    pub fn calls(&self, call: &str) -> usize {
        self.account().calls.iter().filter(|made| *made == call).count()
    }

    pub async fn start(&self, spec: &ClusterSpec) -> Run {
        self.journal.apply(spec, None, true).await.unwrap().unwrap()
    }

    pub async fn apply(&self, spec: &ClusterSpec) -> Operation {
        self.start(spec).await.finish().await.unwrap()
    }

    pub async fn called(&self, call: &str) {
        let wait = async {
            while self.calls(call) == 0 {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(60), wait).await.unwrap();
    }
}

impl Yard {
    async fn call(&self, call: String, name: &str, make: bool, context: &dyn StepContext) -> Result<()> {
        let fault = self.0.lock().unwrap().faults.get_mut(&call).and_then(VecDeque::pop_front);
        if let Some(Fault::Ask) = fault {
            context.ask(Question { text: "Go on?".into(), agree: "Go".into(), foreseen: false }).await?;
        }
        {
            let mut account = self.0.lock().unwrap();
            account.calls.push(call);
            let thing = (context.subject().id.clone(), name.to_owned());
            match fault {
                Some(Fault::Refuse(code)) => return Err(Error::new(code, "Refused.", "Ask again.")),
                Some(Fault::Lie) => return Ok(()),
                _ if make => account.things.insert(thing),
                _ => account.things.remove(&thing),
            };
            account.at_once += 1;
            account.most_at_once = account.most_at_once.max(account.at_once);
        }
        if let Some(Fault::Hang) = fault {
            std::future::pending::<()>().await;
        }
        tokio::task::yield_now().await;
        self.0.lock().unwrap().at_once -= 1;
        Ok(())
    }
}

fn resource(name: &str) -> Resource {
    Resource {
        kind: "thing".into(),
        id: name.into(),
        name: name.into(),
        billed: true,
        holds_data: name == "volume",
    }
}

#[async_trait]
impl Provider for Yard {
    fn info(&self) -> ProviderInfo {
        ProviderInfo { id: "yard".into(), secret_settings: vec!["token".into()], ..ProviderInfo::default() }
    }

    fn limits(&self) -> Limits {
        Limits { parallel_steps: 2, retry_delay: Duration::from_millis(1), ..Limits::default() }
    }

    async fn form(&self, _: &ClusterSpec, _: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        Ok(Vec::new())
    }

    async fn validate(&self, _: &ClusterSpec, _: Option<&AccountFields>) -> Result<Vec<Error>> {
        Ok(Vec::new())
    }

    async fn observe(&self, subject: &Subject) -> Result<Observed> {
        assert!(!subject.spec.settings.contains_key("token"));
        // Most tests leave the vault locked.
        let token = subject.vault.secret(&spec_secret_name("token")).await.ok().flatten();
        let mut account = self.0.lock().unwrap();
        account.token_seen = token.map(|token| token.expose().to_owned());
        if account.unreachable {
            return Err(Error::new(ErrorCode::Unavailable, "No answer.", "Wait."));
        }
        let own = account.things.iter().filter(|(id, _)| *id == subject.id);
        Ok(Observed { resources: own.map(|(_, name)| resource(name)).collect(), ..Observed::default() })
    }

    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
        let servers =
            (1..=subject.spec.settings["servers"].as_u64().unwrap()).map(|number| format!("server{number}"));
        let wanted: Vec<String> = match goal {
            Goal::Destroy { delete_volumes: true } => vec![],
            Goal::Destroy { .. } => vec!["volume".into()],
            _ => ["network".into(), "volume".into()].into_iter().chain(servers).collect(),
        };
        let exists = |name: &str| observed.resources.iter().any(|resource| resource.name == name);
        let mut plan = Plan::of(Vec::new());
        for name in wanted.iter().filter(|name| *goal == Goal::Apply && !exists(name)) {
            let step = Step::new(format!("make {name}"), name, json!({"name": name, "make": true}));
            plan.steps.push(if name != "network" && !exists("network") {
                step.after("make network")
            } else {
                step
            });
        }
        (plan.keeps, plan.removes) =
            observed.resources.iter().cloned().partition(|found| wanted.contains(&found.name));
        for Resource { name, .. } in &plan.removes {
            plan.steps.push(
                Step::new(format!("remove {name}"), name, json!({"name": name, "make": false}))
                    .irreversible(),
            );
        }
        Ok(plan)
    }

    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value> {
        for earlier in &step.after {
            assert_eq!(context.output(earlier), Some(json!("network")));
        }
        self.call(step.id.clone(), &step.title, step.input["make"] == true, context).await?;
        Ok(step.input["name"].clone())
    }

    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()> {
        self.call(format!("undo {}", step.title), &step.title, false, context).await
    }
}

#[async_trait]
impl Host for Yard {
    async fn store_kubeconfig(&self, _: &ClusterId, _: Secret) -> Result<()> {
        panic!("this provider makes no kubeconfig")
    }
}
