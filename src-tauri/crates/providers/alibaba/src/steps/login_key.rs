//! ACK wants a login for each pool. Keelyard never logs in, so it gives a key that nobody can use.

use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{Error, Result};
use tokio::sync::OnceCell;

/// In OpenSSH's form, and RSA since ECS takes no Ed25519. Its private half is dropped at once.
pub async fn public() -> Result<&'static str> {
    static KEY: OnceCell<String> = OnceCell::const_new();
    KEY.get_or_try_init(|| async { generate() }).await.map(String::as_str)
}

fn generate() -> Result<String> {
    let pair = KeyPair::generate(KeySize::Rsa2048).map_err(Error::internal)?;
    let (exponent, modulus) = (pair.public_key().exponent(), pair.public_key().modulus());
    let mut blob = Vec::new();
    for part in
        [b"ssh-rsa", exponent.big_endian_without_leading_zero(), modulus.big_endian_without_leading_zero()]
    {
        // SSH's numbers are signed.
        let sign: &[u8] = if part.first().is_some_and(|first| *first >= 0x80) { &[0] } else { &[] };
        blob.extend(((sign.len() + part.len()) as u32).to_be_bytes());
        blob.extend([sign, part].concat());
    }
    Ok(format!("ssh-rsa {}", STANDARD.encode(blob)))
}
