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
    /// Files and documents that could not be read.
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
    let (mut sources, mut seen) = (Sources::default(), HashSet::new());
    for path in paths.iter().map(|path| files::locate(path)).filter(|path| seen.insert(path.clone())) {
        let bytes = files::read_regular(&path, MAX_KUBECONFIG_BYTES);
        let added = bytes.and_then(|bytes| sources.add(&bytes, &files::shown(&path), Some(&path)));
        sources.problems.extend(added.err());
    }
    sources.resolve()
}

/// `origin` names the text in messages, as in "The pasted text".
pub fn load_text(bytes: &[u8], origin: &str) -> Loaded {
    let mut sources = Sources::default();
    let added = sources.add(bytes, &one_line(origin), None);
    sources.problems.extend(added.err());
    sources.resolve()
}

#[derive(Default)]
struct Sources {
    documents: Vec<Document>,
    problems: Vec<Error>,
}

impl Sources {
    /// An error does not mean that nothing was added.
    fn add(&mut self, bytes: &[u8], origin: &str, path: Option<&Path>) -> Result<()> {
        if bytes.len() > MAX_KUBECONFIG_BYTES {
            return Err(files::too_large(origin, MAX_KUBECONFIG_BYTES));
        }
        let found = paste::read(bytes, origin)?;
        self.documents.extend(found.documents.iter().map(|node| Document::new(node, origin, path)));
        found.broken.map_or(Ok(()), |broken| Err(broken.explain(&format!("{origin} has a part that"))))
    }

    fn resolve(self) -> Loaded {
        let Self { mut documents, mut problems } = self;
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
}
