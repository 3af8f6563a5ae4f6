//! The public key by which a machine proves who it is.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{Error, Result};
use russh::keys::ssh_key::public::KeyData;
use russh::keys::{HashAlg, PublicKey};

#[derive(Clone, PartialEq, Eq)]
pub struct HostKey(pub(crate) KeyData);

impl HostKey {
    /// Reads a `.pub` line: the type, the key, and perhaps a comment.
    pub fn parse(text: &str) -> Result<Self> {
        let mut words = text.split_whitespace();
        words.next().zip(words.next()).and_then(|(kind, key)| Self::from_words(kind, key)).ok_or_else(|| {
            Error::invalid("That is not an SSH public key.", "Give a line such as \"ssh-ed25519 AAAA…\".")
        })
    }

    pub(crate) fn from_words(kind: &str, encoded: &str) -> Option<Self> {
        let key = PublicKey::from_bytes(&STANDARD.decode(encoded).ok()?).ok()?;
        (key.algorithm().as_str() == kind).then(|| Self(key.key_data().clone()))
    }

    pub fn to_openssh(&self) -> String {
        PublicKey::from(self.0.clone()).to_string()
    }

    /// `SHA256:…`, as `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        self.0.fingerprint(HashAlg::Sha256).to_string()
    }
}

/// The type and the fingerprint.
impl fmt::Display for HostKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0.algorithm(), self.fingerprint())
    }
}

impl fmt::Debug for HostKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
