//! The formats between BEGIN and END lines: OpenSSH's own, PKCS#1, SEC1 and PKCS#8.

use aws_lc_rs::cipher::{self, DecryptionContext, PaddedBlockDecryptingKey, UnboundCipherKey};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{Error, Result};
use russh::keys::pkcs8::decode_pkcs8;
use russh::keys::{PrivateKey, decode_secret_key};
use zeroize::Zeroizing;

use super::{damaged, fault, unlock, unsupported_type};

pub struct Block {
    /// The word before PRIVATE KEY, if any.
    kind: String,
    /// The `DEK-Info` header of OpenSSL's old encryption: a cipher, a comma and the IV.
    encryption: Option<String>,
    bytes: Zeroizing<Vec<u8>>,
}

/// Line breaks do not matter: forms turn them into spaces, and JSON into `\n`.
pub fn find(text: &str) -> Result<Option<Block>> {
    let text = undo_typography(text);
    let mut blocks = text.split("-BEGIN ").skip(1).filter_map(|rest| {
        let (label, rest) = rest.split_once('-')?;
        Some((label.trim().strip_suffix("PRIVATE KEY")?.trim(), rest))
    });
    let Some((kind, rest)) = blocks.next() else { return Ok(None) };
    if blocks.next().is_some() {
        return Err(fault("This holds more than one private key.", "Give only the one to log in with."));
    }
    if !["", "OPENSSH", "RSA", "EC", "ENCRYPTED"].contains(&kind) {
        return Err(if kind == "DSA" { unsupported_type() } else { needs_converting() });
    }
    let (body, _) = rest.split_once("-END ").ok_or_else(damaged)?;
    let mut words = body.trim_matches('-').split_whitespace();
    let (mut encoded, mut encryption) = (Zeroizing::new(String::with_capacity(body.len())), None);
    while let Some(word) = words.next() {
        match word {
            "Proc-Type:" => _ = words.next(),
            "DEK-Info:" => encryption = words.next().map(str::to_owned),
            _ => encoded.push_str(word),
        }
    }
    let bytes = STANDARD.decode(encoded.as_bytes()).map_err(|_| damaged())?.into();
    Ok(Some(Block { kind: kind.to_owned(), encryption, bytes }))
}

/// What mail, chat and word processors do to a key.
fn undo_typography(text: &str) -> Zeroizing<String> {
    let mut plain = Zeroizing::new(String::with_capacity(text.len()));
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.next_if(|next| matches!(next, 'n' | 'r')).is_some() => plain.push(' '),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => plain.push('-'),
            '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' | '\u{AD}' => {}
            _ if character == '>' || character.is_whitespace() => plain.push(' '),
            _ => plain.push(character),
        }
    }
    plain
}

impl Block {
    pub fn open(&self, passphrase: Option<&str>) -> Result<PrivateKey> {
        match (self.kind.as_str(), &self.encryption) {
            ("OPENSSH", _) => {
                let key = PrivateKey::from_bytes(&self.bytes).map_err(|_| damaged())?;
                if key.is_encrypted() { unlock(passphrase, |word| key.decrypt(word).ok()) } else { Ok(key) }
            }
            ("ENCRYPTED", _) => {
                unlock(passphrase, |word| decode_pkcs8(&self.bytes, Some(word.as_bytes())).ok())
            }
            (_, Some(header)) => {
                let cipher = OldCipher::parse(header).ok_or_else(needs_converting)?;
                unlock(passphrase, |word| self.decode(&cipher.decrypt(&self.bytes, word)?).ok())
            }
            (_, None) => self.decode(&self.bytes),
        }
    }

    fn decode(&self, der: &[u8]) -> Result<PrivateKey> {
        let decoded = if self.kind == "RSA" {
            // russh reads PKCS#1 only from text.
            let encoded = Zeroizing::new(STANDARD.encode(der));
            decode_secret_key(&Zeroizing::new(["-----BEGIN RSA PRIVATE KEY-----", &encoded].join("\n")), None)
        } else {
            decode_pkcs8(der, None)
        };
        decoded.map_err(|cause| match cause {
            russh::keys::Error::UnknownAlgorithm(_) => unsupported_type(),
            _ => damaged(),
        })
    }
}

/// russh knows this scheme only for RSA keys under AES-128.
struct OldCipher {
    algorithm: &'static cipher::Algorithm,
    key_length: usize,
    iv: [u8; 16],
}

impl OldCipher {
    fn parse(header: &str) -> Option<Self> {
        let (name, iv) = header.split_once(',')?;
        let (algorithm, key_length) = match name {
            "AES-128-CBC" => (&cipher::AES_128, 16),
            "AES-192-CBC" => (&cipher::AES_192, 24),
            "AES-256-CBC" => (&cipher::AES_256, 32),
            _ => return None,
        };
        Some(Self { algorithm, key_length, iv: hex::decode(iv).ok()?.try_into().ok()? })
    }

    fn decrypt(&self, bytes: &[u8], passphrase: &str) -> Option<Zeroizing<Vec<u8>>> {
        // OpenSSL's EVP_BytesToKey, with one round of MD5.
        let mut key = Zeroizing::new(Vec::with_capacity(32));
        while key.len() < self.key_length {
            let seed = Zeroizing::new([&key, passphrase.as_bytes(), &self.iv[..8]].concat());
            key.extend(md5::compute(&seed).0);
        }
        let key = UnboundCipherKey::new(self.algorithm, &key[..self.key_length]).ok()?;
        let mut plain = Zeroizing::new(bytes.to_vec());
        let context = DecryptionContext::Iv128(self.iv.into());
        let length = PaddedBlockDecryptingKey::cbc_pkcs7(key).ok()?.decrypt(&mut plain, context).ok()?.len();
        plain.truncate(length);
        Some(plain)
    }
}

fn needs_converting() -> Error {
    fault(
        "This key's format or cipher is too old to be read.",
        "Convert a copy to OpenSSH's format, with ssh-keygen -p -f FILE or PuTTYgen.",
    )
}
