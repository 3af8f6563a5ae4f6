//! The first login to a machine that has started from user data.

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};

use keelyard_operations::wait::{not_yet, until};

use super::Work;
use crate::Keyring;
use crate::remote::Remote;

const INTERFACE_LIMIT: Duration = Duration::from_secs(90);
const RELOAD_LIMIT: Duration = Duration::from_secs(20);

impl Work<'_> {
    pub(super) async fn enter(&self, name: &str) -> Result<()> {
        let (remote, terms) = (self.cluster.remote(name).await?, self.supplier().terms());
        let advise = |error: Error| match error.code {
            ErrorCode::Conflict => {
                Error { action: format!("{} {}", error.action, terms.if_unreachable), ..error }
            }
            _ => error,
        };
        until(terms.boot_time, || remote.await_boot()).await.map_err(advise)?;
        // A reboot is the known cure for a private interface that a first boot missed.
        if await_interface(&remote, INTERFACE_LIMIT).await.is_err() {
            match remote.restart_machine().await {
                Err(error) if !error.is_transient() => return Err(error),
                _ => {}
            }
            if let Err(error) = await_interface(&remote, terms.boot_time).await {
                return Err(remote.explain(error).await);
            }
        }
        self.replace_host_key(name).await
    }

    /// The new key is stored first, and either is accepted until the machine has shown the new one.
    async fn replace_host_key(&self, name: &str) -> Result<()> {
        let keyring = Keyring(self.subject());
        let Some(mut keys) = keyring.machine(name).await?.filter(|keys| !keys.has_been_entered()) else {
            return Ok(());
        };
        let mut remote = self.cluster.remote(name).await?;
        let own = remote.stage_host_key().await?;
        keys.own.push(own.to_openssh());
        keyring.save(name, &keys).await?;
        remote.route.target.trusted.push(own.clone());
        remote.activate_host_key(&own).await?;

        (keys.one_time, keys.own) = (None, vec![own.to_openssh()]);
        remote.route.target.trusted = vec![own];
        let still_old = |error: Error| match error.code {
            ErrorCode::Untrusted => not_yet(
                format!("{name} still shows the host key from its user data."),
                "Check that its image's sshd uses /etc/ssh/ssh_host_ed25519_key.",
            ),
            _ => error,
        };
        until(RELOAD_LIMIT, || async { remote.probe().await.map_err(still_old) }).await?;
        keyring.save(name, &keys).await
    }
}

/// Left without it, k3s would put the cluster's traffic on the public interface.
async fn await_interface(remote: &Remote<'_>, limit: Duration) -> Result<()> {
    until(limit, || async {
        let (probe, address) = (remote.probe().await?, remote.host.private_address.as_ref());
        address.filter(|address| probe.interfaces.contains_key(*address)).map(drop).ok_or_else(|| {
            let action = "Delete it in the provider's console and apply the spec again, or roll back.";
            not_yet(format!("{} has no interface in the private network.", remote.name()), action)
        })
    })
    .await
}
