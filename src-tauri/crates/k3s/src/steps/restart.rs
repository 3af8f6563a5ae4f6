//! What restarts one node while the others serve: an upgrade, a reboot, new certificates.

use std::time::Duration;

use keelyard_model::{Error, Result};

use keelyard_operations::wait::{not_yet, until};

use super::Work;
use crate::releases::Release;

const HEALTH_LIMIT: Duration = Duration::from_secs(20);
const REBOOT_LIMIT: Duration = Duration::from_secs(900);

impl Work<'_> {
    pub(super) async fn await_other_servers(&self, name: &str) -> Result<()> {
        let kube = self.cluster.kube().await?;
        // The only server's API may be down from an earlier attempt, and there is no other to ask about.
        if self.cluster.servers().all(|host| host.slot.name == name) {
            return Ok(());
        }
        until(HEALTH_LIMIT, || async {
            match self.members(&kube).await?.iter().find(|node| node.name() != name && !node.is_ready()) {
                None => Ok(()),
                Some(down) => Err(not_yet(
                    format!("The server {} is not Ready, so {name} was left as it is.", down.name()),
                    "Mend or replace that server, then retry.",
                )),
            }
        })
        .await
    }

    pub(super) async fn upgrade(&self, name: &str, release: &Release) -> Result<()> {
        self.await_other_servers(name).await?;
        self.install(name, release, false).await?;
        let remote = self.cluster.remote(name).await?;
        remote.stop().await?;
        remote.start().await?;
        self.await_node(&remote).await
    }

    pub(super) async fn renew(&self, name: &str, gentle: bool) -> Result<()> {
        if gentle {
            self.await_other_servers(name).await?;
        }
        let remote = self.cluster.remote(name).await?;
        let discarded = remote.discard_certificates().await;
        // It has been stopped even if that failed.
        remote.start().await.and(discarded)?;
        if gentle { self.await_node(&remote).await } else { Ok(()) }
    }

    pub(super) async fn reboot(&self, name: &str, boot: &str, gentle: bool) -> Result<()> {
        if gentle {
            self.await_other_servers(name).await?;
        }
        let remote = self.cluster.remote(name).await?;
        until(REBOOT_LIMIT, || async {
            // A machine that is going down fails in many ways, and is asked again.
            let failed = |error: Error| not_yet(error.message, error.action);
            if remote.probe().await.map_err(failed)?.boot != boot {
                return Ok(());
            }
            remote.reboot(boot).await.map_err(failed)?;
            Err(not_yet(format!("{name} has not rebooted."), "Look at the machine, then retry."))
        })
        .await?;
        if gentle {
            self.await_node(&remote).await?;
            self.cluster.kube().await?.uncordon(name).await?;
        }
        Ok(())
    }
}
