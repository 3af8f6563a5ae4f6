//! Text that must not be printed or sent by accident.

use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use ts_rs::TS;

/// Prints as redacted, is wiped when dropped, and cannot be serialised.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct Secret(#[ts(type = "string")] SecretString);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into().into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}
