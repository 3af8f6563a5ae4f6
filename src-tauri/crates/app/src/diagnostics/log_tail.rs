//! The last lines of the log, across days.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::log_folder;

const MOST_LINES: usize = 100;
const MOST_BYTES: u64 = 64 << 10;

/// Oldest first. What cannot be read is left out.
pub(super) fn read(data_folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(log_folder(data_folder)).into_iter().flatten().flatten();
    let is_log = |path: &Path| path.is_file() && path.extension().is_some_and(|end| end == "log");
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(|path| is_log(path)).collect();
    files.sort();
    let newest_first = files.iter().rev().flat_map(|file| end_of(file).unwrap_or_default().into_iter().rev());
    let mut lines: Vec<_> = newest_first.take(MOST_LINES).collect();
    lines.reverse();
    lines
}

fn end_of(path: &Path) -> std::io::Result<Vec<String>> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(MOST_BYTES);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    // A line that was cut may begin within a secret, which would no longer look like one.
    Ok(String::from_utf8_lossy(&bytes).lines().skip(usize::from(start > 0)).map(str::to_owned).collect())
}
