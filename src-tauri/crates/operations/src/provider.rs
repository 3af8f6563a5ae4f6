//! The contract between Keelyard and a place where clusters are created.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{
    ClusterAction, ClusterFile, ClusterId, ClusterSpec, Error, EtcdSnapshot, Field, FormPage, Machine, Plan,
    Progress, ProviderInfo, Question, Resource, Result, Secret, Step, TerminalInput, TerminalSize,
};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{Cloud, Memory};

/// Methods with a body are optional. Every network call in them needs a deadline.
#[async_trait]
pub trait Provider: Send + Sync {
    fn info(&self) -> ProviderInfo;

    fn limits(&self) -> Limits {
        Limits::default()
    }

    /// Proves an account's fields with a harmless call, before they are stored.
    async fn check_account(&self, _account: &AccountFields) -> Result<()> {
        Ok(())
    }

    /// What it can tell about an account. `Some` where `ProviderInfo::is_cloud`.
    fn cloud(&self) -> Option<&dyn Cloud> {
        None
    }

    /// Gives the cluster's own controllers the subject's account in place of an earlier one. `false`
    /// if the cluster holds no copy of it.
    async fn pass_on_account(&self, _subject: &Subject) -> Result<bool> {
        Ok(false)
    }

    /// The wizard's pages for a draft, with live choices.
    async fn form(&self, draft: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<FormPage>>;

    /// A field for every key that its specs can hold, for the spec's schema. Asks no server.
    async fn spec_fields(&self) -> Result<Vec<Field>> {
        let pages = self.form(&ClusterSpec::new("", self.info().id), None).await?;
        Ok(pages.into_iter().flat_map(|page| page.fields).collect())
    }

    /// Every fault of the spec, each with its field. `Err` means that it could not be checked.
    async fn validate(&self, spec: &ClusterSpec, account: Option<&AccountFields>) -> Result<Vec<Error>>;

    /// What exists for this cluster id now. Must fail, not answer "nothing", if it could not ask.
    async fn observe(&self, subject: &Subject) -> Result<Observed>;

    /// Has no steps if the goal is already met. Changes nothing.
    fn plan(&self, subject: &Subject, goal: &Goal, observed: &Observed) -> Result<Plan>;

    /// The spec that an action leaves behind, if it changes it. `plan` is then given that spec.
    fn spec_after(
        &self,
        _subject: &Subject,
        _action: &str,
        _observed: &Observed,
    ) -> Result<Option<ClusterSpec>> {
        Ok(None)
    }

    /// Fails if this release cannot read a stored step or its output. Asks no server.
    fn check_step(&self, _step: &Step, _output: Option<&Value>) -> Result<()> {
        Ok(())
    }

    /// May be dropped at any await and run again, so it looks up by cluster id before it creates.
    /// Its output is stored in the clear for later steps. Only transient errors are retried.
    async fn run_step(&self, step: &Step, context: &dyn StepContext) -> Result<Value>;

    /// Removes what the step made. Also called for a step that failed or was cut off, so it must
    /// search by cluster id and be content to find nothing.
    async fn undo_step(&self, step: &Step, context: &dyn StepContext) -> Result<()>;

    /// The clusters that exist in an account, whoever made them.
    async fn discover(&self, account: &AccountFields) -> Result<Vec<Discovered>> {
        let Some(cloud) = self.cloud() else { return Ok(Vec::new()) };
        let found = cloud.survey(account).await?.clusters.into_iter();
        Ok(found
            .map(|found| Discovered {
                id: found.id,
                name: found.name,
                facts: [("Made by".into(), found.tool)].into(),
            })
            .collect())
    }

    /// A fresh kubeconfig in place of one that has expired or was rejected.
    async fn renew_kubeconfig(&self, _subject: &Subject) -> Result<Option<Secret>> {
        Ok(None)
    }

    /// What `file` can give. Asks no server.
    async fn files(&self, _subject: &Subject) -> Result<Vec<ClusterFile>> {
        Ok(Vec::new())
    }

    /// The content of one of `files`.
    async fn file(&self, _subject: &Subject, _id: &str) -> Result<Secret> {
        Err(unsupported("files"))
    }

    /// The last lines of the log of the service that runs a machine's Kubernetes.
    async fn machine_log(&self, _subject: &Subject, _machine: &str, _lines: u32) -> Result<String> {
        Err(unsupported("machine logs"))
    }

    async fn open_terminal(
        &self,
        _subject: &Subject,
        _machine: &str,
        _size: TerminalSize,
    ) -> Result<Terminal> {
        Err(unsupported("terminals"))
    }

    /// The snapshot with all else that restoring it takes. It is secret: the caller encrypts it.
    async fn download_snapshot(&self, _subject: &Subject, _snapshot: &str) -> Result<Vec<u8>> {
        Err(unsupported("snapshots"))
    }

    /// Puts a download, from this cluster or another, among this cluster's snapshots. Gives its name there.
    async fn upload_snapshot(&self, _subject: &Subject, _download: Vec<u8>) -> Result<String> {
        Err(unsupported("snapshots"))
    }
}

fn unsupported(what: &str) -> Error {
    Error::conflict(format!("This cluster's provider has no {what}."), "Use a cluster that runs on machines.")
}

/// Dropping `input` ends the session; `output` closes when the other side ends it.
pub struct Terminal {
    pub input: mpsc::Sender<TerminalInput>,
    pub output: mpsc::Receiver<Vec<u8>>,
}

/// One cluster's part of the vault. It outlives operations, goes into backups, and ends with the cluster.
#[async_trait]
pub trait ClusterVault: Send + Sync {
    /// Has nothing but the spec's secret settings while the cluster is only being planned.
    async fn secret(&self, name: &str) -> Result<Option<Secret>>;

    /// On disk when it returns.
    async fn store_secret(&self, name: &str, value: Secret) -> Result<()>;
}

/// The values of `ProviderInfo::account_fields`, by key.
pub type AccountFields = BTreeMap<String, Secret>;

/// The cluster that a call is about.
#[derive(Clone)]
pub struct Subject {
    /// Marks everything that is created. A name alone never justifies adopting or deleting.
    pub id: ClusterId,
    pub spec: ClusterSpec,
    pub account: Option<AccountFields>,
    /// Where the provider may keep this cluster's files. It does not exist until the provider makes it.
    pub folder: PathBuf,
    pub vault: Arc<dyn ClusterVault>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Make the cluster match its spec, creating it if need be.
    Apply,
    /// One of `Observed::actions`, by id.
    Action(String),
    Destroy {
        delete_volumes: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Observed {
    pub resources: Vec<Resource>,
    /// It exists but is switched off, so its silence is no fault.
    pub stopped: bool,
    pub actions: Vec<ClusterAction>,
    pub machines: Vec<Machine>,
    /// Newest first. `None` where the cluster takes none, or they could not be listed.
    pub snapshots: Option<Vec<EtcdSnapshot>>,
    /// Shown on the cluster's page, as title and text.
    pub facts: BTreeMap<String, String>,
    /// Whatever else the provider's own `plan` needs.
    pub detail: Value,
}

#[derive(Clone, Debug)]
pub struct Discovered {
    /// The provider's own id for it.
    pub id: String,
    pub name: String,
    pub facts: BTreeMap<String, String>,
}

/// How hard the journal may drive a provider.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub parallel_steps: usize,
    /// The least time between two step starts on one account.
    pub step_interval: Duration,
    pub attempts: u32,
    /// Before the second attempt; it doubles for each further one.
    pub retry_delay: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            parallel_steps: 4,
            step_interval: Duration::ZERO,
            attempts: 3,
            retry_delay: Duration::from_secs(1),
        }
    }
}

/// What the journal offers a running step.
#[async_trait]
pub trait StepContext: Send + Sync {
    fn subject(&self) -> &Subject;

    /// The stored output of a finished step of this operation.
    fn output(&self, step: &str) -> Option<Value>;

    /// Shared by the steps of one run. A resumed operation starts with an empty one.
    fn memory(&self) -> Memory {
        Memory::default()
    }

    /// Cheap to call often.
    async fn report(&self, progress: Progress);

    /// Pauses until the user agrees. If they decline, the step is dropped.
    async fn ask(&self, question: Question) -> Result<()>;

    /// Holds a name until this run ends, for what several clusters share. `false` while another operation,
    /// in any process, holds it. The name must be fit for a file.
    async fn try_hold(&self, _name: &str) -> Result<bool> {
        Ok(true)
    }

    /// Puts the cluster's admin kubeconfig into the vault, which starts its monitoring.
    async fn store_kubeconfig(&self, kubeconfig: Secret) -> Result<()>;
}
