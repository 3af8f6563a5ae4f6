//! The vault's key in the OS keychain.

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use keyring::Entry;
use zeroize::Zeroizing;

use super::key::{Key, random_bytes};

const SERVICE: &str = "Keelyard";
/// Long enough to answer the keychain's own prompt.
const DEADLINE: Duration = Duration::from_secs(30);

/// Stores the key under a new name, and gives that name.
pub(super) async fn add(key: &Key) -> Result<String> {
    let name = format!("vault-{}", hex::encode(random_bytes::<16>()?));
    // As text, because some keychains keep nothing else.
    let text = Zeroizing::new(hex::encode(key.bytes()));
    call(&name, move |entry| entry.set_password(&text)).await?;
    if read(&name).await?.is_none_or(|stored| stored.bytes() != key.bytes()) {
        return Err(unavailable(
            "The OS keychain did not keep the vault's key.",
            "Use a passphrase instead.",
        ));
    }
    Ok(name)
}

/// `None` if the entry is gone or holds no key.
pub(super) async fn read(name: &str) -> Result<Option<Key>> {
    call(name, |entry| match entry.get_password().map(Zeroizing::new) {
        Ok(text) => {
            Ok(hex::decode(text.trim()).ok().and_then(|bytes| Key::from_bytes(&Zeroizing::new(bytes))))
        }
        Err(keyring::Error::NoEntry | keyring::Error::BadEncoding(_)) => Ok(None),
        Err(other) => Err(other),
    })
    .await
}

pub(super) async fn remove(name: &str) -> Result<()> {
    call(name, |entry| match entry.delete_credential() {
        Err(keyring::Error::NoEntry) => Ok(()),
        other => other,
    })
    .await
}

/// Runs on a thread of its own: a keychain may block for ever, and must not hold up our exit.
async fn call<T: Send + 'static>(
    name: &str,
    work: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let name = name.to_owned();
    std::thread::Builder::new()
        .spawn(move || {
            sender.send(Entry::new(SERVICE, &name).and_then(|entry| work(&entry)).map_err(explain)).is_ok()
        })
        .map_err(Error::internal)?;
    match tokio::time::timeout(DEADLINE, receiver).await {
        Ok(answer) => answer.map_err(Error::internal)?,
        Err(_) => Err(unavailable(
            "The OS keychain did not answer within 30 seconds; it may be locked.",
            "Look for its unlock prompt, then try again.",
        )),
    }
}

fn explain(cause: keyring::Error) -> Error {
    match cause {
        keyring::Error::NoDefaultStore => unavailable(
            "No OS keychain is running.",
            "Start one, such as GNOME Keyring or KWallet, and start Keelyard again.",
        ),
        keyring::Error::NoStorageAccess(_) => {
            unavailable("The OS keychain is locked, or refused access.", "Unlock it, then try again.")
        }
        keyring::Error::PlatformFailure(cause) => unavailable(
            &format!("The OS keychain failed, or is locked: {cause}."),
            "Check that it is running and unlocked, and start Keelyard again.",
        ),
        other => unavailable(&format!("The OS keychain failed: {other}."), "Try again."),
    }
}

fn unavailable(message: &str, action: &str) -> Error {
    Error::new(ErrorCode::KeychainUnavailable, message, action)
}
