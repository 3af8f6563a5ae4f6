use keelyard_model::*;
use keelyard_testbed::assert_no_secret_in;
use serde_json::Value;

use crate::yard::{Bench, Fault, spec};

const FIRST: &str = "FirstTokenOfDemo";
const SECOND: &str = "SecondTokenOfDemo";

fn with_token(servers: u64, token: impl Into<Value>) -> ClusterSpec {
    let mut spec = spec(servers);
    spec.settings.insert("token".into(), token.into());
    spec
}

async fn unlocked() -> Bench {
    let bench = Bench::new().await;
    bench.store.unlock(Some(&Secret::new("a passphrase for tests"))).await.unwrap();
    bench
}

fn token_seen(bench: &Bench) -> Option<String> {
    bench.account().token_seen.take()
}

#[tokio::test]
async fn a_secret_setting_reaches_the_provider_through_the_vault_alone() {
    let bench = unlocked().await;
    let refusal = bench.journal.plan_apply(&with_token(1, 123_456), None).await.unwrap_err();
    assert_eq!(refusal.field.as_deref(), Some("settings.token"));
    bench.journal.plan_apply(&with_token(1, FIRST), None).await.unwrap();
    assert_eq!(token_seen(&bench).as_deref(), Some(FIRST));
    assert!(bench.store.clusters().await.unwrap().is_empty());

    bench.inject("make server1", &[Fault::Hang]);
    let run = bench.start(&with_token(1, FIRST)).await;
    let interrupted = run.id().clone();
    tokio::select! {
        _ = run.finish() => panic!("finished with a step hanging"),
        () = bench.called("make server1") => {}
    }
    let resumed = bench.apply(&with_token(1, FIRST)).await;
    assert_eq!((resumed.id, resumed.state, resumed.spec), (interrupted, OperationState::Succeeded, spec(1)));
    assert!(bench.journal.apply(&with_token(1, FIRST), None, false).await.unwrap().is_none());

    let changed = with_token(2, SECOND);
    let planning = bench.journal.plan_apply(&changed, None).await.err();
    for refusal in [planning, bench.journal.apply(&changed, None, true).await.err()].map(Option::unwrap) {
        assert_eq!((refusal.code, refusal.field.as_deref()), (ErrorCode::Conflict, Some("settings.token")));
        assert!(!refusal.to_string().contains("TokenOfDemo"), "{refusal}");
    }
    assert_eq!(bench.store.cluster_named("demo").await.unwrap().unwrap().spec, Some(spec(1)));

    for without in [spec(2), with_token(3, "")] {
        assert_eq!(bench.apply(&without).await.state, OperationState::Succeeded);
        assert_eq!(token_seen(&bench).as_deref(), Some(FIRST));
    }
    assert_no_secret_in(bench.folder.path(), &[FIRST, SECOND]);
}

#[tokio::test]
async fn another_value_is_taken_only_while_nothing_is_made() {
    let bench = unlocked().await;
    bench.inject("make network", &[Fault::Refuse(ErrorCode::Quota)]);
    let failed = bench.apply(&with_token(1, FIRST)).await;
    assert!(failed.state == OperationState::Failed && bench.things().is_empty());

    bench.account().unreachable = true;
    assert!(bench.journal.apply(&with_token(1, SECOND), None, true).await.is_err(), "it could not ask");
    bench.account().unreachable = false;
    bench.journal.plan_apply(&spec(1), None).await.unwrap();
    assert_eq!(token_seen(&bench).as_deref(), Some(FIRST));

    let again = bench.apply(&with_token(1, SECOND)).await;
    assert!(again.id != failed.id && again.state == OperationState::Succeeded);
    assert_eq!(token_seen(&bench).as_deref(), Some(SECOND));
}
