//! Serves a cloud until told to end.

use std::future::pending;
use std::path::PathBuf;
use std::{io, thread};

use anyhow::{Context, Error, Result};
use keelyard_clouds::HetznerLab;
use keelyard_testbed::Network;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use crate::bill;
use crate::folder::Folder;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long)]
    dir: PathBuf,
    /// Start with a kops cluster and some billed leftovers, which have no machines.
    #[arg(long)]
    seed: bool,
    /// End when standard input closes, too. This works where a signal is not allowed, as through sudo.
    #[arg(long)]
    until_input_ends: bool,
}

pub fn hetzner(options: &Options) -> Result<()> {
    Network::check_for_clouds().map_err(Error::msg)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(async { end(options.until_input_ends) })?;
    let (mut folder, listener) = Folder::claim(&options.dir)?;
    let lab = HetznerLab::start().context("machines cannot run here")?;
    if options.seed {
        lab.simulator().seed_kops("shop.k8s.local", 4);
        lab.simulator().seed_strays();
    }
    folder.write("account.json", &format!("{}\n", lab.account_json()))?;
    folder.write("cluster.yaml", &cluster(&lab.mirror()))?;
    let simulator = lab.simulator().clone();
    thread::spawn(move || bill::serve(&listener, &simulator));
    println!("ready");
    runtime.block_on(ended);
    // They were shown when they arose.
    lab.take_problems();
    Ok(())
}

/// Listens from this call on, not only from the first wait.
fn end(with_input: bool) -> io::Result<impl Future<Output = ()> + use<>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    let input_ends = async move {
        if !with_input {
            return pending().await;
        }
        let (tell, told) = oneshot::channel();
        thread::spawn(|| tell.send(io::copy(&mut io::stdin(), &mut io::sink())));
        let _ = told.await;
    };
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
            () = input_ends => {}
        }
    })
}

fn cluster(mirror: &str) -> String {
    format!(
        "name: demo
provider: hetzner
account: test
location: fsn1
pools:
  - {{name: servers, role: control-plane, count: 3, machineType: cx23}}
  - {{name: workers, role: worker, count: 3, machineType: cx23}}
settings:
  mirror: {mirror}
"
    )
}
