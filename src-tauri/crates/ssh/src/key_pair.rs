//! New Ed25519 keys, for logging in or for a host.

use keelyard_model::{Error, Result, Secret};
use russh::keys::PrivateKey;
use russh::keys::ssh_key::LineEnding;
use russh::keys::ssh_key::private::Ed25519Keypair;
use zeroize::Zeroizing;

pub struct KeyPair {
    /// In OpenSSH's format, with no passphrase.
    pub private: Secret,
    /// `ssh-ed25519 AAAA…`
    pub public: String,
}

impl KeyPair {
    pub fn generate() -> Result<Self> {
        let mut seed = Zeroizing::new([0; 32]);
        aws_lc_rs::rand::fill(&mut *seed).map_err(Error::internal)?;
        let key = PrivateKey::from(Ed25519Keypair::from_seed(&seed));
        Ok(Self {
            private: Secret::new(key.to_openssh(LineEnding::LF).map_err(Error::internal)?.as_str()),
            public: key.public_key().to_string(),
        })
    }
}
