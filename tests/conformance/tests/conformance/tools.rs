//! Other people's files and programs. Programs are fetched at first use and kept in the developer's cache.

use std::env;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use keelyard_testbed::{skip, specification};

const REQUIREMENTS: &str = include_str!("../../python/requirements.txt");
const NODE_PACKAGES: &str = include_str!("../../node/package-lock.json");

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn here() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder of the cache, filled once. It is filled anew when `version` differs or a filling was cut short.
pub fn cached(name: &str, version: &str, fill: impl FnOnce(&Path)) -> PathBuf {
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let cache = cache.expect("HOME is set").join("keelyard-dev");
    fs::create_dir_all(&cache).expect("create the cache");
    let lock = File::create(cache.join(format!("{name}.lock"))).expect("create a lock in the cache");
    lock.lock().expect("lock the cache");
    let folder = cache.join(name);
    let stamp = folder.join("complete");
    if fs::read_to_string(&stamp).ok().as_deref() != Some(version) {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).expect("create a folder in the cache");
        fill(&folder);
        fs::write(stamp, version).expect("mark the folder as complete");
    }
    folder
}

/// One of our scripts, in an environment with the pinned packages and no proxy.
pub fn python(script: &str) -> Command {
    let version = output_of(Command::new("python3").arg("--version")) + REQUIREMENTS;
    let environment = cached("conformance-python", &version, |folder| {
        output_of(Command::new("python3").args(["-m", "venv"]).arg(folder));
        let install = ["-m", "pip", "install", "--quiet", "--no-deps", "--requirement"];
        output_of(
            Command::new(folder.join("bin/python")).args(install).arg(here().join("python/requirements.txt")),
        );
    });
    let mut command = Command::new(environment.join("bin/python"));
    command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default()).env("PYTHONUTF8", "1");
    command.arg("-B").arg(here().join("python").join(script));
    command
}

/// One of our scripts, with the pinned packages and no proxy. It may connect only to these `host:port`.
pub fn node(script: &str, allowed: &[&str]) -> Command {
    let sources = here().join("node");
    let packages = cached("conformance-node", NODE_PACKAGES, |folder| {
        for name in ["package.json", "package-lock.json"] {
            fs::copy(sources.join(name), folder.join(name)).expect("copy the list of packages");
        }
        let install = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
        output_of(Command::new("npm").args(install).current_dir(folder));
    });
    let mut command = Command::new("node");
    command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
    command.env("NODE_PATH", packages.join("node_modules")).env("ALLOWED", allowed.join(" "));
    command.arg("--require").arg(sources.join("fence.cjs")).arg(sources.join(script));
    command
}

pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("run {command:?}: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success(),
        "{command:?} failed: {printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    printed
}

#[track_caller]
pub fn assert_fails(mut script: Command, words: &str) {
    let output = script.output().expect("run the script");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && complaint.contains(words), "{complaint}");
}

pub fn lines_of(command: &mut Command, input: &str) -> Vec<String> {
    let mut file = tempfile::tempfile().expect("create a temporary file");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("write the input");
    output_of(command.stdin(file)).lines().map(str::to_owned).collect()
}

/// Each expected text must be in the fault at the same position.
#[track_caller]
pub fn assert_faults(faults: &[String], expected: &[&str]) {
    let agree = faults.iter().zip(expected).all(|(fault, text)| fault.contains(text));
    assert!(agree && faults.len() == expected.len(), "expected {expected:#?}, found {faults:#?}");
}
