//! What the steps do to one cluster. Each looks at what is there first, so it can run again after any cut.

use std::path::Path;
use std::time::{Duration, Instant};

use keelyard_model::{Error, ErrorCode, Result, Secret};
use keelyard_operations::{StepContext, Subject};
use tokio::time::sleep;

use super::arguments::Launch;
use super::folder::{Folder, Record};
use super::pki::Identity;
use super::processes::{self, Child};
use super::programs::{Program, Sources, clean_command};
use super::{POLL, blocking, ports};

const START_LIMIT: Duration = Duration::from_secs(120);

pub struct ControlPlane<'a> {
    subject: &'a Subject,
    sources: &'a Sources,
    folder: Folder,
}

impl<'a> ControlPlane<'a> {
    pub fn of(subject: &'a Subject, sources: &'a Sources) -> Result<Self> {
        Ok(Self { subject, sources, folder: Folder::at(&subject.folder)? })
    }

    pub fn is_prepared(&self) -> bool {
        self.folder.record().is_some()
    }

    fn record(&self) -> Result<Record> {
        self.folder.record().ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                format!("Files of this cluster are missing from {}.", self.folder.path().display()),
                "Apply the cluster's spec again to make them anew.",
            )
        })
    }

    /// Makes the folder and the certificates where they are missing, and settles the API port.
    pub async fn prepare(&self, wanted_port: Option<u16>) -> Result<()> {
        let last = self.folder.last_record();
        let last_port = last.as_ref().map(|record| record.api_port);
        let api_port = wanted_port.or(last_port).map_or_else(|| ports::pick(&[]), Ok)?;
        let has_pki = self.folder.has_pki();
        if has_pki && last_port == Some(api_port) {
            return Ok(());
        }
        if !has_pki || last.is_none() {
            // Whatever still runs was started from files that are gone.
            self.stop_from(Program::Etcd).await?;
        }
        ports::require_free(api_port).await?;
        self.folder.create()?;
        // The record comes first, so that it never vouches for a kubeconfig from older certificates.
        let programs = last.and_then(|record| record.programs);
        self.folder.save(&Record { api_port, handed_over: false, programs })?;
        if has_pki { Ok(()) } else { self.folder.replace_pki() }
    }

    /// Also starts what `last` needs: the computer may have restarted since an earlier step did.
    pub async fn start_up_to(&self, last: Program) -> Result<()> {
        let record = self.record()?;
        let programs = self.sources.find(record.programs.as_ref())?.ok_or_else(|| {
            let action = "Start the cluster again, and Keelyard offers to download them.";
            Error::new(ErrorCode::NotFound, "etcd and kube-apiserver are no longer there.", action)
        })?;
        let mut launch = Launch {
            program: Program::Etcd,
            id: &self.subject.id,
            folder: &self.folder,
            api_port: record.api_port,
            upstream_port: None,
            has_controllers: programs.path(Program::ControllerManager).is_some(),
        };
        for (program, path) in programs.each().filter(|(program, _)| *program <= last) {
            launch.program = program;
            launch.upstream_port = Some(self.start(&launch, path).await?);
        }
        // Programs are remembered only once they have proved to work.
        if last >= Program::ApiServer && record.programs.as_ref() != Some(&programs) {
            self.folder.save(&Record { programs: Some(programs), ..record })?;
        }
        Ok(())
    }

    /// Returns the port on which the program is ready.
    async fn start(&self, launch: &Launch<'_>, path: &Path) -> Result<u16> {
        let program = launch.program;
        let wiring = launch.wiring();
        let mut running = processes::find(launch.id).await?.into_iter();
        let fitting = running.find(|one| one.program == program && wiring.iter().all(|wire| one.has(wire)));
        if let Some(port) = fitting.and_then(|process| process.port()) {
            return self.wait_until_ready(launch, port, None).await.map(|()| port);
        }
        let mut tries_left = 2;
        loop {
            self.stop_from(program).await?;
            if program == Program::ApiServer {
                ports::require_free(launch.api_port).await?;
            }
            let (port, arguments) = launch.arguments()?;
            let mut command = clean_command(path);
            command.args(arguments).current_dir(self.folder.path());
            let child = processes::spawn(command, self.folder.create_log(program)?)
                .map_err(|error| Error::io(format!("run {}", path.display()), &error))?;
            match self.wait_until_ready(launch, port, Some(&child)).await {
                // Another program took the port between our look and this one's start.
                Err(error) if tries_left > 0 && error.message.contains("bind: ") => tries_left -= 1,
                outcome => return outcome.map(|()| port),
            }
        }
    }

    async fn wait_until_ready(&self, launch: &Launch<'_>, port: u16, child: Option<&Child>) -> Result<()> {
        let program = launch.program;
        let checks = match program {
            Program::Etcd => vec![(port, "/health")],
            Program::ApiServer => vec![(port, "/readyz"), (port, "/api/v1/namespaces/default")],
            // No pod is accepted before the controllers have made this account.
            Program::ControllerManager => {
                vec![
                    (port, "/healthz"),
                    (launch.api_port, "/api/v1/namespaces/default/serviceaccounts/default"),
                ]
            }
        };
        let client = self.client_for(program)?;
        let deadline = Instant::now() + START_LIMIT;
        for (port, path) in checks {
            let url = format!("{}{path}", ports::url(port));
            while !client.get(&url).send().await.is_ok_and(|answer| answer.status().is_success()) {
                let has_ended = match child {
                    Some(child) => child.has_ended(),
                    None => !processes::find(launch.id).await?.iter().any(|one| one.program == program),
                };
                if has_ended {
                    return Err(self.failed_start(program, ErrorCode::Internal, "ended while starting"));
                }
                if Instant::now() > deadline {
                    // So that the next try starts it afresh.
                    let error = self.failed_start(program, ErrorCode::TimedOut, "did not get ready in time");
                    return self.stop_from(program).await.and(Err(error));
                }
                sleep(POLL).await;
            }
        }
        Ok(())
    }

    fn client_for(&self, program: Program) -> Result<reqwest::Client> {
        let Identity { authority, cert, key } = match program {
            Program::Etcd => Identity::etcd_client(&self.folder)?,
            Program::ApiServer | Program::ControllerManager => Identity::admin(&self.folder)?,
        };
        let build = || {
            reqwest::Client::builder()
                .tls_certs_only([reqwest::Certificate::from_pem(authority.as_bytes())?])
                .identity(reqwest::Identity::from_pem(format!("{cert}{}", key.expose()).as_bytes())?)
                .no_proxy()
                .timeout(Duration::from_secs(5))
                .build()
        };
        build().map_err(|_| self.folder.damaged_pki())
    }

    fn failed_start(&self, program: Program, code: ErrorCode, what: &str) -> Error {
        let tail = self.folder.log_tail(program);
        let log = if tail.is_empty() {
            "Its log is empty.".into()
        } else {
            format!("Its log ends with:\n{tail}\n")
        };
        let action =
            format!("Mend the cause and try again. The whole log is {}.", self.folder.log(program).display());
        Error::new(code, format!("{program} {what}. {log}"), action)
    }

    pub fn admin_kubeconfig(&self) -> Result<Secret> {
        let server = ports::url(self.record()?.api_port);
        Ok(Identity::admin(&self.folder)?.kubeconfig(&self.subject.spec.name, &server))
    }

    /// Gives the vault a kubeconfig that works.
    pub async fn hand_over(&self, context: &dyn StepContext) -> Result<()> {
        self.start_up_to(Program::ControllerManager).await?;
        context.store_kubeconfig(self.admin_kubeconfig()?).await?;
        self.folder.save(&Record { handed_over: true, ..self.record()? })
    }

    /// Ends `first` and the programs that need it, those first.
    pub async fn stop_from(&self, first: Program) -> Result<()> {
        for program in Program::ALL.into_iter().rev().filter(|program| *program >= first) {
            processes::end(&self.subject.id, program).await?;
        }
        Ok(())
    }

    pub async fn remove(&self) -> Result<()> {
        self.stop_from(Program::Etcd).await?;
        let folder = self.folder.clone();
        blocking(move || folder.remove()).await
    }
}
