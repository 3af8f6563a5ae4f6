//! Moves snapshots to and from this computer. A download is a line that names the format, a line of
//! JSON with the tokens that decrypt the snapshot, and the snapshot.

use keelyard_model::{Error, ErrorCode, Result, text};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::cluster::Cluster;
use crate::record::{self, Tokens};
use crate::releases::is_hex;
use crate::state::{newest_first, probe_all};
use crate::version::Version;

pub const MAX_SNAPSHOT_BYTES: usize = 1 << 30;
const FORMAT: &str = "keelyard-k3s-snapshot ";
const FORMAT_VERSION: &str = "1";

#[derive(Serialize, Deserialize)]
struct Header {
    name: String,
    /// The cluster's, at the time of the download.
    version: Version,
    sha256: String,
    tokens: Tokens,
}

/// It goes into paths, and `.part` is one that is still being written.
pub fn is_snapshot_name(name: &str) -> bool {
    name.len() <= 255
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && !name.ends_with(".part")
}

pub fn no_such_snapshot(name: &str) -> Error {
    let message = format!("No server that answers has a snapshot \"{}\".", text::one_line(name));
    Error::new(ErrorCode::NotFound, message, "Choose one from the cluster's list.")
}

pub async fn download(cluster: &Cluster<'_>, name: &str) -> Result<Vec<u8>> {
    let probes = probe_all(cluster, cluster.servers().map(|host| host.slot.name.clone()).collect()).await;
    let found = newest_first(&probes).into_iter().find(|snapshot| snapshot.name == name);
    let snapshot = found.ok_or_else(|| no_such_snapshot(name))?;
    if snapshot.bytes > MAX_SNAPSHOT_BYTES as u64 {
        let action = format!("Copy it from {} yourself, with the server's token file.", snapshot.machine);
        return Err(Error::invalid("The snapshot is larger than 1 GiB.", action));
    }
    let content = cluster.remote(&snapshot.machine).await?.read_snapshot(name).await?;
    if content.len() as u64 != snapshot.bytes {
        return Err(Error::new(ErrorCode::Unavailable, "Only a part of the snapshot arrived.", "Try again."));
    }
    let header = Header {
        name: snapshot.name,
        version: version_of(cluster)?,
        sha256: hex::encode(Sha256::digest(&content)),
        tokens: Tokens::of_snapshot(cluster.subject, name).await?,
    };
    let header = serde_json::to_string(&header).map_err(Error::internal)?;
    Ok([format!("{FORMAT}{FORMAT_VERSION}\n{header}\n").as_bytes(), &content].concat())
}

pub async fn upload(cluster: &Cluster<'_>, download: &[u8]) -> Result<String> {
    let (header, content) = unpack(download)?;
    let (taken, running) = (header.version, version_of(cluster)?);
    if !(taken.minor..=taken.minor.saturating_add(1)).contains(&running.minor) {
        let message = format!("The snapshot is of k3s {taken}, and this cluster runs {running}.");
        return Err(Error::invalid(message, format!("Restore it into a cluster of v1.{}.", taken.minor)));
    }
    // k3s knows a compressed snapshot by its ending.
    let name = format!(
        "uploaded-{}{}",
        &header.sha256[..16],
        if header.name.ends_with(".zip") { ".zip" } else { "" }
    );
    // k3s need not be running: that may be why the snapshot is wanted.
    let probes = probe_all(cluster, cluster.servers().map(|host| host.slot.name.clone()).collect()).await;
    let usable = probes.iter().find(|(_, probe)| probe.as_ref().is_ok_and(|probe| probe.version.is_some()));
    let (server, _) = usable.ok_or_else(|| {
        Error::conflict(
            "No server of this cluster answers and has k3s.",
            "Create a new cluster, and restore it there.",
        )
    })?;
    header.tokens.save_for_snapshot(cluster.subject, &name).await?;
    cluster.remote(server).await?.write_snapshot(&name, content).await?;
    Ok(name)
}

fn version_of(cluster: &Cluster<'_>) -> Result<Version> {
    cluster.record.pin.as_ref().map(|pin| pin.release.version).ok_or_else(|| record::missing("version"))
}

fn unpack(download: &[u8]) -> Result<(Header, &[u8])> {
    let mut parts = download.splitn(3, |byte| *byte == b'\n');
    match parts.next().and_then(|line| line.strip_prefix(FORMAT.as_bytes())) {
        Some(version) if version == FORMAT_VERSION.as_bytes() => {}
        Some(_) => {
            return Err(Error::invalid("A newer Keelyard downloaded this snapshot.", "Update Keelyard."));
        }
        None => {
            return Err(Error::invalid("That is not a k3s snapshot from Keelyard.", "Choose another file."));
        }
    }
    let header = parts.next().and_then(|line| serde_json::from_slice::<Header>(line).ok());
    let is_whole = |(header, content): &(Header, &[u8])| {
        is_hex(&header.tokens.server, 64)
            && is_hex(&header.tokens.agent, 64)
            && hex::encode(Sha256::digest(content)) == header.sha256
    };
    let damaged = || Error::invalid("The snapshot is cut short or damaged.", "Use another copy.");
    header.zip(parts.next()).filter(is_whole).ok_or_else(damaged)
}
