//! The age encryption around a backup.

use std::io::{Read, Write};

use age::armor::ArmoredReader;
use age::{DecryptError, Decryptor, Encryptor, Identity, Recipient, pq, scrypt, x25519};
use keelyard_model::{BackupLock, Error, Result, Secret, check_new_passphrase, text};

/// Fixed, not measured, so that a backup from a fast computer opens on a slow one.
const WORK_FACTOR: u8 = 18;
const MAX_WORK_FACTOR: u8 = 22;

pub(super) fn check(lock: &BackupLock) -> Result<()> {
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

pub(super) fn seal(plain: &Secret, lock: &BackupLock) -> Result<Vec<u8>> {
    let encryptor = Encryptor::with_recipients([&*recipient(lock)?].into_iter()).map_err(Error::internal)?;
    let write = || {
        let mut writer = encryptor.wrap_output(Vec::new())?;
        writer.write_all(plain.expose().as_bytes())?;
        writer.finish()
    };
    write().map_err(Error::internal)
}

/// `key` is the passphrase, or the text of an age identity file.
pub(super) fn open(sealed: &[u8], key: &Secret) -> Result<Secret> {
    let damaged = || {
        Error::invalid("The backup is damaged or cut short. Nothing was restored.", "Copy the file again.")
    };
    let decryptor = Decryptor::new_buffered(ArmoredReader::new(sealed)).map_err(|_| {
        Error::invalid("That file is not a Keelyard backup.", "Choose a file that ends in .age.")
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
                Error::invalid("That does not open this backup.", wanted).at("key")
            }
            _ => damaged(),
        })?;
    let mut plain = String::new();
    reader.read_to_string(&mut plain).map_err(|_| damaged())?;
    Ok(Secret::new(plain))
}
