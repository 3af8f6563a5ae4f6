//! Vendors' specifications. These are not ours to publish, so a checkout may lack them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, thread};

use crate::tools::variable;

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

/// A file in `KEELYARD_SPECS`. Without it, the test is named as skipped.
pub fn specification(name: &str) -> Option<PathBuf> {
    let expected = variable("KEELYARD_SPECS").is_some() || repository().join("../shared").exists();
    find_specification(name).or_else(|| skip(&format!("{name} is not in KEELYARD_SPECS"), expected))
}

/// The same, for a caller that can do without it.
pub fn find_specification(name: &str) -> Option<PathBuf> {
    let folder = variable("KEELYARD_SPECS").unwrap_or_else(|| "../shared/specs".into());
    Some(repository().join(folder).join(name)).filter(|file| file.is_file())
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
