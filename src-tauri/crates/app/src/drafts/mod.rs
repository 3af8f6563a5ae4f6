//! What was entered in the wizards, kept in the data folder without its secrets.

mod connect;
mod create;
mod sieve;

use std::collections::HashMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Mutex;

pub use connect::ConnectDraft;
pub use create::CreateDraft;
use keelyard_model::{Error, MAX_DOCUMENT_BYTES, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{App, blocking, read_limited};

const VERSION: u32 = 1;

#[derive(Default)]
pub(crate) struct Drafts {
    /// By provider.
    sieves: Mutex<HashMap<String, sieve::Sieve>>,
    /// Held from reading a file to writing it back.
    turn: tokio::sync::Mutex<()>,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    content: T,
}

impl App {
    fn draft_file(&self, wizard: &str) -> PathBuf {
        self.folder().join("drafts").join(format!("{wizard}.json"))
    }

    /// A file that is damaged, or from a newer Keelyard, counts as none.
    async fn read_draft<T: DeserializeOwned>(&self, wizard: &str) -> Option<T> {
        let path = self.draft_file(wizard);
        let read = move || read_limited(File::open(path)?, MAX_DOCUMENT_BYTES);
        let stored: Stored<T> = serde_json::from_slice(&blocking(read).await.ok()?.ok()?).ok()?;
        (stored.version == VERSION).then_some(stored.content)
    }

    /// Without content, removes the file.
    async fn write_draft(&self, wizard: &str, content: Option<impl Serialize>) -> Result<()> {
        let path = self.draft_file(wizard);
        let Some(content) = content else {
            return match std::fs::remove_file(&path) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    Err(Error::io(format!("remove {}", path.display()), &cause))
                }
                _ => Ok(()),
            };
        };
        let bytes = serde_json::to_vec(&Stored { version: VERSION, content }).map_err(Error::internal)?;
        blocking(move || keelyard_access::write_private(&path, &bytes)).await?
    }
}
