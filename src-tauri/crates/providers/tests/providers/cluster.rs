//! A local cluster under test, with a small stand-in for the journal and the vault.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use keelyard_model::{ClusterId, ClusterSpec, Error, Plan, Progress, Question, Result, Secret, Step};
use keelyard_operations::{ClusterVault, Goal, Observed, Provider, StepContext, Subject};
use keelyard_providers::local::{Local, Sources};
use keelyard_testbed::{Scratch, kubectl, tools};
use serde_json::Value;
use tokio::runtime::Runtime;

pub const DESTROY: Goal = Goal::Destroy { delete_volumes: false };

pub fn action(id: &str) -> Goal {
    Goal::Action(id.into())
}

pub fn ids(plan: &Plan) -> Vec<&str> {
    plan.steps.iter().map(|step| step.id.as_str()).collect()
}

pub fn from_tools(folder: &Path) -> Sources {
    Sources { tools: Some(folder.to_owned()), ..Sources::default() }
}

/// A folder with links to some of the real programs.
pub fn real_programs(names: &[&str]) -> Scratch {
    let folder = Scratch::create();
    for name in names {
        symlink(tools().join(name), folder.path().join(name)).unwrap();
    }
    folder
}

pub fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[derive(Debug)]
pub struct Process {
    pub pid: i32,
    pub arguments: Vec<String>,
}

impl Process {
    pub fn file(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }

    pub fn value(&self, flag: &str) -> &str {
        self.arguments.iter().find_map(|argument| argument.strip_prefix(flag)?.strip_prefix('=')).unwrap()
    }
}

pub struct Cluster {
    pub provider: Local,
    pub subject: Subject,
    pub runtime: Runtime,
    pub agrees: bool,
    pub questions: Mutex<Vec<Question>>,
    pub reports: Mutex<Vec<Progress>>,
    kubeconfig: Mutex<Option<Secret>>,
    scratch: Scratch,
}

impl Cluster {
    pub fn new(sources: Sources) -> Self {
        let (scratch, id) = (Scratch::create(), ClusterId::random());
        let folder = scratch.path().join("Zoë's data, with spaces").join(id.as_str());
        Self {
            provider: Local::new(sources),
            subject: Subject {
                id,
                spec: ClusterSpec::new("demo", "local"),
                account: None,
                folder,
                vault: Arc::new(NoVault),
            },
            runtime: Runtime::new().unwrap(),
            agrees: true,
            questions: Mutex::default(),
            reports: Mutex::default(),
            kubeconfig: Mutex::default(),
            scratch,
        }
    }

    pub fn set_port(&mut self, port: u16) {
        self.subject.spec.settings.insert("port".into(), port.into());
    }

    pub fn observe(&self) -> Observed {
        self.runtime.block_on(self.provider.observe(&self.subject)).unwrap()
    }

    pub fn actions(&self) -> Vec<String> {
        self.observe().actions.into_iter().map(|action| action.id).collect()
    }

    pub fn plan(&self, goal: &Goal) -> Result<Plan> {
        self.provider.plan(&self.subject, goal, &self.observe())
    }

    pub fn run(&self, step: &Step) -> Result<Value> {
        self.runtime.block_on(self.provider.run_step(step, self))
    }

    pub fn undo(&self, plan: &Plan) {
        for step in plan.steps.iter().rev() {
            self.runtime.block_on(self.provider.undo_step(step, self)).unwrap();
        }
    }

    /// Runs every step twice, and checks that the second run starts and ends nothing.
    pub fn reach(&self, goal: &Goal) -> Result<Plan> {
        let plan = self.plan(goal)?;
        for step in &plan.steps {
            let output = self.run(step)?;
            let before = self.pids();
            assert_eq!((self.run(step), self.pids()), (Ok(output), before), "{} again", step.id);
        }
        Ok(plan)
    }

    /// Found by the folder in their arguments, which is not how the provider finds them.
    pub fn processes(&self) -> Vec<Process> {
        let read = |entry: fs::DirEntry| {
            let line = fs::read_to_string(entry.path().join("cmdline")).ok()?;
            let arguments = line.split_terminator('\0').map(String::from).collect();
            let process = Process { pid: entry.file_name().to_str()?.parse().ok()?, arguments };
            line.contains(self.subject.folder.to_str()?).then_some(process)
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
    }

    pub fn pids(&self) -> Vec<i32> {
        self.processes().iter().map(|process| process.pid).collect()
    }

    pub fn process(&self, name: &str) -> Process {
        self.processes().into_iter().find(|process| process.arguments[0].ends_with(name)).unwrap()
    }

    pub fn kubeconfig(&self) -> Value {
        serde_json::from_str(self.kubeconfig.lock().unwrap().as_ref().unwrap().expose()).unwrap()
    }

    /// The real kubectl, with the kubeconfig that the provider stored.
    #[track_caller]
    pub fn kubectl(&self, line: &str) -> String {
        let file = self.scratch.write("kubeconfig", self.kubeconfig().to_string());
        let output = kubectl(&file).args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "kubectl {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_gone(&self) {
        let observed = self.observe();
        assert!(observed.resources.is_empty() && observed.actions.is_empty() && !observed.stopped);
        assert!(self.processes().is_empty() && !self.subject.folder.exists());
    }
}

impl Drop for Cluster {
    /// The programs are made to outlive this process, so a failed test must end them.
    fn drop(&mut self) {
        self.pids().into_iter().for_each(kill);
    }
}

pub fn kill(pid: i32) {
    use rustix::process::{Pid, Signal, kill_process};
    let _ = kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL);
}

#[async_trait]
impl StepContext for Cluster {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn output(&self, _step: &str) -> Option<Value> {
        None
    }

    async fn report(&self, progress: Progress) {
        self.reports.lock().unwrap().push(progress);
    }

    async fn ask(&self, question: Question) -> Result<()> {
        self.questions.lock().unwrap().push(question);
        if self.agrees { Ok(()) } else { Err(Error::cancelled()) }
    }

    async fn store_kubeconfig(&self, kubeconfig: Secret) -> Result<()> {
        *self.kubeconfig.lock().unwrap() = Some(kubeconfig);
        Ok(())
    }
}

struct NoVault;

#[async_trait]
impl ClusterVault for NoVault {
    async fn secret(&self, name: &str) -> Result<Option<Secret>> {
        panic!("a local cluster has no secret {name}")
    }

    async fn store_secret(&self, name: &str, _value: Secret) -> Result<()> {
        panic!("a local cluster has no secret {name}")
    }
}
