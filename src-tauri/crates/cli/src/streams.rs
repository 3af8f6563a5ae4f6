//! `keelyard pod`: logs, a shell and port forwards.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use clap::{Args, Subcommand};
use keelyard_app::{Interaction, LogEvent};
use keelyard_model::text::one_line;
use keelyard_model::{Error, ForwardRequest, LogLine, LogRequest, ObjectRef};
use tokio::io::AsyncWriteExt;

use crate::arguments::Format;
use crate::output::{about, note};
use crate::{Cli, Failure, Outcome, terminal};

#[derive(Subcommand)]
pub enum StreamCommand {
    /// Read pods' logs, open a shell in one, or forward a port to one
    #[command(subcommand)]
    Pod(PodCommand),
}

#[derive(Subcommand)]
pub enum PodCommand {
    /// Print the log of a pod, or of all the pods of a workload or Service
    Logs(Logs),
    /// Open a shell in a pod: bash if it has one, else sh
    Shell {
        #[command(flatten)]
        target: Target,
        /// Without it, the pod's default container
        #[arg(short, long)]
        container: Option<String>,
    },
    /// Lead ports on 127.0.0.1 to a pod, a workload or a Service, until interrupted
    Forward {
        #[command(flatten)]
        target: Target,
        /// PORT, LOCAL:PORT, or :PORT for any free local port
        #[arg(required = true, value_name = "PORT", value_parser = ports)]
        ports: Vec<(Option<u16>, u16)>,
    },
}

#[derive(Args)]
pub struct Target {
    cluster: String,
    /// A pod's name, or KIND/NAME as in deploy/web
    name: String,
    /// Without it, the cluster's default namespace
    #[arg(short, long)]
    namespace: Option<String>,
}

#[derive(Args)]
pub struct Logs {
    #[command(flatten)]
    target: Target,
    /// Without it, all containers
    #[arg(short, long)]
    container: Option<String>,
    /// Go on printing, through restarts and new pods
    #[arg(short, long, conflicts_with = "previous")]
    follow: bool,
    /// The run before the last restart
    #[arg(short, long)]
    previous: bool,
    /// Start with this many lines of each container, rather than all
    #[arg(long, value_name = "LINES")]
    tail: Option<u32>,
    /// Start each line with its time
    #[arg(long)]
    timestamps: bool,
}

fn ports(text: &str) -> Result<(Option<u16>, u16), &'static str> {
    let port =
        |text: &str| text.parse().ok().filter(|port| *port > 0).ok_or("a port is a number from 1 to 65535");
    match text.split_once(':').unwrap_or((text, text)) {
        ("" | "0", remote) => Ok((None, port(remote)?)),
        (local, remote) => Ok((Some(port(local)?), port(remote)?)),
    }
}

impl Cli {
    pub async fn stream_command(&self, StreamCommand::Pod(command): StreamCommand) -> Outcome {
        match command {
            PodCommand::Logs(options) => self.pod_logs(options).await,
            PodCommand::Shell { target, container } => {
                let (pod, size) = (self.stream_target(&target).await?, terminal::size());
                let id = self.app.open_shell(&pod, container.as_deref(), size, Interaction::Terminal).await?;
                self.join_terminal(id).await
            }
            PodCommand::Forward { target, ports } => self.forward(&target, ports).await,
        }
    }

    async fn stream_target(&self, target: &Target) -> Result<ObjectRef, Failure> {
        let cluster = self.unlocked_cluster(&target.cluster).await?;
        let (kind, name) = target.name.split_once('/').unwrap_or(("pods", &target.name));
        Ok(self.app.object_named(&cluster.id, kind, target.namespace.as_deref(), name).await?)
    }

    async fn pod_logs(&self, options: Logs) -> Outcome {
        let Logs { target, container, follow, previous, tail, timestamps } = options;
        let object = self.stream_target(&target).await?;
        let request = LogRequest { object, container, previous, follow, tail };
        let mut log = self.app.stream_log(&request, Interaction::Terminal).await?;
        let is_mixed = log.is_mixed();
        let written = |line: LogLine| match self.out.0 {
            Format::Json => serde_json::to_string(&line).map_err(Error::internal),
            Format::Text => {
                let at = line.at.filter(|_| timestamps).map(|at| format!("{at:.9} "));
                let source = is_mixed.then(|| one_line(&format!("[{}/{}] ", line.pod, line.container)));
                Ok([at.unwrap_or_default(), source.unwrap_or_default(), line.text].concat())
            }
        };
        let print = async {
            // Not the blocking one, so that a signal is heard while the reader takes its time.
            let mut stdout = tokio::io::stdout();
            let mut problems = BTreeMap::new();
            while let Some(events) = log.next().await {
                let mut text = String::new();
                for event in events {
                    match event {
                        LogEvent::Line(line) => text.extend([&written(line)?, "\n"]),
                        LogEvent::Problem(name, Some(problem)) => {
                            note(format!("{name}: {}", problem.message));
                            problems.insert(name, problem);
                        }
                        LogEvent::Problem(name, None) => drop(problems.remove(&name)),
                    }
                }
                match stdout.write_all(text.as_bytes()).await.and(stdout.flush().await) {
                    Ok(()) => {}
                    // The reader, such as `head`, has all that it wants.
                    Err(cause) if cause.kind() == ErrorKind::BrokenPipe => return Ok(()),
                    Err(cause) => return Err(Error::io("write the log", &cause)),
                }
            }
            problems.pop_first().map_or(Ok(()), |(name, problem)| Err(about(&name, problem)))
        };
        tokio::select! {
            outcome = print => Ok(outcome?),
            error = self.app.until_forgotten(&request.object.cluster) => Err(error.into()),
        }
    }

    async fn forward(&self, target: &Target, ports: Vec<(Option<u16>, u16)>) -> Outcome {
        let object = self.stream_target(target).await?;
        let mut events = self.app.subscribe();
        for (local_port, port) in ports {
            let request = ForwardRequest { object: object.clone(), port, local_port };
            let started = self.app.start_forward(&request, Interaction::Terminal).await;
            started.map_err(|error| Error { field: None, ..error })?;
        }
        let forwards = self.app.forwards();
        let lines = forwards
            .iter()
            .map(|it| format!("Forwarding 127.0.0.1:{} to {}:{}", it.local_port, target.name, it.port));
        self.out.show(&forwards, || lines.collect())?;
        let mut told = BTreeMap::new();
        let ended = self.app.until_forgotten(&object.cluster);
        let mut ended = std::pin::pin!(ended);
        loop {
            for forward in self.app.forwards() {
                let pod = forward.pod.map(|pod| format!("Connections go to {pod}."));
                let Some(news) = forward.problem.map(|problem| problem.to_string()).or(pod) else { continue };
                if told.insert(forward.local_port, news.clone()).as_ref() != Some(&news) {
                    note(format!("{}: {news}", forward.local_port));
                }
            }
            tokio::select! {
                _ = events.recv() => {}
                error = &mut ended => return Err(error.into()),
            }
        }
    }
}
