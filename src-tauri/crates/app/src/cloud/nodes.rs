//! Tells which Node each of a cloud's machines is.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use keelyard_model::{InstanceGroup, Node, NodeMatch};
use keelyard_store::ClusterRecord;

use crate::sign_in::Purpose;
use crate::{App, within};

const PATIENCE: Duration = Duration::from_secs(4);

impl App {
    /// What the cluster's watch knows, or else its answer to one question. `None` if it gives none.
    pub(super) async fn nodes_now(&self, record: &ClusterRecord) -> Option<Vec<Node>> {
        if self.live.has_heard_from(record.id()) {
            return self.nodes(record.id());
        }
        if record.is_forgotten() {
            return None;
        }
        let ask = async {
            keelyard_monitor::nodes_now(&self.connection(record.id(), Purpose::Watching).await?).await
        };
        within(PATIENCE, "The cluster", ask).await.ok()
    }
}

pub(super) fn match_instances(groups: &mut [InstanceGroup], nodes: &[Node]) {
    let by_name: HashMap<&str, &Node> = nodes.iter().map(|node| (node.name.as_str(), node)).collect();
    let instances = groups.iter().flat_map(|group| &group.instances);
    let names: HashSet<&str> = instances.map(|instance| instance.name.as_str()).collect();
    // Addresses are reused, so a dead Node may share one with its successor. The ready one is put in last.
    let mut others: Vec<&Node> = nodes.iter().filter(|node| !names.contains(node.name.as_str())).collect();
    others.sort_by_key(|node| node.ready);
    let by_address: HashMap<&str, &Node> =
        others.into_iter().filter_map(|node| Some((node.address.as_deref()?, node))).collect();

    for instance in groups.iter_mut().flat_map(|group| &mut group.instances) {
        let mut addresses = [&instance.private_address, &instance.public_address].into_iter().flatten();
        let node = by_name
            .get(instance.name.as_str())
            .or_else(|| addresses.find_map(|address| by_address.get(address.as_str())));
        instance.node = node.map_or(NodeMatch::Missing, |node| NodeMatch::Found {
            name: node.name.clone(),
            ready: node.ready,
        });
    }
}
