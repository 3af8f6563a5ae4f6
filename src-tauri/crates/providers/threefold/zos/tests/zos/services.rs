use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use http::{Request, Response};
use keelyard_model::{ErrorCode, Result};
use keelyard_provider_kit::Transport;
use keelyard_zos::{GridProxy, Kyc, NodeFilter, check_flist, kyc_status};
use serde_json::{Value, json};

const URL: &str = "http://127.0.0.1:1";

/// Gives its replies in order. The text of a redirect is its target.
struct Canned {
    replies: Mutex<VecDeque<(u16, String)>>,
    asked: Mutex<Vec<String>>,
}

fn canned<const N: usize>(replies: [(u16, &str); N]) -> Arc<Canned> {
    let replies = Mutex::new(replies.map(|(status, body)| (status, body.to_owned())).into());
    Arc::new(Canned { replies, asked: Mutex::default() })
}

#[async_trait]
impl Transport for Canned {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        self.asked.lock().unwrap().push(format!(
            "{} {}",
            request.method(),
            request.uri().path_and_query().unwrap()
        ));
        let (status, body) = self.replies.lock().unwrap().pop_front().unwrap();
        let reply = Response::builder().status(status);
        let reply = if status == 302 { reply.header("location", &body) } else { reply };
        Ok(reply.body(body.into_bytes()).unwrap())
    }
}

#[tokio::test]
async fn a_search_sends_its_filters_as_text_and_reads_every_page() {
    let page = |ids: std::ops::Range<u32>| {
        let node =
            |id| json!({"nodeId": id, "twinId": 1, "features": null, "city": "A\nB", "dedicated": true});
        Value::from_iter(ids.map(node)).to_string()
    };
    let transport = canned([(200, &page(1..51)), (200, &page(50..60))]);
    let filter = NodeFilter {
        available_for: Some(42),
        cores: 2,
        memory: 3,
        disk: 4,
        free_ips: 1,
        has_ipv6: true,
        access_node: true,
        country: Some("A&status=down".into()),
        farm_id: Some(7),
        farm_name: None,
    };
    let nodes = GridProxy::new(transport.clone(), URL).nodes(&filter, 500).await.unwrap();
    assert_eq!((nodes.len(), &*nodes[0].city), (59, "A B"));
    assert!(nodes[0].is_available_for(42), "an empty node is only rentable");
    let query = "GET /nodes?status=up&healthy=true&features=zmachine&features=network&available_for=42&total_cru=2\
        &free_mru=3&free_sru=4&free_ips=1&has_ipv6=true&ipv4=true&country=A%26status%3Ddown&farm_ids=7&size=50";
    assert_eq!(*transport.asked.lock().unwrap(), [format!("{query}&page=1"), format!("{query}&page=2")]);
}

#[tokio::test]
async fn a_proxy_that_fails_is_never_an_empty_list() {
    for (reply, code) in [
        ((503, ""), ErrorCode::Unavailable),
        ((404, "[]"), ErrorCode::Invalid),
        ((200, "<html>"), ErrorCode::Invalid),
        ((200, "{}"), ErrorCode::Invalid),
    ] {
        assert_eq!(GridProxy::new(canned([reply]), URL).contracts(42).await.unwrap_err().code, code);
    }
}

#[tokio::test]
async fn kyc_is_read_as_a_node_reads_it() {
    let status = async |reply| kyc_status(&*canned([reply]), URL, 42).await.map_err(|error| error.code);
    assert_eq!(status((200, r#"{"Result":{"Status":"VERIFIED"}}"#)).await, Ok(Kyc::Verified));
    assert_eq!(
        status((200, r#"{"result":{"status":"REJECTED"}}"#)).await,
        Ok(Kyc::NotVerified("rejected".into()))
    );
    assert_eq!(status((404, "")).await, Ok(Kyc::NotVerified("not started".into())));
    assert_eq!(status((503, r#"{"result":{"status":"VERIFIED"}}"#)).await, Err(ErrorCode::Unavailable));
}

#[tokio::test]
async fn an_flist_must_be_there_with_its_checksum() {
    let (flist, sum) = (format!("{URL}/k3s.flist"), "f25c9e75e8df3b4fab3ee4de25fa5e17");
    let moved = canned([(302, "/new.flist"), (200, ""), (200, &format!("{sum}\n"))]);
    check_flist(&*moved, &flist, Some(&sum.to_uppercase())).await.unwrap();
    assert_eq!(*moved.asked.lock().unwrap(), ["HEAD /k3s.flist", "HEAD /new.flist", "GET /k3s.flist.md5"]);
    for (hub, why) in [
        (canned([(404, "")]), "no flist"),
        (canned([(200, ""), (200, &"0".repeat(32))]), "another checksum"),
        (canned([(200, ""), (200, "<html>")]), "no checksum"),
        (canned([(302, "http://127.0.0.1:2/k3s.flist")]), "HTTP 302"),
        (canned([(302, "/k3s.flist"); 4]), "HTTP 302"),
    ] {
        let error = check_flist(&*hub, &flist, Some(sum)).await.unwrap_err();
        assert!(error.message.contains(why), "{error}");
    }
}
