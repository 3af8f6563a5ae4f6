//! Which concerns have been seen and told of, and which are muted.

use std::collections::HashMap;

use keelyard_model::{Mute, Result, Timestamp};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::columns::{Columns, text};
use crate::errors::Explain;
use crate::{Change, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub since: Timestamp,
    /// When it was first missed.
    pub gone_at: Option<Timestamp>,
    pub notified: bool,
}

impl Store {
    /// By the concern's key.
    pub async fn sightings(&self) -> Result<HashMap<String, Sighting>> {
        let read = |row: &SqliteRow| {
            let (since, gone_at) = (row.word("since")?, row.word("gone_at")?);
            Ok((
                row.word("key")?,
                Sighting { since, gone_at, notified: row.try_get("notified").explained()? },
            ))
        };
        sqlx::query("SELECT * FROM concerns")
            .fetch_all(&self.pool)
            .await
            .explained()?
            .iter()
            .map(read)
            .collect()
    }

    pub async fn mutes(&self) -> Result<Vec<Mute>> {
        let rows =
            sqlx::query("SELECT mute FROM mutes ORDER BY rowid").fetch_all(&self.pool).await.explained()?;
        rows.iter().map(|row| row.json("mute")).collect()
    }
}

impl Change {
    /// `None` drops it. A stored `notified` is changed only by `claim_notification`.
    pub async fn save_sighting(&mut self, key: &str, sighting: Option<&Sighting>) -> Result<()> {
        let query = match sighting {
            Some(sighting) => sqlx::query(
                "INSERT INTO concerns VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT (key) DO UPDATE SET since = ?2, gone_at = ?3",
            )
            .bind(key)
            .bind(text(&sighting.since)?)
            .bind(text(&sighting.gone_at)?)
            .bind(sighting.notified),
            None => sqlx::query("DELETE FROM concerns WHERE key = ?").bind(key),
        };
        query.execute(&mut *self.transaction).await.map(drop).explained()
    }

    /// True for the first process to ask, so that two windows do not both notify.
    pub async fn claim_notification(&mut self, key: &str, since: Timestamp) -> Result<bool> {
        let query = sqlx::query(
            "INSERT INTO concerns VALUES (?, ?, NULL, 1)
             ON CONFLICT (key) DO UPDATE SET notified = 1 WHERE NOT notified",
        );
        let done = query.bind(key).bind(text(&since)?).execute(&mut *self.transaction).await.explained()?;
        Ok(done.rows_affected() > 0)
    }

    pub async fn save_mute(&mut self, mute: &Mute, muted: bool) -> Result<()> {
        let cluster = if let Mute::Cluster { id } = mute { Some(id.as_str()) } else { None };
        let query = match muted {
            true => sqlx::query("INSERT OR IGNORE INTO mutes VALUES (?, ?)").bind(text(mute)?).bind(cluster),
            false => sqlx::query("DELETE FROM mutes WHERE mute = ?").bind(text(mute)?),
        };
        query.execute(&mut *self.transaction).await.explained()?;
        self.touched.registry = 1;
        Ok(())
    }
}
