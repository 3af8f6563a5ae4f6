//! Fetches an archive of programs, checks it, and puts the programs in place.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;
use std::time::Duration;

use flate2::read::GzDecoder;
use keelyard_model::{Error, ErrorCode, Progress, Question, Result, text};
use sha2::{Digest, Sha512};
use tokio::io::AsyncWriteExt;

use super::programs::Program;
use super::{blocking, platform};

const WHOLE_DOWNLOAD: Duration = Duration::from_secs(60 * 60);
const OTHER_WAY: &str = "install etcd and kube-apiserver yourself and set KEELYARD_TOOLS to their folder";

/// A `.tar.gz` with etcd, kube-apiserver and perhaps kubectl, in any folder of it.
#[derive(Clone, Debug)]
pub struct Download {
    /// Of Kubernetes, such as `v1.34.1`.
    pub version: String,
    pub url: String,
    /// In hexadecimal.
    pub sha512: String,
    /// Told to the user beforehand.
    pub rough_megabytes: u64,
    /// The most that the archive, or one program in it, may hold.
    pub max_bytes: u64,
    /// The longest silence from the server.
    pub stall_limit: Duration,
}

impl Download {
    pub(super) fn question(&self, folder: &Path) -> Question {
        let Self { version, url, rough_megabytes, .. } = self;
        let text = format!(
            "A local cluster needs etcd and kube-apiserver, which are not on this computer. Download them with \
             kubectl (Kubernetes {version}, about {rough_megabytes} MB) from {url} into {}?",
            folder.display()
        );
        Question { text, agree: "Download".into(), foreseen: true }
    }

    /// Nothing is unpacked before the checksum matches, and each program appears whole or not at all.
    pub async fn install(&self, folder: &Path, progress: &(dyn Fn(Progress) + Send + Sync)) -> Result<()> {
        let failed = |error| Error::io(format!("write to {}", folder.display()), &error);
        fs::create_dir_all(folder).map_err(failed)?;
        // A file with no name, so that a killed download leaves nothing.
        let mut archive = tokio::fs::File::from_std(tempfile::tempfile_in(folder).map_err(failed)?);

        let mut response = self.request().await.map_err(|error| self.interrupted(&error))?;
        let mut now = Progress { done: 0, total: response.content_length() };
        let mut digest = Sha512::new();
        loop {
            if now.done.max(now.total.unwrap_or(0)) > self.max_bytes {
                return Err(self.rejected("is far larger than expected"));
            }
            progress(now);
            let Some(chunk) = response.chunk().await.map_err(|error| self.interrupted(&error))? else {
                break;
            };
            now.done += chunk.len() as u64;
            digest.update(&chunk);
            archive.write_all(&chunk).await.map_err(failed)?;
        }
        archive.flush().await.map_err(failed)?;
        if !hex::encode(digest.finalize()).eq_ignore_ascii_case(&self.sha512) {
            return Err(self.rejected("does not have the expected checksum"));
        }

        let (download, archive, folder) = (self.clone(), archive.into_std().await, folder.to_owned());
        blocking(move || {
            let unpacked = download.unpack(archive, &folder);
            unpacked
                .map_err(|error| Error::io(format!("unpack the download into {}", folder.display()), &error))
        })
        .await
    }

    async fn request(&self) -> reqwest::Result<reqwest::Response> {
        let mut client = reqwest::Client::builder()
            .connect_timeout(self.stall_limit)
            .read_timeout(self.stall_limit)
            .timeout(WHOLE_DOWNLOAD);
        // A proxy's loopback is not ours.
        if reqwest::Url::parse(&self.url).is_ok_and(|url| url.host_str() == Some("127.0.0.1")) {
            client = client.no_proxy();
        }
        client.build()?.get(&self.url).send().await?.error_for_status()
    }

    /// Takes only plain files with known names, so no path or link in the archive is ever followed.
    fn unpack(&self, mut archive: File, folder: &Path) -> io::Result<()> {
        // kube-apiserver is moved last: once it is there, all is.
        let names = ["kubectl", Program::Etcd.name(), Program::ApiServer.name()];
        let files = names.map(|name| format!("{name}{EXE_SUFFIX}"));
        let staging = tempfile::Builder::new().prefix(".unpacking-").tempdir_in(folder)?;
        archive.rewind()?;
        for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
            let mut entry = entry?;
            let path = entry.path()?.into_owned();
            let known = files.iter().find(|file| path.ends_with(file));
            let Some(file) = known.filter(|_| entry.header().entry_type().is_file()) else { continue };
            if entry.size() > self.max_bytes {
                return Err(io::Error::other(format!("its {file} is far larger than expected")));
            }
            let mut program = File::create(staging.path().join(file))?;
            io::copy(&mut entry, &mut program)?;
            platform::make_executable(&program)?;
            program.sync_all()?;
        }
        let is_staged = |file: &&String| staging.path().join(file).exists();
        let [_optional, required @ ..] = &files;
        if let Some(missing) = required.iter().find(|file| !is_staged(file)) {
            return Err(io::Error::other(format!("it holds no {missing}")));
        }
        files
            .iter()
            .filter(is_staged)
            .try_for_each(|file| fs::rename(staging.path().join(file), folder.join(file)))
    }

    fn interrupted(&self, error: &reqwest::Error) -> Error {
        let (code, why) = if let Some(status) = error.status() {
            let passing = status.is_server_error() || status == reqwest::StatusCode::TOO_MANY_REQUESTS;
            let code = if passing { ErrorCode::Unavailable } else { ErrorCode::NotFound };
            (code, format!("the server answered {status}"))
        } else if error.is_timeout() {
            (ErrorCode::TimedOut, "the server stopped answering".into())
        } else {
            let first: &dyn std::error::Error = error;
            let cause = std::iter::successors(Some(first), |error| error.source()).last().unwrap_or(first);
            let what = if error.is_connect() { "no connection could be made" } else { "it broke off" };
            (ErrorCode::Unavailable, format!("{what} ({})", text::one_line(&cause.to_string())))
        };
        let action = format!("Check your connection and try again, or {OTHER_WAY}.");
        Error::new(code, format!("Could not download {}: {why}.", self.url), action)
    }

    fn rejected(&self, why: &str) -> Error {
        Error::new(
            ErrorCode::Untrusted,
            format!("The file from {} {why}, so it was thrown away.", self.url),
            format!("A proxy may have changed it. Try again on another network, or {OTHER_WAY}."),
        )
    }
}
