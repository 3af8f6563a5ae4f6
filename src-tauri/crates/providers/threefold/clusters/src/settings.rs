//! Reads a spec, and fills in what it leaves out.

use ipnet::Ipv4Net;
use keelyard_model::{ClusterSpec, Error, Result};
use keelyard_provider_kit::account::safe_url;
use keelyard_provider_kit::settings::{self as read, fault, in_pool};
use keelyard_ssh::HostKey;
use keelyard_zos::{DEFAULT_FLIST_PATH, check_network_name, parse_ip_range};

use crate::pools;
pub use crate::pools::{PoolSettings, pool_of};

pub const COUNTRY: &str = "country";
pub const FARM: &str = "farm";
pub const FLIST: &str = "flist";
pub const FLIST_CHECKSUM: &str = "flistChecksum";
pub const SSH_KEY: &str = "sshKey";
pub const TOKEN: &str = "token";
pub const NETWORK: &str = "network";
pub const IP_RANGE: &str = "ipRange";
pub const WIREGUARD: &str = "wireguard";
pub const KEYS: [&str; 9] =
    [COUNTRY, FARM, FLIST, FLIST_CHECKSUM, SSH_KEY, TOKEN, NETWORK, IP_RANGE, WIREGUARD];

/// Without the token, which only the vault holds.
#[derive(Clone, Debug)]
pub struct Settings {
    pub cluster: String,
    pub country: Option<String>,
    /// An id or a name.
    pub farm: Option<String>,
    pub flist: Option<String>,
    pub flist_checksum: Option<String>,
    /// Without its comment.
    pub ssh_key: Option<String>,
    pub network: Option<String>,
    pub ip_range: Option<Ipv4Net>,
    pub wireguard: bool,
    pub pools: Vec<PoolSettings>,
}

/// Gathers faults, so that one does not hide the next.
#[derive(Default)]
pub struct Faults(pub Vec<Error>);

impl Faults {
    pub fn take<T>(&mut self, read: Result<Option<T>>) -> Option<T> {
        read.map_err(|fault| self.0.push(fault)).ok().flatten()
    }
}

impl Settings {
    pub fn read(spec: &ClusterSpec) -> Result<Self> {
        let (settings, faults) = Self::read_draft(spec);
        faults.into_iter().next().map_or(Ok(settings), Err)
    }

    /// A value that has a fault is replaced by its default.
    pub fn read_draft(spec: &ClusterSpec) -> (Self, Vec<Error>) {
        let (written, mut faults) = (&spec.settings, Faults::default());
        let mut settings = Self {
            cluster: spec.name.clone(),
            country: faults.take(read::word(written, COUNTRY)),
            farm: faults.take(read::word(written, FARM)),
            flist: faults.take(checked(written, FLIST, flist)),
            flist_checksum: faults.take(checked(written, FLIST_CHECKSUM, checksum)),
            ssh_key: faults.take(checked(written, SSH_KEY, ssh_key)),
            network: faults
                .take(checked(written, NETWORK, |name| check_network_name(name).map(|()| name.to_owned()))),
            ip_range: faults.take(checked(written, IP_RANGE, parse_ip_range)),
            wireguard: faults.take(read::switch(written, WIREGUARD)).unwrap_or(true),
            pools: Vec::new(),
        };
        let pools = if spec.pools.is_empty() { &pools::usual() } else { &spec.pools };
        for (index, pool) in pools.iter().enumerate() {
            let (pool, own) = PoolSettings::read(pool);
            settings.pools.push(pool);
            faults.0.extend(own.into_iter().map(|fault| in_pool(index, fault)));
        }
        (settings, faults.0)
    }

    pub fn flist_at(&self, hub: &str) -> String {
        self.flist.clone().unwrap_or_else(|| usual_flist(hub))
    }
}

pub fn usual_flist(hub: &str) -> String {
    format!("{hub}/{DEFAULT_FLIST_PATH}")
}

pub fn checked<T>(
    written: &read::Settings,
    key: &str,
    parse: impl Fn(&str) -> Result<T>,
) -> Result<Option<T>> {
    let parse = |word: String| parse(&word).map_err(|error| fault(key, error.message, error.action));
    read::word(written, key)?.map(parse).transpose()
}

/// The node runs whatever it fetches from there, so nobody on the way may be able to change it.
fn flist(written: &str) -> Result<String> {
    let url = safe_url(written, "https", "http");
    let url = url.filter(|url| [".flist", ".fl"].iter().any(|ending| url.path().ends_with(ending)));
    url.map(String::from).ok_or_else(|| {
        let action = "Give an https address that ends in .flist or .fl, or leave it empty.";
        Error::invalid("That is not the address of an flist.", action)
    })
}

fn checksum(written: &str) -> Result<String> {
    if written.len() == 32 && written.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(written.to_ascii_lowercase());
    }
    let action = "Give the 32 hexadecimal digits that the hub shows at the flist's address plus \".md5\".";
    Err(Error::invalid("That is not an MD5 checksum.", action))
}

/// The comment goes, because a node splits the line at commas. No message repeats what was written.
fn ssh_key(written: &str) -> Result<String> {
    if written.contains("PRIVATE KEY") || written.starts_with("PuTTY-User-Key-File") {
        let action = "Take it out of the spec, and give the public key: the line in the .pub file.";
        return Err(Error::invalid("That is a private key.", action));
    }
    let words = written.split(|c: char| c == ',' || c.is_whitespace());
    if words.filter(|word| word.starts_with("AAAA")).count() > 1 {
        return Err(Error::invalid("That is more than one SSH key.", "Give one."));
    }
    Ok(HostKey::parse(written)?.to_openssh())
}
