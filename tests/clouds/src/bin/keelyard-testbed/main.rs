//! `keelyard-testbed`: a simulated cloud with real machines, to try Keelyard on.

mod bill;
mod clouds;
mod folder;
mod own_machines;
mod up;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

/// A simulated cloud with real machines, to try Keelyard on. Nothing is billed.
#[derive(Parser)]
#[command(name = "keelyard-testbed")]
enum Task {
    /// Write DIR/account.json and DIR/cluster.yaml, print `ready`, and serve until ended. The machines
    /// of Hetzner, STACKIT, Harvester, ThreeFold and ssh need root.
    Up {
        provider: Provider,
        #[command(flatten)]
        options: up::Options,
    },
    /// Print a JSON array of the resources that exist in the cloud that `up` serves in DIR.
    Billed {
        #[arg(long)]
        dir: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Provider {
    Hetzner,
    Stackit,
    StackitSke,
    Harvester,
    Threefold,
    Alibaba,
    Ssh,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Up { provider: Provider::Hetzner, options } => up::serve(clouds::hetzner, &options),
        Task::Up { provider: Provider::Stackit, options } => up::serve(clouds::stackit, &options),
        Task::Up { provider: Provider::StackitSke, options } => up::serve(clouds::ske, &options),
        Task::Up { provider: Provider::Harvester, options } => up::serve(clouds::harvester, &options),
        Task::Up { provider: Provider::Alibaba, options } => up::serve(clouds::alibaba, &options),
        Task::Up { provider: Provider::Threefold, options } => up::serve(clouds::threefold, &options),
        Task::Up { provider: Provider::Ssh, options } => up::serve(own_machines::start, &options),
        Task::Billed { dir } => bill::ask(&dir).and_then(|bill| Ok(writeln!(io::stdout(), "{bill:#}")?)),
    };
    if let Err(error) = outcome {
        eprintln!("keelyard-testbed: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
