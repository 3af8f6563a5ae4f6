//! The age encryption around files that leave the vault: backups and snapshots.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use age::armor::ArmoredReader;
use age::{DecryptError, Decryptor, Encryptor, Identity, Recipient, pq, scrypt, x25519};
use keelyard_model::{BackupLock, Error, Result, Secret, check_new_passphrase, text};

use crate::read_limited;

/// Fixed, not measured, so that a backup from a fast computer opens on a slow one.
const WORK_FACTOR: u8 = 18;
const MAX_WORK_FACTOR: u8 = 22;

pub(crate) fn check(lock: &BackupLock) -> Result<()> {
    recipient(lock).map(drop)
}

fn recipient(lock: &BackupLock) -> Result<Box<dyn Recipient>> {
    match lock {
        BackupLock::Passphrase { passphrase } => {
            check_new_passphrase(passphrase)?;
            let mut recipient = scrypt::Recipient::new(passphrase.expose().into());
            recipient.set_work_factor(WORK_FACTOR);
            Ok(Box::new(recipient))
        }
        BackupLock::Recipient { recipient } => {
            let key = recipient.trim();
            #[expect(deprecated, reason = "most people's age keys are still the classic kind")]
            let classic = key.parse::<x25519::Recipient>().map(|key| Box::new(key) as _);
            classic.or_else(|_| key.parse::<pq::Recipient>().map(|key| Box::new(key) as _)).map_err(|_| {
                Error::invalid("That is not an age public key.", "Use one that starts with age1.")
                    .at("recipient")
            })
        }
    }
}

fn identity(word: &str) -> Option<Box<dyn Identity>> {
    let classic = word.parse::<x25519::Identity>().ok().map(|key| Box::new(key) as _);
    classic.or_else(|| word.parse::<pq::Identity>().ok().map(|key| Box::new(key) as _))
}

pub(crate) fn write(path: &Path, plain: &[u8], lock: &BackupLock) -> Result<()> {
    let encryptor = Encryptor::with_recipients([&*recipient(lock)?].into_iter()).map_err(Error::internal)?;
    let write = || {
        let mut writer = encryptor.wrap_output(Vec::new())?;
        writer.write_all(plain)?;
        writer.finish()
    };
    keelyard_access::write_private(path, &write().map_err(Error::internal)?)
}

/// `key` is the passphrase, or the text of an age identity file. `what` is a noun for messages.
pub(crate) fn read(path: &Path, key: &Secret, what: &str, limit_mib: usize) -> Result<Vec<u8>> {
    let sealed = File::open(path).and_then(|file| read_limited(file, limit_mib << 20));
    let sealed = sealed.map_err(|cause| Error::io(format!("read {}", path.display()), &cause))?;
    if sealed.len() > limit_mib << 20 {
        return Err(Error::invalid(
            format!("That file is over {limit_mib} MiB, too large for a {what}."),
            "Choose another file.",
        ));
    }
    let damaged = || {
        Error::invalid(
            format!("The {what} is damaged or cut short. Nothing was restored."),
            "Copy the file again.",
        )
    };
    let decryptor = Decryptor::new_buffered(ArmoredReader::new(sealed.as_slice())).map_err(|_| {
        Error::invalid(format!("That file is not a Keelyard {what}."), "Choose a file that ends in .age.")
    })?;
    let (identities, wanted): (Vec<Box<dyn Identity>>, _) = if decryptor.is_scrypt() {
        let mut identity = scrypt::Identity::new(key.expose().into());
        identity.set_max_work_factor(MAX_WORK_FACTOR);
        (vec![Box::new(identity)], "Enter the passphrase that it was made with.")
    } else {
        let words = key.expose().split(|c: char| c.is_whitespace() || text::is_disruptive(c));
        (
            words.filter_map(identity).collect(),
            "Give the age identity, AGE-SECRET-KEY-1…, that it was made for.",
        )
    };
    let mut reader =
        decryptor.decrypt(identities.iter().map(|identity| &**identity)).map_err(|error| match error {
            DecryptError::DecryptionFailed
            | DecryptError::KeyDecryptionFailed
            | DecryptError::NoMatchingKeys => {
                Error::invalid(format!("That does not open this {what}."), wanted).at("key")
            }
            _ => damaged(),
        })?;
    let mut plain = Vec::new();
    reader.read_to_end(&mut plain).map_err(|_| damaged())?;
    Ok(plain)
}
