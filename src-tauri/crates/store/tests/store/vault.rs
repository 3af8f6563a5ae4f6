use keelyard_model::{ErrorCode, Secret};
use keelyard_store::Store;

use crate::{add, passphrase, sql, unlocked};

#[tokio::test]
async fn opens_with_its_passphrase_alone() {
    let folder = tempfile::tempdir().unwrap();
    let record = add(&unlocked(folder.path()).await, "a", "token").await;
    let store = Store::open(folder.path()).await.unwrap();
    for attempt in [None, Some(Secret::new("wrong horse"))] {
        assert_eq!(store.unlock(attempt.as_ref()).await.unwrap_err().code, ErrorCode::VaultLocked);
        assert_eq!(store.secret(record.id(), "kubeconfig").await.unwrap_err().code, ErrorCode::VaultLocked);
    }
    store.unlock(Some(&passphrase())).await.unwrap();
    assert_eq!(store.secret(record.id(), "kubeconfig").await.unwrap().unwrap().expose(), "token");

    store.protect(Some(&Secret::new("another one"))).await.unwrap();
    store.lock_vault();
    assert!(store.unlock(Some(&passphrase())).await.is_err());
    store.unlock(Some(&Secret::new("another one"))).await.unwrap();
    assert_eq!(store.secret(record.id(), "kubeconfig").await.unwrap().unwrap().expose(), "token");
}

#[tokio::test]
async fn ciphertext_moved_to_another_row_does_not_open() {
    let folder = tempfile::tempdir().unwrap();
    let store = unlocked(folder.path()).await;
    let (first, second) = (add(&store, "a", "first").await, add(&store, "b", "second").await);
    sql(
        &folder.path().join("keelyard.db"),
        "UPDATE secrets SET sealed = (SELECT sealed FROM secrets WHERE rowid = 1)",
    )
    .await;
    assert!(store.secret(first.id(), "kubeconfig").await.is_ok());
    assert!(store.secret(second.id(), "kubeconfig").await.unwrap_err().message.contains("tampered"));
}

#[tokio::test]
async fn no_new_key_is_made_beside_existing_secrets() {
    let folder = tempfile::tempdir().unwrap();
    add(&unlocked(folder.path()).await, "a", "token").await;
    let database = folder.path().join("keelyard.db");
    sql(&database, "DELETE FROM vault").await;
    assert!(Store::open(folder.path()).await.unwrap().unlock(Some(&passphrase())).await.is_err());
    assert_eq!(sql(&database, "SELECT count(*) FROM vault").await, Some(0));
}

#[tokio::test]
async fn starting_over_keeps_the_clusters_and_stops_a_process_with_the_old_key() {
    let folder = tempfile::tempdir().unwrap();
    let old = unlocked(folder.path()).await;
    let record = add(&old, "a", "token").await;
    let new = Store::open(folder.path()).await.unwrap();
    let copy = new.start_over(Some(&Secret::new("another one"))).await.unwrap();
    assert_eq!(new.clusters().await.unwrap().len(), 1);
    assert!(new.secret(record.id(), "kubeconfig").await.unwrap().is_none());

    let refused =
        old.change().await.unwrap().save_secret(record.id(), "kubeconfig", &Secret::new("token")).await;
    assert_eq!(refused.unwrap_err().code, ErrorCode::VaultLocked);

    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::copy(copy, elsewhere.path().join("keelyard.db")).unwrap();
    let kept = unlocked(elsewhere.path()).await.secret(record.id(), "kubeconfig").await;
    assert_eq!(kept.unwrap().unwrap().expose(), "token");
    let is_wal = "SELECT journal_mode = 'wal' FROM pragma_journal_mode";
    assert_eq!(sql(&elsewhere.path().join("keelyard.db"), is_wal).await, Some(1));
}
