//! Everything that a plan is made from. Machines and the API may be dead; the supplier may not.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::StreamExt;
use futures::future::select_ok;
use keelyard_model::{Error, EtcdSnapshot, Resource, Result, Role};
use keelyard_operations::Observed;
use keelyard_operations::wait::within;
use serde::{Deserialize, Serialize};

use crate::cluster::Cluster;
use crate::nodes::{LocalVolume, Node};
use crate::probe::Probe;
use crate::record::{Pin, Record};
use crate::releases::Source;
use crate::{AddOn, Holdings, Host, Traces, settings, version};

const PROBES_AT_ONCE: usize = 32;
const API_LIMIT: Duration = Duration::from_secs(20);
const KNOCK_LIMIT: Duration = Duration::from_secs(6);

#[derive(Serialize, Deserialize)]
pub struct State {
    pub held: Holdings,
    pub record: Record,
    pub probes: BTreeMap<String, Result<Probe>>,
    /// Empty until the cluster is founded.
    pub api: Result<Objects>,
    /// What the spec's version stands for. Only an apply needs it.
    pub target: Result<Pin>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Objects {
    pub nodes: Vec<Node>,
    pub volumes: Vec<LocalVolume>,
    pub add_ons_are_due: bool,
    pub add_on_warnings: Vec<String>,
    has_new_traces: bool,
}

impl State {
    pub async fn read(mut cluster: Cluster<'_>) -> Result<Self> {
        let (supplier, subject) = (&cluster.k3s.supplier, cluster.subject);
        let ((probes, api), target, surroundings) =
            tokio::join!(ask_cluster(&cluster), target(&cluster), supplier.surroundings(subject));
        if api.as_ref().is_ok_and(|objects| objects.has_new_traces) {
            cluster.held = supplier.list(subject).await?;
        }
        let held = Holdings { surroundings: Some(surroundings), ..cluster.held };
        Ok(Self { held, record: cluster.record, probes, api, target })
    }

    /// No server answers over SSH, or the API does not.
    pub fn is_out_of_reach(&self) -> bool {
        let answers =
            |host: &Host| host.slot.role == Role::ControlPlane && self.probe(&host.slot.name).is_some();
        self.api.is_err() || !self.held.machines.iter().any(answers)
    }

    pub fn of(observed: &Observed) -> Result<Self> {
        Self::deserialize(&observed.detail).map_err(Error::internal)
    }

    /// `None` if the machine is not held or did not answer.
    pub fn probe(&self, name: &str) -> Option<&Probe> {
        self.probes.get(name)?.as_ref().ok()
    }

    pub fn nodes(&self) -> &[Node] {
        self.api.as_ref().map_or(&[], |objects| &objects.nodes)
    }

    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes().iter().find(|node| node.name() == name)
    }

    /// By provider ID, since a cloud's names need not be unique. By name only where a Node has none.
    pub fn node_of(&self, machine: &Resource) -> Option<&Node> {
        let by_id = self.nodes().iter().find(|node| node.machine_id.as_ref() == Some(&machine.id));
        by_id.or(self.node(&machine.name).filter(|node| node.machine_id.is_none()))
    }

    pub fn is_ready(&self, name: &str) -> bool {
        self.node(name).is_some_and(Node::is_ready)
    }

    pub fn volumes(&self) -> &[LocalVolume] {
        self.api.as_ref().map_or(&[], |objects| &objects.volumes)
    }

    pub fn servers_first(&self) -> Vec<&Host> {
        let mut hosts: Vec<_> = self.held.machines.iter().collect();
        hosts.sort_by_key(|host| host.slot.role == Role::Worker);
        hosts
    }

    /// Newest first.
    pub fn snapshots(&self) -> Vec<EtcdSnapshot> {
        newest_first(&self.probes)
    }
}

/// Behind a firewall that is about to be changed, the user is spared the wait for every time-out.
async fn ask_cluster(cluster: &Cluster<'_>) -> (BTreeMap<String, Result<Probe>>, Result<Objects>) {
    let names: Vec<_> = cluster.held.machines.iter().map(|host| host.slot.name.clone()).collect();
    let knocks: Vec<_> = cluster.servers().map(|host| Box::pin(cluster.probe(&host.slot.name))).collect();
    if cluster.record.founded && !cluster.held.outdated.is_empty() && !knocks.is_empty() {
        let knock = async { select_ok(knocks).await.map(drop) };
        if let Err(error) = within(KNOCK_LIMIT, "The cluster's SSH", knock).await {
            let probes = names.into_iter().map(|name| (name, Err(error.clone()))).collect();
            return (probes, within(KNOCK_LIMIT, "The cluster's API", objects(cluster)).await);
        }
    }
    tokio::join!(probe_all(cluster, names), objects(cluster))
}

pub async fn probe_all(cluster: &Cluster<'_>, names: Vec<String>) -> BTreeMap<String, Result<Probe>> {
    let probe = |name: String| async move {
        let probe = cluster.probe(&name).await;
        (name, probe)
    };
    futures::stream::iter(names).map(probe).buffer_unordered(PROBES_AT_ONCE).collect().await
}

pub fn newest_first(probes: &BTreeMap<String, Result<Probe>>) -> Vec<EtcdSnapshot> {
    let mut snapshots: Vec<_> = probes.values().flatten().flat_map(|probe| probe.snapshots.clone()).collect();
    snapshots.sort_by(|a, b| (b.created_at, &b.name).cmp(&(a.created_at, &a.name)));
    snapshots.dedup_by(|a, b| a.name == b.name);
    snapshots
}

async fn objects(cluster: &Cluster<'_>) -> Result<Objects> {
    let supplier = &cluster.k3s.supplier;
    let add_ons = supplier.add_ons(cluster.subject, &cluster.held)?;
    if !cluster.record.founded || cluster.held.machines.is_empty() {
        return Ok(Objects { add_ons_are_due: add_ons.iter().any(AddOn::is_wanted), ..Objects::default() });
    }
    let read = || async {
        let kube = cluster.kube().await?;
        let due = kube.due_add_ons(&add_ons).await?;
        let mut nodes = kube.nodes().await?;
        for node in &mut nodes {
            node.machine_id = supplier.machine_id(node.provider_id());
        }
        Ok(Objects {
            nodes,
            volumes: kube.local_volumes().await?,
            add_ons_are_due: !due.is_empty(),
            add_on_warnings: due.into_iter().filter_map(AddOn::warning).collect(),
            has_new_traces: supplier.cloud().is_some() && Traces::note(cluster.subject, &kube).await?,
        })
    };
    let first = within(API_LIMIT, "The cluster's API", read()).await;
    if first.is_ok() {
        return first;
    }
    // Our certificate may have expired since k3s replaced it.
    let again = async {
        cluster.reread_admin().await?;
        read().await
    };
    within(API_LIMIT / 2, "The cluster's API", again).await.or(first)
}

async fn target(cluster: &Cluster<'_>) -> Result<Pin> {
    let spec = &cluster.subject.spec;
    let asked = version::asked(spec)?;
    if let Some(pin) = cluster.record.pin.as_ref().filter(|pin| pin.asked == asked) {
        return Ok(pin.clone());
    }
    let mirror = settings::mirror(spec)?;
    let release = Source { web: &*cluster.k3s.web, mirror: mirror.as_deref() }.resolve(&asked).await?;
    Ok(Pin { asked, release })
}
