use std::fs;
use std::time::Duration;

use keelyard_store::Store;

use crate::{add, sql, unlocked};

#[tokio::test]
async fn many_first_starts_at_once_make_one_database_and_one_key() {
    let folder = tempfile::tempdir().unwrap();
    let start = |name: &'static str| async { add(&unlocked(folder.path()).await, name, name).await };
    let (a, b, c) = tokio::join!(start("a"), start("b"), start("c"));
    let store = unlocked(folder.path()).await;
    for record in [a, b, c] {
        assert_eq!(store.secret(record.id(), "kubeconfig").await.unwrap().unwrap().expose(), record.name());
    }
    assert_eq!(
        sql(&folder.path().join("keelyard.db"), "SELECT journal_mode = 'wal' FROM pragma_journal_mode").await,
        Some(1)
    );
}

#[tokio::test]
async fn a_damaged_or_newer_database_is_explained_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keelyard.db");
    let store = unlocked(folder.path()).await;
    add(&store, "a", "token").await;
    store.close().await;
    let good = fs::read(&path).unwrap();
    sql(&path, "UPDATE _sqlx_migrations SET version = version + 999").await;
    let newer = fs::read(&path).unwrap();
    let mut last_page_ruined = good.clone();
    last_page_ruined[good.len() - 8192..good.len() - 4096].fill(0xAB);

    let cases = [
        (newer, "newer Keelyard"),
        (Vec::new(), "damaged"),
        (b"not a database".repeat(400), "damaged"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (last_page_ruined, "damaged"),
    ];
    for (content, expected) in cases {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("keelyard.db");
        fs::write(&path, &content).unwrap();
        let write = async { Store::open(folder.path()).await?.change().await.map(drop) };
        let error = write.await.unwrap_err();
        assert!(error.message.contains(expected), "{error}");
        assert!(error.action.contains(folder.path().to_str().unwrap()), "{}", error.action);
        assert!(fs::read(&path).unwrap() == content, "the {expected} file was changed");
    }
}

#[tokio::test]
async fn a_migration_is_preceded_by_a_backup() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keelyard.db");
    let no_migration_yet = "CREATE TABLE _sqlx_migrations (version BIGINT PRIMARY KEY, description TEXT,
        installed_on TIMESTAMP, success BOOLEAN, checksum BLOB, execution_time BIGINT)";
    sql(&path, no_migration_yet).await;
    sql(&path, "CREATE TABLE earlier AS SELECT 7").await;

    assert!(Store::open(folder.path()).await.unwrap().clusters().await.unwrap().is_empty());
    Store::open(folder.path()).await.unwrap();
    let backups: Vec<_> =
        fs::read_dir(folder.path().join("backups")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(backups.len(), 1);
    assert_eq!(sql(&backups[0], "SELECT * FROM earlier").await, Some(7));
    assert_eq!(sql(&backups[0], "SELECT count(*) FROM _sqlx_migrations").await, Some(0));
}

#[cfg(unix)]
#[tokio::test]
async fn its_files_are_for_the_user_alone() {
    use std::os::unix::fs::PermissionsExt;
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("a folder?with=odd#characters%20");
    let store = unlocked(&folder).await;
    add(&store, "a", "token").await;
    for path in [folder.clone(), folder.join("keelyard.db"), folder.join("keelyard.db-wal")] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[tokio::test]
async fn a_lock_has_one_holder() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).await.unwrap();
    let held = store.lock("work", Duration::ZERO).await.unwrap().unwrap();
    assert!(store.is_locked("work").unwrap());
    assert!(store.lock("work", Duration::from_millis(50)).await.unwrap().is_none());
    drop(held);
    assert!(!store.is_locked("work").unwrap());
}
