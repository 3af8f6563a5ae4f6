use std::future::ready;
use std::time::Duration;

use keelyard_model::{ErrorCode, Result};
use keelyard_provider_kit::wait::{Look, look_until, poll, until};
use tokio::time::{Instant, sleep};

use crate::support::{Calls, down, refused};

const MINUTE: Duration = Duration::from_secs(60);
const INTERVAL: Duration = Duration::from_secs(5);

/// `answer` gets the look's number. Also gives the number of looks.
async fn polled(answer: impl Fn(u32) -> Result<Look<()>>) -> (Result<()>, u32) {
    let calls = Calls::default();
    (poll(MINUTE, INTERVAL, || ready(answer(calls.add()))).await, calls.count())
}

fn busy() -> Result<Look<()>> {
    Ok(Look::NotYet("It is busy.".into()))
}

#[tokio::test(start_paused = true)]
async fn a_poll_gives_up_with_an_error_that_is_not_retried() {
    let began = Instant::now();
    let error = polled(|_| busy()).await.0.unwrap_err();
    assert!(error.message.starts_with("It is busy.") && !error.is_transient(), "{error}");
    assert!((MINUTE..=MINUTE + INTERVAL).contains(&began.elapsed()));
}

#[tokio::test(start_paused = true)]
async fn a_poll_passes_over_five_failures_in_a_row_but_no_refusal() {
    assert_eq!(polled(|_| Err(down())).await, (Err(down()), 6));
    assert_eq!(polled(|_| Err(refused())).await, (Err(refused()), 1));
    let flaky = |number| match number {
        6 => busy(),
        12 => Ok(Look::Done(())),
        _ => Err(down()),
    };
    assert_eq!(polled(flaky).await, (Ok(()), 12));
}

#[tokio::test(start_paused = true)]
async fn silence_is_waited_out_and_then_becomes_a_conflict() {
    let began = Instant::now();
    let error = until(MINUTE, || ready(Err::<(), _>(down()))).await.unwrap_err();
    assert_eq!((error.code, error.message), (ErrorCode::Conflict, down().message));
    assert!((MINUTE..MINUTE + INTERVAL).contains(&began.elapsed()));
    assert_eq!(until(MINUTE, || ready(Err::<(), _>(refused()))).await, Err(refused()));
}

#[tokio::test(start_paused = true)]
async fn a_computer_that_slept_has_not_used_up_its_patience() {
    let calls = Calls::default();
    let look = || async {
        let number = calls.add();
        sleep(if number == 1 { MINUTE * 600 } else { Duration::ZERO }).await;
        if number < 5 { Err(down()) } else { Ok(()) }
    };
    assert_eq!(until(MINUTE, look).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn looking_ends_early_or_after_the_last_pause_and_hides_no_failure() {
    for (wanted, last_seen, seconds) in [(1, 1, 0), (2, 2, 1), (99, 3, 11)] {
        let (calls, began) = (Calls::default(), Instant::now());
        let seen = look_until(&[1, 10], || ready(Ok(calls.add())), |seen| *seen == wanted).await;
        assert_eq!((seen, began.elapsed().as_secs()), (Ok(last_seen), seconds));
    }
    assert_eq!(look_until(&[1], || ready(Err::<(), _>(down())), |()| true).await, Err(down()));
}
