//! Pairs each context with its cluster and user: those of its own document, or else the first of that name.

use std::collections::HashMap;
use std::sync::Arc;

use keelyard_model::{Error, Labels, Result};

use super::Context;
use super::document::{Document, Named, References};
use crate::Entry;
use crate::redact::quoted;
use crate::schema::{Cluster, User};

pub(super) fn contexts(documents: &[Document]) -> Vec<Context> {
    let clusters = Index::new(documents, |document| &document.clusters);
    let users = Index::new(documents, |document| &document.users);
    let named =
        documents.iter().map(|document| document.current_context.as_str()).find(|name| !name.is_empty());
    let mut current = Some(named.unwrap_or_default());
    let mut contexts = vec![];
    for document in documents {
        for (name, references) in &document.contexts {
            let references = references.as_ref().map_err(Clone::clone);
            contexts.push(Context {
                name: if name.is_empty() { "unnamed".into() } else { name.clone() },
                origin: document.origin.clone(),
                path: document.path.clone(),
                current: current.take_if(|current| current == name).is_some(),
                alias: None,
                labels: Labels::new(),
                entry: references.and_then(|references| entry(document, references, &clusters, &users)),
            });
        }
    }
    contexts
}

struct Index<'a, T> {
    section: fn(&Document) -> &Named<T>,
    first: HashMap<&'a str, &'a Document>,
}

impl<'a, T: 'a> Index<'a, T> {
    fn new(documents: &'a [Document], section: fn(&Document) -> &Named<T>) -> Self {
        let names =
            |document: &'a Document| section(document).keys().map(move |name| (name.as_str(), document));
        // An entry with no name would be lent to every context that names none.
        let first = documents.iter().rev().flat_map(names).filter(|(name, _)| !name.is_empty()).collect();
        Self { section, first }
    }

    /// The entry, and the document that lends it if `own` has none.
    fn find(&self, own: &Document, name: &str) -> Option<(Result<Arc<T>>, Option<&'a Document>)> {
        if let Some(entry) = (self.section)(own).get(name) {
            return Some((entry.clone(), None));
        }
        let lender = *self.first.get(name)?;
        Some(((self.section)(lender).get(name)?.clone(), Some(lender)))
    }
}

fn entry(
    own: &Document,
    wanted: &References,
    clusters: &Index<Cluster>,
    users: &Index<User>,
) -> Result<Entry> {
    let (cluster, cluster_lender) = clusters.find(own, &wanted.cluster).ok_or_else(|| {
        let message = match wanted.cluster.as_str() {
            "" => "The context names no cluster.".into(),
            name => format!("The context's cluster {} is not defined.", quoted(name)),
        };
        Error::invalid(message, "Add it under \"clusters\", or copy the whole kubeconfig again.")
    })?;
    let cluster = cluster?;
    let mut notes = vec![];
    notes.extend(cluster_lender.map(|lender| format!("Its server is taken from {}.", lender.origin)));
    let user = match users.find(own, &wanted.user) {
        Some((user, None)) => user,
        Some((user, Some(lender))) => {
            refuse_namesake(lender, wanted, &cluster)?;
            notes.push(format!("Its user is taken from {}.", lender.origin));
            user
        }
        None if wanted.user.is_empty() => Ok(Arc::default()),
        None => {
            notes.push(format!("Its user {} is not defined.", quoted(&wanted.user)));
            Ok(Arc::default())
        }
    };
    Ok(Entry::new(cluster, user?, wanted.namespace.clone())?.noting(notes))
}

/// Installers give every cluster and user the same names. Such a user belongs to its own file's server.
fn refuse_namesake(lender: &Document, wanted: &References, cluster: &Cluster) -> Result<()> {
    match lender.clusters.get(&wanted.cluster) {
        Some(namesake) if !namesake.as_ref().is_ok_and(|other| other.server == cluster.server) => {
            Err(Error::invalid(
                format!(
                    "The context's user {} is defined only in {}, where it belongs to another server.",
                    quoted(&wanted.user),
                    lender.origin
                ),
                "Add the user to the context's own file.",
            ))
        }
        _ => Ok(()),
    }
}
