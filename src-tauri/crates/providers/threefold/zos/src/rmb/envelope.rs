//! The relay's one message, in protobuf.

use std::time::Duration;

use keelyard_tfchain::{AccountId, Identity};
use prost::{Message, Oneof};

#[derive(Clone, PartialEq, Message)]
pub struct Envelope {
    #[prost(string, tag = "1")]
    pub uid: String,
    #[prost(string, optional, tag = "2")]
    pub tags: Option<String>,
    #[prost(uint64, tag = "3")]
    pub timestamp: u64,
    /// Seconds from `timestamp`.
    #[prost(uint64, tag = "4")]
    pub expiration: u64,
    #[prost(message, optional, tag = "5")]
    pub source: Option<Address>,
    #[prost(message, optional, tag = "6")]
    pub destination: Option<Address>,
    #[prost(oneof = "Kind", tags = "7, 8, 12")]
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

#[derive(Clone, PartialEq, Message)]
pub struct Address {
    #[prost(uint32, tag = "1")]
    pub twin: u32,
    #[prost(string, optional, tag = "2")]
    pub connection: Option<String>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Kind {
    #[prost(message, tag = "7")]
    Request(Request),
    #[prost(message, tag = "8")]
    Response(Response),
    #[prost(message, tag = "12")]
    Error(Failure),
}

#[derive(Clone, PartialEq, Message)]
pub struct Request {
    #[prost(string, tag = "1")]
    pub command: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Response {}

#[derive(Clone, PartialEq, Message)]
pub struct Failure {
    #[prost(uint32, tag = "1")]
    pub code: u32,
    #[prost(string, tag = "2")]
    pub message: String,
}

#[derive(Clone, PartialEq, Oneof)]
#[prost(skip_debug)]
pub enum Payload {
    #[prost(bytes, tag = "13")]
    Plain(Vec<u8>),
    #[prost(bytes, tag = "14")]
    Cipher(Vec<u8>),
}

impl std::fmt::Debug for Payload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Payload")
    }
}

impl Envelope {
    /// What is signed.
    pub fn challenge(&self) -> [u8; 16] {
        let text = |text: &Option<String>| text.clone().unwrap_or_default();
        let address = |address: &Option<Address>| {
            address
                .as_ref()
                .map(|each| format!("{}{}", each.twin, text(&each.connection)))
                .unwrap_or_default()
        };
        let mut hash = md5::Context::new();
        hash.consume(format!("{}{}{}{}", self.uid, text(&self.tags), self.timestamp, self.expiration));
        hash.consume(address(&self.source) + &address(&self.destination));
        match &self.kind {
            Some(Kind::Request(request)) => hash.consume(&request.command),
            Some(Kind::Error(failure)) => hash.consume(format!("{}{}", failure.code, failure.message)),
            Some(Kind::Response(_)) | None => {}
        }
        hash.consume(text(&self.schema) + &text(&self.federation));
        if let Some(Payload::Plain(bytes) | Payload::Cipher(bytes)) = &self.payload {
            hash.consume(bytes);
        }
        hash.consume(self.relays.concat());
        hash.finalize().0
    }

    pub fn sign(&mut self, identity: &Identity) {
        self.signature = Some(identity.sign_typed(&self.challenge()));
    }

    pub fn is_signed_by(&self, account: &AccountId) -> bool {
        self.signature.as_ref().is_some_and(|signature| account.verify_typed(&self.challenge(), signature))
    }

    /// `now` is in Unix seconds. `None` once it has expired.
    pub fn time_left(&self, now: u64) -> Option<Duration> {
        let left = self.timestamp.saturating_add(self.expiration).saturating_sub(now);
        (left > 0).then(|| Duration::from_secs(left))
    }
}
