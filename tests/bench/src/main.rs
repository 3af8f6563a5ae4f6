//! Measures a release build beside k9s and the raw transfer. `cargo xtask bench` builds and starts it.

mod cluster;
mod computer;
mod measures;
mod objects;
mod processes;
mod report;
mod terminal;
mod window;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;

use cluster::Cluster;
use computer::Computer;
use report::Report;

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Options {
    /// The folder of the release build
    #[arg(long, hide = true)]
    programs: PathBuf,
    /// The folder with k9s and tmux
    #[arg(long, hide = true)]
    k9s: PathBuf,
    /// The size of the large cluster
    #[arg(long, default_value_t = 30_000, value_parser = clap::value_parser!(u16).range(3_000..))]
    pods: u16,
    /// How long pods keep changing, in seconds
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    churn: u32,
    /// Measure nothing: fill the cluster, print its kubeconfig's path, and serve until ended
    #[arg(long)]
    serve: bool,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Options { programs, k9s, pods, churn, serve } = Options::parse();
    let (programs, k9s, pods) = (programs.canonicalize()?, k9s.canonicalize()?, usize::from(pods));
    if serve {
        let mut cluster = Cluster::start().await?;
        cluster.grow_to(pods).await?;
        println!("{}", cluster.kubeconfig.display());
        return Ok(tokio::signal::ctrl_c().await?);
    }

    let starts = measures::starts(&programs).await?;
    let mut report = Report::begin();
    report.starts(&starts);

    let (mut cluster, computer) = (Cluster::start().await?, Computer::start(&programs));
    computer.connect(&cluster.plane.kubeconfig("large"))?;
    cluster.grow_to(pods / 10).await?;
    let small = measures::loads(&computer, &cluster, &k9s).await?;
    cluster.grow_to(pods).await?;
    report.loads(&small, &measures::loads(&computer, &cluster, &k9s).await?, &starts);
    report.churn(&measures::churn(&computer, &cluster, churn).await?, churn);
    ensure!(report.misses == 0, "targets missed: {}", report.misses);
    Ok(())
}
