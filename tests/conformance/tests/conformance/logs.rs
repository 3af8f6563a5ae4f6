//! Request logs against a vendor's description of its API.

use std::collections::BTreeSet;
use std::path::PathBuf;

use keelyard_clouds::{Exchange, LogEntry};
use serde_json::Value;

use crate::tools::{assert_faults, lines_of, python, specification};

/// A vendor's file, and the script of ours that reads it.
pub struct Description {
    pub file: &'static str,
    pub script: &'static str,
    /// For the script, between the file and the mode.
    pub arguments: &'static [&'static str],
    /// Whether the file covers this path.
    pub covers: fn(&str) -> bool,
}

pub struct Checker(Description, PathBuf);

/// The position of a right entry, a way to make it wrong, and words of the fault that must then be found.
pub type Spoiling<Entry = Exchange> = (usize, fn(&mut Entry), &'static str);

impl Description {
    /// Names the test as skipped where the file is missing.
    pub fn find(self) -> Option<Checker> {
        specification(self.file).map(|path| Checker(self, path))
    }
}

impl Checker {
    /// In every request and every reply.
    pub fn faults(&self, log: &[impl LogEntry]) -> Vec<String> {
        self.check("client", log)
    }

    /// For a log that asks for refusals on purpose, and is to leave nothing out.
    pub fn faults_of_tour(&self, log: &[impl LogEntry]) -> Vec<String> {
        self.check("tour", log)
    }

    /// `log` must have no fault, and each spoilt copy of an entry just its own.
    #[track_caller]
    pub fn assert_rejects<Entry: LogEntry>(&self, log: &[Entry], cases: &[Spoiling<Entry>]) {
        let wrong = cases.iter().map(|(right, spoil, _)| {
            let mut entry = log[*right].clone();
            spoil(&mut entry);
            entry
        });
        let expected: Vec<_> = cases.iter().map(|(.., fault)| *fault).collect();
        assert_faults(&self.faults(&Vec::from_iter(log.iter().cloned().chain(wrong))), &expected);
    }

    fn check(&self, mode: &str, log: &[impl LogEntry]) -> Vec<String> {
        let Self(Description { script, arguments, covers, .. }, path) = self;
        let log: Vec<_> =
            log.iter().filter(|it| covers(&it.exchange().path)).map(LogEntry::to_json).collect();
        assert!(!log.is_empty(), "nothing to check");
        lines_of(python(script).arg(path).args(*arguments).arg(mode), &Value::from(log).to_string())
    }
}

/// So that a scenario which stops covering one of these calls is noticed.
#[track_caller]
pub fn assert_accepted(log: &[Exchange], calls: &[&str], name: impl Fn(&Exchange) -> String) {
    let accepted: BTreeSet<_> = log.iter().filter(|exchange| exchange.status < 300).map(name).collect();
    let missing: Vec<_> = calls.iter().filter(|call| !accepted.contains(**call)).collect();
    assert!(missing.is_empty(), "never sent: {missing:?}");
}
