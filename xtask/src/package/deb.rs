//! The package for Debian and Ubuntu.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Compression, Job, tree};
use crate::files;
use crate::shell::{check_aside, command, output_of};

/// Adds a `DEBIAN` folder to the tree.
pub fn pack(job: &Job) -> Result<PathBuf> {
    let architecture = output_of(command("dpkg").arg("--print-architecture"))?.trim().to_owned();
    let sizes = files::under(&job.tree)?.into_iter().map(|file| Ok(files::size(&file)?.div_ceil(1024)));
    let control = files::read(&job.templates.join("control"))?
        .replace("@VERSION@", &job.version)
        .replace("@ARCHITECTURE@", &architecture)
        .replace("@KIBIBYTES@", &sizes.sum::<Result<u64>>()?.to_string())
        .replace("@LIBRARIES@", &libraries(job)?);
    files::write(&job.tree.join("DEBIAN/control"), &control)?;
    tree::set_modes(&job.tree)?;

    let package = job.out.join(format!("keelyard_{}_{architecture}.deb", job.version));
    files::create_parent(&package)?;
    let mut build = command("dpkg-deb");
    build.args(match job.compression {
        Compression::Strongest => ["-Zxz", "-z9", "-Sextreme"].as_slice(),
        Compression::Quickest => &["-Zgzip", "-z1"],
    });
    check_aside(build.args(["--root-owner-group", "--build"]).arg(&job.tree).arg(&package))?;
    Ok(package)
}

/// The packages, with their least versions, that hold what the programs link to.
fn libraries(job: &Job) -> Result<String> {
    // It expects a source package around it, and knows the tree's root by its DEBIAN folder.
    files::create_parent(&job.tree.join("DEBIAN/control"))?;
    files::write(&job.work.join("debian/control"), "Source: keelyard\n")?;
    let mut find = command("dpkg-shlibdeps");
    find.current_dir(&job.work).args(["-O", "--warnings=0"]).args(files::list(&job.tree.join("usr/bin"))?);
    let found = output_of(&mut find)?;
    let names = found.lines().find_map(|line| line.strip_prefix("shlibs:Depends="));
    Ok(names.context("dpkg-shlibdeps named no library")?.into())
}
