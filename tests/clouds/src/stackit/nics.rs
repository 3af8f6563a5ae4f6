//! Network interfaces, which hold the private addresses and the security groups.

use serde_json::{Value, json};

use super::bodies;
use super::error::{ApiError, Result, ensure};
use super::project::{Item, Kind, Project};
use super::shape::Checked;

impl Item {
    /// Of a NIC in a security group.
    pub fn is_member(&self, group: &str) -> bool {
        self.json["securityGroups"].items().iter().any(|it| it == group)
    }

    pub fn set_member(&mut self, group: &str, is_member: bool) {
        if is_member != self.is_member(group) {
            let others =
                self.json["securityGroups"].items().iter().map(Value::text).filter(|it| *it != group);
            self.json["securityGroups"] = others.chain(is_member.then_some(group)).collect();
        }
    }
}

impl Project {
    pub fn create_nic(&mut self, network: &str, body: &Value) -> Result<Value> {
        bodies::NIC.check(body)?;
        let fields = self.design_nic(network, body, 409)?;
        self.ensure_room(409, &[("nics", 1)])?;
        let id = self.add(Kind::Nic, &fields).id.clone();
        self.open_targets();
        self.show(Kind::Nic, &id)
    }

    /// The fields of a NIC that could be added now. `conflict` is the status of a refusal.
    pub fn design_nic(&self, network_id: &str, wishes: &Value, conflict: u16) -> Result<Value> {
        let network = self.find(Kind::Network, network_id)?;
        ensure(network.json["status"] == "CREATED", conflict, "the network is not ready")?;
        let taken: Vec<_> =
            self.having(Kind::Nic, "networkId", network_id).map(|it| it.address("ipv4")).collect();
        // The first address is the gateway's.
        let mut free = network.range().hosts().skip(1).filter(|address| !taken.contains(&Some(*address)));
        let address = match wishes["ipv4"].as_str() {
            Some(wanted) => free.find(|address| Ok(*address) == wanted.parse()),
            // Not the lowest, so that a client cannot get by with a guess.
            None => free.take(7).last(),
        };
        let address =
            address.ok_or_else(|| ApiError::new(conflict, "no such address is free in the network"))?;
        let [.., high, low] = self.serial.to_be_bytes();
        let default_group = self.all(Kind::SecurityGroup).take(1).filter(|_| wishes["nicSecurity"] != false);
        let fields = json!({
            "networkId": network_id,
            "ipv4": address,
            "mac": format!("fa:16:3e:00:{high:02x}:{low:02x}"),
            "nicSecurity": true,
            "securityGroups": default_group.map(|group| group.id.as_str()).collect::<Value>(),
            "status": "DOWN",
            "type": "none",
            "labels": {},
        });
        let fields = fields.with(wishes);
        self.check_nic(&fields)?;
        Ok(fields)
    }

    fn check_nic(&self, nic: &Value) -> Result<()> {
        let groups = nic["securityGroups"].items();
        groups.iter().try_for_each(|group| self.find(Kind::SecurityGroup, group.text()).map(drop))?;
        let needs_security = !groups.is_empty() || !nic["allowedAddresses"].items().is_empty();
        let message = "security groups and allowed addresses need nicSecurity";
        ensure(nic["nicSecurity"] == true || !needs_security, 400, message)
    }

    pub fn nic_in(&self, network: &str, id: &str) -> Result<&Item> {
        let nic = self.find(Kind::Nic, id)?;
        ensure(nic.json["networkId"] == network, 404, "nic not found")?;
        Ok(nic)
    }

    pub fn nics_of<'a>(&'a self, server: &'a str) -> impl Iterator<Item = &'a Item> {
        self.having(Kind::Nic, "device", server)
    }

    /// A list replaces the one that was there.
    pub fn change_nic(&mut self, network: &str, id: &str, body: &Value) -> Result<Value> {
        bodies::NIC_CHANGE.check(body)?;
        self.check_nic(&self.nic_in(network, id)?.json.clone().with(body))?;
        self.nic_patches += 1;
        self.patch(Kind::Nic, id, body)
    }

    pub fn delete_nic(&mut self, network: &str, id: &str) -> Result<()> {
        let nic = self.nic_in(network, id)?;
        ensure(nic.json["device"].is_null() && !nic.is_system, 409, "the NIC is in use")?;
        self.remove(nic.serial);
        Ok(())
    }
}
