//! `keelyard-testbed`: a simulated cloud with real machines, to try Keelyard on.

mod bill;
mod clouds;
mod folder;
mod own_machines;
mod up;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// A simulated cloud with real machines, to try Keelyard on. Nothing is billed.
#[derive(Parser)]
#[command(name = "keelyard-testbed")]
enum Task {
    /// Write DIR/account.json and DIR/cluster.yaml, print `ready`, and serve until ended. The machines
    /// of Hetzner, STACKIT, Harvester, ThreeFold and ssh need root.
    Up {
        provider: clouds::Provider,
        #[command(flatten)]
        options: up::Options,
    },
    /// Print a JSON array of the resources that exist in the cloud that `up` serves in DIR.
    Billed {
        #[arg(long)]
        dir: PathBuf,
    },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Up { provider, options } => up::serve(provider, &options),
        Task::Billed { dir } => bill::ask(&dir).and_then(|bill| Ok(writeln!(io::stdout(), "{bill:#}")?)),
    };
    if let Err(error) = outcome {
        eprintln!("keelyard-testbed: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
