//! A write transaction, and the counters by which other processes notice it.

use keelyard_model::Result;
use sqlx::{Sqlite, Transaction};
use tokio::sync::OwnedMutexGuard;

use crate::Store;
use crate::errors::Explain;

/// Dropping it without `commit` undoes everything. It blocks other writers, so never hold one
/// across a network call.
pub struct Change {
    pub(crate) transaction: Transaction<'static, Sqlite>,
    pub(crate) store: Store,
    pub(crate) touched: Revisions,
    pub(crate) key_checked: bool,
    _turn: OwnedMutexGuard<()>,
}

/// Each rises when something of its kind is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revisions {
    pub registry: i64,
    pub operations: i64,
    pub vault: i64,
}

impl Store {
    pub async fn change(&self) -> Result<Change> {
        self.verify().await?;
        let turn = self.writer.clone().lock_owned().await;
        // Taking the write lock at once lets SQLite wait for it; upgrading a read would fail instead.
        let transaction = self.pool.begin_with("BEGIN IMMEDIATE").await.explained()?;
        Ok(Change {
            transaction,
            store: self.clone(),
            touched: Revisions::default(),
            key_checked: false,
            _turn: turn,
        })
    }

    pub async fn revisions(&self) -> Result<Revisions> {
        let query = sqlx::query_as("SELECT registry, operations, vault FROM revisions");
        let (registry, operations, vault) = query.fetch_one(&self.pool).await.explained()?;
        Ok(Revisions { registry, operations, vault })
    }
}

impl Change {
    pub async fn commit(mut self) -> Result<()> {
        if self.touched != Revisions::default() {
            sqlx::query("UPDATE revisions SET registry = registry + ?, operations = operations + ?, vault = vault + ?")
                .bind(self.touched.registry)
                .bind(self.touched.operations)
                .bind(self.touched.vault)
                .execute(&mut *self.transaction)
                .await
                .explained()?;
        }
        self.transaction.commit().await.explained()
    }
}
