//! Scoped credentials for guest clusters. Only the kubeconfig is secret, and it is bound to its row.

use keelyard_model::text::one_line;
use keelyard_model::{AccountId, Error, GuestGrant, GuestId, GuestRequest, GuestState, Result, Secret};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::columns::{Columns, text};
use crate::errors::Explain;
use crate::{Change, Store};

/// Backups hold it as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GuestRecord {
    pub id: GuestId,
    pub account: AccountId,
    /// The installation that the account led to when the credential was issued.
    pub platform: String,
    pub request: GuestRequest,
    /// The highest that a token may have been made for.
    pub serial: u32,
    pub state: GuestState,
    /// Of the stored kubeconfig.
    pub grant: Option<GuestGrant>,
    /// What the last try to revoke it left behind.
    pub left: Vec<Error>,
}

impl GuestRecord {
    /// No two records may be for the same guest.
    pub fn is_for(&self, account: &AccountId, request: &GuestRequest) -> bool {
        self.account == *account
            && self.request.namespace == request.namespace
            && self.request.guest == request.guest
    }

    pub fn already_issued(&self) -> Error {
        let GuestRequest { guest, namespace, .. } = &self.request;
        Error::conflict(
            one_line(&format!("\"{guest}\" in the namespace {namespace} already has a credential.")),
            "Rotate that one for a new token, or revoke it first.",
        )
        .at("guest")
    }
}

fn place(id: &GuestId) -> String {
    format!("guests/{id}")
}

impl Store {
    pub async fn guests(&self) -> Result<Vec<GuestRecord>> {
        let query = sqlx::query("SELECT * FROM guests ORDER BY rowid");
        query.fetch_all(&self.pool).await.explained()?.iter().map(read).collect()
    }

    pub async fn guest_kubeconfig(&self, id: &GuestId) -> Result<Option<Secret>> {
        let key = self.key()?;
        let query = sqlx::query_scalar("SELECT sealed FROM guests WHERE id = ? AND sealed IS NOT NULL");
        let sealed: Option<Vec<u8>> = query.bind(id.as_str()).fetch_optional(&self.pool).await.explained()?;
        sealed.map(|sealed| key.open_secret(&place(id), &sealed)).transpose()
    }
}

impl Change {
    /// Inserts, or updates how far it has come. Leaves its kubeconfig as it is.
    pub async fn save_guest(&mut self, record: &GuestRecord) -> Result<()> {
        let query = sqlx::query("SELECT * FROM guests WHERE id != ?").bind(record.id.as_str());
        for row in query.fetch_all(&mut *self.transaction).await.explained()? {
            if read(&row)?.is_for(&record.account, &record.request) {
                return Err(record.already_issued());
            }
        }
        sqlx::query(
            "INSERT INTO guests VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, NULL)
             ON CONFLICT (id) DO UPDATE SET serial = ?5, state = ?6, granted = ?7, leftovers = ?8",
        )
        .bind(record.id.as_str())
        .bind(record.account.as_str())
        .bind(&record.platform)
        .bind(text(&record.request)?)
        .bind(record.serial)
        .bind(text(&record.state)?)
        .bind(text(&record.grant)?)
        .bind(text(&record.left)?)
        .execute(&mut *self.transaction)
        .await
        .explained()?;
        self.touched.registry = 1;
        Ok(())
    }

    /// Of a saved record. `None` drops it.
    pub async fn save_guest_kubeconfig(&mut self, id: &GuestId, kubeconfig: Option<&Secret>) -> Result<()> {
        let sealed = match kubeconfig {
            Some(kubeconfig) => Some(self.key().await?.seal(&place(id), kubeconfig.expose().as_bytes())?),
            None => None,
        };
        let query = sqlx::query("UPDATE guests SET sealed = ? WHERE id = ?").bind(sealed).bind(id.as_str());
        query.execute(&mut *self.transaction).await.map(drop).explained()
    }

    pub async fn delete_guest(&mut self, id: &GuestId) -> Result<()> {
        let query = sqlx::query("DELETE FROM guests WHERE id = ?").bind(id.as_str());
        query.execute(&mut *self.transaction).await.explained()?;
        self.touched.registry = 1;
        Ok(())
    }

    /// Without its account, a credential could never be revoked.
    pub(crate) async fn check_no_guests(&mut self, account: &AccountId) -> Result<()> {
        let query = sqlx::query("SELECT * FROM guests WHERE account_id = ? ORDER BY rowid");
        let rows = query.bind(account.as_str()).fetch_all(&mut *self.transaction).await.explained()?;
        let name = |row| read(row).map(|record| record.request.guest);
        let guests = rows.iter().map(name).collect::<Result<Vec<_>>>()?;
        if guests.is_empty() {
            return Ok(());
        }
        let message = format!("The account has issued credentials to {}.", guests.join(", "));
        Err(Error::conflict(message, "Revoke those first."))
    }
}

fn read(row: &SqliteRow) -> Result<GuestRecord> {
    Ok(GuestRecord {
        id: row.word("id")?,
        account: row.word("account_id")?,
        platform: row.word("platform")?,
        request: row.json("request")?,
        serial: row.try_get("serial").explained()?,
        state: row.word("state")?,
        grant: row.json("granted")?,
        left: row.json("leftovers")?,
    })
}
