//! What a relay could do to a reply.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use keelyard_model::{ErrorCode, Result};
use keelyard_tfchain::{KeyType, Twin};
use keelyard_zos::envelope::{Envelope, Failure, Kind, Payload, Response};
use keelyard_zos::{Node, RelayLink, Relays};
use prost::Message;
use serde_json::json;

use crate::support::{TOKEN, identity, vector};

type Change = fn(&mut Envelope);

/// Answers "deployment not found", with changes before and after the node signs.
struct Relay(Change, Change);

fn failure(message: &str) -> Option<Kind> {
    Some(Kind::Error(Failure { code: 0, message: message.into() }))
}

#[async_trait]
impl RelayLink for Relay {
    async fn exchange(
        &self,
        _url: &str,
        _sid: &str,
        token: &(dyn Fn() -> Result<String> + Send + Sync),
        _uid: &str,
        envelope: Vec<u8>,
        _deadline: Duration,
    ) -> Result<Vec<u8>> {
        assert!(token()?.rsplit_once('.').unwrap().0.len() <= 256);
        let mut reply = Envelope::decode(&envelope[..]).unwrap();
        assert!(matches!(reply.payload.take(), Some(Payload::Cipher(_))));
        std::mem::swap(&mut reply.source, &mut reply.destination);
        reply.kind = failure("deployment not found");
        self.0(&mut reply);
        reply.sign(&identity("node", KeyType::Ed25519));
        self.1(&mut reply);
        Ok(reply.encode_to_vec())
    }
}

fn node_with(relay: Relay, has_key: bool) -> Node {
    let keys = identity("node", KeyType::Ed25519);
    let pk = has_key.then(|| keys.e2e_public().to_vec());
    let rmb =
        Relays::new(Arc::new(relay)).client("ws://127.0.0.1:1", identity("user", KeyType::Sr25519), u32::MAX);
    rmb.node(11, Twin { id: 77, account: keys.account_id(), relay: None, pk })
}

#[tokio::test]
async fn only_the_nodes_own_fresh_word_means_that_a_deployment_is_gone() {
    let same: Change = |_| {};
    assert_eq!(node_with(Relay(same, same), true).get(1).await, Ok(None));
    let cases = [
        (Relay(same, |reply| reply.signature = None), ErrorCode::Untrusted),
        (Relay(same, |reply| reply.sign(&identity("user", KeyType::Ed25519))), ErrorCode::Untrusted),
        (
            Relay(|reply| reply.kind = failure("busy"), |reply| reply.kind = failure("deployment not found")),
            ErrorCode::Untrusted,
        ),
        (Relay(|reply| reply.source.as_mut().unwrap().twin = 78, same), ErrorCode::Untrusted),
        (Relay(|reply| reply.destination.as_mut().unwrap().twin = 43, same), ErrorCode::Untrusted),
        (Relay(|reply| reply.uid = "an earlier request".into(), same), ErrorCode::Untrusted),
        (Relay(|reply| reply.timestamp -= 3600, same), ErrorCode::Unavailable),
        (Relay(same, |reply| (reply.source, reply.signature) = (None, None)), ErrorCode::Unavailable),
        (Relay(|reply| reply.kind = failure("disk is not found"), same), ErrorCode::Conflict),
        (Relay(|reply| reply.kind = Some(Kind::Response(Response {})), same), ErrorCode::Conflict),
    ];
    for (index, (relay, code)) in cases.into_iter().enumerate() {
        assert_eq!(node_with(relay, true).get(1).await.unwrap_err().code, code, "case {index}");
    }
}

#[tokio::test]
async fn nothing_is_sent_to_a_node_without_a_key() {
    let node = node_with(Relay(|_| panic!("it was sent"), |_| {}), false);
    assert!(node.deploy(&vector("k3s_master")).await.unwrap_err().message.contains("encryption key"));
}

#[tokio::test]
async fn a_refusal_is_shown_without_the_token() {
    let node = node_with(Relay(|reply| reply.kind = failure(&format!("bad value {TOKEN}")), |_| {}), true);
    let error = node.deploy(&vector("k3s_master")).await.unwrap_err();
    assert!(error.message.ends_with("bad value [hidden]"), "{error}");
}

/// The history of a network whose only entry is version 0 in that state.
fn history(reply: &mut Envelope, state: &str) {
    let result = json!({"state": state, "message": "contract hash does not match"});
    let changes = json!([{"version": 0, "name": "demonet", "type": "network", "data": {}, "result": result}]);
    reply.kind = Some(Kind::Response(Response {}));
    reply.payload = Some(Payload::Plain(changes.to_string().into_bytes()));
}

#[tokio::test(start_paused = true)]
async fn the_wait_for_an_update_ends_and_is_not_misled_by_the_old_version() {
    let mut update = vector("network_single_node");
    (update.version, update.workloads[0].version) = (1, 1);
    let cases: [(Change, _); 2] = [
        (|reply| history(reply, "ok"), "has not started demonet"),
        (|reply| history(reply, "error"), "contract hash does not match"),
    ];
    for (change, why) in cases {
        let error = node_with(Relay(change, |_| {}), true).wait(&update).await.unwrap_err();
        assert!(error.message.contains(why) && !error.is_transient(), "{error}");
    }
}
