//! From a channel to a release with its checksums.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use keelyard_model::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use crate::links::Web;
use crate::version::{OLDEST_MINOR, Version};

const CHANNEL_SERVER: &str = "https://update.k3s.io";
const PROJECT: &str = "https://github.com/k3s-io/k3s";
pub const ARCHITECTURES: [&str; 2] = ["amd64", "arm64"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    pub version: Version,
    /// Of the program, by architecture.
    pub sha256: BTreeMap<String, String>,
}

/// k3s's own servers, or a mirror of both.
pub struct Source<'a> {
    pub web: &'a dyn Web,
    pub mirror: Option<&'a str>,
}

impl Source<'_> {
    /// Each channel's name and newest release, leaving out release candidates and ended versions.
    pub async fn channels(&self) -> Result<Vec<(String, Version)>> {
        #[derive(Deserialize)]
        struct Channels {
            data: Vec<Channel>,
        }
        #[derive(Deserialize)]
        struct Channel {
            id: String,
            latest: Option<String>,
        }
        let url = format!("{}/v1-release/channels", self.mirror.unwrap_or(CHANNEL_SERVER));
        let listed = self.web.fetch(&url).await?.and_then(|body| serde_json::from_str(&body).ok());
        let Some(Channels { data }) = listed else {
            let action = "Check settings.mirror, or name an exact version such as v1.34.3+k3s1.";
            return Err(Error::new(ErrorCode::Unavailable, format!("{url} lists no k3s channels."), action));
        };
        let usable = |Channel { id, latest }| {
            let version = Version::parse(&latest?).filter(|version| version.minor >= OLDEST_MINOR)?;
            (id == "stable" || id == "latest" || id == format!("v1.{}", version.minor))
                .then_some((id, version))
        };
        Ok(data.into_iter().filter_map(usable).collect())
    }

    pub async fn resolve(&self, asked: &str) -> Result<Release> {
        let version = match Version::parse(asked) {
            Some(version) => version,
            None => self.newest_in(asked).await?,
        };
        let sums =
            try_join_all(ARCHITECTURES.map(|architecture| self.checksum(version, architecture))).await?;
        let sha256: BTreeMap<_, _> = sums.into_iter().flatten().collect();
        if sha256.is_empty() {
            let message = format!("There is no k3s release {version} at {}.", self.mirror.unwrap_or(PROJECT));
            return Err(Error::invalid(message, "Correct the version, or name a channel.").at("version"));
        }
        Ok(Release { version, sha256 })
    }

    pub fn program_url(&self, version: Version, architecture: &str) -> String {
        self.file_url(version, &program_name(architecture))
    }

    async fn newest_in(&self, channel: &str) -> Result<Version> {
        let channels = self.channels().await?;
        channels.iter().find(|(name, _)| name == channel).map(|(_, version)| *version).ok_or_else(|| {
            let names: Vec<_> = channels.iter().map(|(name, _)| name.as_str()).collect();
            let action = format!("Name an exact version, or one of: {}.", names.join(", "));
            Error::invalid(format!("k3s has no channel {channel}."), action).at("version")
        })
    }

    async fn checksum(&self, version: Version, architecture: &str) -> Result<Option<(String, String)>> {
        let list = self.web.fetch(&self.file_url(version, &format!("sha256sum-{architecture}.txt"))).await?;
        let of_program = |line: &str| {
            let (sum, file) = line.trim().split_once(char::is_whitespace)?;
            let is_program = file.trim_start_matches([' ', '\t', '*']) == program_name(architecture);
            (is_program && is_hex(sum, 64)).then(|| (architecture.to_owned(), sum.to_ascii_lowercase()))
        };
        Ok(list.and_then(|list| list.lines().find_map(of_program)))
    }

    fn file_url(&self, version: Version, file: &str) -> String {
        let folder = version.to_string().replace('+', "%2B");
        format!("{}/releases/download/{folder}/{file}", self.mirror.unwrap_or(PROJECT))
    }
}

fn program_name(architecture: &str) -> String {
    if architecture == "amd64" { "k3s".into() } else { format!("k3s-{architecture}") }
}

pub fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
