use keelyard_model::*;
use keelyard_store::ClusterRecord;

use crate::yard::{Bench, Fault, spec};

#[tokio::test]
async fn creates_in_order_within_the_bound_and_then_has_nothing_to_do() {
    let bench = Bench::new().await;
    let operation = bench.apply(&spec(4)).await;
    assert_eq!((operation.state, operation.kind), (OperationState::Succeeded, OperationKind::Create));
    assert_eq!(bench.things(), ["network", "server1", "server2", "server3", "server4", "volume"]);
    assert_eq!(bench.account().calls[0], "make network");
    assert!(bench.account().most_at_once <= 2);
    assert!(bench.journal.apply(&spec(4), None, false).await.unwrap().is_none());
    assert_eq!(bench.journal.operations().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_slow_step_does_not_hold_up_independent_ones() {
    let bench = Bench::new().await;
    bench.inject("make volume", &[Fault::Hang]);
    let run = bench.start(&spec(3)).await;
    tokio::select! {
        _ = run.finish() => panic!("finished with a step hanging"),
        () = bench.called("make server3") => assert_eq!(bench.account().most_at_once, 2),
    }
}

#[tokio::test]
async fn only_transient_errors_are_retried_and_only_so_often() {
    use ErrorCode::*;
    for (code, calls) in [(Unavailable, 3), (TimedOut, 3), (Quota, 1), (Invalid, 1), (Unauthorized, 1)] {
        let bench = Bench::new().await;
        bench.inject("make network", &[Fault::Refuse(code); 9]);
        let operation = bench.apply(&spec(1)).await;
        assert_eq!((operation.state, operation.error.unwrap().code), (OperationState::Failed, code));
        assert_eq!(bench.account().calls, vec!["make network"; calls]);
    }
}

#[tokio::test]
async fn removing_needs_leave_and_cannot_be_rolled_back() {
    let bench = Bench::new().await;
    bench.apply(&spec(2)).await;
    let refusal = bench.journal.apply(&spec(1), None, false).await.err().unwrap();
    assert!(refusal.message.contains("server2"), "{refusal}");
    assert_eq!(bench.store.cluster_named("demo").await.unwrap().unwrap().spec, Some(spec(2)));

    bench.inject("remove server2", &[Fault::Refuse(ErrorCode::Invalid)]);
    let operation = bench.apply(&spec(1)).await;
    assert!(operation.can_retry && !operation.can_roll_back);
    assert!(bench.journal.roll_back(&operation.id).await.is_err());
    assert!(bench.journal.apply(&spec(1), None, false).await.is_err(), "resuming needs leave too");
}

#[tokio::test]
async fn a_connected_cluster_is_not_adopted_by_its_name() {
    let bench = Bench::new().await;
    let connected = ClusterRecord::new(ClusterDetails::named("demo"));
    let mut change = bench.store.change().await.unwrap();
    change.save_cluster(&connected).await.unwrap();
    change.commit().await.unwrap();
    assert_eq!(bench.journal.apply(&spec(1), None, true).await.err().unwrap().code, ErrorCode::Conflict);
    assert_eq!(bench.journal.destroy(connected.id(), true).await.err().unwrap().code, ErrorCode::Conflict);
    assert!(bench.account().calls.is_empty());
}

#[tokio::test]
async fn a_step_waits_for_agreement_from_any_process() {
    let bench = Bench::new().await;
    bench.inject("make network", &[Fault::Ask]);
    let run = bench.start(&spec(1)).await;
    let (id, other) = (run.id().clone(), bench.other_journal().await);
    let agree = async {
        while other.operation(&id).await.unwrap().steps[0].run.state != StepState::Waiting {
            tokio::task::yield_now().await;
        }
        assert!(bench.things().is_empty());
        other.agree(&id, "make network").await.unwrap();
    };
    let (operation, ()) = tokio::join!(run.finish(), agree);
    assert_eq!(operation.unwrap().state, OperationState::Succeeded);
}

#[tokio::test]
async fn spec_labels_follow_the_spec() {
    let bench = Bench::new().await;
    let labelled = |key: &str| ClusterSpec { labels: [(key.into(), "1".into())].into(), ..spec(1) };
    bench.apply(&labelled("old")).await;
    assert!(bench.journal.apply(&labelled("new"), None, false).await.unwrap().is_none());
    let record = bench.store.cluster_named("demo").await.unwrap().unwrap();
    assert_eq!(record.cluster.details.labels, labelled("new").labels);
}
