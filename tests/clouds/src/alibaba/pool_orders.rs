//! The calls that change node pools, and what they refuse.

use serde_json::{Value, json};

use super::catalogue::InstanceType;
use super::cloud::Cloud;
use super::clusters::Cluster;
use super::error::{ApiError, Result, ensure, valid};
use super::input::{Call, checked_tags, is_made_of, pairs, text, texts};
use super::pools::Pool;
use super::versions::{ARM_IMAGE, DEFAULT_IMAGE, IMAGES, containerd_for};
use super::work::Work;

/// Tasks of different pools may run together.
const OPEN_STATES: [&str; 3] = ["running", "scaling", "removing"];
const LARGEST_POOL: u64 = 1000;

impl Cloud {
    pub(super) fn check_pool(&self, cluster: &Cluster, order: &Value) -> Result<()> {
        let (group, kubernetes) = (&order["scaling_group"], &order["kubernetes_config"]);
        let name = text(&order["nodepool_info"], "name")?;
        valid(is_made_of(name, 1..=63, "-_."), "nodepool_info.name", "1 to 63 letters, digits or - _ .")?;
        self.zones_of(text(&cluster.order, "vpcid")?, group, "vswitch_ids")?;
        let size = &group["desired_size"];
        let is_fit = size.is_null() || size.as_u64().is_some_and(|size| size <= LARGEST_POOL);
        valid(is_fit, "desired_size", "it is out of range")?;
        let is_scaled_twice = order["auto_scaling"]["enable"] == true && !size.is_null();
        valid(!is_scaled_twice, "desired_size", "it cannot be set together with auto scaling")?;
        match text(group, "key_pair") {
            Ok(name) => {
                let exists = self.has_key_pair(cluster.region, name);
                ensure(
                    exists,
                    "InvalidKeyPairName.NotFound",
                    &format!("The key pair {name} does not exist."),
                )?;
            }
            Err(_) => valid(text(group, "login_password").is_ok(), "key_pair", "give it or login_password")?,
        }
        let is_offered = text(kubernetes, "runtime").unwrap_or("containerd") == "containerd"
            && text(kubernetes, "runtime_version")
                .ok()
                .is_none_or(|it| [cluster.version, cluster.first_version].map(containerd_for).contains(&it));
        valid(is_offered, "runtime_version", "the version's metadata does not offer it")?;
        checked_tags(pairs(&group["tags"]))?;
        check_machines(group)
    }

    fn idle_pool(&self, call: &Call) -> Result<&Pool> {
        self.cluster(call.ids[0])?;
        let pool = self.pool(call.ids[0], call.ids[1])?;
        self.cluster_in(call.ids[0], &OPEN_STATES)?;
        let state = self.pool_state(pool);
        ensure(state == "active", "ErrorNodePoolState", &format!("Not allowed while the pool is {state}."))?;
        Ok(pool)
    }

    pub(super) fn create_pool(&mut self, call: &Call) -> Result<Value> {
        self.check_pool(self.cluster_in(call.ids[0], &OPEN_STATES)?, call.body)?;
        let id = self.add_pool(call.ids[0], call.body);
        let task = self.start_task(call.ids[0], Some(&id), Work::AddPool);
        Ok(json!({"nodepool_id": id, "task_id": task, "request_id": ""}))
    }

    /// The new settings show at once, and nodes come or go at the task's end. Present nodes keep their type.
    fn reorder(&mut self, call: &Call, change: &Value) -> Result<String> {
        let pool = self.idle_pool(call)?;
        let mut order = pool.order.clone();
        merge(&mut order, change);
        self.check_pool(self.cluster(call.ids[0])?, &order)?;
        let pool = self.pool_mut(call.ids[1]);
        pool.order = order;
        let work = if pool.desired() < pool.nodes.len() { Work::Shrink } else { Work::Grow };
        Ok(self.start_task(call.ids[0], Some(call.ids[1]), work))
    }

    pub(super) fn modify_pool(&mut self, call: &Call) -> Result<Value> {
        Ok(json!({"nodepool_id": call.ids[1], "task_id": self.reorder(call, call.body)?, "request_id": ""}))
    }

    pub(super) fn scale_pool(&mut self, call: &Call) -> Result<Value> {
        let count = call.body["count"].as_u64().filter(|count| (1..=500).contains(count));
        let count = count.ok_or_else(|| ApiError::invalid("count", "it must be 1 to 500"))?;
        let total = self.idle_pool(call)?.desired() as u64 + count;
        Ok(json!({"task_id": self.reorder(call, &json!({"scaling_group": {"desired_size": total}}))?}))
    }

    pub(super) fn delete_pool(&mut self, call: &Call) -> Result<Value> {
        let may_go = self.idle_pool(call)?.nodes.is_empty() || call.flag("force")?;
        ensure(may_go, "ErrorNodePoolNotEmpty", "The pool has nodes. Remove them, or use force.")?;
        Ok(
            json!({"task_id": self.start_task(call.ids[0], Some(call.ids[1]), Work::DeletePool), "request_id": ""}),
        )
    }

    pub(super) fn upgrade_pool(&mut self, call: &Call) -> Result<Value> {
        self.idle_pool(call)?;
        let version = self.cluster(call.ids[0])?.version;
        let follows = text(call.body, "kubernetes_version")? == version;
        valid(follows, "kubernetes_version", &format!("the control plane is at {version}"))?;
        Ok(
            json!({"task_id": self.start_task(call.ids[0], Some(call.ids[1]), Work::UpgradePool), "RequestId": ""}),
        )
    }
}

fn check_machines(group: &Value) -> Result<()> {
    let billing = text(group, "instance_charge_type").unwrap_or("PostPaid");
    valid(billing == "PostPaid", "instance_charge_type", "only PostPaid is simulated")?;
    let image = text(group, "image_type").unwrap_or(DEFAULT_IMAGE);
    valid(IMAGES.contains(&image), "image_type", "the version's metadata does not offer it")?;
    let is_fit = group["system_disk_size"].as_i64().is_none_or(|size| (40..=500).contains(&size));
    valid(is_fit, "system_disk_size", "it must be 40 to 500")?;
    let disk = text(group, "system_disk_category").unwrap_or("cloud_efficiency");
    let types = texts(&group["instance_types"]);
    valid((1..=10).contains(&types.len()), "instance_types", "it must name 1 to 10")?;
    for id in types {
        let it = InstanceType::named(id)?;
        let can_be_node = it.family() != "ecs.t5" && it.cores >= 2 && it.memory_gib >= 4;
        valid(can_be_node, "instance_types", &format!("{id} is not supported for nodes"))?;
        let boots = (it.architecture() == "ARM") == (image == ARM_IMAGE);
        valid(boots, "instance_types", &format!("{id} cannot run {image}"))?;
        valid(it.disks().contains(&disk), "system_disk_category", &format!("{id} does not take {disk}"))?;
    }
    Ok(())
}

fn merge(into: &mut Value, change: &Value) {
    match change.as_object() {
        Some(fields) if into.is_object() => fields.iter().for_each(|(name, it)| merge(&mut into[name], it)),
        _ => *into = change.clone(),
    }
}
