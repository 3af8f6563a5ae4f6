//! Carries envelopes between twins, and keeps those that cannot be delivered yet.

use std::time::Duration;

use prost::Message;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::catalogue::RELAY_HOST;
use super::grid::{Grid, unix_now};
use super::rmb::{Address, Empty, Envelope, Failure, Kind, Payload};

#[derive(Default)]
pub(super) struct Relay {
    sessions: Vec<Session>,
    /// With the time at which each expires.
    queued: Vec<(Duration, Envelope)>,
    pub frames: Vec<Vec<u8>>,
}

struct Session {
    address: Address,
    /// Set for one who waits for a single reply. Many of those share an address, as if on one socket.
    only_uid: Option<String>,
    inbox: UnboundedSender<Vec<u8>>,
}

impl Relay {
    pub fn register(&mut self, address: Address, only_uid: Option<String>) -> UnboundedReceiver<Vec<u8>> {
        let evicts = |other: &Session| only_uid.is_none() && other.address == address;
        self.sessions.retain(|other| !other.inbox.is_closed() && !evicts(other));
        let (inbox, receiver) = unbounded_channel();
        self.sessions.push(Session { address, only_uid, inbox });
        receiver
    }

    pub fn drop_sessions(&mut self) {
        self.sessions.clear();
    }

    /// Returns whether somebody was connected to take it.
    fn hand_over(&mut self, to: &Address, envelope: &Envelope) -> bool {
        let waits = |it: &&Session| {
            it.address == *to
                && !it.inbox.is_closed()
                && it.only_uid.as_ref().is_none_or(|uid| *uid == envelope.uid)
        };
        let Some(session) = self.sessions.iter().find(waits) else { return false };
        let frame = envelope.encode_to_vec();
        self.frames.push(frame.clone());
        session.inbox.send(frame).is_ok()
    }
}

impl Grid {
    /// Returns false for a frame that ends its connection.
    pub fn receive_frame(&mut self, from: &Address, frame: Vec<u8>) -> bool {
        let decoded = Envelope::decode(&frame[..]);
        self.relay.frames.push(frame);
        let Ok(envelope) = decoded else { return false };
        let (uid, is_request) = (envelope.uid.clone(), matches!(envelope.kind, Some(Kind::Request(_))));
        if let (Err(message), true) = (self.accept(from, envelope), is_request) {
            let error = Envelope {
                uid,
                timestamp: unix_now(),
                expiration: 300,
                destination: Some(from.clone()),
                kind: Some(Kind::Error(Failure { code: 0, message: message.to_owned() })),
                ..Envelope::default()
            };
            self.relay.hand_over(from, &error);
        }
        true
    }

    fn accept(&mut self, from: &Address, mut envelope: Envelope) -> Result<(), &'static str> {
        if envelope.source.as_ref() != Some(from) {
            return Err("message wrong source");
        }
        if matches!(envelope.kind, Some(Kind::Ping(_))) {
            envelope.kind = Some(Kind::Pong(Empty {}));
            envelope.payload = Some(Payload::Plain(b"hello world".to_vec()));
            std::mem::swap(&mut envelope.source, &mut envelope.destination);
            self.relay.hand_over(from, &envelope);
            return Ok(());
        }
        self.route(envelope)
    }

    /// What is for a twin that names only other relays goes there, and so is lost. A real relay makes an
    /// exception for its own connections, but a client cannot count on sharing one with a node.
    fn route(&mut self, envelope: Envelope) -> Result<(), &'static str> {
        let to = envelope.destination.as_ref().filter(|to| to.twin != 0);
        let twin = self.chain.twin(to.ok_or("message with missing destination")?.twin);
        let relays = twin.ok_or("unknown twin destination")?.relay;
        let is_here =
            relays.ok_or("relay info is not set for this twin")?.split('_').any(|it| it == RELAY_HOST);
        let Some(left) = envelope.time_to_live(unix_now()).filter(|_| is_here) else { return Ok(()) };
        if self.deliver(&envelope) {
            return Ok(());
        }
        if envelope.fails_fast() {
            return Err("destination offline");
        }
        let left = Duration::from_secs(left.min(envelope.expiration));
        self.relay.queued.push((self.now.saturating_add(left), envelope));
        Ok(())
    }

    fn deliver(&mut self, envelope: &Envelope) -> bool {
        let to = envelope.destination.clone().unwrap_or_default();
        let mut connected = self.hosts.values().filter(|host| host.is_connected());
        let Some(host) = connected.find(|host| host.twin == to.twin && to.connection.is_none()) else {
            return self.relay.hand_over(&to, envelope);
        };
        if let Some(reply) = self.node_receives(host.id, envelope) {
            // The relay reports failures for requests only.
            let _ = self.route(reply);
        }
        true
    }

    pub fn deliver_queued(&mut self) {
        for (expires, envelope) in std::mem::take(&mut self.relay.queued) {
            if self.now < expires && !self.deliver(&envelope) {
                self.relay.queued.push((expires, envelope));
            }
        }
    }
}
