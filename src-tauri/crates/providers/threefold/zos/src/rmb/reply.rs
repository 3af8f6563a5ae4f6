//! Only what the asked node has signed counts as its answer.

use keelyard_model::{Error, ErrorCode, Result};
use keelyard_tfchain::Twin;
use prost::Message;

use super::envelope::{Address, Envelope, Kind, Payload};
use super::{cipher, now};
use crate::deployment::mask;

pub enum Reply {
    Json(Vec<u8>),
    /// The node's own words, not yet masked.
    Refusal(String),
}

pub struct Expected<'a> {
    pub node_id: u32,
    pub twin: &'a Twin,
    pub uid: &'a str,
    pub our_twin: u32,
    pub key: &'a [u8; 32],
}

pub fn read(bytes: &[u8], expected: &Expected) -> Result<Reply> {
    let node_id = expected.node_id;
    let forged = |why: &str| {
        Error::new(
            ErrorCode::Untrusted,
            format!("A reply in the name of node {node_id} was refused, because it {why}."),
            "Check the account's relay address, then try again.",
        )
    };
    let reply = Envelope::decode(bytes).map_err(|_| forged("is damaged"))?;
    let is_twin = |address: &Option<Address>, id| address.as_ref().is_some_and(|address| address.twin == id);
    if reply.uid != expected.uid {
        return Err(forged("answers another request"));
    }
    if let (None, Some(Kind::Error(failure))) = (&reply.source, &reply.kind) {
        return Err(relay_error(node_id, &failure.message));
    }
    if !is_twin(&reply.source, expected.twin.id) || !is_twin(&reply.destination, expected.our_twin) {
        return Err(forged("is from or for another twin"));
    }
    if !reply.is_signed_by(&expected.twin.account) {
        return Err(forged("does not carry that node's signature"));
    }
    if reply.time_left(now()).is_none() {
        return Err(Error::new(
            ErrorCode::Unavailable,
            format!("The reply of node {node_id} had expired when it came."),
            "Check this computer's clock, then try again.",
        ));
    }
    match (reply.kind, reply.payload) {
        (Some(Kind::Error(failure)), _) => Ok(Reply::Refusal(failure.message)),
        (Some(Kind::Response(_)), None) => Ok(Reply::Json(Vec::new())),
        (Some(Kind::Response(_)), Some(Payload::Plain(json))) => Ok(Reply::Json(json)),
        (Some(Kind::Response(_)), Some(Payload::Cipher(sealed))) => {
            cipher::open(expected.key, &sealed).map(Reply::Json).ok_or_else(|| {
                Error::new(
                    ErrorCode::Unavailable,
                    format!("Node {node_id} encrypted its reply for another key than this account's."),
                    "Close other ThreeFold tools that change the twin's key. A node can keep the old one for 6 hours.",
                )
            })
        }
        (Some(Kind::Request(_)) | None, _) => Err(forged("is not a reply")),
    }
}

/// Nobody signs these, so whatever they say, they only mean that the node could not be asked.
fn relay_error(node_id: u32, text: &str) -> Error {
    let (why, action) = if text.contains("destination offline") {
        ("it is offline.".into(), "Try again later, or choose another node.")
    } else if text.contains("exceeded rate limits") {
        ("the relay limits how much this twin may send.".into(), "Try again in a minute.")
    } else if text.contains("unknown twin destination") || text.contains("relay info is not set") {
        (
            "the relay knows no way to it.".into(),
            "Check that the account's relay and chain are of one network.",
        )
    } else {
        (format!("the relay refused.{}", mask::quote(text, None)), "Try again later.")
    };
    Error::new(ErrorCode::Unavailable, format!("Node {node_id} could not be asked: {why}"), action)
}
