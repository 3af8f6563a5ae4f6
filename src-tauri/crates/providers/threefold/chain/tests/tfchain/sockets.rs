//! Over real WebSockets, in real time.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use keelyard_clouds::threefold::chain::{ChainOptions, Layout};
use keelyard_clouds::threefold::{Options, Simulator};
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_tfchain::socket::dial;
use keelyard_tfchain::{Call, ChainLink, Chains, Done, Identity, KeyType, RpcError, WebSocketLink};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::support::{MNEMONIC, NODE, SUBMIT, create, created, hash, user, write};

fn simulator(layout: Layout) -> Simulator {
    let chain = ChainOptions { layout, block_time: Duration::from_millis(250), ..ChainOptions::default() };
    Simulator::new(Options { chain, ..Options::default() })
}

#[tokio::test]
async fn a_batch_goes_on_past_a_failing_call_with_either_key_and_across_an_upgrade() {
    let simulator = simulator(Layout::First);
    let served = simulator.serve();
    let chain = Chains::default().at(&served.chain_url());
    for key_type in KeyType::ALL {
        let identity = Identity::parse(MNEMONIC, key_type).unwrap();
        let nowhere = Call::CreateContract { node_id: 9999, hash: hash(2), data: "{}".into(), public_ips: 0 };
        let outcomes = write(&chain, &identity, &[create(1), nowhere, create(3)]).await.0.unwrap();
        let refusal = outcomes[1].clone().unwrap_err();
        assert_eq!((&*refusal.name, refusal.error.code), ("NodeNotExists", ErrorCode::Invalid));

        let ids = [created(&outcomes[0]), created(&outcomes[2])];
        let update = Call::UpdateContract { id: ids[0], hash: hash(4), data: "{}".into() };
        let calls = [&[update][..], &ids.map(|id| Call::CancelContract { id })].concat();
        assert_eq!(write(&chain, &identity, &calls).await.0.unwrap(), vec![Ok(Done::Applied); 3]);
        assert_eq!(chain.finalized().await.unwrap().contracts(&ids).await.unwrap(), [None, None]);
        simulator.chain().upgrade(Layout::Second);
        simulator.drop_connections();
    }
}

/// Says nothing more once an extrinsic has gone out.
#[derive(Default)]
struct Cut(WebSocketLink, std::sync::OnceLock<()>);

#[async_trait]
impl ChainLink for Cut {
    async fn call(&self, url: &str, method: &str, params: Value) -> Result<Result<Value, RpcError>> {
        if self.1.get().is_none() {
            let answer = self.0.call(url, method, params).await;
            if method != SUBMIT {
                return answer;
            }
            self.1.set(()).unwrap();
        }
        Err(Error::cancelled())
    }
}

#[tokio::test]
async fn a_lost_reply_is_settled_over_another_connection() {
    let simulator = simulator(Layout::Second);
    let served = simulator.serve();
    let cut = Chains::new(Arc::new(Cut::default())).at(&served.chain_url());
    let (outcomes, tickets) = write(&cut, &user(), &[create(1)]).await;
    assert!(outcomes.is_err() && tickets.len() == 1);

    let block = Chains::default().at(&served.chain_url()).settle(&tickets[0]).await.unwrap();
    let id = block.contract_id(NODE, &hash(1)).await.unwrap().unwrap();
    assert_eq!(simulator.chain().contract(id).unwrap().twin, simulator.twin_id());
}

#[tokio::test]
async fn a_failure_to_connect_does_not_show_the_query() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    for (scheme, reply, code) in [
        ("ws", "HTTP/1.1 401 hunter2\r\ncontent-length: 7\r\n\r\nhunter2", ErrorCode::Unauthorized),
        ("ws", "HTTP/1.1 302 Found\r\nlocation: /?hunter2\r\n\r\n", ErrorCode::Invalid),
        ("ws", "HTTP/1.1 503 Busy\r\n\r\n", ErrorCode::Unavailable),
        ("ws", "", ErrorCode::Unavailable),
        ("wss", "HTTP/1.1 400 No TLS here\r\n\r\n", ErrorCode::Invalid),
    ] {
        let answer = async {
            let (mut stream, _) = listener.accept().await.unwrap();
            assert!(stream.read(&mut [0; 8192]).await.unwrap() > 0);
            stream.write_all(reply.as_bytes()).await.unwrap();
        };
        let url = format!("{scheme}://{address}/?hunter2");
        let error = tokio::join!(dial(&url, "The relay"), answer).0.err().unwrap();
        assert_eq!(error.code, code, "{error}");
        assert!(error.message.contains(&address.to_string()) && !error.to_string().contains("hunter2"));
    }
}
