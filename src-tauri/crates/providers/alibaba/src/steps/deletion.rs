//! Deletes the cluster, in whatever state, and sets its deletion protection.

use http::Method;
use keelyard_model::{ErrorCode, Result};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use super::Work;
use super::cluster::CLUSTER;
use super::waits::{CHANGE, CREATION, INTERVAL, still};
use crate::api::Call;
use crate::api::refusal::of_task;
use crate::estate::Estate;
use crate::objects::Cluster;
use crate::plan::protected;

impl Work<'_> {
    pub(super) async fn delete(&self, also: &[&str]) -> Result<()> {
        for cluster in self.sight(CLUSTER, || self.clusters()).await? {
            self.delete_one(&cluster.cluster_id, also).await?;
        }
        self.close_order(CLUSTER).await
    }

    pub(super) async fn delete_one(&self, id: &str, also: &[&str]) -> Result<()> {
        let reply = poll(CREATION, INTERVAL, || self.ask_for_deletion(id, also)).await?;
        // The task may go with the cluster, so only the cluster's absence counts.
        poll(CHANGE, INTERVAL, || async {
            let Some(cluster) = self.api.cluster(id).await? else { return Ok(Look::Done(())) };
            let task = match reply["task_id"].as_str() {
                Some(task) => self.api.task(task).await.unwrap_or_default(),
                None => Default::default(),
            };
            if task.state.starts_with("fail") || cluster.state == "delete_failed" && task.state != "running" {
                return Err(of_task("delete the cluster", &task.error.code, &task.error.message));
            }
            self.show(&task).await;
            Ok(Look::NotYet(still("The cluster", &cluster.state)))
        })
        .await
    }

    async fn ask_for_deletion(&self, id: &str, also: &[&str]) -> Result<Look<Value>> {
        let Some(cluster) = self.api.cluster(id).await? else { return Ok(Look::Done(Value::Null)) };
        if cluster.state == "deleting" {
            return self.note_what_is_kept(&cluster, also).await.map(|_| Look::Done(Value::Null));
        }
        if cluster.deletion_protection {
            return Err(protected());
        }
        let also = self.note_what_is_kept(&cluster, also).await?;
        // ACK would delete a network that it made itself, and others may have moved into it.
        let mut network = [vec![cluster.vpc_id.clone()], cluster.vswitches()].concat();
        let is_adopted = self.record().await?.is_adopted;
        network.retain(|id| is_adopted && !id.is_empty());
        let options = also.iter().map(|kind| json!({"resource_type": kind, "delete_mode": "delete"}));
        let lists = [("retain_resources", json!(network)), ("delete_options", options.collect())];
        let lists = lists.map(|(name, list)| (name, list.to_string()));
        let query = Vec::from_iter(
            lists.iter().filter(|(_, list)| list != "[]").map(|(name, list)| (*name, list.as_str())),
        );
        match self
            .api
            .find(Call::ack("DeleteCluster", Method::DELETE, format!("/clusters/{id}")).query(&query))
            .await
        {
            Ok(reply) => Ok(Look::Done(reply.unwrap_or_default())),
            // ACK may want to finish what it is doing first.
            Err(refusal)
                if cluster.is_busy()
                    && matches!(refusal.error.code, ErrorCode::Invalid | ErrorCode::Conflict) =>
            {
                Ok(Look::NotYet(refusal.error.message))
            }
            Err(refusal) => Err(refusal.error),
        }
    }

    /// Nothing lists it afterwards. Gives those of the options that delete no log project of the user's own.
    async fn note_what_is_kept<'a>(&self, cluster: &Cluster, also: &[&'a str]) -> Result<Vec<&'a str>> {
        let estate =
            Estate { record: self.record().await?, clusters: vec![cluster.clone()], ..Estate::default() };
        let estate = estate.filled(&self.api).await?;
        let also = Vec::from_iter(also.iter().copied().filter(|option| estate.may_delete_logs(option)));
        // A deletion that is under way keeps what it was told to, whatever is wanted now.
        let mut kept =
            if cluster.state == "deleting" { estate.record.kept.clone() } else { estate.left_behind() };
        for found in estate.kept_despite(&also) {
            if found.billed && !kept.contains(&found) {
                kept.push(found);
            }
        }
        self.note(|record| record.kept = kept).await?;
        Ok(also)
    }

    pub(super) async fn protect(&self, is_wanted: bool) -> Result<()> {
        for cluster in
            self.clusters().await?.iter().filter(|cluster| cluster.deletion_protection != is_wanted)
        {
            let call =
                Call::ack("ModifyCluster", Method::PUT, format!("/api/v2/clusters/{}", cluster.cluster_id));
            let reply = self.api.call(call.body(json!({"deletion_protection": is_wanted}))).await?;
            self.follow(&reply, "change the deletion protection").await?;
        }
        Ok(())
    }
}
