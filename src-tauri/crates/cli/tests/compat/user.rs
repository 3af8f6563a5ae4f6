//! Runs `keelyard` with whole command lines.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Child;

use serde_json::Value;

use crate::computer::{Computer, PROGRAM, Ran};

pub struct User {
    pub computer: Computer,
    pub program: PathBuf,
}

impl User {
    pub fn new() -> Self {
        Self { computer: Computer::new(), program: PROGRAM.into() }
    }

    /// `line` is split at spaces.
    pub fn start(&self, line: &str, input: &str) -> Child {
        let mut command = self.computer.program(self.program.to_str().unwrap());
        let mut child = command.args(line.split_whitespace()).spawn().unwrap();
        // It may have ended without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child
    }

    pub fn pipe(&self, line: &str, input: impl ToString) -> Ran {
        self.start(line, &input.to_string()).wait_with_output().unwrap().into()
    }

    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).ok()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} -o json"))).unwrap()
    }

    #[track_caller]
    pub fn add_account(&self, name: &str, provider: &str, fields: impl ToString) {
        self.pipe(&format!("account add {name} --provider {provider} -f -"), fields).ok();
    }

    pub fn apply(&self, spec: &Value) -> Ran {
        self.pipe("apply -f - --yes", spec)
    }

    #[track_caller]
    pub fn latest_operation(&self) -> String {
        self.json("operation list")[0]["id"].as_str().unwrap().into()
    }
}

pub fn yaml(text: &str) -> Value {
    keelyard_model::read_document(text.as_bytes(), "The YAML").unwrap()
}

pub fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn in_docs(path: &str) -> PathBuf {
    in_crate("../../../docs").join(path)
}

/// Sorted.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn provider_ids() -> Vec<String> {
    keelyard_providers::all().iter().map(|provider| provider.info().id).collect()
}
