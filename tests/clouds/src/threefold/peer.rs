//! A node's end of the relay. It stays silent about whatever it cannot trust or read.

use serde_json::Value;

use super::catalogue::{RELAY_HOST, node};
use super::chain::{KeyType, Signer, Twin};
use super::faults::Spoil;
use super::grid::{Grid, surroundings, unix_now};
use super::rmb::{Address, Empty, Envelope, Failure, Kind, Payload, sha256};
use super::zos::{Host, Result, ensure};

const SCHEMA: &str = "application/json";

/// A request that reached a node.
#[derive(Clone, Debug)]
pub struct NodeCall {
    pub node_id: u32,
    pub command: String,
    /// Decrypted. Null if the node could not read it.
    pub payload: Value,
    pub encrypted: bool,
    /// What the node answered, or why it did not.
    pub error: Option<String>,
}

impl Grid {
    pub fn node_receives(&mut self, node_id: u32, request: &Envelope) -> Option<Envelope> {
        let Some(Kind::Request(asked)) = &request.kind else { return None };
        let sender = self.chain.twin(request.source.as_ref()?.twin)?;
        let mut call = NodeCall {
            node_id,
            command: asked.command.clone(),
            payload: Value::Null,
            encrypted: matches!(request.payload, Some(Payload::Cipher(_))),
            error: None,
        };
        let host = self.hosts.get_mut(&node_id)?;
        let payload = match open(host, &sender, request) {
            Ok(payload) => payload,
            Err(reason) => {
                self.calls.push(NodeCall { error: Some(reason), ..call });
                return None;
            }
        };
        let spoil = self.faults.replies.strike(&asked.command);
        let outcome = match &spoil {
            Some(Spoil::Error(message)) => Err(message.clone()),
            _ => host.answer(sender.id, &asked.command, &payload, &surroundings!(self)),
        };
        call.payload = serde_json::from_slice(&payload).unwrap_or_default();
        call.error = outcome.as_ref().err().cloned();
        self.calls.push(call);

        let other = if node_id == node::ACCESS { node::SECOND_ACCESS } else { node::ACCESS };
        let author = if spoil == Some(Spoil::WrongSource) { other } else { node_id };
        let mut reply = reply(self.host(author), &sender, request, outcome)?;
        if spoil == Some(Spoil::Forged) {
            reply.sign(KeyType::Ed25519, &Signer::new(KeyType::Ed25519, sha256(b"forger")));
        }
        (spoil != Some(Spoil::Lost)).then_some(reply)
    }
}

fn open(host: &mut Host, sender: &Twin, request: &Envelope) -> Result<Vec<u8>> {
    ensure(request.is_signed_by(&sender.account), "message signature verification failed")?;
    ensure(request.schema.as_deref() == Some(SCHEMA), "invalid schema")?;
    match &request.payload {
        None => Ok(Vec::new()),
        Some(Payload::Plain(plain)) => Ok(plain.clone()),
        Some(Payload::Cipher(cipher)) => {
            let key = sender.pk.as_ref().and_then(|pk| host.shared_key(pk));
            key.and_then(|key| key.open(cipher)).ok_or_else(|| "could not decrypt payload".to_owned())
        }
    }
}

/// Encrypted to the key on the chain, whatever the request was.
fn reply(host: &mut Host, to: &Twin, request: &Envelope, outcome: Result<Value>) -> Option<Envelope> {
    let (kind, value) = match outcome {
        Ok(value) => (Kind::Response(Empty {}), value),
        Err(message) => (Kind::Error(Failure { code: 0, message }), Value::Null),
    };
    let plain = value.to_string().into_bytes();
    let payload = match &to.pk {
        None => Payload::Plain(plain),
        Some(pk) => {
            let mut nonce = [0; 12];
            aws_lc_rs::rand::fill(&mut nonce).expect("random bytes");
            Payload::Cipher(host.shared_key(pk)?.seal(nonce, &plain))
        }
    };
    let mut reply = Envelope {
        uid: request.uid.clone(),
        timestamp: unix_now(),
        expiration: 300,
        source: Some(Address { twin: host.twin, connection: None }),
        destination: request.source.clone(),
        kind: Some(kind),
        schema: Some(SCHEMA.to_owned()),
        federation: to.relay.clone(),
        payload: Some(payload),
        relays: vec![RELAY_HOST.to_owned()],
        ..Envelope::default()
    };
    reply.sign(KeyType::Ed25519, &host.signer);
    Some(reply)
}
