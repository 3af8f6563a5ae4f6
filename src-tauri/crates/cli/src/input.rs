//! Files, standard input, and questions on the terminal.

use std::fs::File;
use std::io::{BufRead, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use keelyard_app::read_limited;
use keelyard_model::text::{decode, one_line};
use keelyard_model::{BackupLock, Error, MAX_DOCUMENT_BYTES, Result, Secret};

/// Reads the file, or standard input for `-`, up to one byte past the limit.
pub async fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let owned = path.to_owned();
    let bytes = waiting(move || {
        if owned == Path::new("-") {
            read_limited(std::io::stdin(), limit)
        } else {
            read_limited(File::open(owned)?, limit)
        }
    });
    bytes.await.map_err(|cause| Error::io(format!("read {}", path.display()), &cause))
}

/// The file in the way may be the only copy of a credential.
pub fn check_free(path: &Path, force: bool) -> Result<()> {
    if force || path.metadata().ok().is_none_or(|file| file.is_file() && file.len() == 0) {
        return Ok(());
    }
    let message = format!("{} already exists, and was left as it is.", path.display());
    Err(Error::conflict(message, "Name another file, or add --force to overwrite it."))
}

pub fn can_ask() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub async fn ask(question: &str) -> Result<String> {
    let _ = write!(std::io::stderr(), "{} ", one_line(question));
    line().await.map(|answer| answer.trim().to_owned())
}

/// No, if there is nobody to ask.
pub async fn confirm(question: &str) -> Result<bool> {
    Ok(can_ask() && matches!(ask(&format!("{question} [y/N]")).await?.to_lowercase().as_str(), "y" | "yes"))
}

/// Asks on the terminal itself, even while standard input is in other use. `None` if there is none.
pub async fn hidden(prompt: &'static str) -> Option<Secret> {
    waiting(move || rpassword::prompt_password(prompt)).await.ok().map(Secret::new)
}

/// From the terminal, or else the first line of standard input.
async fn passphrase(prompt: &'static str) -> Result<Secret> {
    if !std::io::stdin().is_terminal() {
        return Ok(Secret::new(line().await?.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n'])));
    }
    hidden(prompt).await.ok_or_else(Error::cancelled)
}

/// Asked twice on a terminal, since a slip could never be recovered from.
pub async fn new_passphrase() -> Result<Secret> {
    let first = passphrase("New passphrase: ").await?;
    if std::io::stdin().is_terminal() && passphrase("Once more: ").await?.expose() != first.expose() {
        return Err(Error::invalid("The two passphrases differ. Nothing was changed.", "Try again."));
    }
    Ok(first)
}

/// What to encrypt a file with: the age public key, or else a new passphrase.
pub async fn lock(recipient: Option<String>) -> Result<BackupLock> {
    Ok(match recipient {
        Some(recipient) => BackupLock::Recipient { recipient },
        None => BackupLock::Passphrase { passphrase: new_passphrase().await? },
    })
}

/// What to open an encrypted file with: the age identity file, or else a passphrase.
pub async fn key(identity: Option<PathBuf>) -> Result<Secret> {
    match identity {
        Some(path) => decode(&read(&path, MAX_DOCUMENT_BYTES).await?, "The identity file").map(Secret::new),
        None => passphrase("The file's passphrase: ").await,
    }
}

async fn line() -> Result<String> {
    let read = waiting(|| {
        let mut line = String::new();
        std::io::stdin().lock().take(4096).read_line(&mut line).map(|_| line)
    });
    read.await.map_err(|cause| Error::io("read standard input", &cause))
}

/// Keeps Ctrl-C working while a read blocks.
async fn waiting<T: Send + 'static>(
    read: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> std::io::Result<T> {
    tokio::task::spawn_blocking(read).await?
}
