//! The machines' addresses.

use std::net::Ipv4Addr;

use keelyard_model::{Error, ErrorCode, Result};

use super::{Mesh, NUMBERS};

impl Mesh {
    /// The lowest free address on that node, or the one that the machine has there. `taken` are those of
    /// machines that this state does not know.
    pub fn assign_host(&mut self, node: u32, machine: &str, taken: &[Ipv4Addr]) -> Result<Ipv4Addr> {
        let subnet = self.part(node)?.subnet;
        if let Some(held) = self.host(machine).filter(|held| self.numbered(subnet).contains(held)) {
            return Ok(held);
        }
        let is_free =
            |address: &Ipv4Addr| !taken.contains(address) && !self.hosts.values().any(|held| held == address);
        let address = NUMBERS.map(|host| self.address(subnet, host)).find(is_free).ok_or_else(|| {
            let message = format!("The network {} has no free address on node {node}.", self.name);
            Error::new(ErrorCode::Quota, message, "Choose another node.")
        })?;
        self.record_host(machine, address);
        Ok(address)
    }

    pub fn record_host(&mut self, machine: &str, address: Ipv4Addr) {
        self.hosts.insert(machine.into(), address);
    }

    pub fn host(&self, machine: &str) -> Option<Ipv4Addr> {
        self.hosts.get(machine).copied()
    }

    pub fn release_host(&mut self, machine: &str) {
        self.hosts.remove(machine);
    }
}
