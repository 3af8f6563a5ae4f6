//! Serves a cloud until told to end.

use std::future::pending;
use std::path::PathBuf;
use std::{io, thread};

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use crate::bill;
use crate::clouds::{self, Cloud, Provider, Setup};
use crate::folder::Folder;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long)]
    dir: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// End when standard input closes, too. This works where a signal is not allowed, as through sudo.
    #[arg(long)]
    until_input_ends: bool,
}

pub fn serve(provider: Provider, options: &Options) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(async { end(options.until_input_ends) })?;
    let (mut folder, listener) = Folder::claim(&options.dir)?;
    let Cloud { account, cluster, bill, stop } = clouds::start(provider, &options.setup)?;
    folder.write("account.json", &format!("{account}\n"))?;
    folder.write("cluster.yaml", &cluster)?;
    thread::spawn(move || bill::serve(&listener, bill));
    println!("ready");
    runtime.block_on(ended);
    stop();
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
