use std::collections::BTreeMap;

use keelyard_model::*;
use keelyard_store::ClusterRecord;

use crate::{add, sql, unlocked};

#[tokio::test]
async fn a_failed_change_leaves_no_row_and_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    add(&store, "taken", "token").await;
    let before = store.revisions().await.unwrap();

    let mut change = store.change().await.unwrap();
    let fresh = ClusterRecord::new(ClusterDetails::named("fresh"));
    change.save_cluster(&fresh).await.unwrap();
    change.save_secret(fresh.id(), "kubeconfig", &Secret::new("token")).await.unwrap();
    let refusal = change.save_cluster(&ClusterRecord::new(ClusterDetails::named("taken"))).await.unwrap_err();
    assert_eq!((refusal.code, refusal.field.as_deref()), (ErrorCode::Conflict, Some("name")));
    drop(change);

    assert_eq!(store.clusters().await.unwrap().len(), 1);
    assert_eq!(sql(&folder.path().join("keelyard.db"), "SELECT count(*) FROM secrets").await, Some(1));
    assert_eq!(store.revisions().await.unwrap(), before);
}

#[tokio::test]
async fn text_stays_text_and_newest_comes_first() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let mut records = Vec::new();
    for name in ["'); DROP TABLE clusters; --", "null", "007", "\"船\""] {
        records.insert(0, add(&store, name, "token").await);
    }
    assert_eq!(store.clusters().await.unwrap(), records);
}

#[tokio::test]
async fn a_sign_in_goes_with_its_last_user() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let users = [add(&store, "a", "token").await, add(&store, "b", "token").await];
    let mut change = store.change().await.unwrap();
    change.save_sign_in("shared", &Secret::new("issued"), None).await.unwrap();
    change.save_sign_in("unused", &Secret::new("issued"), None).await.unwrap();
    change.commit().await.unwrap();
    assert!(store.sign_in("unused").await.unwrap().is_none());
    for user in users {
        assert_eq!(store.sign_in("shared").await.unwrap().unwrap().expose(), "issued");
        let mut change = store.change().await.unwrap();
        change.delete_cluster(user.id()).await.unwrap();
        change.commit().await.unwrap();
    }
    let left = "SELECT (SELECT count(*) FROM sign_ins) + (SELECT count(*) FROM secrets)";
    assert_eq!(sql(&folder.path().join("keelyard.db"), left).await, Some(0));
}

#[tokio::test]
async fn an_account_in_use_cannot_be_removed() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let account = Account {
        id: AccountId::random(),
        name: "work".into(),
        provider: "cloud".into(),
        created_at: Timestamp::now(),
    };
    let mut user = ClusterRecord {
        account: Some(account.id.clone()),
        ..ClusterRecord::new(ClusterDetails::named("billed"))
    };
    user.cluster.forgotten_at = Some(Timestamp::now());
    let mut change = store.change().await.unwrap();
    change
        .save_account(&account, Some(&BTreeMap::from([("token".into(), Secret::new("t0ken"))])))
        .await
        .unwrap();
    change.save_cluster(&user).await.unwrap();
    assert!(change.delete_account(&account.id).await.unwrap_err().message.contains("billed"));
    change.commit().await.unwrap();
    assert_eq!(store.account_fields(&account.id).await.unwrap().unwrap()["token"].expose(), "t0ken");
    assert_eq!(store.accounts().await.unwrap(), [account]);
}

#[tokio::test]
async fn an_unclaimed_sign_in_is_kept_only_for_its_time() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let mut change = store.change().await.unwrap();
    for (credential, until) in [("past", "2001-01-01T00:00:00Z"), ("future", "2100-01-01T00:00:00Z")] {
        change.save_sign_in(credential, &Secret::new("rotated"), until.parse().ok()).await.unwrap();
    }
    change.commit().await.unwrap();
    assert!(
        store.sign_in("past").await.unwrap().is_none() && store.sign_in("future").await.unwrap().is_some()
    );
}

#[tokio::test]
async fn waiting_writers_leave_a_connection_for_the_one_that_is_writing() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let change = store.change().await.unwrap();
    let write =
        |store: keelyard_store::Store| tokio::spawn(async move { store.change().await?.commit().await });
    let waiting: Vec<_> = (0..8).map(|_| write(store.clone())).collect();
    for _ in 0..20 {
        store.clusters().await.unwrap();
    }
    change.commit().await.unwrap();
    for writer in waiting {
        writer.await.unwrap().unwrap();
    }
}
