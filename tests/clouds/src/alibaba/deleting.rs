//! DeleteCluster, and what it keeps.

use std::time::Duration;

use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::{Result, ensure, valid};
use super::input::{Call, text, texts};
use super::parts::{Part, PartKind};
use super::work::Work;

impl Cloud {
    pub(super) fn delete_cluster(&mut self, call: &Call) -> Result<Value> {
        let id = call.ids[0];
        let cluster = self.cluster_in(id, &["running", "initial", "failed", "delete_failed"])?;
        ensure(!cluster.is_protected, "ErrorClusterDeletionProtection", "Deletion protection is on.")?;
        let work = Work::Delete { doomed: self.doomed_parts(id, call)?, lag: self.lag };
        self.cancel_tasks(id);
        Ok(self.start_for_cluster(id, work))
    }

    fn doomed_parts(&self, cluster: &str, call: &Call) -> Result<Vec<String>> {
        let (options, retained) = (call.json_list("delete_options")?, call.json_list("retain_resources")?);
        for option in &options {
            let is_known =
                PartKind::named(text(option, "resource_type")?).is_some_and(|kind| kind.is_changeable);
            let is_fit = is_known && ["delete", "retain"].contains(&text(option, "delete_mode")?);
            valid(is_fit, "delete_options", "a resource type or mode is unknown")?;
        }
        let keep_all = call.flag("retain_all_resources")?;
        let keep_slb = call.flag("keep_slb")?;
        let is_doomed = |part: &&Part| {
            let kind = part.kind;
            let by_default = kind.is_deleted_by_default && !(keep_slb && kind.resource_type == "SLB");
            let option = options.iter().find(|option| option["resource_type"] == kind.resource_type);
            !keep_all
                && !retained.contains(&json!(part.id))
                && option.map_or(by_default, |option| option["delete_mode"] == "delete")
        };
        let parts = self.parts.iter().filter(|part| part.cluster == cluster);
        Ok(parts.filter(is_doomed).map(|part| part.id.clone()).collect())
    }

    /// `at` is when the task ended, which in paused time may be long before anybody asks.
    pub(super) fn remove_cluster(&mut self, id: &str, doomed: &[String], at: Duration, linger: Duration) {
        self.parts.retain(|part| !doomed.contains(&part.id));
        self.pools.retain(|pool| pool.cluster != id);
        let delays = self.options.delays;
        let cluster = self.cluster_mut(id);
        (cluster.resting_state, cluster.gone_at) = ("deleted", Some(at + delays.other + linger));
        let vswitches = cluster.order["vswitch_ids"].clone();
        for vswitch in self.networks.iter_mut().filter(|it| texts(&vswitches).contains(&it.id.as_str())) {
            vswitch.held_until = at + delays.network;
        }
    }
}
