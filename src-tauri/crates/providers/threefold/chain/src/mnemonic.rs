//! The account's secret as people paste it. No error quotes any part of it.

use std::num::NonZeroU32;

use aws_lc_rs::{digest, pbkdf2};
use bip39::Language;
use keelyard_model::{Error, Result, text};
use zeroize::Zeroizing;

use crate::account::MNEMONIC;

pub(crate) type MiniSecret = Zeroizing<[u8; 32]>;

const WORD_COUNTS: [usize; 5] = [12, 15, 18, 21, 24];
const BITS_PER_WORD: usize = 11;
const ROUNDS: NonZeroU32 = NonZeroU32::new(2048).expect("not zero");
const MAX_BYTES: usize = 4096;

pub(crate) fn mini_secret(pasted: &str) -> Result<MiniSecret> {
    if pasted.len() > MAX_BYTES {
        return Err(refuse("That is far too long for a mnemonic."));
    }
    if pasted.contains("//") {
        return Err(refuse("The mnemonic has a derivation path or password, which the Grid does not use."));
    }
    let text = Zeroizing::new(pasted.to_ascii_lowercase());
    let pieces: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    if is_seed(&pieces) {
        return seed(&pieces);
    }
    // Substrate stretches the entropy, where BIP-39 stretches the words.
    let (entropy, mut secret) = (entropy(&words(&text))?, MiniSecret::default());
    pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA512, ROUNDS, b"mnemonic", &entropy, &mut *secret);
    Ok(secret)
}

/// A few words, such as "face", are hexadecimal too, but none is as long as a seed or its half.
fn is_seed(pieces: &[&str]) -> bool {
    let is_long_hex = |it: &&str| it.len() >= 16 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
    pieces.first().is_some_and(|first| first.starts_with("0x") || is_long_hex(first))
}

fn seed(pieces: &[&str]) -> Result<MiniSecret> {
    let (whole, mut secret) = (Zeroizing::new(pieces.concat()), MiniSecret::default());
    hex::decode_to_slice(whole.strip_prefix("0x").unwrap_or(&whole), &mut *secret)
        .map_err(|_| refuse("The seed is not 64 hexadecimal digits."))?;
    Ok(secret)
}

/// Numbered words are put in the order of their numbers, since a table is copied row by row.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(char::is_alphabetic) {
        let (before, from_word) = rest.split_at(start);
        let end = from_word.find(|c: char| !c.is_alphabetic()).unwrap_or(from_word.len());
        let number = before.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>().ok();
        words.push((number, &from_word[..end]));
        rest = &from_word[end..];
    }
    if (1..=words.len()).all(|wanted| words.iter().any(|(number, _)| *number == Some(wanted))) {
        words.sort_by_key(|(number, _)| *number);
    }
    words.into_iter().map(|(_, word)| word).collect()
}

fn entropy(words: &[&str]) -> Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(vec![0; (words.len() * BITS_PER_WORD).div_ceil(8)]);
    for (position, word) in words.iter().enumerate() {
        let index = Language::English.find_word(word).ok_or_else(|| {
            refuse(&format!("Word {} of the mnemonic is not in the English word list.", position + 1))
        })?;
        for bit in (0..BITS_PER_WORD).filter(|bit| index >> (BITS_PER_WORD - 1 - bit) & 1 == 1) {
            let at = position * BITS_PER_WORD + bit;
            bytes[at / 8] |= 0x80 >> (at % 8);
        }
    }
    if !WORD_COUNTS.contains(&words.len()) {
        let found = text::count(words.len(), "word");
        return Err(refuse(&format!("The mnemonic has {found}, not 12, 15, 18, 21 or 24.")));
    }
    let (length, spare_bits) = (words.len() / 3 * 4, 8 - words.len() / 3);
    let checksum = digest::digest(&digest::SHA256, &bytes[..length]).as_ref()[0];
    if checksum >> spare_bits != bytes[length] >> spare_bits {
        return Err(refuse("The mnemonic's checksum does not match: a word is wrong or out of order."));
    }
    bytes.truncate(length);
    Ok(bytes)
}

pub(crate) fn refuse(message: &str) -> Error {
    Error::invalid(message, "Copy the mnemonic or seed again from your wallet or the ThreeFold Dashboard.")
        .at(MNEMONIC)
}
