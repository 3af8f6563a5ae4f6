//! What each kind of task does, and how it shows meanwhile. The names of stages are invented.

use std::time::Duration;

use super::cloud::Cloud;
use super::options::Delays;

#[derive(Clone)]
pub(super) enum Work {
    Create,
    Protect(bool),
    Upgrade { version: &'static str, with_nodes: bool },
    Delete { doomed: Vec<String>, lag: Duration },
    AddPool,
    Grow,
    Shrink,
    UpgradePool,
    DeletePool,
}

impl Work {
    pub fn task_type(&self) -> &'static str {
        match self {
            Self::Create => "cluster_create",
            Self::Protect(_) => "cluster_modify",
            Self::Upgrade { .. } => "cluster_upgrade",
            Self::Delete { .. } => "cluster_delete",
            Self::AddPool => "nodepool_create",
            Self::Grow => "cluster_scaleout",
            Self::Shrink => "nodepool_scalein",
            Self::UpgradePool => "nodepool_upgrade",
            Self::DeletePool => "nodepool_delete",
        }
    }

    pub fn stages(&self) -> &'static [&'static str] {
        match self {
            Self::Create => &["CreateNetwork", "CreateControlPlane", "InstallAddons", "CreateNodes"],
            Self::Protect(_) => &["ModifyCluster"],
            Self::Upgrade { .. } | Self::UpgradePool => &["PreCheck", "Upgrade"],
            Self::Delete { .. } => &["DeleteNodes", "DeleteControlPlane", "DeleteResources"],
            Self::AddPool | Self::Grow => &["CreateInstances", "JoinNodes"],
            Self::Shrink | Self::DeletePool => &["DrainNodes", "ReleaseInstances"],
        }
    }

    pub fn delay(&self, delays: &Delays) -> Duration {
        match self {
            Self::Create => delays.create_cluster,
            Self::Protect(_) => delays.other,
            Self::Upgrade { .. } | Self::UpgradePool => delays.upgrade,
            Self::Delete { .. } => delays.delete_cluster,
            Self::AddPool | Self::Grow | Self::Shrink | Self::DeletePool => delays.scale,
        }
    }

    pub fn cluster_state(&self) -> &'static str {
        match self {
            Self::Create => "initial",
            Self::Protect(_) => "updating",
            Self::Upgrade { .. } | Self::UpgradePool => "upgrading",
            Self::Delete { .. } => "deleting",
            Self::AddPool | Self::Grow => "scaling",
            Self::Shrink | Self::DeletePool => "removing",
        }
    }

    pub fn pool_state(&self) -> Option<&'static str> {
        match self {
            Self::Protect(_) | Self::Upgrade { with_nodes: false, .. } => None,
            Self::Create | Self::AddPool | Self::Grow => Some("scaling"),
            Self::Shrink => Some("removing"),
            Self::Upgrade { .. } | Self::UpgradePool => Some("updating"),
            Self::Delete { .. } | Self::DeletePool => Some("deleting"),
        }
    }
}

impl Cloud {
    /// Changes `pool`, or else the cluster with all its pools. False if nodes could not be had.
    pub(super) fn apply(&mut self, work: &Work, id: &str, pool: Option<&str>) -> bool {
        let pools = self.pools_of(id).filter(|it| pool.is_none_or(|own| own == it.id));
        let pools: Vec<_> = pools.map(|it| it.id.clone()).collect();
        let cluster = self.cluster_mut(id);
        match work {
            Work::Create => cluster.has_plane = true,
            Work::Protect(is_protected) => cluster.is_protected = *is_protected,
            Work::Upgrade { version, .. } => cluster.version = *version,
            Work::Delete { .. } => cluster.has_plane = false,
            _ => {}
        }
        let version = cluster.version;
        match work {
            Work::Create | Work::AddPool | Work::Grow | Work::Shrink => {
                return pools.iter().all(|pool| self.fill_pool(pool));
            }
            Work::Upgrade { with_nodes: true, .. } | Work::UpgradePool => {
                pools.iter().for_each(|pool| self.pool_mut(pool).version = version);
            }
            Work::DeletePool => self.pools.retain(|it| !pools.contains(&it.id)),
            _ => {}
        }
        true
    }

    pub(super) fn conclude(&mut self, work: &Work, id: &str, has_succeeded: bool, at: Duration) {
        match work {
            Work::Create if has_succeeded => self.cluster_mut(id).resting_state = "running",
            Work::Delete { doomed, lag } if has_succeeded => self.remove_cluster(id, doomed, at, *lag),
            Work::Delete { .. } => self.cluster_mut(id).resting_state = "delete_failed",
            _ => {}
        }
    }
}
