//! What travels through the relay: envelopes, their encryption, and the token that opens a connection.

mod e2e;
mod envelope;
mod token;

pub(super) use e2e::sha256;
pub use e2e::{E2eKey, SharedKey};
pub use envelope::{Address, Empty, Envelope, Failure, Kind, Payload, Request};
pub use token::verify_token;

use super::chain::{AccountId, KeyType, verify};

/// A typed signature starts with a letter for its scheme.
fn verify_typed(account: &AccountId, message: &[u8], signature: &[u8]) -> bool {
    match signature {
        [b's', rest @ ..] => verify(KeyType::Sr25519, account, message, rest),
        [b'e', rest @ ..] => verify(KeyType::Ed25519, account, message, rest),
        _ => false,
    }
}
