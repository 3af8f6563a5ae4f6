//! Listing every pod in a terminal: the raw transfer, `keelyard get` and k9s.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use keelyard_testbed::{Daemon, eventually, kubectl};

use crate::cluster::Cluster;
use crate::computer::Computer;
use crate::processes;

const K9S_PATIENCE: Duration = Duration::from_mins(3);

#[derive(Clone, Copy, Default)]
pub struct Listing {
    pub first_rows: f64,
    pub seconds: f64,
    pub megabytes: f64,
}

/// Also gives the size of the answer in bytes.
pub fn raw(cluster: &Cluster) -> Result<(Listing, usize)> {
    let mut bytes = 0;
    let mut command = kubectl(&cluster.kubeconfig);
    command.args(["get", "--raw", "/api/v1/pods?resourceVersion=0"]);
    Ok((run(&mut command, |chunk| bytes += chunk.len())?, bytes))
}

pub fn keelyard(computer: &Computer, cluster: &Cluster) -> Result<Listing> {
    let mut lines = 0;
    let mut command = computer.command(computer.program("keelyard"));
    command.args(["get", "large", "pods", "-A"]);
    let listing = run(&mut command, |chunk| lines += chunk.split(|byte| *byte == b'\n').count() - 1)?;
    ensure!(lines == cluster.pods + 1, "keelyard printed {lines} lines for {} pods", cluster.pods);
    Ok(listing)
}

fn run(command: &mut Command, mut see: impl FnMut(&[u8])) -> Result<Listing> {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    let mut output = child.stdout.take().context("no output")?;
    let (mut listing, mut buffer) = (Listing::default(), vec![0; 64 << 10]);
    while let count @ 1.. = output.read(&mut buffer)? {
        if listing.first_rows == 0.0 {
            listing.first_rows = started.elapsed().as_secs_f64();
        }
        // The program cannot end while more than a pipeful is unread, so a late look sees its peak.
        listing.megabytes = processes::peak_resident(child.id()).unwrap_or(listing.megabytes);
        see(&buffer[..count]);
    }
    ensure!(child.wait()?.success(), "{:?} failed", command.get_program());
    Ok(Listing { seconds: started.elapsed().as_secs_f64(), ..listing })
}

/// Runs it in tmux until its title counts every pod. `tools` has both programs.
pub fn k9s(computer: &Computer, cluster: &Cluster, tools: &Path) -> Result<Listing> {
    let home = computer.home.path();
    computer.home.write("config.yaml", "k9s:\n  skipLatestRevCheck: true\n");
    let socket = home.join(format!("tmux-{}", cluster.pods));
    let tmux = |arguments: &[&str]| {
        let mut command = computer.command(tools.join("tmux"));
        command.env("K9S_CONFIG_DIR", home).env("KUBECONFIG", &cluster.kubeconfig);
        command.arg("-S").arg(&socket).args(arguments);
        command
    };
    let server = Daemon::start(&tmux(&["-D"]), &home.join("tmux.log"));
    eventually("tmux to listen", || socket.exists().then_some(()));

    let (program, started) = (tools.join("k9s").canonicalize()?, Instant::now());
    let mut start = tmux(&["new-session", "-d", "-x", "200", "-y", "50"]);
    start.arg(&program).args(["--all-namespaces", "--command", "pods", "--readonly", "--splashless"]);
    ensure!(start.status()?.success(), "tmux could not start k9s");
    loop {
        let screen = String::from_utf8_lossy(&tmux(&["capture-pane", "-p"]).output()?.stdout).into_owned();
        if screen.replace(',', "").contains(&format!("[{}]", cluster.pods)) {
            break;
        }
        ensure!(started.elapsed() < K9S_PATIENCE, "k9s did not show every pod:\n{screen}");
        std::thread::sleep(Duration::from_millis(100));
    }
    let seconds = started.elapsed().as_secs_f64();
    let megabytes = processes::peak_resident(processes::running(&program, server.id())?);
    tmux(&["kill-server"]).status()?;
    Ok(Listing { first_rows: seconds, seconds, megabytes: megabytes.context("k9s has ended")? })
}
