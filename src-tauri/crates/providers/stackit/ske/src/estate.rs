//! What SKE holds for one record.

use std::collections::BTreeMap;
use std::sync::Arc;

use keelyard_model::{ClusterAction, Error, ErrorCode, Resource, Result, text};
use keelyard_operations::{Observed, Subject};
use keelyard_stackit_api::account::Account;
use serde::{Deserialize, Serialize};

use crate::catalogue::Catalogue;
use crate::cluster::{Cluster, NodePool, State};
use crate::service::Service;
use crate::settings;
use crate::tie::{Stage, Tie};

pub const HIBERNATE: &str = "hibernate";
pub const WAKE: &str = "wake";

#[derive(Serialize, Deserialize)]
pub struct Estate {
    pub tie: Tie,
    pub ours: Option<Cluster>,
    /// Another cluster has the name.
    pub is_taken: bool,
}

/// `Observed::detail`.
#[derive(Serialize, Deserialize)]
pub struct Detail {
    pub estate: Estate,
    pub catalogue: Result<Arc<Catalogue>>,
}

impl Estate {
    pub async fn read(service: &Service, subject: &Subject) -> Result<Self> {
        let tie = match Tie::load(subject).await?.filter(|tie| tie.stage != Stage::Unmade) {
            Some(tie) => tie,
            None => Tie::by_name(&settings::cluster_name(&subject.spec)?, Stage::Unmade),
        };
        Self::under(tie, service, subject).await
    }

    pub async fn under(tie: Tie, service: &Service, subject: &Subject) -> Result<Self> {
        let named = service.named(&tie.name, tie.stage != Stage::Unmade).await?;
        let is_taken = named.as_ref().is_some_and(|cluster| !tie.holds(cluster, &subject.id));
        Ok(Self { ours: named.filter(|_| !is_taken), tie, is_taken })
    }

    pub fn into_ours(self) -> Result<Cluster> {
        let gone = self.gone();
        self.ours.ok_or(gone)
    }

    pub fn gone(&self) -> Error {
        let action = match self.tie.stage {
            _ if self.is_taken => "Forget or destroy this entry, which leaves the other cluster alone.",
            Stage::Adopted => "Check the account's project and region. If it was deleted, forget it.",
            _ => "Apply its spec to create it, or destroy it to remove the entry.",
        };
        Error::new(ErrorCode::NotFound, self.absence(), action)
    }

    pub fn absence(&self) -> String {
        let fate = if self.tie.has_existed() { "is gone" } else { "does not exist yet" };
        let other = if self.is_taken { " Another cluster has its name." } else { "" };
        format!("The SKE cluster {} {fate}.{other}", self.tie.name)
    }

    pub fn observed(self, account: &Account, catalogue: Result<Arc<Catalogue>>) -> Result<Observed> {
        let ours = self.ours.as_ref();
        Ok(Observed {
            resources: ours.map(resources).unwrap_or_default(),
            stopped: ours.is_some_and(Cluster::is_stopped),
            actions: ours.and_then(action).into_iter().collect(),
            facts: ours.map(|cluster| facts(cluster, account)).unwrap_or_default(),
            detail: serde_json::to_value(Detail { estate: self, catalogue }).map_err(Error::internal)?,
            ..Observed::default()
        })
    }
}

fn resources(cluster: &Cluster) -> Vec<Resource> {
    let whole = Resource {
        kind: "SKE cluster".into(),
        id: cluster.found_id(),
        name: cluster.name.clone(),
        billed: true,
        holds_data: true,
    };
    [whole].into_iter().chain(cluster.pools().map(pool_resource)).collect()
}

pub fn pool_resource(pool: NodePool) -> Resource {
    let name = text::one_line(pool.name());
    Resource { kind: "node pool".into(), id: name.clone(), name, billed: true, holds_data: false }
}

fn action(cluster: &Cluster) -> Option<ClusterAction> {
    let (id, title, description) = match cluster.state() {
        State::Creating | State::Deleting | State::WakingUp => return None,
        _ if cluster.is_stopped() => (WAKE, "Wake", "Starts the control plane and new nodes."),
        _ => (HIBERNATE, "Hibernate", "Stops the cluster and its workloads until it is woken."),
    };
    Some(ClusterAction {
        id: id.into(),
        title: title.into(),
        description: description.into(),
        target: None,
        needs_review: id == HIBERNATE,
    })
}

pub fn console_url(account: &Account) -> String {
    format!("https://portal.stackit.cloud/projects/{}", account.project)
}

/// They are stored when an operation ends, so its state is not among them.
pub fn facts(cluster: &Cluster, account: &Account) -> BTreeMap<String, String> {
    let end = cluster.version().zip(cluster.version_expires_at());
    let end = end.map(|(version, end)| format!("{} for {version}", end.strftime("%Y-%m-%d")));
    let facts = [
        ("Name in SKE", cluster.name.clone()),
        ("Project", account.project.clone()),
        ("Region", account.region.clone()),
        ("Console", console_url(account)),
        ("Zones", cluster.zones().join(", ")),
        ("Outgoing addresses", cluster.outgoing_ranges().join(", ")),
        ("Forced upgrade", end.unwrap_or_default()),
    ];
    let known = facts.into_iter().filter(|(_, said)| !said.is_empty());
    known.map(|(title, said)| (title.into(), text::one_line(&said))).collect()
}
