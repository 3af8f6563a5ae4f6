//! Reads kubeconfigs into contexts. One bad file or entry never hides the others.

mod document;
mod fields;
mod paste;
mod resolve;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use keelyard_model::text::one_line;
use keelyard_model::{Error, Labels, Result};

use self::document::Document;
pub(crate) use self::fields::checked_token;
use crate::{Entry, files};

pub const MAX_KUBECONFIG_BYTES: usize = 32 << 20;
/// The limit on one certificate bundle, key or token, written inline or in a file.
pub(crate) const MAX_VALUE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub contexts: Vec<Context>,
    /// Sources that gave no context.
    pub problems: Vec<Error>,
}

#[derive(Clone, Debug)]
pub struct Context {
    pub name: String,
    /// The file, or another description of where it came from.
    pub origin: String,
    pub path: Option<PathBuf>,
    /// Whether kubectl would use it by default.
    pub current: bool,
    pub alias: Option<String>,
    pub labels: Labels,
    pub entry: Result<Entry>,
}

/// Reads files that belong together, as those in `KUBECONFIG` do. Blocks.
pub fn load_files(paths: &[PathBuf]) -> Loaded {
    let mut seen = HashSet::new();
    let distinct = paths.iter().map(|path| files::absolute(path)).filter(|path| seen.insert(path.clone()));
    load(distinct.map(|path| {
        let bytes = files::read_regular(&path, MAX_KUBECONFIG_BYTES)?;
        documents(&bytes, &files::shown(&path), Some(&path))
    }))
}

/// `origin` names the text in messages, as in "The pasted text".
pub fn load_text(bytes: &[u8], origin: &str) -> Loaded {
    load([documents(bytes, &one_line(origin), None)].into_iter())
}

fn documents(bytes: &[u8], origin: &str, path: Option<&Path>) -> Result<Vec<Document>> {
    if bytes.len() > MAX_KUBECONFIG_BYTES {
        return Err(files::too_large(origin, MAX_KUBECONFIG_BYTES));
    }
    Ok(paste::read(bytes, origin)?.iter().map(|node| Document::new(node, origin, path)).collect())
}

fn load(sources: impl Iterator<Item = Result<Vec<Document>>>) -> Loaded {
    let (mut documents, mut problems) = (vec![], vec![]);
    for source in sources {
        match source {
            Ok(found) => documents.extend(found),
            Err(problem) => problems.push(problem),
        }
    }
    let contexts = resolve::contexts(&documents);
    if contexts.is_empty() {
        documents.dedup_by(|a, b| a.origin == b.origin);
        problems.extend(documents.iter().map(|document| {
            Error::invalid(
                format!("{} is a kubeconfig with no contexts.", document.origin),
                "Add one with \"kubectl config set-context\", or copy the whole kubeconfig again.",
            )
        }));
    }
    Loaded { contexts, problems }
}
