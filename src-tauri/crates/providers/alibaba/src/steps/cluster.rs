//! Creates and upgrades the cluster itself.

use http::Method;
use keelyard_model::Result;
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use super::ordering::only;
use super::pools::{order_name, pool_body};
use super::waits::{CHANGE, CREATION, INTERVAL, still};
use super::{Work, out_of_date};
use crate::api::Call;
use crate::api::refusal::of_task;
use crate::belongings::LOG_OPTIONS;
use crate::foundations::Kind;
use crate::objects::{Cluster, OWNER_TAG};
use crate::plan::orders::ClusterOrder;

pub const CLUSTER: &str = "cluster";
const POD_RANGE: &str = "172.20.0.0/16";
const SERVICE_RANGE: &str = "172.21.0.0/20";

impl Work<'_> {
    /// CreateCluster takes no client token, but ACK refuses a second cluster of the same name.
    pub(super) async fn create(&self, order: &ClusterOrder) -> Result<()> {
        let look = || self.clusters();
        let cluster = match only(CLUSTER, self.discard_failed(self.sight(CLUSTER, look).await?).await?)? {
            Some(cluster) => cluster,
            // The plan only meant to wait for one that was there.
            None if order.pools.is_empty() => return Err(out_of_date("The cluster has failed or gone")),
            None => {
                let body = self.cluster_body(order).await?;
                // Its pools are ordered with it, and may be listed later than it is.
                let pools = order.pools.iter().map(|pool| (order_name(&pool.name), String::new()));
                self.note(|record| {
                    (record.is_ready, record.cluster_id) = (false, None);
                    record.open_orders.extend(pools);
                })
                .await?;
                let send = |_| async {
                    let reply = self
                        .api
                        .call(Call::ack("CreateCluster", Method::POST, "/clusters").body(body))
                        .await?;
                    let id = reply["cluster_id"].as_str().filter(|id| !id.is_empty());
                    self.note(|record| record.cluster_id = id.map(Into::into)).await?;
                    Ok(reply)
                };
                self.order(CLUSTER, look, send).await?.0
            }
        };
        self.note(|record| record.cluster_id = Some(cluster.cluster_id.clone())).await?;
        poll(CREATION, INTERVAL, || self.look_at_creation(&cluster.cluster_id)).await
    }

    async fn look_at_creation(&self, id: &str) -> Result<Look<()>> {
        let cluster = self.api.cluster(id).await?.filter(|cluster| !cluster.state.starts_with("delet"));
        let cluster = cluster.ok_or_else(|| out_of_date("The cluster has been deleted elsewhere"))?;
        if cluster.state == "running" {
            return Ok(Look::Done(()));
        }
        let task = self.api.creation(id).await.unwrap_or_default();
        if cluster.state == "failed" {
            let mut error = of_task("create the cluster", &task.error.code, &task.error.message);
            error.action += " The failed cluster is billed until you retry, roll back or destroy it.";
            return Err(error);
        }
        self.show(&task).await;
        Ok(Look::NotYet(still("The cluster", &cluster.state)))
    }

    /// ACK cannot resume a creation. One that never gave a kubeconfig holds nothing, so it makes way.
    pub(super) async fn discard_failed(&self, clusters: Vec<Cluster>) -> Result<Vec<Cluster>> {
        let is_ready = self.record().await?.is_ready;
        let (failed, others): (Vec<_>, _) = clusters.into_iter().partition(|cluster| {
            !is_ready && matches!(cluster.state.as_str(), "failed" | "deleting" | "delete_failed")
        });
        for cluster in failed {
            self.delete_one(&cluster.cluster_id, &LOG_OPTIONS).await?;
        }
        Ok(others)
    }

    async fn cluster_body(&self, order: &ClusterOrder) -> Result<Value> {
        let (vpc, vswitch, key_pair, version) = tokio::try_join!(
            self.foundation(Kind::Vpc),
            self.foundation(Kind::Vswitch),
            self.foundation(Kind::KeyPair),
            self.api.version(&order.version),
        )?;
        let vswitches = [vswitch.id];
        let pools = order.pools.iter().map(|pool| pool_body(pool, &vswitches, &key_pair.id, &version));
        Ok(json!({
            "name": self.subject().spec.name,
            "region_id": self.api.region,
            "cluster_type": "ManagedKubernetes",
            "profile": "Default",
            "cluster_spec": order.edition,
            "kubernetes_version": order.version,
            "vpcid": vpc.id,
            "vswitch_ids": vswitches,
            "container_cidr": POD_RANGE,
            "service_cidr": SERVICE_RANGE,
            "snat_entry": true,
            "endpoint_public_access": true,
            "is_enterprise_security_group": true,
            "deletion_protection": false,
            "addons": [{"name": "flannel"}, {"name": "csi-plugin"}, {"name": "csi-provisioner"}],
            "tags": [{"key": OWNER_TAG, "value": self.subject().id}],
            "nodepools": Vec::from_iter(pools),
        }))
    }

    pub(super) async fn connect(&self) -> Result<()> {
        let kubeconfig = self.api.kubeconfig(&self.cluster().await?).await?;
        self.context.store_kubeconfig(kubeconfig).await?;
        self.note(|record| (record.is_ready, record.open_orders) = (true, Default::default())).await
    }

    pub(super) async fn upgrade(&self, version: &str) -> Result<()> {
        let (cluster, pools) = self.at_rest().await?;
        let behind = pools.iter().map(|pool| (pool.id().into(), version.into()));
        self.note(|record| record.pools_behind = behind.collect()).await?;
        if cluster.current_version == version {
            return Ok(());
        }
        let path = format!("/api/v2/clusters/{}/upgrade", cluster.cluster_id);
        let body = json!({"next_version": version, "master_only": true});
        let reply = self.api.call(Call::ack("UpgradeCluster", Method::POST, path).body(body)).await?;
        self.follow(&reply, "upgrade the control plane").await?;
        poll(CHANGE, INTERVAL, || async {
            let is_done = self.cluster().await?.current_version == version;
            Ok(if is_done {
                Look::Done(())
            } else {
                Look::NotYet("The cluster still has its old version.".into())
            })
        })
        .await
    }
}
