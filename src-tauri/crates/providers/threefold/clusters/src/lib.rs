//! k3s on the ThreeFold Grid. Start at [`ThreeFold`].

mod audit;
mod cancelling;
mod checks;
mod cloud;
mod contracts;
mod estate;
mod facts;
mod form;
mod found;
mod grid;
mod info;
mod ledger;
mod links;
mod login;
mod machine;
mod names;
mod observe;
mod offers;
mod placement;
mod plan;
mod pools;
mod prices;
mod report;
mod room;
mod settings;
mod sighting;
mod standing;
mod steps;
mod survey;
mod task;
mod validate;
mod view;

use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{
    ClusterFile, ClusterSpec, Error, ErrorCode, FormPage, Plan, ProviderInfo, Result, Secret, Step,
    TerminalSize,
};
use keelyard_operations::{
    AccountFields, Cloud, Goal, Limits, Observed, Provider, StepContext, Subject, Terminal,
};
use keelyard_tfchain::Chains;
use keelyard_zos::Relays;
use serde_json::Value;

use crate::ledger::Ledger;
pub use crate::links::{HostKeys, Links};
use crate::login::{Access, Login};
use crate::report::Detail;

const ID: &str = "threefold";
const WIREGUARD_FILE: &str = "wireguard";
const MAX_LOG_LINES: u32 = 5000;

pub struct ThreeFold {
    links: Links,
    chains: Chains,
    relays: Relays,
    catalogue: offers::Catalogue,
}

impl Default for ThreeFold {
    fn default() -> Self {
        Self::with_links(Links::default())
    }
}

impl ThreeFold {
    pub fn with_links(links: Links) -> Self {
        let (chains, relays) = (Chains::new(links.chain.clone()), Relays::new(links.relay.clone()));
        Self { links, chains, relays, catalogue: offers::Catalogue::default() }
    }

    async fn login<'a>(&'a self, subject: &'a Subject) -> Result<Login<'a>> {
        Ok(Login { links: &self.links, subject, ledger: Ledger::stored(subject).await?.unwrap_or_default() })
    }
}

#[async_trait]
impl Provider for ThreeFold {
    fn info(&self) -> ProviderInfo {
        info::info()
    }

    /// Each step rewrites the ledger, so they take turns.
    fn limits(&self) -> Limits {
        Limits { parallel_steps: 1, attempts: 4, retry_delay: Duration::from_secs(2), ..Limits::default() }
    }

    async fn check_account(&self, account: &AccountFields) -> Result<()> {
        facts::check_account(self, account).await
    }

    fn cloud(&self) -> Option<&dyn Cloud> {
        Some(self)
    }

    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        form::form(self, draft, account).await
    }

    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>> {
        validate::validate(self, spec, account).await
    }

    async fn observe(&self, subject: &Subject) -> Result<Observed> {
        let grid = self.grid(subject.account.as_ref()).await?;
        Detail::read(&grid, subject).await?.observed(&subject.spec)
    }

    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan> {
        plan::towards(goal, &subject.spec, Detail::of(observed)?)
    }

    fn spec_after(
        &self,
        subject: &Subject,
        action: &str,
        observed: &Observed,
    ) -> Result<Option<ClusterSpec>> {
        plan::spec_after(&subject.spec, action, &Detail::of(observed)?.estate)
    }

    fn check_step(&self, step: &Step, output: Option<&Value>) -> Result<()> {
        steps::check_stored(step, output)
    }

    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value> {
        steps::run(self, step, context).await
    }

    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()> {
        steps::undo(self, step, context).await
    }

    async fn renew_kubeconfig(&self, subject: &Subject) -> Result<Option<Secret>> {
        let login = self.login(subject).await?;
        if Access::load(subject, &login.ledger).await?.is_none() {
            return Ok(None);
        }
        let access = login.read_access().await?;
        access.save(subject).await?;
        Ok(Some(access.kubeconfig(&subject.spec.name)))
    }

    async fn files(&self, subject: &Subject) -> Result<Vec<ClusterFile>> {
        let file = wireguard_file(subject).await?.map(|_| ClusterFile {
            id: WIREGUARD_FILE.into(),
            title: "WireGuard tunnel".into(),
            description: "Connects this computer to the machines' private addresses.".into(),
            // wg-quick names the interface after the file, and allows 15 characters.
            file_name: format!("{}.conf", subject.spec.name.chars().take(15).collect::<String>()),
        });
        Ok(file.into_iter().collect())
    }

    async fn file(&self, subject: &Subject, id: &str) -> Result<Secret> {
        wireguard_file(subject).await?.filter(|_| id == WIREGUARD_FILE).ok_or_else(|| {
            let action =
                "A cluster has a WireGuard file if Keelyard made its network with settings.wireguard on.";
            Error::new(ErrorCode::NotFound, "The cluster has no such file.", action)
        })
    }

    async fn machine_log(&self, subject: &Subject, machine: &str, lines: u32) -> Result<String> {
        self.login(subject).await?.log(machine, lines.clamp(1, MAX_LOG_LINES)).await
    }

    async fn open_terminal(&self, subject: &Subject, machine: &str, size: TerminalSize) -> Result<Terminal> {
        self.login(subject).await?.terminal(machine, size).await
    }
}

async fn wireguard_file(subject: &Subject) -> Result<Option<Secret>> {
    Ok(Ledger::stored(subject).await?.and_then(|ledger| ledger.mesh()?.wireguard_file()))
}
