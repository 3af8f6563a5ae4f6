//! The store on real files. The keychain is tested through the command line, in a process of its own.
#![allow(clippy::unwrap_used)]

mod cloud_links;
mod database;
mod guests;
mod history;
mod marks;
mod registry;
mod vault;

use std::path::Path;

use keelyard_model::{ClusterDetails, Secret};
use keelyard_store::{ClusterRecord, Store};
use sqlx::{Connection, SqliteConnection};

pub fn passphrase() -> Secret {
    Secret::new("correct horse")
}

pub async fn unlocked(folder: &Path) -> Store {
    let store = Store::open(folder).await.unwrap();
    store.unlock(Some(&passphrase())).await.unwrap();
    store
}

pub async fn add(store: &Store, name: &str, secret: &str) -> ClusterRecord {
    let record = ClusterRecord {
        credential: Some("shared".into()),
        ..ClusterRecord::new(ClusterDetails::named(name))
    };
    let mut change = store.change().await.unwrap();
    change.save_cluster(&record).await.unwrap();
    change.save_secret(record.id(), "kubeconfig", &Secret::new(secret)).await.unwrap();
    change.commit().await.unwrap();
    record
}

/// Runs SQL behind the store's back, and gives the first number that it selects.
pub async fn sql(database: &Path, statement: &'static str) -> Option<i64> {
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(database).create_if_missing(true);
    let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
    let number = sqlx::query_scalar(statement).fetch_optional(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    number
}
