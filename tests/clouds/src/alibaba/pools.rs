//! Node pools and their nodes.

use std::time::Duration;

use serde_json::{Value, json};

use super::catalogue::InstanceType;
use super::cloud::Cloud;
use super::error::{ApiError, Result};
use super::input::{Call, pairs, texts};
use super::networks::Kind;
use crate::{NodePlan, PlanePlan};

pub(super) struct Pool {
    pub id: String,
    pub cluster: String,
    /// The body that made it, with later changes.
    pub order: Value,
    pub version: &'static str,
    pub nodes: Vec<Node>,
    created: Duration,
    listed_from: Duration,
}

pub(super) struct Node {
    pub id: String,
    pub name: String,
    address: String,
    zone: String,
    instance_type: InstanceType,
    created: Duration,
}

impl Pool {
    pub fn name(&self) -> &str {
        self.order["nodepool_info"]["name"].as_str().unwrap_or_default()
    }

    pub fn desired(&self) -> usize {
        let size = self.order["scaling_group"]["desired_size"].as_u64();
        size.or(self.order["auto_scaling"]["min_instances"].as_u64()).unwrap_or_default() as usize
    }

    fn node_plan(&self, node: &Node) -> NodePlan {
        let own = [
            ("alibabacloud.com/nodepool-id", self.id.as_str()),
            ("node.kubernetes.io/instance-type", node.instance_type.id),
            ("topology.kubernetes.io/zone", &node.zone),
        ];
        let labels = own.into_iter().chain(pairs(&self.order["kubernetes_config"]["labels"]));
        NodePlan {
            name: node.name.clone(),
            cores: node.instance_type.cores,
            memory_gib: node.instance_type.memory_gib,
            version: format!("v{}", self.version),
            labels: labels.map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
        }
    }
}

impl Cloud {
    pub(super) fn pools_of<'a>(&'a self, cluster: &'a str) -> impl Iterator<Item = &'a Pool> {
        self.pools.iter().filter(move |pool| pool.cluster == cluster)
    }

    pub(super) fn pool(&self, cluster: &str, id: &str) -> Result<&Pool> {
        let unknown = || ApiError::new("ErrorNodePoolNotFound", format!("The node pool {id} was not found."));
        self.pools.iter().find(|pool| pool.cluster == cluster && pool.id == id).ok_or_else(unknown)
    }

    pub(super) fn pool_mut(&mut self, id: &str) -> &mut Pool {
        self.pools.iter_mut().find(|pool| pool.id == id).expect("a pool outlives its running tasks")
    }

    pub(super) fn pool_state(&self, pool: &Pool) -> &'static str {
        let tasks =
            self.running_tasks(&pool.cluster).filter(|it| it.pool.as_ref().is_none_or(|id| *id == pool.id));
        tasks.filter_map(|task| task.work.pool_state()).next().unwrap_or("active")
    }

    /// Names need not be unique, so a repeated call makes a second pool.
    pub(super) fn add_pool(&mut self, cluster: &str, order: &Value) -> String {
        let (id, version) = (self.new_id("np", 32), self.cluster_mut(cluster).version);
        self.pools.push(Pool {
            id: id.clone(),
            cluster: cluster.to_owned(),
            order: order.clone(),
            version,
            nodes: Vec::new(),
            created: self.now,
            listed_from: self.listed_from(),
        });
        id
    }

    /// Brings a pool to its desired size. False if none of its types is in stock.
    pub(super) fn fill_pool(&mut self, id: &str) -> bool {
        let pool = self.pool_mut(id);
        let (desired, group) = (pool.desired(), pool.order["scaling_group"].clone());
        pool.nodes.truncate(desired);
        let vswitches = texts(&group["vswitch_ids"]);
        for index in pool.nodes.len()..desired {
            let Some(node) = self.new_node(vswitches[index % vswitches.len()], &group) else { return false };
            self.pool_mut(id).nodes.push(node);
        }
        true
    }

    fn new_node(&mut self, vswitch: &str, group: &Value) -> Option<Node> {
        let id = self.new_id("i-gw8", 17);
        let vswitch = self.network(Kind::VSwitch, vswitch, None).ok()?;
        let in_stock =
            texts(&group["instance_types"]).into_iter().find(|it| self.has_stock(it, &vswitch.zone))?;
        let is_free =
            |address: &String| self.pools.iter().flat_map(|it| &it.nodes).all(|it| it.address != *address);
        let address = vswitch.range.hosts().map(|it| it.to_string()).find(is_free)?;
        Some(Node {
            id,
            name: format!("{}.{address}", vswitch.region),
            address,
            zone: vswitch.zone.clone(),
            instance_type: InstanceType::named(in_stock).ok()?,
            created: self.now,
        })
    }

    pub(super) fn sync_planes(&self) {
        let plans = self.clusters.iter().filter(|it| it.has_plane).map(|cluster| {
            let nodes =
                self.pools_of(&cluster.id).flat_map(|pool| pool.nodes.iter().map(|it| pool.node_plan(it)));
            PlanePlan { id: cluster.id.clone(), nodes: nodes.collect(), ..PlanePlan::default() }
        });
        self.options.planes.want(plans.collect());
    }

    pub(super) fn render_pool(&self, pool: &Pool) -> Value {
        let (nodes, or_empty) =
            (pool.nodes.len(), |it: &Value| if it.is_object() { it.clone() } else { json!({}) });
        let mut group = pool.order["scaling_group"].clone();
        group["scaling_group_id"] = json!(pool.id.replace("np", "asg-"));
        group["login_password"] = json!("");
        let mut auto_scaling = or_empty(&pool.order["auto_scaling"]);
        auto_scaling["enable"] = json!(auto_scaling["enable"] == true);
        json!({
            "nodepool_info": {
                "nodepool_id": pool.id,
                "name": pool.name(),
                "type": "ess",
                "is_default": false,
                "created": self.ack_date(pool.created),
            },
            "scaling_group": group,
            "auto_scaling": auto_scaling,
            "kubernetes_config": or_empty(&pool.order["kubernetes_config"]),
            "node_components": [{"name": "kubelet", "version": pool.version}],
            "status": {
                "state": self.pool_state(pool),
                "total_nodes": nodes,
                "healthy_nodes": nodes,
                "serving_nodes": nodes,
                "failed_nodes": 0,
            },
        })
    }

    pub(super) fn describe_pool(&mut self, call: &Call) -> Result<Value> {
        Ok(self.render_pool(self.pool(&self.cluster(call.ids[0])?.id, call.ids[1])?))
    }

    pub(super) fn list_pools(&mut self, call: &Call) -> Result<Value> {
        let pools: Value = (self.pools_of(&self.cluster(call.ids[0])?.id))
            .filter(|pool| pool.listed_from <= self.now && call.allows("NodepoolName", pool.name()))
            .map(|pool| self.render_pool(pool))
            .collect();
        Ok(json!({"nodepools": pools}))
    }

    pub(super) fn render_node(&self, pool: &Pool, node: &Node) -> Value {
        json!({
            "instance_id": node.id,
            "instance_name": format!("worker-k8s-for-cs-{}", pool.cluster),
            "instance_role": "Worker",
            "instance_status": "Running",
            "instance_type": node.instance_type.id,
            "instance_type_family": node.instance_type.family(),
            "instance_charge_type": "PostPaid",
            "ip_address": [node.address],
            "is_aliyun_node": true,
            "node_name": node.name,
            "node_status": "Ready",
            "nodepool_id": pool.id,
            "state": "running",
            "creation_time": self.ack_date(node.created),
        })
    }

    pub(super) fn list_nodes(&mut self, call: &Call) -> Result<Value> {
        let (this, page) = (&*self, call.page("pageNumber", "pageSize", 100)?);
        let all: Vec<_> = (this.pools_of(&this.cluster(call.ids[0])?.id))
            .filter(|pool| call.allows("nodepool_id", &pool.id))
            .filter(|_| call.allows("state", "all") || call.allows("state", "running"))
            .flat_map(|pool| pool.nodes.iter().map(move |node| this.render_node(pool, node)))
            .collect();
        let info = json!({"page_number": page.number, "page_size": page.size, "total_count": all.len()});
        Ok(json!({"nodes": page.of(all), "page": info}))
    }
}
