//! The registry of clusters, and their last known statuses.

use keelyard_model::text::without_quote;
use keelyard_model::{
    AccountId, Cluster, ClusterDetails, ClusterId, ClusterSpec, ClusterStatus, Error, ErrorCode, Marks,
    Result, Timestamp,
};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteExecutor};

use crate::columns::{Columns, text};
use crate::errors::Explain;
use crate::{Change, Store, cloud_links};

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT clusters.*, status, monthly, checked_at, read_only, production,
                 (SELECT name FROM accounts WHERE accounts.id = account_id) AS account_name
             FROM clusters
             LEFT JOIN statuses ON statuses.cluster_id = id
             LEFT JOIN marks ON marks.cluster_id = id
             LEFT JOIN costs ON costs.cluster_id = id ",
            $rest
        )
    };
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClusterRecord {
    /// Its `provider` follows `spec`. Only `Change::save_status` and `save_marks` write its `status` and
    /// `marks`. Its `cloud` is set wherever there is an account, and is written by `cloud_links`.
    pub cluster: Cluster,
    /// Set on a cluster that Keelyard created or adopted.
    pub spec: Option<ClusterSpec>,
    /// The one that it was created with, adopted from, or is attached to.
    pub account: Option<AccountId>,
    /// From `Store::fingerprint`: equal for clusters that share a credential.
    pub credential: Option<String>,
    /// Raised to make every process connect anew.
    pub access_revision: i64,
}

impl ClusterRecord {
    pub fn new(details: ClusterDetails) -> Self {
        let now = Timestamp::now();
        let cluster = Cluster {
            id: ClusterId::random(),
            details,
            endpoint: None,
            provider: None,
            facts: Default::default(),
            cloud: None,
            source: None,
            hub: false,
            marks: Marks::default(),
            status: None,
            created_at: now,
            updated_at: now,
            forgotten_at: None,
        };
        Self { cluster, spec: None, account: None, credential: None, access_revision: 0 }
    }

    pub fn id(&self) -> &ClusterId {
        &self.cluster.id
    }

    pub fn name(&self) -> &str {
        &self.cluster.details.name
    }

    /// The provider's id for a cluster that is attached or adopted.
    pub fn found(&self) -> Option<&str> {
        self.cluster.cloud.as_ref()?.found.as_deref()
    }

    /// Found in an account and not created here, yet changed and destroyed like one that was.
    pub fn is_adopted(&self) -> bool {
        self.spec.is_some() && self.found().is_some()
    }

    pub fn is_forgotten(&self) -> bool {
        self.cluster.forgotten_at.is_some()
    }
}

impl Store {
    /// Newest first, the forgotten ones included.
    pub async fn clusters(&self) -> Result<Vec<ClusterRecord>> {
        let rows =
            sqlx::query(select!("ORDER BY clusters.rowid DESC")).fetch_all(&self.pool).await.explained()?;
        let mut records = rows.iter().map(read).collect::<Result<Vec<_>>>()?;
        records.sort_by_key(|record| std::cmp::Reverse(record.cluster.created_at));
        Ok(records)
    }

    pub async fn cluster(&self, id: &ClusterId) -> Result<ClusterRecord> {
        by_id(&self.pool, id).await
    }

    /// A forgotten cluster has given up its name.
    pub async fn cluster_named(&self, name: &str) -> Result<Option<ClusterRecord>> {
        let query = sqlx::query(select!("WHERE name = ? AND forgotten_at IS NULL")).bind(name);
        query.fetch_optional(&self.pool).await.explained()?.as_ref().map(read).transpose()
    }
}

impl Change {
    pub async fn cluster(&mut self, id: &ClusterId) -> Result<ClusterRecord> {
        by_id(&mut *self.transaction, id).await
    }

    /// Inserts or updates. To update, read the record through this same change first.
    pub async fn save_cluster(&mut self, record: &ClusterRecord) -> Result<()> {
        let Cluster { details, .. } = &record.cluster;
        if !record.is_forgotten() {
            let query =
                sqlx::query("SELECT 1 FROM clusters WHERE name = ? AND forgotten_at IS NULL AND id != ?");
            let other =
                query.bind(&details.name).bind(record.id().as_str()).fetch_optional(&mut *self.transaction);
            if other.await.explained()?.is_some() {
                let message = format!("A cluster named \"{}\" already exists.", details.name);
                return Err(Error::conflict(message, "Choose another name.").at("name"));
            }
        }
        if record.cluster.hub {
            let query = sqlx::query("UPDATE clusters SET hub = 0 WHERE hub");
            query.execute(&mut *self.transaction).await.explained()?;
        }
        sqlx::query(
            "INSERT INTO clusters (id, name, alias, description, icon, labels, dashboard_url, endpoint, source, hub,
                 spec, account_id, facts, credential, access_revision, created_at, updated_at, forgotten_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)
             ON CONFLICT (id) DO UPDATE SET name = ?2, alias = ?3, description = ?4, icon = ?5, labels = ?6,
                 dashboard_url = ?7, endpoint = ?8, source = ?9, hub = ?10, spec = ?11, account_id = ?12, facts = ?13,
                 credential = ?14, access_revision = ?15, updated_at = ?17, forgotten_at = ?18",
        )
        .bind(record.id().as_str())
        .bind(&details.name)
        .bind(&details.alias)
        .bind(&details.description)
        .bind(&details.icon)
        .bind(text(&details.labels)?)
        .bind(&details.dashboard_url)
        .bind(text(&record.cluster.endpoint)?)
        .bind(text(&record.cluster.source)?)
        .bind(record.cluster.hub)
        .bind(text(&record.spec)?)
        .bind(text(&record.account)?)
        .bind(text(&record.cluster.facts)?)
        .bind(&record.credential)
        .bind(record.access_revision)
        .bind(text(&record.cluster.created_at)?)
        .bind(text(&record.cluster.updated_at)?)
        .bind(text(&record.cluster.forgotten_at)?)
        .execute(&mut *self.transaction)
        .await
        .explained()?;
        self.touched.registry = 1;
        Ok(())
    }

    pub async fn save_marks(&mut self, id: &ClusterId, marks: Marks) -> Result<()> {
        sqlx::query("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)")
            .bind(id.as_str())
            .bind(marks.read_only)
            .bind(marks.production)
            .execute(&mut *self.transaction)
            .await
            .explained()?;
        self.touched.registry = 1;
        Ok(())
    }

    /// Its secrets, status, cost, marks and history go with it.
    pub async fn delete_cluster(&mut self, id: &ClusterId) -> Result<()> {
        let query = sqlx::query("DELETE FROM clusters WHERE id = ?").bind(id.as_str());
        query.execute(&mut *self.transaction).await.explained()?;
        self.touched.registry = 1;
        Ok(())
    }

    /// Does nothing if the cluster has gone in the meantime.
    pub async fn save_status(&mut self, id: &ClusterId, status: &ClusterStatus) -> Result<()> {
        let reason = status.reason.as_deref().map(|reason| without_quote(reason).to_owned());
        sqlx::query("INSERT OR REPLACE INTO statuses SELECT id, ? FROM clusters WHERE id = ?")
            .bind(text(&ClusterStatus { reason, ..status.clone() })?)
            .bind(id.as_str())
            .execute(&mut *self.transaction)
            .await
            .map(drop)
            .explained()
    }
}

async fn by_id(executor: impl SqliteExecutor<'_>, id: &ClusterId) -> Result<ClusterRecord> {
    let row =
        sqlx::query(select!("WHERE id = ?")).bind(id.as_str()).fetch_optional(executor).await.explained()?;
    read(&row.ok_or_else(|| {
        Error::new(
            ErrorCode::NotFound,
            "That cluster is no longer in Keelyard.",
            "Choose one from the fleet.",
        )
    })?)
}

fn read(row: &SqliteRow) -> Result<ClusterRecord> {
    let spec: Option<ClusterSpec> = row.json("spec")?;
    let is_marked = |mark| row.try_get::<Option<bool>, &str>(mark).explained().map(Option::unwrap_or_default);
    let cluster = Cluster {
        id: row.word("id")?,
        details: ClusterDetails {
            name: row.word("name")?,
            alias: row.word("alias")?,
            description: row.word("description")?,
            icon: row.word("icon")?,
            labels: row.json("labels")?,
            dashboard_url: row.word("dashboard_url")?,
        },
        endpoint: row.json("endpoint")?,
        provider: spec.as_ref().map(|spec| spec.provider.clone()),
        facts: row.json("facts")?,
        cloud: cloud_links::read(row)?,
        source: row.json("source")?,
        hub: row.try_get("hub").explained()?,
        marks: Marks { read_only: is_marked("read_only")?, production: is_marked("production")? },
        // Only a cache: one that cannot be read is as good as none.
        status: row.json("status").unwrap_or(None),
        created_at: row.word("created_at")?,
        updated_at: row.word("updated_at")?,
        forgotten_at: row.word("forgotten_at")?,
    };
    Ok(ClusterRecord {
        cluster,
        spec,
        account: row.word("account_id")?,
        credential: row.word("credential")?,
        access_revision: row.try_get("access_revision").explained()?,
    })
}
