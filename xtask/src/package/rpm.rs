//! The package for Fedora and its relatives.

use std::env::consts::ARCH;
use std::path::PathBuf;

use anyhow::Result;

use super::{Compression, Job};
use crate::shell::{check_aside, command};

pub fn pack(job: &Job) -> Result<PathBuf> {
    let name = format!("keelyard-{}-1.{ARCH}.rpm", job.version);
    let payload = match job.compression {
        Compression::Strongest => "w9.xzdio",
        Compression::Quickest => "w1.gzdio",
    };
    let mut build = command("rpmbuild");
    for definition in [
        format!("keelyard_version {}", job.version),
        format!("keelyard_tree {}", job.tree.display()),
        format!("_topdir {}", job.work.join("rpm").display()),
        format!("_dbpath {}", job.work.join("rpm/database").display()),
        format!("_rpmdir {}", job.out.display()),
        format!("_rpmfilename {name}"),
        format!("_binary_payload {payload}"),
        "_buildhost localhost".into(),
    ] {
        build.arg("--define").arg(definition);
    }
    check_aside(build.args(["--quiet", "-bb"]).arg(job.templates.join("keelyard.spec")))?;
    Ok(job.out.join(name))
}
