//! k3s versions, and the rules for moving between them.

use std::fmt;

use keelyard_model::{ClusterSpec, Error, Result, text};
use serde::{Deserialize, Serialize};

pub const DEFAULT_CHANNEL: &str = "stable";
/// Older releases differ in how they take snapshots and admit servers.
pub const OLDEST_MINOR: u32 = 30;

/// `v1.34.3+k3s1`. Unlike in semver, the number after `k3s` counts in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    pub minor: u32,
    patch: u32,
    build: u32,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let (minor, rest) = text.strip_prefix("v1.")?.split_once('.')?;
        let (patch, build) = rest.split_once("+k3s")?;
        Some(Self { minor: number(minor)?, patch: number(patch)?, build: number(build)? })
    }

    /// Whether nodes that run these versions may be brought to this one.
    pub fn check_upgrade_from(self, running: &[Self]) -> Result<()> {
        if let Some(newest) = running.iter().max().filter(|newest| **newest > self) {
            let message = format!("The cluster runs {newest}, and cannot go back to {self}.");
            return Err(Error::invalid(message, format!("Use {newest} or a later version.")).at("version"));
        }
        if let Some(oldest) = running.iter().min().filter(|oldest| self.minor - oldest.minor > 1) {
            let message = format!("The cluster runs {oldest}, and {self} would skip a minor version.");
            let action = format!("Upgrade to v1.{} first.", oldest.minor + 1);
            return Err(Error::invalid(message, action).at("version"));
        }
        // etcd 3.6 can bring removed members back unless 3.5.26, which this release has, ran first.
        const BEFORE_NEW_ETCD: Version = Version { minor: 33, patch: 7, build: 3 };
        let is_too_old = |oldest: &&Self| **oldest < BEFORE_NEW_ETCD && self.minor > BEFORE_NEW_ETCD.minor;
        if let Some(oldest) = running.iter().min().filter(is_too_old) {
            let message = format!("The cluster runs {oldest}, whose etcd is too old to move to {self}'s.");
            return Err(Error::invalid(
                message,
                format!("Upgrade to {BEFORE_NEW_ETCD} or a later v1.33 first."),
            )
            .at("version"));
        }
        Ok(())
    }
}

fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v1.{}.{}+k3s{}", self.minor, self.patch, self.build)
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a k3s version")
    }
}

/// The channel or exact version that a spec asks for, in k3s's own spelling.
pub fn asked(spec: &ClusterSpec) -> Result<String> {
    let written = spec.version.as_deref().unwrap_or_default().trim().to_ascii_lowercase();
    match written.as_str() {
        "" => return Ok(DEFAULT_CHANNEL.into()),
        DEFAULT_CHANNEL | "latest" => return Ok(written),
        _ => {}
    }
    let name = format!("v{}", written.strip_prefix('v').unwrap_or(&written));
    let exact = Version::parse(&name).or_else(|| Version::parse(&format!("{name}+k3s1")));
    let minor = exact.map(|exact| exact.minor).or_else(|| name.strip_prefix("v1.").and_then(number));
    let fault = match minor {
        Some(OLDEST_MINOR..) => return Ok(exact.map_or(name, String::from)),
        Some(_) => format!("Keelyard installs k3s v1.{OLDEST_MINOR} or later, not {name}."),
        None => format!("\"{}\" is not a k3s channel or version.", text::one_line(&written)),
    };
    let action = "Write stable, latest, a minor version such as v1.34, or a release such as v1.34.3+k3s1.";
    Err(Error::invalid(fault, action).at("version"))
}
