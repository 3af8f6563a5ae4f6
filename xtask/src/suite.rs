//! Runs the test binaries side by side. Cargo runs one at a time, and many tests spend their time waiting.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::checkout::Checkout;
use crate::kubernetes;
use crate::shell::{command, output_of, say};

/// Each binary already runs a test per core. More at once would starve the API servers that they start.
const AT_ONCE: usize = 2;
/// Started first, so that none of them runs alone at the end.
const SLOWEST: [&str; 6] = ["e2e", "machines", "cli", "testbed", "monitor", "workloads"];

struct Binary {
    name: String,
    path: PathBuf,
    package: PathBuf,
}

pub struct Suite {
    binaries: Vec<Binary>,
    logs: PathBuf,
}

impl Suite {
    pub fn build(checkout: &Checkout) -> Result<Self> {
        let mut binaries = build_binaries(checkout, &[])?;
        ensure!(!binaries.is_empty(), "cargo built no tests");
        binaries
            .sort_by_key(|binary| SLOWEST.iter().position(|name| *name == binary.name).unwrap_or(usize::MAX));
        let logs = checkout.beside_binaries("test-logs");
        fs::create_dir_all(&logs).with_context(|| format!("could not make {}", logs.display()))?;
        Ok(Self { binaries, logs })
    }

    /// Runs every binary, also after one has failed.
    pub fn run(&self, tools: &Path) -> Result<()> {
        let (waiting, failed) = (Mutex::new(self.binaries.iter()), Mutex::new(Vec::new()));
        let next = || waiting.lock().ok()?.next();
        thread::scope(|scope| {
            for _ in 0..AT_ONCE {
                scope.spawn(|| {
                    while let Some(binary) = next() {
                        if let Err(error) = self.run_one(binary, tools) {
                            say(format_args!("{error:#}"));
                            failed.lock().iter_mut().for_each(|names| names.push(binary.name.as_str()));
                        }
                    }
                });
            }
        });
        let failed = failed.into_inner().ok().context("a test runner panicked")?;
        ensure!(failed.is_empty(), "tests failed in: {}", failed.join(", "));
        Ok(())
    }

    fn run_one(&self, Binary { name, path, package }: &Binary, tools: &Path) -> Result<()> {
        // A file, not a pipe, which a program that outlives its test would hold open.
        let log = self.logs.join(format!("{name}.log"));
        let file = File::create(&log).with_context(|| format!("could not write {}", log.display()))?;
        say(format_args!("testing {name}"));
        let started = Instant::now();
        let status = command(path)
            .current_dir(package)
            .env(kubernetes::TOOLS, tools)
            .env_remove("UPDATE_IPC")
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file)
            .status()
            .with_context(|| format!("could not run {}", path.display()))?;
        let mut out = io::stdout().lock();
        writeln!(out, "== {name}, {} s", started.elapsed().as_secs())?;
        out.write_all(&fs::read(&log)?)?;
        ensure!(status.success(), "{name} failed ({status})");
        Ok(())
    }
}

pub fn build_one(checkout: &Checkout, name: &str) -> Result<PathBuf> {
    let built = build_binaries(checkout, &["--test", name])?.pop();
    Ok(built.with_context(|| format!("cargo built no test named {name}"))?.path)
}

fn build_binaries(checkout: &Checkout, selection: &[&str]) -> Result<Vec<Binary>> {
    let mut cargo = checkout.cargo();
    cargo.args(["test", "--workspace", "--no-run", "--message-format=json-render-diagnostics"]);
    Ok(output_of(cargo.args(selection))?.lines().filter_map(test_binary).collect())
}

/// From one of cargo's messages.
fn test_binary(line: &str) -> Option<Binary> {
    let message: Value = serde_json::from_str(line).ok()?;
    message["profile"]["test"].as_bool().filter(|is_test| *is_test)?;
    Some(Binary {
        name: message["target"]["name"].as_str()?.into(),
        path: message["executable"].as_str()?.into(),
        package: Path::new(message["manifest_path"].as_str()?).parent()?.into(),
    })
}
