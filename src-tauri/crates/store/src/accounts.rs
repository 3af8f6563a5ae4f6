//! Cloud accounts. Their fields are sealed as a whole.

use std::collections::BTreeMap;

use keelyard_model::{Account, AccountId, Error, Result, Secret};

use crate::columns::{Columns, text};
use crate::errors::{Explain, damaged};
use crate::{Change, Store};

fn place(id: &AccountId) -> String {
    format!("accounts/{id}")
}

impl Store {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        let rows =
            sqlx::query("SELECT * FROM accounts ORDER BY name").fetch_all(&self.pool).await.explained()?;
        let read = |row: &sqlx::sqlite::SqliteRow| {
            Ok(Account {
                id: row.word("id")?,
                name: row.word("name")?,
                provider: row.word("provider")?,
                created_at: row.word("created_at")?,
            })
        };
        rows.iter().map(read).collect()
    }

    /// `None` if they were lost with the vault's key.
    pub async fn account_fields(&self, id: &AccountId) -> Result<Option<BTreeMap<String, Secret>>> {
        let query = sqlx::query_scalar("SELECT sealed FROM accounts WHERE id = ? AND sealed != x''")
            .bind(id.as_str());
        let sealed: Option<Vec<u8>> = query.fetch_optional(&self.pool).await.explained()?;
        let Some(sealed) = sealed else { return Ok(None) };
        serde_json::from_str(self.key()?.open_secret(&place(id), &sealed)?.expose()).map_err(|_| damaged())
    }
}

impl Change {
    /// Inserts or updates. Without fields, it is saved as one that has lost them.
    pub async fn save_account(
        &mut self,
        account: &Account,
        fields: Option<&BTreeMap<String, Secret>>,
    ) -> Result<()> {
        let mut sealed = Vec::new();
        if let Some(fields) = fields {
            let exposed: BTreeMap<_, _> = fields.iter().map(|(key, value)| (key, value.expose())).collect();
            let plain = Secret::new(serde_json::to_string(&exposed).map_err(Error::internal)?);
            sealed = self.key().await?.seal(&place(&account.id), plain.expose().as_bytes())?;
        }
        let query = sqlx::query("SELECT 1 FROM accounts WHERE name = ? AND id != ?");
        let other =
            query.bind(&account.name).bind(account.id.as_str()).fetch_optional(&mut *self.transaction);
        if other.await.explained()?.is_some() {
            let message = format!("An account named \"{}\" already exists.", account.name);
            return Err(Error::conflict(message, "Choose another name.").at("name"));
        }
        sqlx::query("INSERT INTO accounts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE SET name = ?2, sealed = ?4")
            .bind(account.id.as_str())
            .bind(&account.name)
            .bind(&account.provider)
            .bind(sealed)
            .bind(text(&account.created_at)?)
            .execute(&mut *self.transaction)
            .await
            .explained()?;
        self.touched.registry = 1;
        Ok(())
    }

    /// Refused while any cluster, even a forgotten one, was created with it, adopted from it or is attached to it,
    /// and while a credential that it issued is on record.
    pub async fn delete_account(&mut self, id: &AccountId) -> Result<()> {
        let query = sqlx::query_as(
            "SELECT name, CASE WHEN found IS NULL THEN 'destroy' WHEN spec IS NULL THEN 'detach' ELSE 'forget' END
             FROM clusters WHERE account_id = ? ORDER BY name",
        );
        let users: Vec<(String, String)> =
            query.bind(id.as_str()).fetch_all(&mut *self.transaction).await.explained()?;
        if !users.is_empty() {
            return Err(in_use(&users));
        }
        self.check_no_guests(id).await?;
        let query = sqlx::query("DELETE FROM accounts WHERE id = ?").bind(id.as_str());
        query.execute(&mut *self.transaction).await.explained()?;
        self.touched.registry = 1;
        Ok(())
    }
}

/// Each user is a cluster's name, and the verb for what frees the account of it.
fn in_use(users: &[(String, String)]) -> Error {
    let names = |wanted: Option<&str>| {
        let chosen = users.iter().filter(|(_, verb)| wanted.is_none_or(|wanted| wanted == verb));
        chosen.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let deeds = ["detach", "forget", "destroy"].map(|verb| (verb, names(Some(verb))));
    let deeds = deeds.iter().filter(|(_, names)| !names.is_empty());
    let deeds = deeds.map(|(verb, names)| format!("{verb} {names}")).collect::<Vec<_>>().join(" and ");
    let action = match users.iter().filter(|(_, verb)| verb == "destroy").count() {
        0 => format!("First {deeds}."),
        all if all == users.len() => {
            "Destroy those clusters first; restore any that are forgotten to do so.".into()
        }
        _ => format!("First {deeds}; restore any that are forgotten to do so."),
    };
    Error::conflict(format!("The account is in use by {}.", names(None)), action)
}
