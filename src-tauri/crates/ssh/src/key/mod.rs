//! Opens a private key in any usual format, as people paste or save it.

mod pem;

use keelyard_model::{Error, Result, Secret};
use russh::keys::{Algorithm, PrivateKey, decode_secret_key};
use zeroize::Zeroizing;

const MAX_KEY_BYTES: usize = 128 << 10;
const PUTTY: &str = "PuTTY-User-Key-File-";

/// A passphrase that the key does not need is ignored.
pub async fn open(text: &Secret, passphrase: Option<&Secret>) -> Result<PrivateKey> {
    let (text, passphrase) = (text.clone(), passphrase.cloned());
    let work = move || read(text.expose(), passphrase.as_ref().map(Secret::expose).filter(|p| !p.is_empty()));
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

fn read(text: &str, passphrase: Option<&str>) -> Result<PrivateKey> {
    if text.len() > MAX_KEY_BYTES {
        return Err(fault("This is too large to be a private key.", CHOOSE));
    }
    let key = match text.find(PUTTY) {
        Some(start) => read_putty(&text[start..], passphrase)?,
        None => pem::find(text)?.ok_or_else(|| not_a_key(text))?.open(passphrase)?,
    };
    match key.algorithm() {
        Algorithm::Ed25519 | Algorithm::Ecdsa { .. } | Algorithm::Rsa { .. } => Ok(key),
        Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256 => Err(fault(
            "This key lives on a hardware token, which only the SSH agent can use.",
            "Add it to the agent with ssh-add, and leave the private key empty.",
        )),
        _ => Err(unsupported_type()),
    }
}

fn read_putty(text: &str, passphrase: Option<&str>) -> Result<PrivateKey> {
    let mut tidy = Zeroizing::new(String::with_capacity(text.len() + 2));
    for line in text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()) {
        tidy.push_str(line);
        tidy.push_str(if line == "Comment:" { " \n" } else { "\n" });
        if line.starts_with("Private-MAC:") {
            break;
        }
    }
    if !tidy.contains("\nPrivate-MAC:") {
        return Err(damaged());
    }
    // The comment is under the checksum, so spaces around it may be part of the key.
    let decode = |passphrase: Option<&str>| {
        decode_secret_key(&tidy, passphrase).or_else(|_| decode_secret_key(text, passphrase))
    };
    if tidy.contains("\nEncryption: none\n") {
        decode(None).map_err(|_| damaged())
    } else {
        unlock(passphrase, |passphrase| decode(Some(passphrase)).ok())
    }
}

fn unlock(passphrase: Option<&str>, attempt: impl Fn(&str) -> Option<PrivateKey>) -> Result<PrivateKey> {
    let refusal = |message, action| Error::invalid(message, action).at("keyPassphrase");
    let passphrase = passphrase
        .ok_or_else(|| refusal("This key is protected by a passphrase.", "Give its passphrase too."))?;
    // No prompt lets a passphrase end in a line break, but a file or a paste adds one.
    attempt(passphrase.trim_end_matches(['\r', '\n']))
        .ok_or_else(|| refusal("The passphrase does not open this key.", "Check it, and type it again."))
}

const CHOOSE: &str = "Give the content of a private key file, such as ~/.ssh/id_ed25519.";

fn not_a_key(text: &str) -> Error {
    let is_public = text.contains("PUBLIC KEY")
        || text
            .split_whitespace()
            .zip(text.split_whitespace().skip(1))
            .any(|(kind, key)| (kind.contains("ssh-") || kind.contains("ecdsa-")) && key.starts_with("AAAA"));
    let line = text.trim();
    if is_public {
        fault("This is a public key.", "Give the private one: it is usually the same file name without .pub.")
    } else if text.contains("BEGIN CERTIFICATE") {
        fault("This is a certificate, not a private key.", CHOOSE)
    } else if !line.contains('\n') && (line.starts_with(['/', '~', '.']) || line.contains(":\\")) {
        let action = "Give the file's content. In an account file, privateKeyFile takes a path.";
        fault("This is the name of a file, not a key.", action)
    } else if text.contains("PRIVATE KEY") {
        damaged()
    } else {
        fault("This is not a private key in OpenSSH, PEM or PuTTY format.", CHOOSE)
    }
}

fn damaged() -> Error {
    fault("The private key is cut short or damaged.", "Give the whole file, with its first and last line.")
}

fn unsupported_type() -> Error {
    fault("Keys of this type are not supported.", "Use an Ed25519, ECDSA or RSA key.")
}

fn fault(message: &str, action: &str) -> Error {
    Error::invalid(message, action).at("privateKey")
}
