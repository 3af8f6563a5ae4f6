//! The `keelyard` command: the window's use cases, for terminals and scripts.

mod accounts;
mod adopting;
mod arguments;
mod attention;
mod choices;
mod cloud;
mod clusters;
mod completions;
mod connect;
mod diagnostics;
mod files;
mod guests;
mod history;
mod input;
mod kubectl;
mod machines;
mod marks;
mod objects;
mod operations;
mod output;
mod plans;
mod prices;
mod progress;
mod several;
mod specs;
mod status;
mod streams;
mod survey;
mod tables;
mod terminal;
mod vault;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use arguments::{Arguments, Command, Format, NamespaceCommand, Set, Task, ToolsCommand};
use clap::Parser;
use keelyard_app::{App, Settings, confirmed};
use keelyard_model::{ClusterSpec, Error, ErrorCode};
use output::{Output, note};

pub enum Failure {
    Failed(Error),
    /// The command needs a flag that it was not given.
    Misuse(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Outcome = Result<(), Failure>;

/// What every command works with.
pub struct Cli {
    app: App,
    out: Output,
    /// Answer every question of an operation with yes.
    agree: bool,
    /// Kept for a command that starts over, since a pipe can be read only once.
    specs: OnceLock<Vec<ClusterSpec>>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(|cause| Error::internal(cause).into()).and_then(|runtime| {
        let outcome = runtime.block_on(run_until_interrupted(arguments));
        // A prompt may still be waiting for input.
        runtime.shutdown_background();
        outcome
    });
    let (error, code) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Failed(error)) => (error, 1),
        Err(Failure::Misuse(error)) => (error, 2),
    };
    output::error(&error);
    ExitCode::from(code)
}

/// A signal drops the work, which ends any plugin and leaves an operation resumable.
async fn run_until_interrupted(arguments: Arguments) -> Outcome {
    tokio::select! {
        outcome = Box::pin(run(arguments)) => outcome,
        Ok(()) = asked_to_end() => {
            note("");
            Err(Error { action: "Run the same command again to go on.".into(), ..Error::cancelled() }.into())
        }
    }
}

async fn asked_to_end() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            interrupted = tokio::signal::ctrl_c() => interrupted,
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}

async fn run(Arguments { task, output, agree, confirm }: Arguments) -> Outcome {
    let command = match task {
        Task::Command(command) => *command,
        Task::Schema => return Output(Format::Json).show(&keelyard_app::spec_schema().await?, Vec::new),
        Task::Tools(ToolsCommand::Install { dir }) => return progress::install_tools(&dir).await,
        Task::Diagnostics => return diagnostics::print(Output(output)).await,
        Task::Completions { shell } => return completions::print(shell),
    };
    let app = App::open(Settings::from_environment()?).await?;
    let cli = Cli { app, out: Output(output), agree, specs: OnceLock::new() };
    let outcome = cli.dispatch_confirmed(command, confirm).await;
    cli.app.close().await;
    outcome
}

impl Cli {
    /// A command that is refused for want of a name has changed nothing, so with the name it starts over.
    async fn dispatch_confirmed(&self, mut command: Command, mut names: Vec<String>) -> Outcome {
        loop {
            let refusal = match confirmed(names.clone(), Box::pin(self.dispatch(command))).await {
                Err(Failure::Failed(error)) if error.code == ErrorCode::NeedsName => error,
                outcome => return outcome,
            };
            names.push(marks::ask_name(refusal).await?);
            let Task::Command(again) = Arguments::parse().task else {
                return Err(Error::internal("the command line has changed").into());
            };
            command = *again;
        }
    }

    async fn specs(&self, files: &[PathBuf]) -> Result<&[ClusterSpec], Error> {
        if let Some(specs) = self.specs.get() {
            return Ok(specs);
        }
        let specs = specs::read(files).await?;
        Ok(self.specs.get_or_init(|| specs))
    }

    async fn dispatch(&self, command: Command) -> Outcome {
        match command {
            Command::Connect(options) => self.connect(options).await,
            Command::List(options) => self.list(options).await,
            Command::Status { name } => self.status(name).await,
            Command::Namespace(NamespaceCommand::Create { cluster, namespace }) => {
                self.create_namespace(&cluster, &namespace).await
            }
            Command::Table(command) => self.table_command(command).await,
            Command::Stream(command) => self.stream_command(command).await,
            Command::Object(command) => self.object_command(command).await,
            Command::History(command) => self.history_command(command).await,
            Command::Attention(command) => self.attention_command(command).await,
            Command::Edit(options) => self.edit(options).await,
            Command::Hub { name, unset } => self.set_hub(&name, !unset).await,
            Command::Mark(options) => self.mark(options).await,
            Command::SignIn { name, allow_exec } => self.sign_in(&name, allow_exec).await,
            Command::Kubeconfig { name, embed, file, force, merge } => {
                file.iter().try_for_each(|path| input::check_free(path, force))?;
                self.kubeconfig(&name, embed, file, merge).await
            }
            Command::Credential { cluster, server } => self.credential(cluster, server.as_deref()).await,
            Command::Forget { name } => self.forget(&name).await,
            Command::Restore { name } => self.restore(&name).await,
            Command::Choices(options) => self.choices(options).await,
            Command::Plan { file } => match specs::read(&file).await?.as_slice() {
                [spec] => self.plan(spec).await,
                specs => self.plan_several(specs).await,
            },
            Command::Apply { file, yes, allow_delete } => match self.specs(&file).await? {
                [spec] => self.apply(spec, yes, allow_delete).await,
                specs => self.apply_several(specs, yes, allow_delete).await,
            },
            Command::Set(Set { name, edits, changing }) => self.set(&name, &edits, changing).await,
            Command::Scale { name, pool, count, changing } => {
                self.set(&name, &[(format!("pools.{pool}.count"), count.to_string())], changing).await
            }
            Command::Stop { name, yes } => self.switch(&name, "stop", "hibernate", yes).await,
            Command::Start { name } => self.switch(&name, "start", "wake", false).await,
            Command::Spec { name } => self.spec(&name).await,
            Command::Machines { name } => self.machines(&name).await,
            Command::File { name, id: Some(id), file, force } => self.file(&name, &id, file, force).await,
            Command::File { name, .. } => self.files(&name).await,
            Command::Cloud { name } => self.cloud(&name).await,
            Command::Pools { name } => self.pools(&name).await,
            Command::Attach { name, account, found } => self.attach(&name, &account, &found).await,
            Command::Detach { name } => self.detach(&name).await,
            Command::DeleteMachines(options) => self.delete_machines(options).await,
            Command::Run { name, action: Some(action), yes } => self.act(&name, &action, yes).await,
            Command::Run { name, .. } => self.actions(&name).await,
            Command::Logs { name, machine, lines } => self.logs(&name, &machine, lines).await,
            Command::Ssh { name, machine } => self.ssh(&name, &machine).await,
            Command::Snapshot(command) => self.snapshot(command).await,
            Command::Destroy { name, yes, delete_volumes } => self.destroy(&name, yes, delete_volumes).await,
            Command::Operation(command) => self.operation(command).await,
            Command::Account(command) => self.account(command).await,
            Command::Guest(command) => self.guest(command).await,
            Command::Vault(command) => self.vault(command).await,
            Command::Backup(command) => self.backup(command).await,
        }
    }
}
