//! The files that each release wrote, in `fixtures/VERSION`. They are never rewritten.
//!
//! Their addresses belong to testbeds that are long gone, so run nothing on them that asks a server.

use std::fs;
use std::path::{Path, PathBuf};

use keelyard_model::Secret;
use keelyard_store::Store;
use serde_json::Value;

use crate::computer::PASSPHRASE;
use crate::user::{User, entries_of, in_crate};

pub const DATABASE: &str = "keelyard.db";
pub const BACKUP: &str = "everything.age";
/// Of the cluster `made-up` alone.
pub const SHARED_BACKUP: &str = "for-a-colleague.age";
pub const EXPECTED: &str = "expected.json";
pub const BACKUP_PASSPHRASE: &str = "a made-up backup passphrase";

#[derive(Debug)]
pub struct Fixture(pub PathBuf);

impl Fixture {
    pub fn of(version: &str) -> Self {
        Self(in_crate("tests/compat/fixtures").join(version))
    }

    /// Oldest first.
    pub fn all() -> Vec<Self> {
        let mut folders = entries_of(&in_crate("tests/compat/fixtures"));
        folders.sort_by_key(|folder| {
            let version = folder.file_name().unwrap().to_str().unwrap();
            Vec::from_iter(version.split('.').map(|number| number.parse::<u32>().unwrap()))
        });
        assert!(!folders.is_empty());
        folders.into_iter().map(Self).collect()
    }

    pub fn newest() -> Self {
        Self::all().pop().unwrap()
    }

    /// A user whose data folder holds a copy of the database.
    pub fn user(&self) -> User {
        let user = User::new();
        fs::create_dir(user.computer.data()).unwrap();
        fs::write(user.computer.data().join(DATABASE), self.read(DATABASE)).unwrap();
        user
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.0.join(file)).unwrap()
    }

    /// What that release itself read from the database.
    pub fn expected(&self) -> Value {
        serde_json::from_slice(&self.read(EXPECTED)).unwrap()
    }
}

pub async fn unlocked(folder: &Path) -> Store {
    let store = Store::open(folder).await.unwrap();
    store.unlock(Some(&Secret::new(PASSPHRASE))).await.unwrap();
    store
}
