//! Finds the registered cluster that a context was imported as before.

use std::collections::{HashMap, HashSet};

use keelyard_access::Context;
use keelyard_model::Result;
use keelyard_store::ClusterRecord;

use crate::App;
use crate::access::Access;

/// The access is missing where the vault has been started over.
pub(super) type Before = (ClusterRecord, Option<Access>);

struct Marks {
    context: String,
    server: String,
    path: Option<String>,
    digest: Option<String>,
}

type Sign = fn(&Marks) -> Option<(&str, &str)>;

/// From the surest sign to the weakest. Each also needs the same context name.
const SIGNS: [Sign; 5] = [
    |marks| Some((marks.digest.as_deref()?, marks.path.as_deref()?)),
    |marks| Some((marks.digest.as_deref()?, "")),
    |marks| Some((&marks.server, marks.path.as_deref()?)),
    |marks| Some((&marks.server, "")),
    |marks| Some((marks.path.as_deref()?, "")),
];

/// One answer per context. No cluster is given to two.
pub(super) async fn imported_before(app: &App, contexts: &[Context]) -> Result<Vec<Option<Before>>> {
    let marks_of = |context: &Context| {
        let entry = context.entry.as_ref().ok()?;
        let path = context.path.as_ref().map(|path| path.display().to_string());
        Some(Marks {
            context: context.name.clone(),
            server: entry.endpoint().server,
            path,
            digest: Some(entry.digest()),
        })
    };
    let offered: Vec<Option<Marks>> = contexts.iter().map(marks_of).collect();
    let places: HashSet<&String> =
        offered.iter().flatten().flat_map(|marks| marks.path.iter().chain([&marks.server])).collect();

    let (mut known, mut unclaimed) = (Vec::new(), Vec::new());
    for record in app.records().await? {
        let Some(server) = record.cluster.endpoint.as_ref().map(|endpoint| endpoint.server.clone()) else {
            continue;
        };
        let source = record.cluster.source.clone();
        if !places.contains(&server) && source.as_ref().is_none_or(|source| !places.contains(&source.path)) {
            continue;
        }
        // A credential that cannot be read is just what an import should be able to replace.
        let access = Access::find(&app.store, record.id()).await.ok().flatten();
        let origin = access.as_ref().map(|access| &access.origin);
        let context = origin.map(|origin| &origin.context).or(source.as_ref().map(|source| &source.context));
        known.push(Marks {
            context: context.cloned().unwrap_or_else(|| record.name().to_owned()),
            server,
            digest: origin.map(|origin| origin.digest.clone()),
            path: source.map(|source| source.path),
        });
        unclaimed.push(Some((record, access)));
    }

    let mut matches: Vec<Option<Before>> = contexts.iter().map(|_| None).collect();
    for sign in SIGNS {
        let mut by_sign: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, marks) in
            known.iter().enumerate().filter(|(position, _)| unclaimed[*position].is_some())
        {
            by_sign.entry(sign(marks).map(|sign| (&marks.context, sign))).or_default().push(position);
        }
        for (found, marks) in matches.iter_mut().zip(&offered).filter(|(found, _)| found.is_none()) {
            let key = marks.as_ref().and_then(|marks| Some((&marks.context, sign(marks)?)));
            let position = key.and_then(|key| by_sign.get_mut(&Some(key))?.pop());
            *found = position.and_then(|position| unclaimed[position].take());
        }
    }
    Ok(matches)
}
