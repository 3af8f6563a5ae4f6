use keelyard_model::*;

use crate::cloud_links::{add_created, write_as_first_release};
use crate::guests::SECOND_FORMAT;
use crate::{sql, unlocked};

/// With the checksum that was released, so an edit of that migration fails here.
const THIRD_FORMAT: &str = concat!(
    include_str!("../../migrations/0003_guests.sql"),
    "INSERT INTO _sqlx_migrations VALUES (3, 'guests', CURRENT_TIMESTAMP, 1,
         x'5ae1fddfc7c9ff2a4e9c934bfe50a8d7d5b888783da5533f93710f2a958822e06d06a942f81baf38485685e89ce40867', 0);"
);

#[tokio::test]
async fn a_database_from_before_marks_takes_them_and_an_old_record_does_not_undo_them() {
    let [source, old] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let store = unlocked(source.path()).await;
    add_created(&store).await;
    let records = store.clusters().await.unwrap();
    store.close().await;
    write_as_first_release(source.path(), old.path()).await;
    for format in [SECOND_FORMAT, THIRD_FORMAT] {
        sql(&old.path().join("keelyard.db"), format).await;
    }

    let store = unlocked(old.path()).await;
    let copy = std::fs::read_dir(old.path().join("backups")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(sql(&copy, "SELECT max(version) FROM _sqlx_migrations").await, Some(3));
    assert_eq!(store.clusters().await.unwrap(), records);

    let (read_earlier, before) = (&records[0], store.revisions().await.unwrap().registry);
    let marks = Marks { read_only: false, production: true };
    let mut change = store.change().await.unwrap();
    change.save_marks(read_earlier.id(), marks).await.unwrap();
    change.commit().await.unwrap();
    assert_eq!(store.revisions().await.unwrap().registry, before + 1);
    let mut change = store.change().await.unwrap();
    change.save_cluster(read_earlier).await.unwrap();
    change.commit().await.unwrap();
    assert_eq!(store.cluster(read_earlier.id()).await.unwrap().cluster.marks, marks);
}
