//! Takes machines out of etcd and the cluster, and k3s off machines.

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Question, Result, Role};

use keelyard_operations::wait::{not_yet, until};

use super::Work;
use crate::kube::Kube;
use crate::nodes::Node;

const REMOVE: &str = "etcd.k3s.cattle.io/remove";
const REMOVED: &str = "etcd.k3s.cattle.io/removed-node-name";
const LEAVE_LIMIT: Duration = Duration::from_secs(180);
/// How long a silent machine is tried before the user is asked about it.
const SILENCE_LIMIT: Duration = Duration::from_secs(3);

impl Work<'_> {
    /// The servers that are etcd members, or may be.
    pub(super) async fn members(&self, kube: &Kube<'_>) -> Result<Vec<Node>> {
        let mut nodes = kube.nodes().await?;
        nodes.retain(|node| {
            let is_server =
                node.is_server() || self.cluster.servers().any(|host| host.slot.name == node.name());
            is_server && !node.metadata.annotations.contains_key(REMOVED)
        });
        Ok(nodes)
    }

    pub(super) async fn check_quorum_without(&self, name: &str) -> Result<()> {
        let members = self.members(&self.kube_without(name).await?).await?;
        let others: Vec<_> = members.iter().filter(|node| node.name() != name).collect();
        let ready = others.iter().filter(|node| node.is_ready()).count();
        if others.len() == members.len() || ready > others.len() / 2 {
            return Ok(());
        }
        Err(Error::conflict(
            format!(
                "Without {name}, {ready} of {} servers would be Ready, and etcd needs more than half.",
                others.len()
            ),
            "Bring back or remove the servers that are down, then retry.",
        ))
    }

    pub(super) async fn leave(&self, name: &str) -> Result<()> {
        self.check_quorum_without(name).await?;
        let kube = self.kube_without(name).await?;
        let node = kube.node(name).await?;
        if self.cluster.held.machine(name).is_some() {
            let remote = self.cluster.remote(name).await?;
            if node.is_none()
                && remote.probe().await.is_ok_and(|probe| probe.has_joined() && probe.has_etcd_data)
            {
                self.context.ask(member_without_node(name)).await?;
            }
            match remote.retire().await {
                // A blip must not leave a live server able to restart, so the step is tried again.
                Err(error) if !is_out_of_reach(&error) || remote.probe().await.is_ok() => return Err(error),
                _ => {}
            }
        }
        if !node.is_some_and(|node| node.is_ready()) {
            return kube.delete_node(name).await;
        }
        // Of two servers, the one that leaves must still vote for that, so it is not stopped first.
        until(LEAVE_LIMIT, || async {
            if kube.node(name).await?.is_none_or(|node| node.metadata.annotations.contains_key(REMOVED)) {
                return Ok(());
            }
            kube.annotate(name, REMOVE, "true").await?;
            Err(not_yet(
                format!("k3s has not removed {name} from etcd."),
                "Read another server's k3s log, then retry.",
            ))
        })
        .await
    }

    /// The plan may have rested on a list that lagged, so the machine is asked again.
    pub(super) async fn displace(&self, name: &str) -> Result<()> {
        if self.cluster.remote(name).await?.probe().await?.has_joined() {
            return Ok(());
        }
        self.forget(name).await
    }

    pub(super) async fn forget(&self, name: &str) -> Result<()> {
        self.check_quorum_without(name).await?;
        let kube = self.kube_without(name).await?;
        kube.delete_node(name).await?;
        kube.delete_node_password(name).await
    }

    /// A machine that does not answer may still run k3s, so only the user can give it up.
    pub(super) async fn uninstall(&self, name: &str, keep_volumes: bool) -> Result<()> {
        if !self.cluster.k3s.supplier.terms().machines_outlive_cluster
            || self.cluster.held.machine(name).is_none()
        {
            return Ok(());
        }
        let remote = self.cluster.remote(name).await?;
        let reached = until(SILENCE_LIMIT, || remote.probe()).await;
        let Err(cause) = reached else { return remote.uninstall(keep_volumes).await };
        let text = format!(
            "Keelyard cannot uninstall k3s from {name} ({}). {} Give the machine up? Anything of this cluster \
             that is on it stays there, tokens and data included, until you remove it yourself.",
            remote.host.address, cause.message
        );
        self.context.ask(Question { text, agree: "Give it up".into(), foreseen: false }).await
    }

    pub(super) async fn undo_join(&self, name: &str) -> Result<()> {
        if self.cluster.held.machine(name).is_none() {
            return self.forget(name).await;
        }
        let remote = self.cluster.remote(name).await?;
        // One that is still starting may yet become a node, or be an etcd member with no Node so far.
        if remote.probe().await.is_ok_and(|probe| probe.service == "activating" || probe.is_running()) {
            let _ = self.await_node(&remote).await;
        }
        self.drain(name, true).await?;
        if remote.host.slot.role == Role::ControlPlane {
            self.leave(name).await?;
        }
        if self.cluster.k3s.supplier.terms().machines_outlive_cluster {
            self.uninstall(name, true).await?;
        } else if remote.probe().await.is_ok_and(|probe| probe.node.is_some()) {
            remote.suspend().await?;
        }
        self.forget(name).await
    }

    async fn kube_without(&self, name: &str) -> Result<Kube<'_>> {
        let others: Vec<_> = self.cluster.servers().filter(|host| host.slot.name != name).collect();
        self.cluster.kube_through(others.into_iter()).await
    }
}

/// k3s removes an etcd member only through its Node.
fn member_without_node(name: &str) -> Question {
    let text = format!(
        "{name} has etcd data but no Node, so Keelyard cannot take it out of etcd. If it is a member, removing \
         it leaves a dead one, and a cluster with only one other server stops until you restore a snapshot. It \
         is safer to mend it so that it joins, and to remove it then. Remove it anyway?"
    );
    Question { text, agree: "Remove it".into(), foreseen: false }
}

fn is_out_of_reach(error: &Error) -> bool {
    error.is_transient() || matches!(error.code, ErrorCode::Unauthorized | ErrorCode::Untrusted)
}
