//! Secrets that belong to clusters and credentials. Each is bound to its row, so none can be moved to another.

use keelyard_model::{ClusterId, Result, Secret, Timestamp};
use sqlx::SqliteExecutor;

use crate::columns::text;
use crate::errors::Explain;
use crate::{Change, Store};

fn secret_place(cluster: &ClusterId, name: &str) -> String {
    format!("secrets/{cluster}/{name}")
}

fn sign_in_place(credential: &str) -> String {
    format!("sign_ins/{credential}")
}

impl Store {
    pub async fn secret(&self, cluster: &ClusterId, name: &str) -> Result<Option<Secret>> {
        self.secret_through(&self.pool, cluster, name).await
    }

    /// All of a cluster's secrets, by name.
    pub async fn secrets(&self, cluster: &ClusterId) -> Result<Vec<(String, Secret)>> {
        let key = self.key()?;
        let query = sqlx::query_as("SELECT name, sealed FROM secrets WHERE cluster_id = ? ORDER BY name");
        let rows: Vec<(String, Vec<u8>)> =
            query.bind(cluster.as_str()).fetch_all(&self.pool).await.explained()?;
        let open = |(name, sealed): (String, Vec<u8>)| {
            key.open_secret(&secret_place(cluster, &name), &sealed).map(|secret| (name, secret))
        };
        rows.into_iter().map(open).collect()
    }

    /// What the last sign-in with this credential left.
    pub async fn sign_in(&self, credential: &str) -> Result<Option<Secret>> {
        let key = self.key()?;
        let query = sqlx::query_scalar("SELECT sealed FROM sign_ins WHERE credential = ?").bind(credential);
        let sealed: Option<Vec<u8>> = query.fetch_optional(&self.pool).await.explained()?;
        sealed.map(|sealed| key.open_secret(&sign_in_place(credential), &sealed)).transpose()
    }

    async fn secret_through(
        &self,
        executor: impl SqliteExecutor<'_>,
        cluster: &ClusterId,
        name: &str,
    ) -> Result<Option<Secret>> {
        let key = self.key()?;
        let query = sqlx::query_scalar("SELECT sealed FROM secrets WHERE cluster_id = ? AND name = ?");
        let sealed: Option<Vec<u8>> =
            query.bind(cluster.as_str()).bind(name).fetch_optional(executor).await.explained()?;
        sealed.map(|sealed| key.open_secret(&secret_place(cluster, name), &sealed)).transpose()
    }
}

impl Change {
    pub async fn secret(&mut self, cluster: &ClusterId, name: &str) -> Result<Option<Secret>> {
        self.store.secret_through(&mut *self.transaction, cluster, name).await
    }

    pub async fn save_secret(&mut self, cluster: &ClusterId, name: &str, secret: &Secret) -> Result<()> {
        let sealed = self.key().await?.seal(&secret_place(cluster, name), secret.expose().as_bytes())?;
        let query = sqlx::query("INSERT OR REPLACE INTO secrets VALUES (?, ?, ?)");
        query
            .bind(cluster.as_str())
            .bind(name)
            .bind(sealed)
            .execute(&mut *self.transaction)
            .await
            .map(drop)
            .explained()
    }

    /// Leaves no orphan: if no cluster uses the credential, it is kept only until `kept_until`.
    pub async fn save_sign_in(
        &mut self,
        credential: &str,
        secret: &Secret,
        kept_until: Option<Timestamp>,
    ) -> Result<()> {
        let sealed = self.key().await?.seal(&sign_in_place(credential), secret.expose().as_bytes())?;
        let query =
            sqlx::query("INSERT OR REPLACE INTO sign_ins VALUES (?, ?, ?)").bind(credential).bind(sealed);
        query.bind(text(&kept_until)?).execute(&mut *self.transaction).await.explained()?;
        let query = sqlx::query(
            "DELETE FROM sign_ins WHERE coalesce(kept_until, '') < ?
                 AND NOT EXISTS (SELECT 1 FROM clusters WHERE credential = sign_ins.credential)",
        );
        query.bind(text(&Timestamp::now())?).execute(&mut *self.transaction).await.map(drop).explained()
    }

    /// Makes every cluster that uses the credential connect anew.
    pub async fn reconnect_users_of(&mut self, credential: &str) -> Result<()> {
        let query =
            sqlx::query("UPDATE clusters SET access_revision = access_revision + 1 WHERE credential = ?");
        query.bind(credential).execute(&mut *self.transaction).await.explained()?;
        self.touched.registry = 1;
        Ok(())
    }
}
