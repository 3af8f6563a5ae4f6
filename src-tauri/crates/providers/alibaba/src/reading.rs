//! ACK's calls that only read.

use std::collections::HashSet;

use http::Method;
use keelyard_model::{Result, Secret};
use keelyard_provider_kit::paging::{Page, all_pages};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::api::{Api, Call, read, unexpected};
use crate::belongings::Belonging;
use crate::objects::{Cluster, Node, NodePool, Task, Version};

pub const MAX_PAGES: usize = 1000;
const PAGE_SIZE: &str = "50";
/// Without it, ACK gives a kubeconfig that is valid for three years.
const KUBECONFIG_MINUTES: &str = "60";

/// `page` gives the reply for a number from 1. A reply with no total is no proof that there is nothing.
pub async fn numbered_pages<T: DeserializeOwned, F: Future<Output = Result<Value>>>(
    [items_at, total_at]: [&str; 2],
    page: impl Fn(String) -> F,
) -> Result<Vec<T>> {
    let page = &page;
    all_pages(MAX_PAGES, unexpected, |place| async move {
        let reply = page(place.number.to_string()).await?;
        let total = reply.pointer(total_at).and_then(Value::as_u64).ok_or_else(unexpected)?;
        let items: Vec<T> = list_at(&reply, items_at)?;
        let is_last = items.is_empty() || (place.items_before + items.len()) as u64 >= total;
        Ok(Page::numbered(&place, items, is_last))
    })
    .await
}

/// Alibaba Cloud leaves an empty list out.
pub fn list_at<T: DeserializeOwned>(reply: &Value, pointer: &str) -> Result<Vec<T>> {
    reply.pointer(pointer).filter(|list| !list.is_null()).map_or(Ok(Vec::new()), |list| read(list.clone()))
}

impl Api {
    pub async fn clusters(&self, filter: &[(&str, &str)]) -> Result<Vec<Cluster>> {
        let page = |number: String| async move {
            let query = [filter, &[("page_number", &number), ("page_size", PAGE_SIZE)]].concat();
            Ok(self
                .call(Call::ack("DescribeClustersV1", Method::GET, "/api/v1/clusters").query(&query))
                .await?)
        };
        let mut clusters: Vec<Cluster> =
            numbered_pages(["/clusters", "/page_info/total_count"], page).await?;
        let mut seen = HashSet::from([String::new()]);
        clusters.retain(|cluster| cluster.state != "deleted" && seen.insert(cluster.cluster_id.clone()));
        Ok(clusters)
    }

    pub async fn clusters_in_region(&self) -> Result<Vec<Cluster>> {
        self.clusters(&[("region_id", &self.region)]).await
    }

    pub async fn cluster(&self, id: &str) -> Result<Option<Cluster>> {
        let call = Call::ack("DescribeClusterDetail", Method::GET, format!("/clusters/{id}"));
        match self.find(call).await?.map(read::<Cluster>).transpose()? {
            Some(cluster) if cluster.cluster_id != id => Err(unexpected()),
            cluster => Ok(cluster.filter(|cluster| cluster.state != "deleted")),
        }
    }

    /// Oldest first. A spec tells pools apart by name, so a later namesake has its id added to its name.
    pub async fn pools(&self, cluster: &str) -> Result<Vec<NodePool>> {
        let call =
            Call::ack("DescribeClusterNodePools", Method::GET, format!("/clusters/{cluster}/nodepools"));
        let mut pools: Vec<NodePool> = list_at(&self.find(call).await?.unwrap_or_default(), "/nodepools")?;
        pools.sort_by(|a, b| a.nodepool_info.created.cmp(&b.nodepool_info.created));
        let mut names = HashSet::from([String::new()]);
        for info in pools.iter_mut().map(|pool| &mut pool.nodepool_info) {
            info.name = keelyard_model::text::one_line(&info.name).trim().into();
            if !names.insert(info.name.clone()) {
                info.name = format!("{}-{}", info.name, info.nodepool_id);
            }
        }
        Ok(pools)
    }

    pub async fn nodes(&self, cluster: &str) -> Result<Vec<Node>> {
        let page = |number: String| async move {
            let call = Call::ack("DescribeClusterNodes", Method::GET, format!("/clusters/{cluster}/nodes"));
            Ok(self.call(call.query(&[("pageNumber", &number), ("pageSize", PAGE_SIZE)])).await?)
        };
        numbered_pages(["/nodes", "/page/total_count"], page).await
    }

    /// All but its network.
    pub async fn belongings(&self, cluster: &Cluster) -> Result<Vec<Belonging>> {
        let path = format!("/clusters/{}/resources", cluster.cluster_id);
        let call = Call::ack("DescribeClusterResources", Method::GET, path);
        let reply = self.find(call.query(&[("with_addon_resources", "true")])).await?;
        let mut belongings: Vec<Belonging> = list_at(&reply.unwrap_or_default(), "")?;
        let network = [cluster.vswitches(), vec![cluster.vpc_id.clone(), String::new()]].concat();
        belongings.retain(|belonging| !network.contains(&belonging.instance_id));
        Ok(belongings)
    }

    pub async fn task(&self, id: &str) -> Result<Task> {
        self.get(Call::ack("DescribeTaskInfo", Method::GET, format!("/tasks/{id}"))).await
    }

    /// The task that creates the cluster, whoever started it. It only adds detail, so errors are dropped.
    pub async fn creation(&self, cluster: &str) -> Option<Task> {
        let call = Call::ack("DescribeClusterTasks", Method::GET, format!("/clusters/{cluster}/tasks"));
        let tasks: Vec<Task> = list_at(&self.call(call).await.ok()?, "/tasks").ok()?;
        let is_creation =
            |task: &&Task| task.task_type.contains("create") && !task.task_type.contains("pool");
        self.task(&tasks.iter().find(is_creation).or(tasks.first())?.task_id).await.ok()
    }

    pub async fn versions(&self, filter: &[(&str, &str)]) -> Result<Vec<Version>> {
        let query = [filter, &[("Region", &self.region), ("ClusterType", "ManagedKubernetes")]].concat();
        let call = Call::ack("DescribeKubernetesVersionMetadata", Method::GET, "/api/v1/metadata/versions");
        self.get(call.query(&query)).await
    }

    /// Empty if ACK no longer describes that version.
    pub async fn version(&self, version: &str) -> Result<Version> {
        let found =
            self.versions(&[("KubernetesVersion", version), ("QueryUpgradableVersion", "true")]).await?;
        Ok(found.into_iter().find(|found| found.version == version).unwrap_or_default())
    }

    pub async fn kubeconfig(&self, cluster: &Cluster) -> Result<Secret> {
        let query = [
            ("PrivateIpAddress", if cluster.is_private() { "true" } else { "false" }),
            ("TemporaryDurationMinutes", KUBECONFIG_MINUTES),
        ];
        let path = format!("/k8s/{}/user_config", cluster.cluster_id);
        let reply =
            self.call(Call::ack("DescribeClusterUserKubeconfig", Method::GET, path).query(&query)).await?;
        reply["config"].as_str().filter(|config| !config.is_empty()).map(Secret::new).ok_or_else(unexpected)
    }
}
