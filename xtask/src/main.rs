//! `cargo xtask`: sets up, runs and tests Keelyard.

mod bench;
mod cache;
mod checkout;
#[cfg(unix)]
mod demo;
mod files;
mod kubernetes;
mod linters;
mod package;
mod shell;
mod suite;
mod system;

use std::ffi::OsString;
use std::process::{Command, ExitCode};
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use checkout::{CLI, Checkout, DESKTOP, TESTBED};
use package::Compression;
use shell::{check, say};
use suite::Suite;
use system::Need;

const USAGE: &str = "\
Usage: cargo xtask TASK

  run          install what is missing, build, and open the window
  run --demo   the same on simulated clouds, in a scratch data folder; needs Linux, and root or sudo
  cli ARGS...  build and run the command line; needs no display and no Node
  test         install what is missing, then run every check and test
  package      build the release programs, and this system's installers: on Linux a .deb and an .rpm
    --check      then install the .deb in a private view of the system and use it; needs root or sudo
    --from DIR   take the programs that are in DIR, and build none
    --quick      compress quickly, not well
  bench        measure a release build beside k9s; needs Linux and micromamba
  ipc          write ui/src/ipc/generated.ts from the Rust types";

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    let task = arguments.next().unwrap_or_default();
    let rest: Vec<_> = arguments.collect();
    let outcome = Checkout::find().and_then(|checkout| match (task.to_str(), rest.is_empty()) {
        (Some("run"), true) => run(&checkout),
        (Some("run"), false) if rest == ["--demo"] => demo(&checkout),
        (Some("cli"), _) => cli(&checkout, &rest),
        (Some("test"), true) => test(&checkout).map(|()| ExitCode::SUCCESS),
        (Some("package"), _) if let Some(options) = package::Options::parse(&rest) => {
            package::run(&checkout, options).map(|()| ExitCode::SUCCESS)
        }
        (Some("bench"), _) => bench(&checkout, &rest),
        (Some("ipc"), true) => ipc(&checkout).map(|()| ExitCode::SUCCESS),
        (Some("help" | "--help" | "-h"), _) => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        _ => {
            eprintln!("{USAGE}");
            Ok(ExitCode::from(2))
        }
    });
    outcome.unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn run(checkout: &Checkout) -> Result<ExitCode> {
    build_window(checkout, Need::Window, &[CLI, DESKTOP])?;
    let mut window = with_kubernetes(checkout, DESKTOP);
    require_display()?;
    say("opening the window");
    hand_over(&mut window)
}

fn demo(checkout: &Checkout) -> Result<ExitCode> {
    build_window(checkout, Need::Machines, &[CLI, DESKTOP, TESTBED])?;
    require_display()?;
    #[cfg(unix)]
    return demo::run(checkout);
    #[cfg(not(unix))]
    anyhow::bail!("the demo needs Linux")
}

fn build_window(checkout: &Checkout, need: Need, binaries: &[&str]) -> Result<()> {
    system::require_node()?;
    system::provide(need)?;
    checkout.install_ui_packages()?;
    check(checkout.npm().args(["run", "build"]))?;
    check(&mut checkout.build(binaries))
}

fn require_display() -> Result<()> {
    ensure!(
        system::has_display(),
        "Keelyard is built, but there is no display to open it on. `cargo xtask cli --help` needs none."
    );
    Ok(())
}

fn cli(checkout: &Checkout, arguments: &[OsString]) -> Result<ExitCode> {
    system::provide(Need::CommandLine)?;
    // Silent once it has been built, so that the program's own output stands alone.
    let quiet = checkout.binary(CLI).exists().then_some("--quiet");
    shell::check_silently(checkout.build(&[CLI]).args(quiet))?;
    hand_over(with_kubernetes(checkout, CLI).args(arguments))
}

fn test(checkout: &Checkout) -> Result<()> {
    system::require_node()?;
    system::provide(Need::Tests)?;
    checkout.install_ui_packages()?;
    check(checkout.cargo().args(["fmt", "--all", "--check"]))?;
    check(checkout.pyflakes().arg("tests"))?;
    linters::run(checkout)?;
    for script in ["lint", "typecheck", "test", "build"] {
        check(checkout.npm().args(["run", script]))?;
    }
    // With the tests, so that the dependencies are built once, with one set of features.
    check(checkout.build(&[CLI, DESKTOP, TESTBED]).arg("--tests"))?;
    // A release build would take as long again, so the tests install these programs.
    package::for_linux(checkout, checkout.debug_folder(), Compression::Quickest)?;
    let tools = kubernetes::programs(&checkout.binary(CLI))?;
    let suite = Suite::build(checkout)?;
    let mut clippy = checkout.cargo_when_idle();
    clippy.args(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]);
    thread::scope(|scope| {
        let linted = scope.spawn(|| check(&mut clippy));
        let tested = suite.run(&tools);
        let linted = linted.join().ok().context("could not wait for clippy")?;
        tested.and(linted)
    })?;
    say("all checks and tests passed");
    Ok(())
}

fn bench(checkout: &Checkout, arguments: &[OsString]) -> Result<ExitCode> {
    build_window(checkout, Need::Tests, &[bench::BENCH])?;
    hand_over(&mut bench::prepare(checkout, arguments)?)
}

fn ipc(checkout: &Checkout) -> Result<()> {
    check(checkout.cargo().args(["test", "--workspace", "--test", "ipc"]).env("UPDATE_IPC", "1"))
}

/// Only local clusters need the Kubernetes programs, so Keelyard starts without them too.
fn with_kubernetes(checkout: &Checkout, binary: &str) -> Command {
    let mut command = shell::command(checkout.binary(binary));
    match kubernetes::programs(&checkout.binary(CLI)) {
        Ok(tools) => _ = command.env(kubernetes::TOOLS, tools),
        Err(error) => say(format_args!("{error:#}. Going on without them; only local clusters need them.")),
    }
    command
}

/// Gives the terminal, the signals and the exit code to the program.
fn hand_over(command: &mut Command) -> Result<ExitCode> {
    #[cfg(unix)]
    let ended = Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    let ended = command.status().map(|status| {
        status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
    });
    ended.with_context(|| format!("could not run {}", command.get_program().display()))
}
