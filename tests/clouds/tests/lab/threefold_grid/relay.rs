use std::time::Duration;

use futures::{SinkExt, StreamExt};
use keelyard_clouds::threefold::node::{ACCESS, DOWN, SECOND_ACCESS};
use keelyard_clouds::threefold::rmb::{Address, Empty, Envelope, Kind};
use keelyard_clouds::threefold::{RelayFailure, Spoil};
use prost::Message as _;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, client_async};

use super::user::{TWIN, User, VERSION, error_of, token};

type Change = fn(&mut Envelope);

#[tokio::test(start_paused = true)]
async fn the_relay_refuses_and_nodes_ignore_what_is_wrong() {
    let user = User::new();
    assert!(matches!(user.grid.connect(&token(43)), Err(RelayFailure::Refused(_))));
    let refused: [(u32, Change, &str); 4] = [
        (ACCESS, |it| it.source = Some(Address { twin: TWIN, connection: None }), "message wrong source"),
        (
            ACCESS,
            |it| it.destination = Some(Address { twin: 11, connection: None }),
            "unknown twin destination",
        ),
        (
            ACCESS,
            |it| it.destination = Some(Address { twin: 1, connection: None }),
            "relay info is not set for this twin",
        ),
        (DOWN, |it| it.tags = Some("fail-fast".to_owned()), "destination offline"),
    ];
    for (node, change, message) in refused {
        let reply = user.send(user.request(node, VERSION, change)).await.unwrap();
        assert_eq!((error_of(&reply), &reply.source, &reply.signature), (Some(message), &None, &None));
    }
    let mut tampered = user.request(ACCESS, VERSION, |_| ());
    tampered.expiration += 1;
    let ignored: [Change; 2] = [|it| it.schema = None, |it| it.timestamp -= it.expiration];
    for request in ignored.map(|change| user.request(ACCESS, VERSION, change)).into_iter().chain([tampered]) {
        assert_eq!(user.send(request).await, Err(RelayFailure::TimedOut));
    }
}

#[tokio::test(start_paused = true)]
async fn a_queued_request_reaches_a_node_that_returns_before_it_expires() {
    let user = User::new();
    for (away, arrived) in [(700, 0), (30, 1)] {
        user.grid.set_online(ACCESS, false);
        assert_eq!(user.send(user.request(ACCESS, VERSION, |_| ())).await, Err(RelayFailure::TimedOut));
        tokio::time::sleep(Duration::from_secs(away)).await;
        user.grid.set_online(ACCESS, true);
        assert_eq!(user.grid.calls().len(), arrived);
    }
}

#[tokio::test(start_paused = true)]
async fn replies_are_spoiled_as_asked_and_follow_the_twin_on_the_chain() {
    let user = User::new();
    let ask = || user.send(user.request(ACCESS, VERSION, |_| ()));
    for spoil in [Spoil::Forged, Spoil::WrongSource, Spoil::Lost, Spoil::Error("busy".to_owned())] {
        user.grid.spoil_reply(VERSION, spoil);
    }
    assert!(!user.is_from(ACCESS, &ask().await.unwrap()));
    assert!(user.is_from(SECOND_ACCESS, &ask().await.unwrap()));
    assert_eq!(ask().await, Err(RelayFailure::TimedOut));
    assert_eq!(error_of(&ask().await.unwrap()), Some("busy"));
    assert!(user.decrypt(ACCESS, &ask().await.unwrap()).unwrap()["zos"].is_string());
    user.grid.make_pk_stale();
    assert_eq!(user.decrypt(ACCESS, &ask().await.unwrap()), None);
    user.grid.make_relay_stale();
    assert_eq!(ask().await, Err(RelayFailure::TimedOut));
}

async fn dial(url: &str) -> Result<WebSocketStream<TcpStream>, Box<Error>> {
    let stream = TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap();
    Ok(client_async(url, stream).await?.0)
}

async fn next(socket: &mut WebSocketStream<TcpStream>) -> Option<Message> {
    let message = tokio::time::timeout(Duration::from_secs(60), socket.next()).await.unwrap();
    message?.ok().filter(|message| !message.is_close())
}

#[tokio::test]
async fn the_relay_and_the_chain_speak_websocket() {
    let user = User::new();
    let served = user.grid.serve();
    let url = |twin| format!("{}/?{}", served.relay_url(), token(twin));
    let refusal = *dial(&url(7)).await.err().unwrap();
    assert!(matches!(&refusal, Error::Http(response) if response.status() == 401), "{refusal}");

    let mut first = dial(&url(TWIN)).await.unwrap();
    first.send(Message::Ping("there?".into())).await.unwrap();
    assert_eq!(next(&mut first).await, Some(Message::Pong("there?".into())));
    let ping = user.request(ACCESS, "", |it| (it.kind, it.destination) = (Some(Kind::Ping(Empty {})), None));
    for (request, kind) in
        [(ping, Kind::Pong(Empty {})), (user.request(ACCESS, VERSION, |_| ()), Kind::Response(Empty {}))]
    {
        first.send(Message::binary(request.encode_to_vec())).await.unwrap();
        let reply = Envelope::decode(next(&mut first).await.unwrap().into_data()).unwrap();
        assert_eq!((reply.uid, reply.kind), (request.uid, Some(kind)));
    }
    assert_eq!(user.grid.envelopes().len(), 4);

    for fatal in [Message::text("hello"), Message::binary(vec![0xff])] {
        let mut second = dial(&url(TWIN)).await.unwrap();
        assert_eq!(next(&mut first).await, None);
        second.send(fatal).await.unwrap();
        assert_eq!(next(&mut second).await, None);
    }

    let mut chain = dial(&served.chain_url()).await.unwrap();
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "chain_getBlockHash", "params": [0]});
    chain.send(Message::text(call.to_string())).await.unwrap();
    let reply: Value = serde_json::from_slice(&next(&mut chain).await.unwrap().into_data()).unwrap();
    assert_eq!(reply["result"], format!("0x{}", hex::encode(user.grid.chain().genesis_hash())));
    user.grid.drop_connections();
    assert_eq!(next(&mut chain).await, None);
}
