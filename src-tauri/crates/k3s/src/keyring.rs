//! The SSH keys of machines that start from user data: the cluster's own, and each machine's host key.

use keelyard_model::{Error, ErrorCode, Result, Role};
use keelyard_operations::{Subject, vault};
use keelyard_ssh::{Hop, HostKey, Route};
use serde::{Deserialize, Serialize};

use crate::login_key::{LoginKey, StoredPair};
use crate::{Holdings, Host, Slot, record};

const CLUSTER_KEY: LoginKey = LoginKey("k3s/ssh-key");

/// Written before a machine is asked for, so a machine that has none is not one of ours.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineKeys {
    pub pool: String,
    /// Any pod can read it from the user data, so it is trusted only until the machine has its own.
    pub(crate) one_time: Option<StoredPair>,
    /// Public keys that were made on the machine.
    pub(crate) own: Vec<String>,
}

impl MachineKeys {
    /// Until then, nothing has been put on the machine.
    pub fn has_been_entered(&self) -> bool {
        self.one_time.is_none()
    }
}

pub struct Keyring<'a>(pub &'a Subject);

impl Keyring<'_> {
    /// The key with which Keelyard logs in as root. The first call makes it, so that must run alone.
    pub async fn public_key(&self) -> Result<String> {
        CLUSTER_KEY.public(self.0).await
    }

    pub async fn machine(&self, name: &str) -> Result<Option<MachineKeys>> {
        vault::load(self.0, &entry(name)).await
    }

    /// `slot` is what a machine's labels claim. `None` unless Keelyard ordered that machine for that pool.
    pub async fn if_ordered(&self, slot: Option<Slot>) -> Result<Option<Slot>> {
        let Some(slot) = slot else { return Ok(None) };
        Ok(self.machine(&slot.name).await?.filter(|keys| keys.pool == slot.pool).map(|_| slot))
    }

    pub(crate) async fn save(&self, name: &str, keys: &MachineKeys) -> Result<()> {
        vault::save(self.0, &entry(name), keys).await
    }

    /// An earlier request for the machine may still land, so a key that was not used up stays.
    pub(crate) async fn one_time_key(&self, slot: &Slot) -> Result<StoredPair> {
        let (unused, own) =
            self.machine(&slot.name).await?.map(|keys| (keys.one_time, keys.own)).unwrap_or_default();
        let pair = unused.map_or_else(StoredPair::generate, Ok)?;
        self.save(&slot.name, &MachineKeys { pool: slot.pool.clone(), one_time: Some(pair.clone()), own })
            .await?;
        Ok(pair)
    }

    /// A machine that has only its private address is reached through a server.
    pub async fn route(&self, host: &Host, held: &Holdings) -> Result<Route> {
        let mut jumps = Vec::new();
        if host.private_address.as_ref() == Some(&host.address) {
            jumps.push(self.hop(self.jump_server(host, held).await?).await?);
        }
        Ok(Route { jumps, target: self.hop(host).await?, sudo_password: None })
    }

    /// For a machine whose only address this computer reaches too.
    pub async fn direct_route(&self, host: &Host) -> Result<Route> {
        Ok(Route { jumps: Vec::new(), target: self.hop(host).await?, sudo_password: None })
    }

    async fn jump_server<'h>(&self, target: &Host, held: &'h Holdings) -> Result<&'h Host> {
        for host in held.machines.iter().filter(|host| host.slot.role == Role::ControlPlane) {
            let is_entered = self.machine(&host.slot.name).await?.is_some_and(|keys| keys.has_been_entered());
            if is_entered && !held.idle.contains(&host.slot.name) {
                return Ok(host);
            }
        }
        let message = format!("{} is reached through a server, and none is running.", target.slot.name);
        Err(Error::new(ErrorCode::Unavailable, message, "Apply the spec to start them."))
    }

    async fn hop(&self, host: &Host) -> Result<Hop> {
        let identity = CLUSTER_KEY.identity(self.0).await?.ok_or_else(|| record::missing("SSH key"))?;
        let keys = self.machine(&host.slot.name).await?.ok_or_else(|| record::missing("host keys"))?;
        let trusted = keys.one_time.iter().map(|pair| &pair.public).chain(&keys.own);
        Ok(Hop {
            host: host.address.clone(),
            port: 22,
            user: "root".into(),
            identity,
            trusted: trusted.map(|line| HostKey::parse(line)).collect::<Result<_>>()?,
            if_untrusted: None,
        })
    }
}

fn entry(machine: &str) -> String {
    format!("k3s/machine/{machine}")
}
