use http::Method;
use keelyard_model::Secret;
use keelyard_provider_kit::rest;
use keelyard_provider_kit::retry::{Failure, Retries};
use serde_json::{Value, json};
use tokio::time::Instant;

#[tokio::test(start_paused = true)]
async fn each_kind_of_failure_has_its_bound_and_pauses_double() {
    for (failure, bound, seconds) in
        [(Failure::TurnedAway, 5, 31..=39), (Failure::Harmless, 2, 3..=4), (Failure::Final, 0, 0..=0)]
    {
        let (mut retries, mut repeats, began) = (Retries::default(), 0, Instant::now());
        while retries.allow(failure).await {
            repeats += 1;
        }
        assert_eq!(repeats, bound, "{failure:?}");
        assert!(seconds.contains(&began.elapsed().as_secs()), "{failure:?}");
    }
}

#[test]
fn a_request_hides_its_token_and_has_a_body_only_if_given_one() {
    let request = |body| {
        let bearer = rest::bearer(&Secret::new("hunter2")).unwrap();
        rest::request(&Method::POST, "http://127.0.0.1/things", bearer, &body).unwrap()
    };
    let (bare, full) = (request(Value::Null), request(json!({"a": 1})));
    assert_eq!(bare.headers()["authorization"], "Bearer hunter2");
    assert!(!format!("{bare:?}").contains("hunter2"));
    assert!(bare.body().is_empty() && !bare.headers().contains_key("content-type"));
    assert_eq!(full.headers()["content-type"], "application/json");
    assert_eq!(full.body(), br#"{"a":1}"#);
    assert!(rest::bearer(&Secret::new("two\nlines")).is_none());
}

#[test]
fn a_page_of_html_is_no_reply() {
    assert_eq!((rest::reply(b""), rest::reply(b"<html>")), (Some(Value::Null), None));
}
