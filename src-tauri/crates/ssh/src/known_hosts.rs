//! Reads OpenSSH's `known_hosts` files. Nothing here writes them.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{Error, Result, text};

use crate::HostKey;
use crate::address::DEFAULT_PORT;

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct KnownHosts {
    files: Vec<(PathBuf, String)>,
}

/// What the files say about one host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Known {
    /// None of them is revoked.
    pub keys: Vec<HostKey>,
    /// The files that hold `keys`.
    pub files: Vec<PathBuf>,
    pub revoked: Vec<HostKey>,
    /// A `@cert-authority` line covers the host. Host certificates are not checked, so it adds no key.
    pub has_authority: bool,
}

impl KnownHosts {
    /// The user's files and the system's. Blocking.
    pub fn load() -> Result<Self> {
        let user = dirs::home_dir().map(|home| home.join(".ssh").join("known_hosts"));
        let system = if cfg!(windows) {
            std::env::var_os("PROGRAMDATA").map(|data| Path::new(&data).join("ssh").join("ssh_known_hosts"))
        } else {
            Some("/etc/ssh/ssh_known_hosts".into())
        };
        let with_second = |path: PathBuf| {
            let mut second = path.clone().into_os_string();
            second.push("2");
            [path, second.into()]
        };
        Self::read(&user.into_iter().chain(system).flat_map(with_second).collect::<Vec<_>>())
    }

    /// A missing file is empty. An unreadable one is an error, since it may hold a key that must match.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().map(|path| Ok((path.clone(), read_file(path)?)));
        Ok(Self { files: files.collect::<Result<_>>()? })
    }

    /// How the files, and `ssh-keygen -R`, name a host.
    pub fn name(host: &str, port: u16) -> String {
        let host = host.to_ascii_lowercase();
        if port == DEFAULT_PORT { host } else { format!("[{host}]:{port}") }
    }

    /// Lines that cannot be read are passed over, as ssh does.
    pub fn lookup(&self, host: &str, port: u16) -> Known {
        let name = Self::name(host, port);
        let mut known = Known::default();
        for (path, content) in &self.files {
            for (marker, key) in content.lines().filter_map(|line| entry_for(line, &name)) {
                match marker {
                    None if !known.keys.contains(&key) => {
                        known.keys.push(key);
                        known.files.push(path.clone());
                    }
                    Some("@revoked") => known.revoked.push(key),
                    Some("@cert-authority") => known.has_authority = true,
                    _ => {}
                }
            }
        }
        known.keys.retain(|key| !known.revoked.contains(key));
        known.files.dedup();
        known
    }
}

fn read_file(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
        Err(cause) => return Err(Error::io(format!("read {}", path.display()), &cause)),
        Ok(length) if length as u64 > MAX_FILE_BYTES => {
            let message = format!("{} is larger than {} MiB.", path.display(), MAX_FILE_BYTES >> 20);
            return Err(Error::invalid(message, "Remove the lines that you no longer need."));
        }
        Ok(_) => {}
    }
    // A crash can leave zero bytes in the file, which spoil only their own line.
    Ok(text::decode(&bytes, "known_hosts").unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned()))
}

fn entry_for<'a>(line: &'a str, name: &str) -> Option<(Option<&'a str>, HostKey)> {
    let mut words = line.split_whitespace().peekable();
    let marker = words.next_if(|word| word.starts_with('@'));
    let hosts = words.next().filter(|word| !word.starts_with('#'))?;
    let is_named = match hosts.strip_prefix("|1|") {
        Some(hashed) => matches_hash(hashed, name)?,
        None => matches_list(&hosts.to_ascii_lowercase(), name),
    };
    is_named.then(|| Some((marker, HostKey::from_words(words.next()?, words.next()?)?)))?
}

fn matches_hash(hashed: &str, name: &str) -> Option<bool> {
    let (salt, hash) = hashed.split_once('|')?;
    let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &STANDARD.decode(salt).ok()?);
    Some(hmac::verify(&key, name.as_bytes(), &STANDARD.decode(hash).ok()?).is_ok())
}

fn matches_list(patterns: &str, name: &str) -> bool {
    let fits = |pattern: &str| matches_pattern(pattern.as_bytes(), name.as_bytes());
    let is_excluded = patterns.split(',').filter_map(|pattern| pattern.strip_prefix('!')).any(fits);
    !is_excluded && patterns.split(',').any(fits)
}

/// `*` and `?` only. It backs up to the last star alone, so no pattern takes long.
fn matches_pattern(pattern: &[u8], name: &[u8]) -> bool {
    let (mut in_pattern, mut in_name, mut last_star) = (0, 0, None);
    while in_name < name.len() {
        match (pattern.get(in_pattern), last_star) {
            (Some(b'*'), _) => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_name));
            }
            (Some(&byte), _) if byte == b'?' || byte == name[in_name] => {
                in_pattern += 1;
                in_name += 1;
            }
            (_, Some((after_star, covered))) => {
                (in_pattern, in_name) = (after_star, covered + 1);
                last_star = Some((in_pattern, in_name));
            }
            (_, None) => return false,
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}
