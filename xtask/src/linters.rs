//! The checks of the dependencies and the workflows, whose programs Debian does not have.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cache::{self, Cache};
use crate::checkout::Checkout;
use crate::files;
use crate::shell::{answer, check, check_aside, command, say};

pub fn run(checkout: &Checkout) -> Result<()> {
    if let Some(mut deny) = find("cargo-deny", "0.19")? {
        // Without advisories: a new one would fail a commit that has passed before.
        deny.args(["--locked", "check", "--hide-inclusion-graph", "licenses", "bans", "sources"]);
        check(deny.current_dir(checkout.root()))?;
    }
    if let Some(mut actionlint) = find("actionlint", "1.7")? {
        check(actionlint.args(files::list(&checkout.root().join(".github/workflows"))?))?;
    }
    Ok(())
}

/// The one on `PATH`, else conda-forge's. `None`, after naming its check as skipped, if neither can be had.
fn find(name: &str, version: &str) -> Result<Option<Command>> {
    if answer(name, &["--version"]).is_some() {
        return Ok(Some(command(name)));
    }
    let cache = Cache::open()?;
    let prefix = cache.folder.join(format!("{name}-{version}"));
    let done = prefix.join(".complete");
    if !done.exists() {
        if !cache::has_micromamba() {
            let need = format!("{name} is not installed, nor micromamba to fetch it");
            ensure!(!env::var("CI").is_ok_and(|value| value == "true"), "CI skips no check, but {need}");
            say(format_args!("skipped a check: {need}"));
            return Ok(None);
        }
        check_aside(cache::from_conda_forge(&prefix)?.arg(format!("{name}={version}")))
            .with_context(|| format!("could not fetch {name}"))?;
        files::write(&done, "")?;
    }
    Ok(Some(command(prefix.join("bin").join(name))))
}
