use keelyard_model::*;

use crate::yard::{Bench, Fault, spec};

const STEPS: [&str; 4] = ["make network", "make volume", "make server1", "make server2"];

/// Drops the run while `step` has done its work but not reported, as a killed process would.
async fn crash_at(bench: &Bench, step: &str) -> OperationId {
    bench.inject(step, &[Fault::Hang]);
    let run = bench.start(&spec(2)).await;
    let id = run.id().clone();
    tokio::select! {
        _ = run.finish() => panic!("finished with a step hanging"),
        () = bench.called(step) => id,
    }
}

#[tokio::test]
async fn a_crash_at_any_step_is_resumed_by_the_next_apply() {
    for step in STEPS {
        let bench = Bench::new().await;
        let id = crash_at(&bench, step).await;
        let other = bench.other_journal().await;
        assert_eq!(other.operation(&id).await.unwrap().state, OperationState::Interrupted);
        let resumed = other.apply(&spec(2), None, false).await.unwrap().unwrap().finish().await.unwrap();
        assert_eq!((resumed.id, resumed.state), (id, OperationState::Succeeded));
        assert_eq!(bench.things(), ["network", "server1", "server2", "volume"]);
        assert_eq!(bench.calls("make network"), if step == "make network" { 2 } else { 1 });
    }
}

#[tokio::test]
async fn a_crash_at_any_step_rolls_back_to_nothing() {
    for step in STEPS {
        let bench = Bench::new().await;
        let id = crash_at(&bench, step).await;
        let operation = bench.journal.roll_back(&id).await.unwrap().finish().await.unwrap();
        assert_eq!(operation.state, OperationState::RolledBack);
        assert_eq!(bench.account().calls.last().unwrap(), "undo network");
        assert!(bench.things().is_empty() && bench.store.clusters().await.unwrap().is_empty());
    }
}

#[tokio::test]
async fn rolling_back_a_change_undoes_only_that_change() {
    let bench = Bench::new().await;
    bench.apply(&spec(1)).await;
    bench.inject("make server3", &[Fault::Refuse(ErrorCode::Quota)]);
    let failed = bench.apply(&spec(3)).await;
    bench.journal.roll_back(&failed.id).await.unwrap().finish().await.unwrap();
    assert_eq!(bench.things(), ["network", "server1", "volume"]);
    assert_eq!(bench.store.cluster_named("demo").await.unwrap().unwrap().spec, Some(spec(1)));
}

#[tokio::test]
async fn a_failed_undo_keeps_the_cluster_and_lists_what_is_left() {
    let bench = Bench::new().await;
    let id = crash_at(&bench, "make network").await;
    bench.inject("undo network", &[Fault::Refuse(ErrorCode::Unauthorized)]);
    let operation = bench.journal.roll_back(&id).await.unwrap().finish().await.unwrap();
    assert_eq!(
        (operation.state, operation.steps[0].run.state),
        (OperationState::Failed, StepState::UndoFailed)
    );
    assert_eq!(operation.leftovers[0].name, "network");
    assert!(operation.can_roll_back && bench.store.cluster_named("demo").await.unwrap().is_some());
}

#[tokio::test]
async fn an_edited_spec_takes_the_failed_operations_place() {
    let bench = Bench::new().await;
    bench.inject("make server2", &[Fault::Refuse(ErrorCode::Quota)]);
    let failed = bench.apply(&spec(2)).await;
    bench.account().things.retain(|(_, name)| name != "volume");
    let edited = bench.apply(&spec(1)).await;
    assert_eq!((edited.kind, edited.state), (OperationKind::Create, OperationState::Succeeded));
    assert_eq!(edited.cluster_id, failed.cluster_id);
    assert_eq!(bench.journal.operation(&failed.id).await.unwrap().state, OperationState::Superseded);
    assert!(bench.journal.roll_back(&failed.id).await.is_err(), "it would now undo a working cluster");
}

#[tokio::test]
async fn one_process_holds_a_cluster_and_another_can_cancel() {
    let bench = Bench::new().await;
    bench.inject("make network", &[Fault::Hang]);
    let run = bench.start(&spec(1)).await;
    let (id, other) = (run.id().clone(), bench.other_journal().await);
    let interfere = async {
        bench.called("make network").await;
        let running = other.operation(&id).await.unwrap();
        assert_eq!(running.state, OperationState::Running);
        assert_eq!(other.destroy(&running.cluster_id, true).await.err().unwrap().code, ErrorCode::Conflict);
        other.cancel(&id).await.unwrap();
    };
    let (cancelled, ()) = tokio::join!(run.finish(), interfere);
    assert_eq!(cancelled.unwrap().state, OperationState::Cancelled);
    assert_eq!(other.retry(&id).await.unwrap().finish().await.unwrap().state, OperationState::Succeeded);
}
