//! Starts a new generation of the cluster from a snapshot, on one server. The others then rejoin.

use keelyard_model::Result;

use super::Work;
use crate::admin::Admin;
use crate::config::Config;
use crate::marks::Marks;
use crate::record::Tokens;

impl Work<'_> {
    /// `others` are the cluster's snapshots, which must keep the tokens that they were taken with.
    pub(super) async fn restore(
        &mut self,
        name: &str,
        snapshot: &str,
        generation: u32,
        marks: &Marks,
        others: &[String],
    ) -> Result<()> {
        let subject = self.subject();
        let tokens = Tokens::of_snapshot(subject, snapshot).await?;
        let is_foreign = tokens != Tokens::required(subject).await?;
        for other in others.iter().filter(|_| is_foreign) {
            Tokens::of_snapshot(subject, other).await?.save_for_snapshot(subject, other).await?;
        }

        let mut remote = self.cluster.remote(name).await?;
        remote.hidden.push(tokens.clone());
        let probe = remote.probe().await?;
        let config = Config::new(&self.cluster, remote.host, &probe, marks, &tokens)?;
        remote.restore(snapshot, generation, is_foreign, &config.to_found()).await?;
        tokens.save(subject).await?;
        self.remember(|record| (record.generation, record.founder) = (generation, Some(name.into()))).await?;

        let remote = self.cluster.remote(name).await?;
        self.start_first_server(&remote).await?;
        self.store_kubeconfig(&Admin::load(subject).await?).await?;
        self.cluster.kube().await?.delete_node_password(name).await?;
        self.admit(&remote, marks).await
    }

    pub(super) async fn prune(&self, keep: &[String]) -> Result<()> {
        let kube = self.cluster.kube().await?;
        for node in kube.nodes().await? {
            if !keep.contains(&node.metadata.name) {
                kube.delete_node(node.name()).await?;
            }
        }
        Ok(())
    }
}
