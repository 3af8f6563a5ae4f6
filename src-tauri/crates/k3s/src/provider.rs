//! The provider that a supplier of machines becomes.

use std::sync::Arc;

use async_trait::async_trait;
use keelyard_model::{
    ClusterSpec, Error, Field, FormPage, Plan, ProviderInfo, Result, Secret, Step, TerminalSize,
};
use keelyard_operations::{
    AccountFields, Cloud, Goal, Limits, Observed, Provider, StepContext, Subject, Terminal,
};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::cluster::Cluster;
use crate::links::{Network, Shell, Web};
use crate::releases::Source;
use crate::state::State;
use crate::steps::Work;
use crate::task::Task;
use crate::{AddOn, Supplier, plan, report, settings, snapshots, validate};

const MAX_LOG_LINES: u32 = 5000;

pub struct K3s {
    pub(crate) supplier: Box<dyn Supplier>,
    pub(crate) shell: Arc<dyn Shell>,
    pub(crate) web: Arc<dyn Web>,
    /// Held while steps that run side by side read and write one entry of the vault.
    pub(crate) noting: Mutex<()>,
}

impl K3s {
    pub fn new(supplier: impl Supplier + 'static) -> Self {
        Self::with_links(supplier, Arc::new(Network), Arc::new(Network))
    }

    /// Reaches machines and servers in another way than over this computer's network.
    pub fn with_links(supplier: impl Supplier + 'static, shell: Arc<dyn Shell>, web: Arc<dyn Web>) -> Self {
        Self { supplier: Box::new(supplier), shell, web, noting: Mutex::default() }
    }
}

#[async_trait]
impl Provider for K3s {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            high_availability: true,
            upgrades: true,
            is_cloud: self.cloud().is_some(),
            ..self.supplier.info()
        }
    }

    fn limits(&self) -> Limits {
        self.supplier.terms().limits
    }

    async fn check_account(&self, account: &AccountFields) -> Result<()> {
        self.supplier.check_account(account).await
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        self.supplier.cloud()
    }

    async fn pass_on_account(&self, subject: &Subject) -> Result<bool> {
        if self.supplier.terms().withholds_account {
            return Ok(false);
        }
        let cluster = Cluster::open(self, subject).await?;
        let add_ons = self.supplier.add_ons(subject, &cluster.held)?;
        let holds_account = cluster.record.founded && add_ons.iter().any(AddOn::is_wanted);
        if holds_account {
            cluster.kube().await?.set_add_ons(&add_ons).await?;
        }
        Ok(holds_account)
    }

    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        let channels = async {
            let mirror = settings::mirror(draft)?;
            Source { web: &*self.web, mirror: mirror.as_deref() }.channels().await
        };
        let (pages, channels) = tokio::join!(self.supplier.form(draft, account), channels);
        let own =
            settings::page(draft, channels.unwrap_or_default(), !self.supplier.terms().supplies_api_address);
        Ok(pages?.into_iter().chain([own]).collect())
    }

    async fn spec_fields(&self) -> Result<Vec<Field>> {
        let draft = self.supplier.fullest_draft();
        let pages = self.supplier.form(&draft, None).await?;
        let own = settings::page(&draft, Vec::new(), true);
        Ok(pages.into_iter().chain([own]).flat_map(|page| page.fields).collect())
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        let mut faults = self.supplier.validate(spec, account).await?;
        faults.extend(validate::faults(spec, &self.supplier.terms()));
        if self.supplier.has_cloud_controller(spec) {
            faults.extend(validate::cloud_controller_faults(spec));
        }
        Ok(faults)
    }

    async fn observe(&self, subject: &Subject) -> Result<Observed> {
        let state = State::read(Cluster::open(self, subject).await?).await?;
        let mut observed = report::observed(&subject.spec, &self.supplier.terms(), &state)?;
        if state.record.founded {
            observed.actions.extend(self.supplier.actions(&state.held).into_iter().map(|own| own.offer));
        }
        Ok(observed)
    }

    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
        plan::plan(&*self.supplier, &subject.spec, goal, &State::of(observed)?)
    }

    fn spec_after(
        &self,
        subject: &Subject,
        action: &str,
        observed: &Observed,
    ) -> Result<Option<ClusterSpec>> {
        plan::spec_after(&subject.spec, action, &State::of(observed)?)
    }

    fn check_step(&self, step: &Step, _output: Option<&Value>) -> Result<()> {
        Task::of(step).map(drop)
    }

    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value> {
        Work::begin(self, context).await?.run(Task::of(step)?, step).await
    }

    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()> {
        Work::begin(self, context).await?.undo(Task::of(step)?).await
    }

    async fn renew_kubeconfig(&self, subject: &Subject) -> Result<Option<Secret>> {
        let cluster = Cluster::open(self, subject).await?;
        if !cluster.record.founded {
            return Ok(None);
        }
        Ok(Some(cluster.reread_admin().await?.kubeconfig(&subject.spec.name, cluster.api_address()?)))
    }

    async fn machine_log(&self, subject: &Subject, machine: &str, lines: u32) -> Result<String> {
        let cluster = Cluster::open(self, subject).await?;
        cluster.remote(machine).await?.log(lines.clamp(1, MAX_LOG_LINES) as usize).await
    }

    async fn open_terminal(&self, subject: &Subject, machine: &str, size: TerminalSize) -> Result<Terminal> {
        Cluster::open(self, subject).await?.remote(machine).await?.terminal(size).await
    }

    async fn download_snapshot(&self, subject: &Subject, snapshot: &str) -> Result<Vec<u8>> {
        snapshots::download(&Cluster::open(self, subject).await?, snapshot).await
    }

    async fn upload_snapshot(&self, subject: &Subject, download: Vec<u8>) -> Result<String> {
        snapshots::upload(&Cluster::open(self, subject).await?, &download).await
    }
}
