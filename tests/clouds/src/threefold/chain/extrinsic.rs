//! The wire format of a signed extrinsic, version 4.

use parity_scale_codec::{Compact, Decode, DecodeAll, Encode};
use sp_crypto_hashing::blake2_256;

use super::calls::Call;
use super::runtime::{Runtime, TRANSACTION_VERSION};
use super::{AccountId, Hash, KeyType, verify};

const SIGNED_V4: u8 = 0x84;
const ADDRESS_IS_ID: u8 = 0;

pub struct Signed {
    pub signer: AccountId,
    /// None if it is immortal.
    pub era: Option<Era>,
    pub nonce: u32,
    pub tip: u128,
    pub call: Call,
    key_type: KeyType,
    signature: [u8; 64],
    /// The part of the signed text that is sent: the call, then era, nonce and tip.
    sent: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct Era {
    pub period: u32,
    phase: u32,
}

impl Era {
    /// The wire has only the phase, so after its period an era names a later block than the signer meant.
    pub fn birth(self, current: u32) -> u32 {
        (current.max(self.phase) - self.phase) / self.period * self.period + self.phase
    }

    fn take(input: &mut &[u8]) -> Option<Option<Self>> {
        let low = u8::decode(input).ok()?;
        if low == 0 {
            return Some(None);
        }
        let encoded = u32::from(low) | (u32::from(u8::decode(input).ok()?) << 8);
        let period = 2 << (encoded % 16);
        let phase = (encoded >> 4) * (period >> 12).max(1);
        (period >= 4 && phase < period).then_some(Some(Self { period, phase }))
    }
}

impl Signed {
    pub fn decode(bytes: &[u8], runtime: &Runtime) -> Option<Self> {
        let body = Vec::<u8>::decode_all(&mut &*bytes).ok()?;
        let input = &mut &body[..];
        let (version, address, signer, key_type, signature) =
            <(u8, u8, AccountId, u8, [u8; 64])>::decode(input).ok()?;
        let key_type = match (version, address, key_type) {
            (SIGNED_V4, ADDRESS_IS_ID, 0) => KeyType::Ed25519,
            (SIGNED_V4, ADDRESS_IS_ID, 1) => KeyType::Sr25519,
            _ => return None,
        };
        let after_signature = *input;
        let era = Era::take(input)?;
        let (Compact(nonce), Compact(tip)) = <(Compact<u32>, Compact<u128>)>::decode(input).ok()?;
        let (extensions, call) = after_signature.split_at(after_signature.len() - input.len());
        let sent = [call, extensions].concat();
        let call = Call::read(&runtime.take_call(input)?)?;
        input.is_empty().then_some(Self { signer, era, nonce, tip, call, key_type, signature, sent })
    }

    /// The versions and the two hashes are signed but not sent, so a wrong one is a bad signature.
    pub fn is_signed_for(&self, spec_version: u32, genesis: Hash, birth: Hash) -> bool {
        let mut payload = self.sent.clone();
        (spec_version, TRANSACTION_VERSION, genesis, birth).encode_to(&mut payload);
        if payload.len() > 256 {
            payload = blake2_256(&payload).to_vec();
        }
        verify(self.key_type, &self.signer, &payload, &self.signature)
    }
}
