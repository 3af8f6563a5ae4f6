//! Calls to a node through the relay, which is trusted with nothing: they are signed and encrypted.

pub mod cipher;
pub mod envelope;
pub mod jwt;
mod link;
mod reply;

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use envelope::{Address, Envelope, Kind, Payload, Request};
use keelyard_model::{Error, Result};
use keelyard_tfchain::{Identity, Twin};
pub use link::{RelayLink, WebSocketRelay};
use prost::Message;
pub(crate) use reply::Reply;
use url::Url;
use uuid::Uuid;

use crate::{Node, random};

/// Of tokens and requests, in seconds.
const LIFETIME: u64 = 60;

/// The connections of all accounts.
#[derive(Clone)]
pub struct Relays {
    link: Arc<dyn RelayLink>,
    /// Tells our connections from those of the same twin in other programs.
    instance: String,
}

impl Default for Relays {
    fn default() -> Self {
        Self::new(Arc::new(WebSocketRelay::default()))
    }
}

impl Relays {
    pub fn new(link: Arc<dyn RelayLink>) -> Self {
        Self { link, instance: Uuid::new_v4().simple().to_string() }
    }

    pub fn client(&self, relay_url: &str, identity: Arc<Identity>, twin_id: u32) -> Rmb {
        // With the account in it, no other key can use a connection that this one has opened.
        let sid = format!("{}-{twin_id}-{}", self.instance, hex::encode(&identity.account_id().0[..8]));
        Rmb { link: self.link.clone(), url: relay_url.into(), sid, identity, twin_id }
    }
}

/// One twin at one relay.
#[derive(Clone)]
pub struct Rmb {
    link: Arc<dyn RelayLink>,
    url: String,
    sid: String,
    pub(crate) identity: Arc<Identity>,
    twin_id: u32,
}

impl Rmb {
    /// `twin` is the node's, and must come from the chain: replies are checked against it.
    pub fn node(&self, node_id: u32, twin: Twin) -> Node {
        Node::new(self.clone(), node_id, twin)
    }

    pub(crate) async fn call(
        &self,
        node_id: u32,
        twin: &Twin,
        command: &str,
        json: &[u8],
        deadline: Duration,
    ) -> Result<Reply> {
        let key = twin.pk.as_deref().and_then(|pk| self.identity.shared_key(pk).ok()).ok_or_else(|| {
            Error::conflict(
                format!(
                    "Node {node_id} publishes no usable encryption key, so the relay could read its secrets."
                ),
                "Choose another node.",
            )
        })?;
        let relay = Url::parse(&self.url).ok().and_then(|url| url.host_str().map(String::from));
        let mut request = Envelope {
            uid: Uuid::new_v4().to_string(),
            tags: Some("fail-fast".into()),
            timestamp: now(),
            expiration: LIFETIME,
            source: Some(Address { twin: self.twin_id, connection: Some(self.sid.clone()) }),
            destination: Some(Address { twin: twin.id, connection: None }),
            kind: Some(Kind::Request(Request { command: command.into() })),
            schema: Some("application/json".into()),
            payload: Some(Payload::Cipher(cipher::seal(&key, random::bytes()?, json)?)),
            relays: relay.into_iter().collect(),
            ..Envelope::default()
        };
        request.sign(&self.identity);
        let token = || Ok(jwt::token(&self.identity, self.twin_id, &self.sid, now(), now() + LIFETIME));
        let sent =
            self.link.exchange(&self.url, &self.sid, &token, &request.uid, request.encode_to_vec(), deadline);
        let bytes = sent.await.map_err(|error| Error {
            message: format!("Node {node_id} did not answer. {}", error.message),
            ..error
        })?;
        reply::read(
            &bytes,
            &reply::Expected { node_id, twin, uid: &request.uid, our_twin: self.twin_id, key: &key },
        )
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
