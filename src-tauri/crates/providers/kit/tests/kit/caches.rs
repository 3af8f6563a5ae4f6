use std::sync::Arc;
use std::time::Duration;

use keelyard_model::Result;
use keelyard_provider_kit::cache::{Cache, Cached};
use tokio::time::{Instant, sleep};

use crate::support::{Calls, down};

async fn slowly(answer: impl FnOnce() -> Result<u32>) -> Result<u32> {
    sleep(Duration::from_secs(10)).await;
    answer()
}

#[tokio::test(start_paused = true)]
async fn an_answer_is_kept_for_its_key_until_it_is_old_or_forgotten() {
    let (cache, calls) = (Cache::default(), Calls::default());
    let get = async |key: &str| *cache.of(key).get(async { Ok(calls.add()) }).await.unwrap();
    assert_eq!([get("a").await, get("b").await, get("a").await], [1, 2, 1]);
    cache.of("a").forget().await;
    assert_eq!([get("a").await, get("b").await], [3, 2]);
    sleep(Duration::from_secs(120)).await;
    assert_eq!(get("b").await, 4);
}

#[tokio::test(start_paused = true)]
async fn those_who_ask_together_share_one_fetch() {
    let (cached, calls) = (Cached::default(), Calls::default());
    let get = || cached.get(slowly(|| Ok(calls.add())));
    assert_eq!(tokio::try_join!(get(), get(), get()), Ok((Arc::new(1), Arc::new(1), Arc::new(1))));
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_not_kept_and_builds_no_queue() {
    let (cached, began) = (Cached::default(), Instant::now());
    let fail = || cached.get(slowly(|| Err(down())));
    let (first, _, _, last) = tokio::join!(fail(), fail(), fail(), cached.get(slowly(|| Ok(7))));
    assert_eq!((first, last, began.elapsed().as_secs()), (Err(down()), Ok(Arc::new(7)), 20));
    assert_eq!(fail().await, Ok(Arc::new(7)));
}
