use keelyard_model::*;

use crate::yard::{Bench, Fault, spec};

#[tokio::test]
async fn removes_only_its_own_and_then_the_record() {
    let bench = Bench::new().await;
    let neighbour = bench.apply(&ClusterSpec { name: "neighbour".into(), ..spec(1) }).await.cluster_id;
    let id = bench.apply(&spec(1)).await.cluster_id;
    let operation = bench.journal.destroy(&id, true).await.unwrap().finish().await.unwrap();
    assert_eq!(operation.state, OperationState::Succeeded);
    assert_eq!(bench.account().things.iter().filter(|(owner, _)| *owner == neighbour).count(), 3);
    assert_eq!(bench.things().len(), 3);
    assert_eq!(bench.store.cluster(&id).await.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn a_kept_volume_stays_on_record() {
    let bench = Bench::new().await;
    let id = bench.apply(&spec(1)).await.cluster_id;
    let operation = bench.journal.destroy(&id, false).await.unwrap().finish().await.unwrap();
    assert_eq!(
        (operation.state, operation.leftovers[0].name.as_str()),
        (OperationState::Succeeded, "volume")
    );
    assert!(bench.store.cluster(&id).await.unwrap().is_forgotten());
}

#[tokio::test]
async fn what_the_provider_still_lists_fails_it_until_a_retry_removes_it() {
    let bench = Bench::new().await;
    let id = bench.apply(&spec(1)).await.cluster_id;
    bench.inject("remove server1", &[Fault::Lie]);
    let failed = bench.journal.destroy(&id, true).await.unwrap().finish().await.unwrap();
    assert_eq!((failed.state, failed.leftovers[0].name.as_str()), (OperationState::Failed, "server1"));
    assert!(!bench.store.cluster(&id).await.unwrap().is_forgotten());
    let retried = bench.journal.retry(&failed.id).await.unwrap().finish().await.unwrap();
    assert_eq!(retried.state, OperationState::Succeeded);
    assert!(bench.things().is_empty());
}

#[tokio::test]
async fn could_not_ask_is_not_gone() {
    let bench = Bench::new().await;
    let id = bench.apply(&spec(1)).await.cluster_id;
    let run = bench.journal.destroy(&id, true).await.unwrap();
    bench.account().unreachable = true;
    let operation = run.finish().await.unwrap();
    assert!(operation.error.unwrap().message.contains("could not confirm"));
    assert!(bench.store.cluster(&id).await.is_ok());
}
