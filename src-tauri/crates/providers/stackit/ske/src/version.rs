//! Kubernetes versions, as specs and SKE write them.

use std::fmt;

/// Without a patch it stands for any of its minor, and sorts before them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    major: u16,
    minor: u16,
    patch: Option<u16>,
}

impl Version {
    /// `1.34` or `1.34.2`, with or without a `v`.
    pub fn parse(written: &str) -> Option<Self> {
        let parts = written.trim().trim_start_matches(['v', 'V']).split('.');
        match parts.map(|part| part.parse().ok()).collect::<Option<Vec<u16>>>()?[..] {
            [major, minor] => Some(Self { major, minor, patch: None }),
            [major, minor, patch] => Some(Self { major, minor, patch: Some(patch) }),
            _ => None,
        }
    }

    pub fn minor(self) -> Self {
        Self { patch: None, ..self }
    }

    pub fn next_minor(self) -> Self {
        Self { minor: self.minor.saturating_add(1), ..self.minor() }
    }

    pub fn admits(self, exact: Self) -> bool {
        self == exact || self == exact.minor()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}
