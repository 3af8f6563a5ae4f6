//! Running other programs.

use std::ffi::OsStr;
use std::fmt::Display;
use std::process::{Command, Stdio};
use std::{env, io};

use anyhow::{Context, Result, ensure};

pub fn say(message: impl Display) {
    eprintln!("xtask: {message}");
}

/// Without the variables that cargo sets for xtask itself. Build scripts watch them, and would rebuild
/// whenever one goes from `cargo xtask` to plain `cargo`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

/// Shows a command and runs it.
pub fn check(command: &mut Command) -> Result<()> {
    say(line(command));
    check_silently(command)
}

pub fn check_silently(command: &mut Command) -> Result<()> {
    // Standard input is meant for the program that comes after the set-up.
    let status = command
        .stdin(Stdio::null())
        .status()
        .with_context(|| format!("could not run `{}`", line(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", line(command));
    Ok(())
}

/// As [`check`], with all output on standard error, which keeps `cargo xtask cli … > file` clean.
pub fn check_aside(command: &mut Command) -> Result<()> {
    check(command.stdout(io::stderr()))
}

/// As [`check`], but gives the standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    say(line(command));
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not run `{}`", line(command)))?;
    ensure!(output.status.success(), "`{}` failed ({})", line(command), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// What a program prints, whatever its exit code. `None` if there is no such program.
pub fn answer(program: &str, arguments: &[&str]) -> Option<String> {
    let output = command(program).args(arguments).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn line(command: &Command) -> String {
    let program = std::path::Path::new(command.get_program()).file_name();
    program.into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}
