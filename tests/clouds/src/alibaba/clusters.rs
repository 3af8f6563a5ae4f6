//! Reading, changing and upgrading clusters.

use std::time::Duration;

use serde_json::{Value, json};

use super::catalogue::known_region;
use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure, valid};
use super::input::{Call, Tags, text};
use super::versions::next_version;
use super::work::Work;

const THREE_YEARS: Duration = Duration::from_secs(3 * 365 * 24 * 3600);
/// Fields that DescribeClustersForRegion lacks.
const NOT_IN_REGIONAL_LISTS: [&str; 3] = ["master_url", "zone_id", "network_mode"];

pub(super) struct Cluster {
    pub id: String,
    pub name: String,
    pub region: &'static str,
    pub zone: String,
    pub tags: Tags,
    /// The body that made it.
    pub order: Value,
    pub first_version: &'static str,
    pub version: &'static str,
    pub is_protected: bool,
    /// Shown while no task runs.
    pub resting_state: &'static str,
    pub has_plane: bool,
    pub created: Duration,
    pub listed_from: Duration,
    /// Set once it is `deleted`.
    pub gone_at: Option<Duration>,
}

impl Cloud {
    /// One that is `deleted` counts as gone, except in its description and in lists.
    pub(super) fn cluster(&self, id: &str) -> Result<&Cluster> {
        self.clusters.iter().find(|it| it.id == id && it.gone_at.is_none()).ok_or_else(|| not_found(id))
    }

    pub(super) fn cluster_mut(&mut self, id: &str) -> &mut Cluster {
        self.clusters.iter_mut().find(|it| it.id == id).expect("a cluster outlives its running tasks")
    }

    pub(super) fn state_of(&self, cluster: &Cluster) -> &'static str {
        self.running_tasks(&cluster.id).next().map_or(cluster.resting_state, |task| task.work.cluster_state())
    }

    pub(super) fn cluster_in(&self, id: &str, states: &[&str]) -> Result<&Cluster> {
        let cluster = self.cluster(id)?;
        let state = self.state_of(cluster);
        ensure(
            states.contains(&state),
            "ErrorClusterState",
            &format!("Not allowed while the cluster is {state}."),
        )?;
        Ok(cluster)
    }

    fn master_url(&self, cluster: &Cluster) -> String {
        let Some(address) = self.options.planes.address(&cluster.id) else { return String::new() };
        let public = if cluster.order["endpoint_public_access"] == true { address } else { String::new() };
        json!({"api_server_endpoint": public, "intranet_api_server_endpoint": self.intranet_address()})
            .to_string()
    }

    pub(super) fn render_cluster(&self, cluster: &Cluster) -> Value {
        let ordered =
            |field: &str, default: &'static str| json!(cluster.order[field].as_str().unwrap_or(default));
        let mut tags: Vec<_> =
            cluster.tags.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
        tags.push(json!({"key": "ack.aliyun.com", "value": cluster.id}));
        json!({
            "cluster_id": cluster.id,
            "name": cluster.name,
            "state": self.state_of(cluster),
            "region_id": cluster.region,
            "zone_id": cluster.zone,
            "cluster_type": "ManagedKubernetes",
            "cluster_spec": ordered("cluster_spec", "ack.standard"),
            "profile": ordered("profile", "Default"),
            "init_version": cluster.first_version,
            "current_version": cluster.version,
            "next_version": next_version(cluster.version).unwrap_or_default(),
            "size": self.pools_of(&cluster.id).map(|pool| pool.nodes.len()).sum::<usize>(),
            "deletion_protection": cluster.is_protected,
            "network_mode": "vpc",
            "vpc_id": cluster.order["vpcid"],
            "vswitch_ids": cluster.order["vswitch_ids"],
            "container_cidr": ordered("container_cidr", ""),
            "service_cidr": cluster.order["service_cidr"],
            "master_url": self.master_url(cluster),
            "tags": tags,
            "created": self.ack_date(cluster.created),
        })
    }

    /// ACK tells the time in China.
    pub(super) fn ack_date(&self, at: Duration) -> String {
        format!("{:.0}", self.clock(at).display_with_offset(jiff::tz::offset(8)))
    }

    pub(super) fn describe_cluster(&mut self, call: &Call) -> Result<Value> {
        let cluster = self.clusters.iter().find(|it| it.id == call.ids[0]);
        cluster.map(|it| self.render_cluster(it)).ok_or_else(|| not_found(call.ids[0]))
    }

    pub(super) fn list_clusters(&mut self, call: &Call) -> Result<Value> {
        let in_path = call.ids.first().copied();
        let region = in_path.or(call.get("region_id")).map(known_region).transpose()?;
        let mut page = call.page("page_number", "page_size", usize::MAX)?;
        page.size = page.size.min(self.options.max_page_size);
        let filters = ["cluster_id", "cluster_type", "cluster_spec", "profile"];
        let mut all: Vec<_> = (self.clusters.iter().rev())
            .filter(|it| it.listed_from <= self.now && region.is_none_or(|region| region == it.region))
            .filter(|it| it.name.contains(call.get("name").unwrap_or_default()))
            .map(|it| self.render_cluster(it))
            .filter(|it| filters.iter().all(|name| call.allows(name, it[name].as_str().unwrap_or_default())))
            .collect();
        if in_path.is_some() {
            for cluster in all.iter_mut().filter_map(Value::as_object_mut) {
                cluster.retain(|field, _| !NOT_IN_REGIONAL_LISTS.contains(&field.as_str()));
            }
        }
        let info = json!({"page_number": page.number, "page_size": page.size, "total_count": all.len()});
        Ok(json!({"clusters": page.of(all), "page_info": info}))
    }

    pub(super) fn kubeconfig(&mut self, call: &Call) -> Result<Value> {
        let cluster = self.cluster(call.ids[0])?;
        let minutes = call.parsed("TemporaryDurationMinutes")?;
        valid(minutes.is_none_or(|it| (15..=4320).contains(&it)), "TemporaryDurationMinutes", "15 to 4320")?;
        let asked = minutes.map_or(THREE_YEARS, |minutes: u64| Duration::from_secs(minutes * 60));
        let lifetime = asked.min(self.options.kubeconfig_cap.unwrap_or(asked));
        let (planes, context) = (&self.options.planes, format!("2000000001-{}", cluster.id));
        let minted = planes.address(&cluster.id).zip(planes.kubeconfig(&cluster.id, &context, lifetime));
        let (address, mut kubeconfig) =
            minted.ok_or_else(|| ApiError::new("ErrorClusterState", "The cluster has no API server."))?;
        if call.flag("PrivateIpAddress")? || cluster.order["endpoint_public_access"] != true {
            kubeconfig.text = kubeconfig.text.replace(&address, &self.intranet_address());
        }
        Ok(json!({"config": kubeconfig.text, "expiration": format!("{:.0}", kubeconfig.expires)}))
    }

    pub(super) fn modify_cluster(&mut self, call: &Call) -> Result<Value> {
        self.cluster_in(call.ids[0], &["running", "initial", "failed", "delete_failed"])?;
        let is_alone = call.body.as_object().is_some_and(|fields| fields.len() == 1);
        let protect = call.body["deletion_protection"].as_bool().filter(|_| is_alone);
        let protect =
            protect.ok_or_else(|| ApiError::invalid("body", "only deletion_protection is simulated"))?;
        Ok(self.start_for_cluster(call.ids[0], Work::Protect(protect)))
    }

    pub(super) fn upgrade_cluster(&mut self, call: &Call) -> Result<Value> {
        let cluster = self.cluster_in(call.ids[0], &["running"])?;
        let asked = text(call.body, "next_version")?;
        let version = next_version(cluster.version).filter(|next| *next == asked);
        let why = format!("{} cannot be upgraded to {asked}", cluster.version);
        let version = version.ok_or_else(|| ApiError::invalid("next_version", &why))?;
        let work = Work::Upgrade { version, with_nodes: call.body["master_only"] != true };
        Ok(self.start_for_cluster(call.ids[0], work))
    }

    pub(super) fn start_for_cluster(&mut self, id: &str, work: Work) -> Value {
        json!({"cluster_id": id, "task_id": self.start_task(id, None, work), "request_id": ""})
    }
}

fn not_found(id: &str) -> ApiError {
    ApiError::new("ErrorClusterNotFound", format!("The cluster {id} was not found."))
}
