//! Whatever goes wrong between signing and hearing back, a call has its effect at most once.

use std::time::Duration;

use keelyard_clouds::threefold::chain::{Fate, Layout};
use keelyard_model::{Error, ErrorCode};
use keelyard_tfchain::{Call, Submitted, Ticket};
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::support::{Line, NODE, SUBMIT, create, created, hash, user, write};

const MINUTE: Duration = Duration::from_secs(60);

#[tokio::test(start_paused = true)]
async fn an_unanswered_submission_is_followed_and_not_signed_again() {
    let line = Line::new(Layout::First);
    *line.unanswered.lock().unwrap() = Some(SUBMIT);
    let (outcomes, tickets) = write(&line.client(), &user(), &[create(1)]).await;
    assert!(line.simulator.contract(created(&outcomes.unwrap()[0])).is_some());
    let [extrinsic] = line.simulator.extrinsics().try_into().unwrap();
    assert!(extrinsic.mortal);
    assert_eq!(
        Vec::from_iter(tickets.into_iter().map(|it| it.hash)),
        [format!("0x{}", hex::encode(extrinsic.hash))]
    );
}

#[tokio::test(start_paused = true)]
async fn an_unknown_outcome_is_an_error_and_is_not_retried() {
    let line = Line::new(Layout::First);
    *line.unanswered.lock().unwrap() = Some("chain_getBlock");
    let (outcomes, tickets) = write(&line.client(), &user(), &[create(1)]).await;
    assert_eq!((outcomes.unwrap_err().code, tickets.len()), (ErrorCode::TimedOut, 1));
    assert_eq!(line.simulator.contracts().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_the_ticket_settles_whatever_became_of_it() {
    for (fate, away, lands) in [
        (Fate::Delayed(2 * MINUTE), Duration::ZERO, true),
        (Fate::Delayed(2 * MINUTE), 180 * MINUTE, true),
        (Fate::Delayed(5 * MINUTE), Duration::ZERO, false),
        (Fate::Dropped, 180 * MINUTE, false),
    ] {
        let line = Line::new(Layout::First);
        line.simulator.next_extrinsic(fate);
        let prepared = line.client().prepare(&user(), &[create(1)]).await.unwrap();
        let journalled = serde_json::to_string(prepared.ticket()).unwrap();
        timeout(Duration::from_secs(1), prepared.submit()).await.unwrap_err();
        sleep(away).await;

        let block = line.client().settle(&serde_json::from_str(&journalled).unwrap()).await.unwrap();
        assert_eq!(block.contract_id(NODE, &hash(1)).await.unwrap().is_some(), lands);
        sleep(10 * MINUTE).await;
        assert_eq!(line.simulator.contracts().len(), usize::from(lands));
    }
}

#[tokio::test(start_paused = true)]
async fn a_ticket_is_not_settled_on_another_network() {
    let chain = Line::new(Layout::First).client();
    let ticket = chain.prepare(&user(), &[create(1)]).await.unwrap().ticket().clone();
    let foreign = Ticket { genesis: format!("0x{}", "ab".repeat(32)), ..ticket };
    assert_eq!(chain.settle(&foreign).await.err().unwrap().code, ErrorCode::Conflict);
}

#[tokio::test(start_paused = true)]
async fn an_expired_extrinsic_is_signed_again_once() {
    for (drops, contracts) in [(1, 1), (2, 0)] {
        let line = Line::new(Layout::First);
        (0..drops).for_each(|_| line.simulator.next_extrinsic(Fate::Dropped));
        let (outcomes, tickets) = write(&line.client(), &user(), &[create(1)]).await;
        assert_eq!((outcomes.is_ok(), line.simulator.contracts().len()), (contracts == 1, contracts));
        assert!(tickets.len() == 2 && tickets[1].born >= tickets[0].death);
    }
}

#[tokio::test(start_paused = true)]
async fn writes_of_one_process_take_turns() {
    let (line, user) = (Line::new(Layout::First), user());
    let (chain, calls) = (line.client(), [[create(1)], [create(2)], [create(3)]]);
    let ended = futures::future::join_all(calls.iter().map(|calls| write(&chain, &user, calls))).await;
    let tickets: Vec<_> = ended.into_iter().flat_map(|(_, tickets)| tickets).collect();
    assert_eq!(Vec::from_iter(tickets.iter().map(|it| it.nonce)), [0, 1, 2]);
    assert!(tickets[0].born < tickets[1].born && line.simulator.contracts().len() == 3);
}

#[tokio::test(start_paused = true)]
async fn a_nonce_that_another_process_took_is_given_up() {
    let (line, user) = (Line::new(Layout::First), user());
    let chain = line.client();
    let overtaken = chain.prepare(&user, &[create(1)]).await.unwrap();
    write(&line.client(), &user, &[create(2)]).await.0.unwrap();
    let Submitted::Void(error) = overtaken.submit().await.unwrap() else { panic!("it landed") };
    assert!(error.message.contains("Another program"), "{error}");

    line.stale.lock().unwrap().push(("system_accountNextIndex", json!(0)));
    let (outcomes, tickets) = write(&chain, &user, &[create(1)]).await;
    created(&outcomes.unwrap()[0]);
    assert_eq!(Vec::from_iter(tickets.iter().map(|it| it.nonce)), [0, 1]);

    line.stale.lock().unwrap().extend(vec![("system_accountNextIndex", json!(0)); 50]);
    let (outcomes, tickets) = write(&chain, &user, &[create(3)]).await;
    assert!(outcomes.is_err() && tickets.len() < 10 && line.simulator.contracts().len() == 2);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_unrecorded_oversized_or_without_funds() {
    let (line, user) = (Line::new(Layout::First), user());
    let chain = line.client();
    let unrecorded = chain.write(&user, &[create(1)], |_| async { Err(Error::cancelled()) }).await;
    assert_eq!(unrecorded.unwrap_err().code, ErrorCode::Cancelled);
    let long = Call::UpdateContract { id: 1, hash: hash(1), data: "x".repeat(513) };
    assert_eq!(write(&chain, &user, &[long]).await.0.unwrap_err().code, ErrorCode::Invalid);
    assert!(line.asked(SUBMIT).is_empty());

    line.simulator.set_balance(user.account_id().0, 600);
    let (outcomes, tickets) = write(&chain, &user, &[create(1)]).await;
    assert_eq!((outcomes.unwrap_err().code, tickets.len()), (ErrorCode::Quota, 1));
}

#[tokio::test(start_paused = true)]
async fn a_silent_lagging_or_forgetful_server_does_not_make_a_contract_look_gone() {
    let line = Line::new(Layout::First);
    let chain = line.client();
    let early = line.simulator.call("chain_getFinalizedHead", &json!([])).unwrap();
    let id = created(&write(&chain, &user(), &[create(1)]).await.0.unwrap()[0]);
    line.stale.lock().unwrap().push(("chain_getFinalizedHead", early));
    let block = chain.finalized().await.unwrap();
    assert!(block.contract(id).await.unwrap().is_some());

    *line.unanswered.lock().unwrap() = Some("state_getStorage");
    assert_eq!(block.contract(id).await.unwrap_err().code, ErrorCode::TimedOut);
    *line.unanswered.lock().unwrap() = None;
    sleep(60 * MINUTE).await;
    assert_eq!(block.contract(id).await.unwrap_err().code, ErrorCode::Unavailable);
}
