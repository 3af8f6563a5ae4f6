//! The database and the vault.
