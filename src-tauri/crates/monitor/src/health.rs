//! Decides whether a cluster that answers is degraded, and says why.

use std::collections::BTreeMap;

use keelyard_model::Error;

use crate::nodes::Nodes;
use crate::view::View;

pub const NOT_READY_ACTION: &str =
    "Check that the machine is running, and that its kubelet can reach the API server.";

const MAX_NAMES: usize = 3;
const MAX_REASONS: usize = 3;

pub struct Complaint {
    pub reason: String,
    pub action: String,
}

/// The gravest few problems, with the action for the first. `None` if the cluster is healthy.
pub fn complaint(view: &View) -> Option<Complaint> {
    let mut complaints = Vec::new();
    complaints.extend(view.server.failing_checks.as_deref().map(not_ready));
    if let Some(nodes) = view.nodes.known() {
        complaints.extend(nodes_not_ready(nodes));
        complaints.extend(nodes_strained(nodes));
    }
    complaints.extend(view.first_failure().map(|(what, error)| unread(what, error)));
    complaints.into_iter().take(MAX_REASONS).reduce(|first, next| Complaint {
        reason: format!("{} {}", first.reason, next.reason),
        action: first.action,
    })
}

pub fn not_ready(checks: &[String]) -> Complaint {
    let reason = match checks {
        [] => "The API server says that it is not ready.".into(),
        [check] => format!("The API server fails its readiness check {check}."),
        _ => format!("The API server fails its readiness checks {}.", some_of(checks)),
    };
    Complaint { reason, action: "If it is not just starting or stopping, check its log and etcd.".into() }
}

fn nodes_not_ready(nodes: &Nodes) -> Option<Complaint> {
    let names: Vec<_> = nodes.0.iter().filter(|(_, row)| !row.node.ready).map(|(name, _)| name).collect();
    (!names.is_empty()).then(|| Complaint {
        reason: format!("{} not ready.", subject(&names, "is", "are")),
        action: NOT_READY_ACTION.into(),
    })
}

fn nodes_strained(nodes: &Nodes) -> impl Iterator<Item = Complaint> {
    let mut by_strain = BTreeMap::<_, Vec<_>>::new();
    for (name, row) in nodes.0.iter().filter(|(_, row)| row.node.ready) {
        for strain in &row.strains {
            by_strain.entry(*strain).or_default().push(name);
        }
    }
    by_strain.into_iter().map(|(strain, names)| Complaint {
        reason: format!("{} {}.", subject(&names, "has", "have"), strain.words),
        action: strain.action.into(),
    })
}

pub fn unread(what: &str, error: &Error) -> Complaint {
    Complaint {
        reason: format!("Could not read the {what}. {}", error.message),
        action: error.action.clone(),
    }
}

fn subject(nodes: &[&String], singular: &str, plural: &str) -> String {
    match nodes {
        [node] => format!("Node {node} {singular}"),
        _ => format!("Nodes {} {plural}", some_of(nodes)),
    }
}

/// "a and b", "a, b and c", "a, b, c and 4 more".
fn some_of(names: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<_> = names.iter().take(MAX_NAMES).map(|name| name.as_ref().to_owned()).collect();
    let last = match names.len() - shown.len() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    format!("{} and {last}", shown.join(", "))
}
