use std::future::ready;

use keelyard_model::Result;
use keelyard_provider_kit::paging::{Page, Place, all_pages, kubernetes_page, kubernetes_query};
use serde_json::json;

use crate::support::{Calls, down, refused};

/// Each page holds the token that led to it, and names the next of `tokens`.
async fn follow(max_pages: usize, tokens: &[&str]) -> (Result<Vec<String>>, u32) {
    let calls = Calls::default();
    let fetch = |place: Place| {
        calls.add();
        ready(Ok(Page { next: tokens[place.number - 1].into(), items: vec![place.token] }))
    };
    (all_pages(max_pages, down, fetch).await, calls.count())
}

#[tokio::test]
async fn every_page_is_read_up_to_the_limit_and_no_further() {
    assert_eq!(follow(3, &["a", "b", ""]).await, (Ok(vec![String::new(), "a".into(), "b".into()]), 3));
    assert_eq!(follow(3, &["a", "b", "c", ""]).await, (Err(down()), 3));
}

#[tokio::test]
async fn a_token_that_comes_again_ends_the_list_at_once() {
    assert_eq!(follow(100, &["a", "a", ""]).await, (Err(down()), 2));
    assert_eq!(follow(100, &["a", "b", "a", ""]).await, (Err(down()), 3));
}

#[tokio::test]
async fn a_failed_page_fails_the_whole_list() {
    let fetch = |place: Place| {
        ready(if place.number == 1 { Ok(Page::numbered(&place, vec![1], false)) } else { Err(refused()) })
    };
    assert_eq!(all_pages(100, down, fetch).await, Err(refused()));
}

#[tokio::test]
async fn numbered_pages_know_how_much_came_before() {
    let fetch = |place: Place| {
        ready(Ok(Page::numbered(&place, vec![(place.number, place.items_before); 2], place.number == 2)))
    };
    assert_eq!(all_pages(100, down, fetch).await.unwrap(), [(1, 0), (1, 0), (2, 2), (2, 2)]);
}

#[test]
fn a_kubernetes_answer_without_items_is_no_empty_list() {
    for answer in [json!({}), json!({"kind": "Status", "metadata": {}}), json!({"items": "none"}), json!([])]
    {
        assert!(kubernetes_page(answer).is_none());
    }
    let page = kubernetes_page(json!({"items": null, "metadata": {"continue": "more"}})).unwrap();
    assert_eq!((page.items.len(), &*page.next), (0, "more"));
}

#[test]
fn a_kubernetes_query_escapes_its_values_and_leaves_out_empty_ones() {
    let query = |token: &str, selector| {
        let place = Place { number: 1, token: token.into(), items_before: 0 };
        kubernetes_query(&place, 5, ("labelSelector", selector))
    };
    assert_eq!(query("", ""), "limit=5");
    assert_eq!(query("x&y", "a=b"), "limit=5&labelSelector=a%3Db&continue=x%26y");
}
