//! Empties a node, once the cluster can do without it.

use keelyard_model::Result;

use super::Work;
use crate::settings;

impl Work<'_> {
    pub(super) async fn drain(&self, name: &str, for_good: bool) -> Result<()> {
        let kube = self.cluster.kube().await?;
        if for_good {
            self.check_quorum_without(name).await?;
        } else {
            self.await_other_servers(name).await?;
        }
        kube.drain(name, settings::drain_limit(&self.subject().spec)?, self.context).await
    }
}
