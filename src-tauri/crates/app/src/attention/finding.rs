//! A concern before it is dated, and those that a cluster's own answer gives.

use keelyard_model::{
    Cluster, ClusterId, Concern, ConcernKind, ConcernLink, Health, ObjectRef, Timestamp, text,
};
use keelyard_monitor::{Snapshot, Trouble, TroubledObject};

#[derive(Clone)]
pub(super) struct Finding {
    /// Starts with the id of its cluster, if it has one.
    pub key: String,
    pub kind: ConcernKind,
    pub cluster: Option<ClusterId>,
    pub place: String,
    pub what: String,
    pub action: String,
    /// Missing where nothing tells when it began.
    pub since: Option<Timestamp>,
    pub link: ConcernLink,
}

impl Finding {
    /// It links to the cluster.
    pub(super) fn of(cluster: &Cluster, key: &str, kind: ConcernKind, what: String, action: &str) -> Self {
        Self {
            key: format!("{}/{key}", cluster.id),
            kind,
            cluster: Some(cluster.id.clone()),
            place: cluster.details.alias.as_ref().unwrap_or(&cluster.details.name).clone(),
            what,
            action: action.into(),
            since: None,
            link: ConcernLink::Cluster { id: cluster.id.clone() },
        }
    }

    pub(super) fn since(self, since: Timestamp) -> Concern {
        let Self { key, kind, cluster, place, what, action, link, .. } = self;
        let [place, what, action] = [place, what, action].map(|words| text::one_line(&words));
        Concern { key, kind, cluster, place, what, action, since, link, muted: false }
    }
}

pub(super) fn in_snapshot(cluster: &Cluster, Snapshot { status, troubles, .. }: &Snapshot) -> Vec<Finding> {
    let kind = match status.health {
        Health::Healthy | Health::Degraded => {
            return troubles.iter().map(|trouble| of_trouble(cluster, trouble)).collect();
        }
        Health::Stopped => return Vec::new(),
        Health::Unreachable => ConcernKind::Unreachable,
        Health::NeedsSignIn => ConcernKind::NeedsSignIn,
    };
    let reason = status.reason.as_deref().unwrap_or_default();
    // In a row or a notification, a long address in front would push the cause out of sight.
    let rest = cluster.endpoint.as_ref().and_then(|endpoint| reason.strip_prefix(&endpoint.server));
    let what =
        rest.filter(|rest| rest.starts_with(' ')).map_or_else(|| reason.into(), |rest| format!("It{rest}"));
    vec![Finding::of(
        cluster,
        status.health.as_str(),
        kind,
        what,
        status.action.as_deref().unwrap_or_default(),
    )]
}

fn of_trouble(cluster: &Cluster, trouble: &Trouble) -> Finding {
    let finding = Finding::of(cluster, &trouble.key, trouble.kind, trouble.what.clone(), &trouble.action);
    let link = trouble.object.clone().map(|TroubledObject { plural, namespace, name }| {
        let (cluster, api_version) = (cluster.id.clone(), "v1".into());
        ConcernLink::Object {
            object: ObjectRef { cluster, api_version, plural: plural.into(), namespace, name, uid: None },
        }
    });
    Finding { since: trouble.since, link: link.unwrap_or(finding.link), ..finding }
}
