//! The journal's tables.

use std::collections::BTreeMap;

use keelyard_model::{
    ClusterId, ClusterSpec, Error, ErrorCode, OperationId, OperationKind, OperationState, Plan, Resource,
    Result, StepRun, Timestamp,
};
use serde_json::Value;
use sqlx::sqlite::SqliteRow;

use crate::columns::{Columns, text};
use crate::errors::Explain;
use crate::{Change, Store};

#[derive(Clone, Debug)]
pub struct OperationRecord {
    pub id: OperationId,
    pub cluster_id: ClusterId,
    pub cluster_name: String,
    pub kind: OperationKind,
    pub title: String,
    pub spec: ClusterSpec,
    /// What a roll back returns the cluster's spec to.
    pub previous_spec: Option<ClusterSpec>,
    pub plan: Plan,
    pub state: OperationState,
    pub error: Option<Error>,
    pub leftovers: Vec<Resource>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    /// By step id, for the steps that have started. Written by `Change::save_step` alone.
    pub steps: BTreeMap<String, StepRecord>,
}

#[derive(Clone, Debug, Default)]
pub struct StepRecord {
    pub run: StepRun,
    pub output: Option<Value>,
}

impl Store {
    /// Newest first: the `limit` latest, and every older one that has not ended.
    pub async fn operations(&self, limit: u32) -> Result<Vec<OperationRecord>> {
        let query = sqlx::query(
            "SELECT * FROM operations WHERE state NOT IN ('succeeded', 'rolled-back', 'superseded')
                 OR rowid IN (SELECT rowid FROM operations ORDER BY rowid DESC LIMIT ?) ORDER BY rowid DESC",
        );
        let mut records = Vec::new();
        for row in query.bind(limit).fetch_all(&self.pool).await.explained()? {
            records.push(self.read_operation(&row).await?);
        }
        Ok(records)
    }

    pub async fn operation(&self, id: &OperationId) -> Result<OperationRecord> {
        let query = sqlx::query("SELECT * FROM operations WHERE id = ?").bind(id.as_str());
        match query.fetch_optional(&self.pool).await.explained()? {
            Some(row) => self.read_operation(&row).await,
            None => Err(Error::new(
                ErrorCode::NotFound,
                "There is no such operation.",
                "Choose one from the list.",
            )),
        }
    }

    pub async fn latest_operation(&self, cluster: &ClusterId) -> Result<Option<OperationRecord>> {
        let query = sqlx::query("SELECT * FROM operations WHERE cluster_id = ? ORDER BY rowid DESC LIMIT 1");
        match query.bind(cluster.as_str()).fetch_optional(&self.pool).await.explained()? {
            Some(row) => self.read_operation(&row).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn is_cancel_requested(&self, id: &OperationId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT cancel_requested FROM operations WHERE id = ?");
        query.bind(id.as_str()).fetch_one(&self.pool).await.explained()
    }

    /// The text of the question to which the user has agreed for this step.
    pub async fn agreed_to(&self, id: &OperationId, step: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT agreed_to FROM steps WHERE operation_id = ? AND id = ?");
        query.bind(id.as_str()).bind(step).fetch_optional(&self.pool).await.map(Option::flatten).explained()
    }

    async fn read_operation(&self, row: &SqliteRow) -> Result<OperationRecord> {
        let id: OperationId = row.word("id")?;
        let query = sqlx::query("SELECT * FROM steps WHERE operation_id = ?").bind(id.as_str());
        let read_step = |step: &SqliteRow| {
            Ok((step.word("id")?, StepRecord { run: step.json("run")?, output: step.json("output")? }))
        };
        let steps =
            query.fetch_all(&self.pool).await.explained()?.iter().map(read_step).collect::<Result<_>>()?;
        Ok(OperationRecord {
            id,
            cluster_id: row.word("cluster_id")?,
            cluster_name: row.word("cluster_name")?,
            kind: row.word("kind")?,
            title: row.word("title")?,
            spec: row.json("spec")?,
            previous_spec: row.json("previous_spec")?,
            plan: row.json("plan")?,
            state: row.word("state")?,
            error: row.json("error")?,
            leftovers: row.json("leftovers")?,
            started_at: row.word("started_at")?,
            finished_at: row.word("finished_at")?,
            steps,
        })
    }
}

impl Change {
    /// Inserts it, or updates its state and outcome. Withdraws any request to cancel it.
    pub async fn save_operation(&mut self, record: &OperationRecord) -> Result<()> {
        sqlx::query(
            "INSERT INTO operations (id, cluster_id, cluster_name, kind, title, spec, previous_spec, plan, state,
                 error, leftovers, started_at, finished_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
             ON CONFLICT (id) DO UPDATE SET state = ?9, error = ?10, leftovers = ?11, finished_at = ?13,
                 cancel_requested = 0",
        )
        .bind(record.id.as_str())
        .bind(record.cluster_id.as_str())
        .bind(&record.cluster_name)
        .bind(text(&record.kind)?)
        .bind(&record.title)
        .bind(text(&record.spec)?)
        .bind(text(&record.previous_spec)?)
        .bind(text(&record.plan)?)
        .bind(text(&record.state)?)
        .bind(text(&record.error)?)
        .bind(text(&record.leftovers)?)
        .bind(text(&record.started_at)?)
        .bind(text(&record.finished_at)?)
        .execute(&mut *self.transaction)
        .await
        .explained()?;
        self.touched.operations = 1;
        Ok(())
    }

    pub async fn save_step(&mut self, id: &OperationId, step: &str, record: &StepRecord) -> Result<()> {
        sqlx::query(
            "INSERT INTO steps (operation_id, id, run, output) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (operation_id, id) DO UPDATE SET run = ?3, output = ?4",
        )
        .bind(id.as_str())
        .bind(step)
        .bind(text(&record.run)?)
        .bind(record.output.as_ref().map(Value::to_string))
        .execute(&mut *self.transaction)
        .await
        .explained()?;
        self.touched.operations = 1;
        Ok(())
    }

    pub async fn request_cancel(&mut self, id: &OperationId) -> Result<()> {
        let query = sqlx::query("UPDATE operations SET cancel_requested = 1 WHERE id = ?").bind(id.as_str());
        query.execute(&mut *self.transaction).await.map(drop).explained()
    }

    pub async fn agree(&mut self, id: &OperationId, step: &str, question: &str) -> Result<()> {
        let query = sqlx::query("UPDATE steps SET agreed_to = ? WHERE operation_id = ? AND id = ?");
        query
            .bind(question)
            .bind(id.as_str())
            .bind(step)
            .execute(&mut *self.transaction)
            .await
            .map(drop)
            .explained()
    }
}
