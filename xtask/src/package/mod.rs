//! `cargo xtask package`: the installers of the system that it runs on.

mod bundler;
mod deb;
mod notices;
mod rpm;
mod tree;

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::checkout::{CLI, Checkout, DESKTOP};
use crate::shell::{check, output_of};
use crate::system::{self, Need, as_root};
use crate::{files, kubernetes, suite};

#[derive(Clone, Copy, Default)]
pub enum Compression {
    #[default]
    Strongest,
    Quickest,
}

#[derive(Default)]
pub struct Options {
    compression: Compression,
    /// A folder with programs that are built already.
    from: Option<PathBuf>,
    check: bool,
}

impl Options {
    pub fn parse(arguments: &[OsString]) -> Option<Self> {
        let (mut options, mut arguments) = (Self::default(), arguments.iter());
        while let Some(argument) = arguments.next() {
            match argument.to_str()? {
                "--check" => options.check = true,
                "--from" => options.from = Some(path::absolute(arguments.next()?).ok()?),
                "--quick" => options.compression = Compression::Quickest,
                _ => return None,
            }
        }
        Some(options)
    }
}

pub fn run(checkout: &Checkout, options: Options) -> Result<()> {
    let is_linux = cfg!(target_os = "linux");
    ensure!(is_linux || options.from.is_none(), "--from needs Linux");
    system::provide(if options.check { Need::Tests } else { Need::Packages })?;
    let programs = match options.from {
        Some(folder) => folder,
        None => build(checkout)?,
    };
    let packages = if is_linux {
        for_linux(checkout, &programs, options.compression)?
    } else {
        vec![bundler::bundle(checkout, &programs)?]
    };
    for package in packages {
        println!("{:.1} MB  {}", files::size(&package)? as f64 / 1e6, package.display());
    }
    if options.check { install_and_use(checkout, &programs) } else { Ok(()) }
}

fn build(checkout: &Checkout) -> Result<PathBuf> {
    system::require_node()?;
    checkout.install_ui_packages()?;
    check(checkout.npm().args(["run", "build"]))?;
    check(checkout.build_release(&[CLI, DESKTOP]).arg("--locked"))?;
    checkout.release_folder()
}

/// Makes a .deb and an .rpm in `packages` beside the programs, where the window's tests look for them.
pub fn for_linux(checkout: &Checkout, programs: &Path, compression: Compression) -> Result<Vec<PathBuf>> {
    for program in [CLI, DESKTOP].map(|name| programs.join(name)) {
        ensure!(program.is_file(), "{} is missing: build it first, or leave out --from", program.display());
    }
    let out = programs.join("packages");
    let work = out.join("keelyard-staging");
    files::clear(&work)?;
    remove_earlier_packages(&out)?;
    let tree = work.join("tree");
    tree::stage(checkout, programs, &tree)?;
    // To both formats, only a tilde sorts a pre-release before its release.
    let version = env!("CARGO_PKG_VERSION").replace('-', "~");
    let job = Job { templates: checkout.root().join("packaging"), tree, work, out, version, compression };
    let packages = vec![rpm::pack(&job)?, deb::pack(&job)?];
    files::clear(&job.work)?;
    Ok(packages)
}

/// Only those: with `--from`, the folder may hold the user's own files too.
fn remove_earlier_packages(folder: &Path) -> Result<()> {
    for path in if folder.exists() { files::list(folder)? } else { Vec::new() } {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(CLI) && (name.ends_with(".deb") || name.ends_with(".rpm")) {
            fs::remove_file(&path).with_context(|| format!("could not remove {}", path.display()))?;
        }
    }
    Ok(())
}

/// What either format is made from.
struct Job {
    templates: PathBuf,
    tree: PathBuf,
    work: PathBuf,
    out: PathBuf,
    version: String,
    compression: Compression,
}

/// Runs the window's tests of the packages. `CI` makes them fail where they would be skipped.
fn install_and_use(checkout: &Checkout, programs: &Path) -> Result<()> {
    let tools = kubernetes::programs(&programs.join(CLI))?;
    let tests = suite::build_one(checkout, "e2e")?;
    let mut run = as_root();
    for (name, folder) in [(kubernetes::TOOLS, tools.as_path()), ("KEELYARD_PROGRAMS", programs)] {
        run.arg(format!("{name}={}", folder.display()));
    }
    let report = output_of(run.arg("CI=true").arg(tests).args(["installed::", "--nocapture"]))?;
    print!("{report}");
    ensure!(!report.contains("running 0 tests"), "no test of the packages was found");
    Ok(())
}
