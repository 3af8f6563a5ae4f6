//! What tests can see in a simulator, behind the client's back.

use serde_json::Value;

use super::input::{Tags, pairs};
use super::networks::Kind;
use super::simulator::Simulator;
use crate::Resource;

impl Simulator {
    /// Of kinds such as `cluster`, `node_pool`, `instance`, `vpc` or `slb`. The labels are the tags.
    pub fn resources(&self) -> Vec<Resource> {
        let cloud = &self.state().cloud;
        let mut all = Vec::new();
        let mut add = |kind: &'static str, id: &str, name: &str, tags: &Tags, billed: bool, json: Value| {
            all.push(Resource { kind, id: id.into(), name: name.into(), labels: tags.clone(), billed, json });
        };
        for it in &cloud.networks {
            let kind = if it.kind == Kind::Vpc { "vpc" } else { "vswitch" };
            add(kind, &it.id, &it.name, &it.tags, false, cloud.render_network(it));
        }
        for it in &cloud.key_pairs {
            add("key_pair", &it.name, &it.name, &it.tags, false, cloud.render_key_pair(it, true));
        }
        for it in cloud.clusters.iter().filter(|it| it.gone_at.is_none()) {
            let is_pro = it.order["cluster_spec"] == "ack.pro.small";
            add("cluster", &it.id, &it.name, &it.tags, is_pro, cloud.render_cluster(it));
        }
        for pool in &cloud.pools {
            let tags = pairs(&pool.order["scaling_group"]["tags"]);
            let tags: Tags = tags.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
            add("node_pool", &pool.id, pool.name(), &tags, false, cloud.render_pool(pool));
            for node in &pool.nodes {
                add("instance", &node.id, &node.name, &tags, true, cloud.render_node(pool, node));
            }
        }
        for it in &cloud.parts {
            let tags = Tags::from([("ack.aliyun.com".to_owned(), it.cluster.clone())]);
            add(it.kind.word, &it.id, &it.id, &tags, it.kind.word != "security_group", it.render());
        }
        all
    }

    /// Those of all regions, oldest first, as DescribeClusterDetail shows them. None is `deleted`.
    pub fn clusters(&self) -> Vec<Value> {
        self.resources().into_iter().filter(|it| it.kind == "cluster").map(|it| it.json).collect()
    }

    pub fn node_pools(&self, cluster_id: &str) -> Vec<Value> {
        let cloud = &self.state().cloud;
        cloud.pools_of(cluster_id).map(|pool| cloud.render_pool(pool)).collect()
    }

    /// Every task so far, as DescribeTaskInfo shows it.
    pub fn tasks(&self) -> Vec<Value> {
        let cloud = &self.state().cloud;
        cloud.tasks.iter().map(|task| cloud.render_task(task)).collect()
    }

    /// The requests with this action, refused ones too.
    pub fn count(&self, action: &str) -> usize {
        self.requests().iter().filter(|entry| entry.action == action).count()
    }
}
