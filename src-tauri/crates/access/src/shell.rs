//! The environment of the user's login shell, which an app started by a double-click lacks.

use std::collections::BTreeMap;
use std::env;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::OnceCell;

use crate::process::{self, Family};

pub(crate) type Environment = BTreeMap<String, String>;

const DEADLINE: Duration = Duration::from_secs(5);
const MAX_OUTPUT: u64 = 4 << 20;
/// Empty fields set the variables apart from whatever the shell's start-up files print.
const PRINT_ENVIRONMENT: &str = r"/usr/bin/printf '\000\000'; /usr/bin/env -0; /usr/bin/printf '\000'";

/// If so, our own environment is the one that kubectl would have.
pub(crate) fn started_from_terminal() -> bool {
    // Display managers leave these values behind.
    let emulator = env::var("TERM").is_ok_and(|term| !matches!(term.as_str(), "" | "dumb" | "linux"));
    emulator || process::has_controlling_terminal()
}

/// The first of `names` that is set for us, or else in the login shell if no terminal started us.
pub(crate) async fn variable(names: &[&str]) -> Option<String> {
    let own = names.iter().filter_map(|name| env::var(name).ok()).find(|value| !value.is_empty());
    if own.is_some() || started_from_terminal() {
        return own;
    }
    let login = login_environment().await;
    names.iter().filter_map(|name| login.get(*name)).find(|value| !value.is_empty()).cloned()
}

/// Asked for once. Empty on Windows, and where the shell fails or hangs.
pub(crate) async fn login_environment() -> &'static Environment {
    static CACHE: OnceCell<Environment> = OnceCell::const_new();
    let ask =
        || async { tokio::time::timeout(DEADLINE, ask_shell()).await.ok().flatten().unwrap_or_default() };
    CACHE.get_or_init(ask).await
}

async fn ask_shell() -> Option<Environment> {
    if cfg!(windows) {
        return None;
    }
    let shell = env::var("SHELL").ok().filter(|shell| !shell.is_empty()).unwrap_or("/bin/sh".into());
    let mut command = process::command(&shell);
    // csh takes -l only as its sole argument.
    if !shell.ends_with("csh") {
        command.arg("-l");
    }
    // Many people set PATH for interactive shells only, but such a shell would take over our terminal.
    if !process::has_controlling_terminal() {
        command.arg("-i");
    }
    command.args(["-c", PRINT_ENVIRONMENT]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut family = Family::spawn(&mut command, false).ok()?;
    let mut fields = BufReader::new(family.0.stdout.take()?.take(MAX_OUTPUT)).split(0);
    fields.next_segment().await.ok()??;
    fields.next_segment().await.ok()??;
    let mut environment = Environment::new();
    // An agent started by the profile may hold the pipe open, so this cannot wait for its end.
    while let Some(field) = fields.next_segment().await.ok()?.filter(|field| !field.is_empty()) {
        if let Some((name, value)) = str::from_utf8(&field).ok().and_then(|field| field.split_once('=')) {
            environment.insert(name.into(), value.into());
        }
    }
    let _ = tokio::time::timeout(Duration::from_millis(500), family.0.wait()).await;
    Some(environment)
}
