//! Other people's files and programs. Programs are fetched at first use and kept in the developer's cache.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, thread};

const REQUIREMENTS: &str = include_str!("../../python/requirements.txt");

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn here() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Names the test as skipped. With `CI=true` that panics, if CI could have had what is missing.
pub fn skip<T>(need: &str, ci_has_it: bool) -> Option<T> {
    assert!(
        !(ci_has_it && env::var("CI").is_ok_and(|value| value == "true")),
        "CI skips no test, but {need}"
    );
    // Written directly, as the test harness hides what a passing test prints.
    let _ = writeln!(io::stderr(), "skipped {}: {need}", thread::current().name().unwrap_or("a test"));
    None
}

/// A vendor's specification. These are not ours to publish, so a checkout may lack them.
pub fn specification(name: &str) -> Option<PathBuf> {
    let (chosen, shared) = (variable("KEELYARD_SPECS"), here().join("../../../shared"));
    let expected = chosen.is_some() || shared.exists();
    let file = here().join("../..").join(chosen.unwrap_or_else(|| shared.join("specs"))).join(name);
    if file.is_file() { Some(file) } else { skip(&format!("{name} is not in KEELYARD_SPECS"), expected) }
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
