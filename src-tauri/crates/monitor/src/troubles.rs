//! What is wrong inside a cluster that answers, found in the rows that its status is made from.

use std::ops::Range;

use jiff::SignedDuration;
use keelyard_model::text::one_line;
use keelyard_model::{ConcernKind, Timestamp};

use crate::health::{self, Complaint};
use crate::nodes::Nodes;
use crate::view::View;

/// Of one kind in one cluster. The rest become one "and N more".
const MAX_OF_A_KIND: usize = 10;
const SOON: SignedDuration = SignedDuration::from_hours(14 * 24);
const MAX_QUOTED_CHARS: usize = 240;

#[derive(Clone, Debug, PartialEq)]
pub struct Trouble {
    /// Unique in its cluster, and the same for as long as it is the same trouble.
    pub key: String,
    pub kind: ConcernKind,
    pub what: String,
    pub action: String,
    /// As far as the cluster tells. A crash loop may be older: this is when its pod was last ready.
    pub since: Option<Timestamp>,
    pub object: Option<TroubledObject>,
}

/// A node or a pod.
#[derive(Clone, Debug, PartialEq)]
pub struct TroubledObject {
    pub plural: &'static str,
    pub namespace: Option<String>,
    pub name: String,
}

/// Gravest first.
pub(crate) fn find(view: &View, now: Timestamp) -> Vec<Trouble> {
    let degraded = |key: &str, Complaint { reason, action }| Trouble {
        key: key.into(),
        kind: ConcernKind::Degraded,
        what: reason,
        action,
        since: None,
        object: None,
    };
    let mut troubles = Vec::new();
    let checks = view.server.failing_checks.as_deref();
    troubles.extend(checks.map(|checks| degraded("server", health::not_ready(checks))));
    troubles
        .extend(view.first_failure().map(|(what, error)| degraded("unread", health::unread(what, error))));
    if let Some(nodes) = view.nodes.known() {
        troubles.extend(not_ready(nodes));
        troubles.extend(strained(nodes));
    }
    if let Some(pods) = view.pods.known().or(view.namespace_pods.known()) {
        troubles.extend(pods.suspects.troubles(now));
    }
    troubles.extend(view.server.certificate.as_ref().and_then(|validity| expiring(validity, now)));
    troubles
}

/// A short-lived certificate renews by itself, and is a trouble only in the last tenth of its life.
fn expiring(Range { start, end }: &Range<Timestamp>, now: Timestamp) -> Option<Trouble> {
    let verb = if *end <= now { "expired" } else { "expires" };
    (end.duration_since(now) < SOON.min(end.duration_since(*start) / 10)).then(|| Trouble {
        key: format!("server-certificate/{verb}"),
        kind: ConcernKind::Expiring,
        what: format!("The API server's certificate {verb} on {}.", end.strftime("%Y-%m-%d at %H:%M UTC")),
        action: "Renew it on the control plane, or on the gateway in front of it.".into(),
        since: (*end <= now).then_some(*end),
        object: None,
    })
}

fn node(name: &str) -> Option<TroubledObject> {
    Some(TroubledObject { plural: "nodes", namespace: None, name: name.into() })
}

fn not_ready(nodes: &Nodes) -> Vec<Trouble> {
    let found = nodes.0.iter().filter(|(_, row)| !row.node.ready);
    capped(found, "not-ready", ["node is not ready", "nodes are not ready"], |(name, row)| {
        let why = row.node.problems.first().map_or("", String::as_str);
        let what = match why.strip_prefix("Not ready") {
            Some(reason) => format!("Node {name} is not ready{reason}."),
            None => format!("Node {name} is not ready. {why}."),
        };
        Trouble {
            key: format!("not-ready/{name}"),
            kind: ConcernKind::NodeNotReady,
            what,
            action: health::NOT_READY_ACTION.into(),
            since: row.ready_changed_at,
            object: node(name),
        }
    })
}

/// What a node that is not ready last said of its pressure is out of date.
fn strained(nodes: &Nodes) -> Vec<Trouble> {
    let ready = nodes.0.iter().filter(|(_, row)| row.node.ready);
    let found = ready.filter_map(|(name, row)| Some((name, row, row.strains.first()?)));
    capped(found, "pressure", ["node is under pressure", "nodes are under pressure"], |(name, row, first)| {
        let words: Vec<_> = row.strains.iter().map(|strain| strain.words).collect();
        Trouble {
            key: format!("pressure/{name}"),
            kind: ConcernKind::NodePressure,
            what: format!("Node {name} has {}.", words.join(" and ")),
            action: first.action.into(),
            since: row.strained_since,
            object: node(name),
        }
    })
}

/// Describes the first few, and counts the rest. `rest` completes "And 2 more …", for one and for several.
pub(crate) fn capped<T>(
    mut found: impl Iterator<Item = T>,
    key: &str,
    rest: [&str; 2],
    describe: impl Fn(T) -> Trouble,
) -> Vec<Trouble> {
    let mut troubles: Vec<_> = found.by_ref().take(MAX_OF_A_KIND).map(&describe).collect();
    if let Some(next) = found.next().map(describe) {
        let more = 1 + found.count();
        troubles.push(Trouble {
            key: format!("{key}/~more"),
            what: format!("And {more} more {}.", rest[usize::from(more > 1)]),
            action: "Open the cluster's resources to see them all.".into(),
            since: None,
            ..next
        });
    }
    troubles
}

/// A cluster's own words, short enough for a row and without their full stop.
pub(crate) fn quoted(text: &str) -> String {
    let mut letters = text.trim().trim_end_matches('.').chars();
    let start: String = letters.by_ref().take(MAX_QUOTED_CHARS).collect();
    one_line(&start) + if letters.next().is_some() { "…" } else { "" }
}
