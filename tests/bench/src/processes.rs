//! Memory and processor time, from `/proc`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Linux reports processor time in hundredths of a second on every architecture.
const TICKS_PER_SECOND: f64 = 100.0;

fn megabytes(process: u32, file: &str, field: &str) -> Option<f64> {
    let text = fs::read_to_string(format!("/proc/{process}/{file}")).ok()?;
    let kibibytes = text.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

pub fn peak_resident(process: u32) -> Option<f64> {
    megabytes(process, "status", "VmHWM:")
}

pub fn pss(process: u32) -> Option<f64> {
    megabytes(process, "smaps_rollup", "Pss:")
}

/// The fields of `stat` from the third on; the second may hold spaces.
fn stat(process: u32) -> Option<Vec<String>> {
    let text = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    Some(text.rsplit_once(") ")?.1.split(' ').map(String::from).collect())
}

pub fn processor_seconds(process: u32) -> Result<f64> {
    let fields = stat(process).context("the process has ended")?;
    Ok((fields[11].parse::<f64>()? + fields[12].parse::<f64>()?) / TICKS_PER_SECOND)
}

/// The process and all that descend from it.
pub fn family(root: u32) -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let parents: Vec<(u32, u32)> =
        processes.filter_map(|process| Some((process, stat(process)?.get(1)?.parse().ok()?))).collect();
    let mut family = vec![root];
    let mut next = 0;
    while let Some(&member) = family.get(next) {
        family.extend(parents.iter().filter(|(_, parent)| *parent == member).map(|(child, _)| child));
        next += 1;
    }
    family
}

pub fn running(program: &Path, below: u32) -> Result<u32> {
    let runs_it =
        |process: &u32| fs::read_link(format!("/proc/{process}/exe")).is_ok_and(|exe| exe == program);
    family(below).into_iter().find(runs_it).with_context(|| format!("{} is not running", program.display()))
}
