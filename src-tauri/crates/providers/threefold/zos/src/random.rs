//! Values from the system's secure generator.

use keelyard_model::{Error, Result, Secret};

pub fn bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::internal("no random numbers"))?;
    Ok(bytes)
}

/// The bound is so far below 2^64 that the bias of the remainder does not matter.
pub fn below(bound: usize) -> Result<usize> {
    Ok((u64::from_le_bytes(bytes()?) % bound.max(1) as u64) as usize)
}

pub fn random_mycelium_seed() -> Result<String> {
    Ok(hex::encode(bytes::<6>()?))
}

/// As long as ThreeFold's own tools allow, so that they can add workers too.
pub fn random_token() -> Result<Secret> {
    const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    let token = (0..15).map(|_| Ok(char::from(ALPHABET[below(ALPHABET.len())?])));
    token.collect::<Result<String>>().map(Secret::new)
}
