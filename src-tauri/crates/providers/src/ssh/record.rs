//! Which machines belong to a cluster, and their host keys. It is kept in the cluster's part of the vault.

use std::collections::BTreeMap;

use keelyard_k3s::{Host, Slot};
use keelyard_model::{Error, Result, Secret};
use keelyard_operations::Subject;
use keelyard_ssh::{Address, HostKey};
use serde::{Deserialize, Serialize};

use super::spec::{place, read_request};

const VAULT_NAME: &str = "ssh-machines";

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub members: Vec<Slot>,
    /// By host and port.
    host_keys: BTreeMap<String, Vec<String>>,
}

pub fn host_in(slot: Slot) -> Result<Host> {
    let (host, _) = read_request(&slot.request)?;
    Ok(Host { slot, id: place(&host), address: host.host, private_address: None, billed: false })
}

impl Record {
    pub async fn read(subject: &Subject) -> Result<Self> {
        let Some(stored) = subject.vault.secret(VAULT_NAME).await? else { return Ok(Self::default()) };
        serde_json::from_str(stored.expose()).map_err(Error::internal)
    }

    pub async fn write(&self, subject: &Subject) -> Result<()> {
        let text = serde_json::to_string(self).map_err(Error::internal)?;
        subject.vault.store_secret(VAULT_NAME, Secret::new(text)).await
    }

    pub fn pinned(&self, host: &Address) -> Vec<HostKey> {
        let lines = self.host_keys.get(&place(host)).into_iter().flatten();
        lines.filter_map(|line| HostKey::parse(line).ok()).collect()
    }

    pub fn pin(&mut self, host: &Address, keys: &[HostKey]) {
        self.host_keys.insert(place(host), keys.iter().map(HostKey::to_openssh).collect());
    }

    pub fn enrol(&mut self, slot: &Slot) {
        match self.members.iter_mut().find(|member| member.name == slot.name) {
            Some(member) => *member = slot.clone(),
            None => self.members.push(slot.clone()),
        }
    }

    /// Its key is forgotten too, unless the others are reached through it.
    pub fn dismiss(&mut self, name: &str) {
        let Some(position) = self.members.iter().position(|member| member.name == name) else { return };
        let Ok(gone) = host_in(self.members.remove(position)) else { return };
        let mut jumps = self.members.iter().filter_map(|member| read_request(&member.request).ok()?.1);
        if !jumps.any(|jump| place(&jump) == gone.id) {
            self.host_keys.remove(&gone.id);
        }
    }
}
