//! Which cluster in a cloud account an entry stands for, and what it last cost.

use keelyard_model::{AccountId, CloudLink, ClusterId, Error, Money, Result, Timestamp};
use sqlx::sqlite::SqliteRow;

use crate::Change;
use crate::columns::{Columns, text};
use crate::errors::Explain;

pub(crate) fn read(row: &SqliteRow) -> Result<Option<CloudLink>> {
    let Some(account) = row.word("account_name")? else { return Ok(None) };
    Ok(Some(CloudLink {
        account,
        found: row.word("found")?,
        // Only a cache: one that cannot be read is as good as none.
        monthly: row.json("monthly").unwrap_or(None),
        checked_at: row.word("checked_at").unwrap_or(None),
    }))
}

impl Change {
    /// Links a connected cluster to the one that the account's provider calls `found`, in place of any other.
    pub async fn attach(&mut self, id: &ClusterId, account: &AccountId, found: &str) -> Result<()> {
        if let Some(other) = self.attached_to(account, found).await?.filter(|other| other != id) {
            let other = self.cluster(&other).await?;
            let message = format!("\"{}\" is already attached to that cluster.", other.name());
            return Err(Error::conflict(message, "Detach it first."));
        }
        self.link(id, Some((account, found))).await
    }

    /// Marks a saved cluster that has a spec and an account as one that was found there, not created.
    pub async fn mark_adopted(&mut self, id: &ClusterId, account: &AccountId, found: &str) -> Result<()> {
        if let Some(other) = self.attached_to(account, found).await?.filter(|other| other != id) {
            let other = self.cluster(&other).await?;
            let message = format!("That cluster is already in Keelyard, as \"{}\".", other.name());
            return Err(Error::conflict(message, "Use that entry."));
        }
        let query =
            sqlx::query("UPDATE clusters SET found = ? WHERE id = ? AND account_id = ? AND spec IS NOT NULL");
        let query = query.bind(found).bind(id.as_str()).bind(account.as_str());
        if query.execute(&mut *self.transaction).await.explained()?.rows_affected() == 0 {
            return Err(Error::internal("a cluster without a spec in that account was marked as adopted"));
        }
        self.touched.registry = 1;
        Ok(())
    }

    /// Does nothing to a created or adopted cluster.
    pub async fn detach(&mut self, id: &ClusterId) -> Result<()> {
        self.link(id, None).await
    }

    pub async fn attached_to(&mut self, account: &AccountId, found: &str) -> Result<Option<ClusterId>> {
        let query = sqlx::query("SELECT id FROM clusters WHERE account_id = ? AND found = ?");
        let row = query.bind(account.as_str()).bind(found).fetch_optional(&mut *self.transaction);
        row.await.explained()?.map(|row| row.word("id")).transpose()
    }

    /// Does nothing if the cluster has gone in the meantime.
    pub async fn save_cost(&mut self, id: &ClusterId, monthly: Option<&Money>, at: Timestamp) -> Result<()> {
        sqlx::query("INSERT OR REPLACE INTO costs SELECT id, ?, ? FROM clusters WHERE id = ?")
            .bind(text(&monthly)?)
            .bind(text(&at)?)
            .bind(id.as_str())
            .execute(&mut *self.transaction)
            .await
            .explained()?;
        self.touched.registry = 1;
        Ok(())
    }

    async fn link(&mut self, id: &ClusterId, to: Option<(&AccountId, &str)>) -> Result<()> {
        let query =
            sqlx::query("UPDATE clusters SET account_id = ?, found = ? WHERE id = ? AND spec IS NULL")
                .bind(to.map(|(account, _)| account.as_str()))
                .bind(to.map(|(_, found)| found))
                .bind(id.as_str());
        if query.execute(&mut *self.transaction).await.explained()?.rows_affected() > 0 {
            let query = sqlx::query("DELETE FROM costs WHERE cluster_id = ?").bind(id.as_str());
            query.execute(&mut *self.transaction).await.explained()?;
            self.touched.registry = 1;
        }
        Ok(())
    }
}
