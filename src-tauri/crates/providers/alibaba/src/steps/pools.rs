//! Adds, changes and removes node pools. A size is always sent as the total, which is safe to repeat.

use http::Method;
use keelyard_k3s::marks::Taint;
use keelyard_model::{ErrorCode, Result};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use super::waits::{CHANGE, INTERVAL};
use super::{Work, out_of_date};
use crate::api::Call;
use crate::foundations::Kind;
use crate::objects::{Cluster, NodePool, Version};
use crate::offer::{DISK_CATEGORY, numbers};
use crate::plan::orders::PoolOrder;
use crate::settings::PoolState;

/// All are for x86. The first that the Kubernetes version has is taken.
const IMAGES: [&str; 4] =
    ["AliyunLinux3ContainerOptimized", "AliyunLinux3", "AliyunLinux4ContainerOptimized", "ContainerOS"];

impl Work<'_> {
    pub(super) async fn add_pool(&self, order: &PoolOrder) -> Result<()> {
        let ((cluster, others), what) = (self.at_rest().await?, order_name(&order.name));
        let look = || self.pools_named(&cluster, &order.name);
        let pool = match self.sight(&what, look).await?.pop() {
            Some(pool) => pool,
            None => {
                let (key_pair, version) = tokio::try_join!(
                    self.foundation(Kind::KeyPair),
                    self.api.version(&cluster.current_version)
                )?;
                let in_use =
                    others.into_iter().map(|pool| pool.scaling_group.vswitch_ids).find(|ids| !ids.is_empty());
                let body =
                    pool_body(order, &in_use.unwrap_or_else(|| cluster.vswitches()), &key_pair.id, &version);
                let path = format!("/clusters/{}/nodepools", cluster.cluster_id);
                let send =
                    |_| self.api.call(Call::ack("CreateClusterNodePool", Method::POST, path).body(body));
                let (pool, reply) = self.order(&what, look, send).await?;
                self.follow(&reply, &format!("add the pool {}", order.name)).await?;
                pool
            }
        };
        self.change_pool(pool.id(), None, &order.state).await
    }

    pub(super) async fn take_pool_back(&self, name: &str) -> Result<()> {
        let what = order_name(name);
        for cluster in self.clusters().await? {
            for pool in self.sight(&what, || self.pools_named(&cluster, name)).await? {
                self.remove_pool(pool.id()).await?;
            }
        }
        self.close_order(&what).await
    }

    /// `seen` is the size that the plan showed. No workers go beyond those that it named.
    pub(super) async fn change_pool(&self, id: &str, seen: Option<u32>, to: &PoolState) -> Result<()> {
        let (cluster, pool) = self.pool_at_rest(id).await?;
        let pool = pool.ok_or_else(|| out_of_date("The pool has gone"))?;
        if to.count.is_some() && Some(pool.size()) > to.count.max(seen) {
            return Err(out_of_date(&format!("The pool {} has grown", pool.name())));
        }
        let mut changes = Vec::new();
        if (&pool.labels(), &pool.taints()) != (&to.labels, &to.taints) {
            changes.push(json!({"kubernetes_config": marks(to), "update_nodes": true}));
        }
        if to.count.is_some_and(|count| count != pool.size() || count != pool.status.total_nodes) {
            changes.push(json!({"scaling_group": {"desired_size": to.count}}));
        }
        if changes.is_empty() {
            return Ok(());
        }
        for change in changes {
            let call = Call::ack("ModifyClusterNodePool", Method::PUT, pool_path(&cluster, id)).body(change);
            self.follow(&self.api.call(call).await?, &format!("change the pool {}", pool.name())).await?;
        }
        poll(CHANGE, INTERVAL, || async {
            let pool = self.pool_at_rest(id).await?.1.ok_or_else(|| out_of_date("The pool has gone"))?;
            Ok(match to.count.filter(|count| *count != pool.status.total_nodes) {
                Some(count) => Look::NotYet(format!(
                    "The pool {} has {} of {count} workers.",
                    pool.name(),
                    pool.status.total_nodes
                )),
                None => Look::Done(()),
            })
        })
        .await
    }

    /// A pool that has gone or grown since is no longer ours to put back.
    pub(super) async fn change_pool_back(&self, id: &str, from: &PoolState, to: &PoolState) -> Result<()> {
        match self.change_pool(id, to.count, from).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(()),
            changed => changed,
        }
    }

    pub(super) async fn remove_pool(&self, id: &str) -> Result<()> {
        let (cluster, Some(pool)) = self.pool_at_rest(id).await? else { return Ok(()) };
        let call = Call::ack("DeleteClusterNodepool", Method::DELETE, pool_path(&cluster, id));
        let reply = self.api.find(call.query(&[("force", "true")])).await?.unwrap_or_default();
        self.follow(&reply, &format!("remove the pool {}", pool.name())).await?;
        poll(CHANGE, INTERVAL, || async {
            let is_listed = self.pool_at_rest(id).await?.1.is_some();
            Ok(if is_listed {
                Look::NotYet(format!("The pool {} is still there.", pool.name()))
            } else {
                Look::Done(())
            })
        })
        .await
    }

    pub(super) async fn upgrade_pool(&self, id: &str) -> Result<()> {
        let (cluster, pool) = self.pool_at_rest(id).await?;
        let is_behind = self.record().await?.pools_behind.contains_key(id);
        if let Some(pool) = pool.filter(|pool| is_behind && pool.status.total_nodes > 0) {
            let call =
                Call::ack("UpgradeClusterNodepool", Method::POST, pool_path(&cluster, id) + "/upgrade");
            let reply =
                self.api.call(call.body(json!({"kubernetes_version": cluster.current_version}))).await?;
            self.follow(&reply, &format!("upgrade the pool {}", pool.name())).await?;
        }
        self.note(|record| drop(record.pools_behind.remove(id))).await
    }

    async fn pool_at_rest(&self, id: &str) -> Result<(Cluster, Option<NodePool>)> {
        let (cluster, pools) = self.at_rest().await?;
        Ok((cluster, pools.into_iter().find(|pool| pool.id() == id)))
    }

    async fn pools_named(&self, cluster: &Cluster, name: &str) -> Result<Vec<NodePool>> {
        Ok(self
            .api
            .pools(&cluster.cluster_id)
            .await?
            .into_iter()
            .filter(|pool| pool.name() == name)
            .collect())
    }
}

pub fn order_name(pool: &str) -> String {
    format!("pool {pool}")
}

fn pool_path(cluster: &Cluster, id: &str) -> String {
    format!("/clusters/{}/nodepools/{id}", cluster.cluster_id)
}

pub fn pool_body(order: &PoolOrder, vswitches: &[String], key_pair: &str, version: &Version) -> Value {
    let mut config = marks(&order.state);
    config["runtime"] = json!("containerd");
    let runtimes = version.runtimes.iter().filter(|runtime| runtime.name == "containerd");
    if let Some(newest) = runtimes.max_by_key(|runtime| numbers(&runtime.version)) {
        config["runtime_version"] = json!(newest.version);
    }
    let image = IMAGES.into_iter().find(|name| version.images.iter().any(|image| image.image_type == *name));
    json!({
        "nodepool_info": {"name": order.name},
        "kubernetes_config": config,
        "scaling_group": {
            "vswitch_ids": vswitches,
            "instance_types": order.types,
            "instance_charge_type": "PostPaid",
            "desired_size": order.state.count,
            "image_type": image.unwrap_or(IMAGES[0]),
            "system_disk_category": DISK_CATEGORY,
            "system_disk_size": order.disk_gb,
            "key_pair": key_pair,
        },
    })
}

fn marks(state: &PoolState) -> Value {
    let labels = state.labels.iter().map(|(key, value)| json!({"key": key, "value": value}));
    let taints = state.taints.iter().filter_map(|taint| Taint::parse(taint));
    let taints = taints.map(|taint| json!({"key": taint.key, "value": taint.value, "effect": taint.effect}));
    json!({"labels": Vec::from_iter(labels), "taints": Vec::from_iter(taints)})
}
