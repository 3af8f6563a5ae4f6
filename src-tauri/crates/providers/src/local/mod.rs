//! A real control plane on this computer's loopback address. It has no kubelet, so it runs no pods.
//!
//! The truth about a cluster is its folder and the processes that carry its id. Nothing is kept in memory, so
//! the window and the command line can take turns, and either can be killed at any point.

mod arguments;
mod control_plane;
mod download;
mod folder;
mod pki;
mod plan;
mod platform;
mod ports;
mod processes;
mod programs;
mod release;
mod settings;
mod state;

use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{ClusterSpec, Error, FormPage, Plan, Progress, ProviderInfo, Result, Secret, Step};
use keelyard_operations::{AccountFields, Goal, Limits, Observed, Provider, StepContext, Subject};
use serde_json::Value;
use tokio::sync::watch;

use control_plane::ControlPlane;
pub use download::Download;
use plan::Task;
use programs::Program;
pub use programs::Sources;
pub use release::install_kubernetes_programs;
use state::State;

const NO_PODS: &str = "It runs no pods: you can create any object, but no container will start.";

pub struct Local {
    sources: Sources,
}

impl Local {
    pub fn new(sources: Sources) -> Self {
        Self { sources }
    }

    async fn download(&self, context: &dyn StepContext) -> Result<()> {
        if self.sources.find(None)?.is_some() {
            return Ok(());
        }
        let (download, cache) = self.sources.download_and_cache()?;
        context.ask(download.question(cache)).await?;
        let (sender, mut receiver) = watch::channel(Progress { done: 0, total: None });
        // The sender ends with the download, and the reports end with the sender.
        let install = async move { download.install(cache, &|now| _ = sender.send(now)).await };
        let report = async {
            while receiver.changed().await.is_ok() {
                let now = *receiver.borrow_and_update();
                context.report(now).await;
            }
        };
        tokio::join!(install, report).0
    }
}

#[async_trait]
impl Provider for Local {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "local".into(),
            title: "This computer".into(),
            summary: "A real Kubernetes API server for trying things out. Free, and needs no account.".into(),
            caveats: vec![
                NO_PODS.into(),
                "It keeps running after you quit Keelyard, until you stop it or restart the computer.".into(),
                "Only this computer can reach it.".into(),
            ],
            for_trying_out: true,
            stops: true,
            ..ProviderInfo::default()
        }
    }

    fn limits(&self) -> Limits {
        Limits { parallel_steps: 1, attempts: 2, ..Limits::default() }
    }

    async fn form(&self, _draft: &ClusterSpec, _account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        Ok(vec![settings::page()])
    }

    async fn validate(&self, spec: &ClusterSpec, _account: Option<&AccountFields>) -> Result<Vec<Error>> {
        let mut faults = settings::faults(spec);
        if let Some(wanted) = &spec.version {
            faults.extend(settings::version_fault(wanted, &self.sources.kubernetes_version().await?));
        }
        Ok(faults)
    }

    async fn observe(&self, subject: &Subject) -> Result<Observed> {
        State::read(subject, &self.sources).await?.into_observed()
    }

    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
        plan::plan(subject, goal, observed)
    }

    fn check_step(&self, step: &Step, _output: Option<&Value>) -> Result<()> {
        Task::of(step).map(drop)
    }

    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value> {
        let plane = ControlPlane::of(context.subject(), &self.sources)?;
        match Task::of(step)? {
            Task::Download => self.download(context).await?,
            Task::Prepare { port, .. } => plane.prepare(port).await?,
            Task::Start { program } => plane.start_up_to(program).await?,
            Task::HandOver => plane.hand_over(context).await?,
            Task::Stop => plane.stop_from(Program::Etcd).await?,
            Task::Remove => plane.remove().await?,
        }
        Ok(Value::Null)
    }

    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()> {
        let plane = ControlPlane::of(context.subject(), &self.sources)?;
        match Task::of(step)? {
            Task::Prepare { new: true, .. } => plane.remove().await,
            Task::Start { program } => plane.stop_from(program).await,
            Task::Stop => plane.start_up_to(Program::ControllerManager).await,
            // Other clusters share the download, and an older folder is not this operation's to remove.
            Task::Download | Task::Prepare { new: false, .. } | Task::HandOver | Task::Remove => Ok(()),
        }
    }

    async fn renew_kubeconfig(&self, subject: &Subject) -> Result<Option<Secret>> {
        let plane = ControlPlane::of(subject, &self.sources)?;
        plane.is_prepared().then(|| plane.admin_kubeconfig()).transpose()
    }
}

/// How often a wait looks again.
const POLL: Duration = Duration::from_millis(150);

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
