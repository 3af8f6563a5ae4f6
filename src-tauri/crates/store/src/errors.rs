//! SQLite's failures in words that a user can act on.

use std::path::Path;

use keelyard_model::{Error, ErrorCode, Result};

pub(crate) trait Explain<T> {
    fn explained(self) -> Result<T>;
}

impl<T> Explain<T> for sqlx::Result<T> {
    fn explained(self) -> Result<T> {
        self.map_err(explain)
    }
}

pub(crate) fn damaged() -> Error {
    Error::new(
        ErrorCode::Storage,
        "Keelyard's database, keelyard.db in the data folder, is damaged. It was left as it is.",
        "Put back a copy of the file. Or move the data folder aside, start again and restore a backup.",
    )
}

/// When the database cannot be used, nothing else tells the user where it is.
pub(crate) fn naming(folder: &Path, error: Error) -> Error {
    match error.code {
        ErrorCode::Storage => {
            Error { action: format!("{} The data folder is {}.", error.action, folder.display()), ..error }
        }
        _ => error,
    }
}

pub(crate) fn explain(cause: sqlx::Error) -> Error {
    // https://sqlite.org/rescode.html
    const BUSY: i32 = 5;
    const READ_ONLY: i32 = 8;
    const IO_ERROR: i32 = 10;
    const CORRUPT: i32 = 11;
    const FULL: i32 = 13;
    const CANNOT_OPEN: i32 = 14;
    const NOT_A_DATABASE: i32 = 26;

    let storage = |message: &str, action: &str| Error::new(ErrorCode::Storage, message, action);
    let extended = cause.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    match (extended.map(|code| code & 0xFF), &cause) {
        (Some(CORRUPT | NOT_A_DATABASE), _) | (_, sqlx::Error::ColumnDecode { .. }) => damaged(),
        (Some(FULL), _) => storage(
            "The disk that holds Keelyard's data is full, so nothing was saved.",
            "Free some space, then try again.",
        ),
        (Some(IO_ERROR), _) => storage(
            "Keelyard's database could not be read or written: its disk is full or failing. Nothing was saved.",
            "Free some space or check the disk, then try again.",
        ),
        (Some(READ_ONLY | CANNOT_OPEN), _) => storage(
            "Keelyard's database cannot be opened for writing.",
            "Check that the data folder belongs to you, and that its disk is writable and not full.",
        ),
        (Some(BUSY), _) | (_, sqlx::Error::PoolTimedOut) => storage(
            "Another program is holding Keelyard's database.",
            "Close it or wait a moment, then try again.",
        ),
        _ => Error::internal(cause),
    }
}
