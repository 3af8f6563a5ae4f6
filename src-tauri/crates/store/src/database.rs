//! Opens, creates and migrates the database file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result, Timestamp};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlSafeStr, SqlitePool};

use crate::errors::{Explain, damaged, explain};
use crate::private::create_private_file;
use crate::{Lock, create_private_folder};

const FILE: &str = "keelyard.db";
const PATIENCE: Duration = Duration::from_secs(30);

/// In order from version 1. A released migration is never edited: its checksum is in users' databases.
const MIGRATIONS: [(&str, &str); 5] = [
    ("initial", include_str!("../migrations/0001_initial.sql")),
    ("cloud links", include_str!("../migrations/0002_cloud_links.sql")),
    ("guests", include_str!("../migrations/0003_guests.sql")),
    ("marks and history", include_str!("../migrations/0004_marks_and_history.sql")),
    ("attention", include_str!("../migrations/0005_attention.sql")),
];

pub(crate) async fn open(folder: &Path) -> Result<SqlitePool> {
    let path = folder.join(FILE);
    if !path.exists() {
        let _lock = lock(folder).await?;
        if !path.exists() {
            create(&path).await?;
        }
    }
    // SQLite would take an emptied file for a new database, and discard the log beside it.
    if path.metadata().is_ok_and(|file| file.len() == 0) {
        return Err(damaged());
    }
    let pool = connect(&path).await?;
    if !is_current(&pool).await? {
        let _lock = lock(folder).await?;
        if !is_current(&pool).await? {
            verify(&pool).await?;
            back_up(&pool, folder, &format!("before-format-{}", MIGRATIONS.len())).await?;
            migrate(&pool).await?;
        }
    }
    // A copy from the backups folder is not in WAL mode. For any other file this does nothing.
    sqlx::query("PRAGMA journal_mode = WAL").execute(&pool).await.explained()?;
    Ok(pool)
}

pub(crate) async fn verify(pool: &SqlitePool) -> Result<()> {
    let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(pool).await.explained()?;
    if verdict == "ok" { Ok(()) } else { Err(damaged()) }
}

async fn lock(folder: &Path) -> Result<Lock> {
    Lock::acquire(folder, "migration", PATIENCE).await?.ok_or_else(|| {
        Error::conflict("Another Keelyard is still upgrading the database.", "Wait for it, then try again.")
    })
}

async fn connect(path: &Path) -> Result<SqlitePool> {
    let options = SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(PATIENCE)
        // The journal promises that intent is on disk before a cloud is called.
        .synchronous(SqliteSynchronous::Full)
        .pragma("secure_delete", "ON")
        .disable_statement_logging();
    SqlitePoolOptions::new()
        .max_connections(4)
        .test_before_acquire(false)
        .connect_with(options)
        .await
        .explained()
}

/// Builds it under another name, so that a file with the real name is always a whole database.
async fn create(path: &Path) -> Result<()> {
    let draft = path.with_extension("new");
    create_private_file(&draft)?;
    let pool = connect(&draft).await?;
    migrate(&pool).await?;
    sqlx::query("PRAGMA journal_mode = WAL").execute(&pool).await.explained()?;
    pool.close().await;
    std::fs::rename(&draft, path).map_err(|cause| Error::io(format!("create {}", path.display()), &cause))
}

async fn is_current(pool: &SqlitePool) -> Result<bool> {
    let is_ours: bool =
        sqlx::query_scalar("SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'")
            .fetch_one(pool)
            .await
            .explained()?;
    if !is_ours {
        return Err(damaged());
    }
    let version: i64 = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations")
        .fetch_one(pool)
        .await
        .explained()?;
    let newest = MIGRATIONS.len() as i64;
    if version > newest {
        return Err(Error::new(
            ErrorCode::Storage,
            format!(
                "A newer Keelyard wrote this database (format {version}; this one reads up to {newest}). It was left as it is."
            ),
            "Update Keelyard. The backups folder has a copy from before each upgrade.",
        ));
    }
    Ok(version == newest)
}

pub(crate) async fn back_up(pool: &SqlitePool, folder: &Path, occasion: &str) -> Result<PathBuf> {
    let backups = folder.join("backups");
    create_private_folder(&backups)?;
    let time = Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f");
    let copy = backups.join(format!("{occasion}-{time}.db"));
    create_private_file(&copy)?;
    let copied = sqlx::query("VACUUM INTO ?").bind(copy.to_string_lossy()).execute(pool).await;
    if copied.is_err() {
        // Half a copy would pass for a backup.
        let _ = std::fs::remove_file(&copy);
    }
    copied.map(|_| copy).explained()
}

async fn migrate(pool: &SqlitePool) -> Result<()> {
    let migrations = MIGRATIONS.iter().zip(1..).map(|((name, sql), version)| {
        Migration::new(version, (*name).into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    let mut connection = pool.acquire().await.explained()?;
    let migrator = Migrator::with_migrations(migrations.collect());
    migrator.run_direct(None, &mut *connection, false).await.map_err(|error| match error {
        MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => explain(cause),
        other => Error::internal(other),
    })
}
