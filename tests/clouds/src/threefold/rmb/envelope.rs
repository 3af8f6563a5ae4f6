//! The relay's one message, and its signature.

use super::verify_typed;
use crate::threefold::chain::{AccountId, KeyType, Signer};

#[derive(Clone, PartialEq, prost::Message)]
pub struct Envelope {
    #[prost(string, tag = "1")]
    pub uid: String,
    #[prost(string, optional, tag = "2")]
    pub tags: Option<String>,
    #[prost(uint64, tag = "3")]
    pub timestamp: u64,
    /// A lifetime in seconds.
    #[prost(uint64, tag = "4")]
    pub expiration: u64,
    #[prost(message, optional, tag = "5")]
    pub source: Option<Address>,
    #[prost(message, optional, tag = "6")]
    pub destination: Option<Address>,
    #[prost(oneof = "Kind", tags = "7, 8, 12, 15, 16")]
    pub kind: Option<Kind>,
    #[prost(bytes = "vec", optional, tag = "9")]
    pub signature: Option<Vec<u8>>,
    #[prost(string, optional, tag = "10")]
    pub schema: Option<String>,
    #[prost(string, optional, tag = "11")]
    pub federation: Option<String>,
    #[prost(oneof = "Payload", tags = "13, 14")]
    pub payload: Option<Payload>,
    #[prost(string, repeated, tag = "17")]
    pub relays: Vec<String>,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Address {
    #[prost(uint32, tag = "1")]
    pub twin: u32,
    #[prost(string, optional, tag = "2")]
    pub connection: Option<String>,
}

#[derive(Clone, PartialEq, prost::Oneof)]
pub enum Kind {
    #[prost(message, tag = "7")]
    Request(Request),
    #[prost(message, tag = "8")]
    Response(Empty),
    #[prost(message, tag = "12")]
    Error(Failure),
    #[prost(message, tag = "15")]
    Ping(Empty),
    #[prost(message, tag = "16")]
    Pong(Empty),
}

#[derive(Clone, PartialEq, prost::Oneof)]
pub enum Payload {
    #[prost(bytes, tag = "13")]
    Plain(Vec<u8>),
    #[prost(bytes, tag = "14")]
    Cipher(Vec<u8>),
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Request {
    #[prost(string, tag = "1")]
    pub command: String,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Failure {
    #[prost(uint32, tag = "1")]
    pub code: u32,
    #[prost(string, tag = "2")]
    pub message: String,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Empty {}

impl Envelope {
    /// The MD5 that is signed.
    pub fn challenge(&self) -> [u8; 16] {
        let optional = |text: &Option<String>| text.clone().unwrap_or_default();
        let mut text = format!("{}{}{}{}", self.uid, optional(&self.tags), self.timestamp, self.expiration);
        for address in [&self.source, &self.destination] {
            let address = address.clone().unwrap_or_default();
            text += &format!("{}{}", address.twin, optional(&address.connection));
        }
        match &self.kind {
            Some(Kind::Request(request)) => text += &request.command,
            Some(Kind::Error(error)) => text += &format!("{}{}", error.code, error.message),
            _ => {}
        }
        text += &optional(&self.schema);
        text += &optional(&self.federation);
        let payload = match &self.payload {
            Some(Payload::Plain(bytes) | Payload::Cipher(bytes)) => &bytes[..],
            None => &[],
        };
        md5::compute([text.as_bytes(), payload, self.relays.concat().as_bytes()].concat()).0
    }

    pub fn sign(&mut self, key_type: KeyType, signer: &Signer) {
        let letter = match key_type {
            KeyType::Sr25519 => b's',
            KeyType::Ed25519 => b'e',
        };
        self.signature = Some([&[letter][..], &signer.sign(&self.challenge())].concat());
    }

    pub fn is_signed_by(&self, account: &AccountId) -> bool {
        self.signature.as_ref().is_some_and(|signature| verify_typed(account, &self.challenge(), signature))
    }

    /// In seconds. `None` once it has expired.
    pub fn time_to_live(&self, unix_now: u64) -> Option<u64> {
        self.timestamp.saturating_add(self.expiration).checked_sub(unix_now).filter(|left| *left > 0)
    }

    pub(in crate::threefold) fn fails_fast(&self) -> bool {
        let tags = self.tags.as_deref().unwrap_or_default();
        tags.split(|it: char| it == ',' || it.is_whitespace()).any(|tag| tag == "fail-fast")
    }
}
