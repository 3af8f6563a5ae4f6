//! Servers that exist: how they show, their power and their end.

use serde_json::{Value, json};

use super::error::{ApiError, Result, ensure};
use super::project::{Item, Kind, Project, Step};
use super::shape::Checked;
use crate::Power;

/// A server as shown without `details=true`.
pub(super) fn summary(server: Value) -> Value {
    server.with(&json!({"nics": null, "userData": null, "serviceAccountMails": null}))
}

impl Project {
    /// With details.
    pub fn render_server(&self, server: &Item) -> Value {
        if server.json["status"] == "CREATING" {
            return server.json.clone().with(&json!({"bootVolume": null}));
        }
        let nics = self.nics_of(&server.id).map(|nic| {
            let network = self.find(Kind::Network, nic.json["networkId"].text()).ok();
            let shared = ["networkId", "ipv4", "mac", "nicSecurity", "securityGroups", "allowedAddresses"];
            nic.json.only(&shared).with(&json!({
                "nicId": nic.id,
                "networkName": network.map(|network| &network.json["name"]),
                "publicIp": self.public_address_of(nic),
            }))
        });
        let volumes = self.having(Kind::Volume, "serverId", &server.id).map(|volume| volume.id.as_str());
        server
            .json
            .clone()
            .with(&json!({"nics": nics.collect::<Value>(), "volumes": volumes.collect::<Value>()}))
    }

    /// The server, unless it is changing or broken.
    pub fn ensure_settled(&self, id: &str) -> Result<&Item> {
        let server = self.find(Kind::Server, id)?;
        let status = server.json["status"].text();
        let is_settled = matches!(status, "ACTIVE" | "INACTIVE" | "DEALLOCATED");
        ensure(is_settled, 409, &format!("the server is in the state {status}")).map(|()| server)
    }

    pub fn change_power(&mut self, id: &str, verb: &str) -> Result<()> {
        let server = self.ensure_settled(id)?;
        let (status, power, step) = match (verb, server.json["status"].text()) {
            ("start", "INACTIVE" | "DEALLOCATED") => ("STARTING", Power::Off, Step::SwitchOn),
            ("reboot", "ACTIVE") => ("REBOOTING", Power::Off, Step::SwitchOn),
            ("stop", "ACTIVE") => ("STOPPING", Power::ShuttingDown, Step::SwitchOff("INACTIVE")),
            ("deallocate", "ACTIVE") => ("DEALLOCATING", Power::ShuttingDown, Step::SwitchOff("DEALLOCATED")),
            ("deallocate", "INACTIVE") => ("DEALLOCATING", Power::Off, Step::SwitchOff("DEALLOCATED")),
            (_, status) => {
                return Err(ApiError::new(409, format!("cannot {verb} a server that is {status}")));
            }
        };
        self.set_power(server.serial, power);
        self.begin(Kind::Server, id, status, self.options.delays.power, step).map(drop)
    }

    fn set_power(&mut self, serial: u64, power: Power) {
        self.machines.entry(serial).and_modify(|machine| machine.power = power);
    }

    /// Is due again and again, until the metal has booted the machine.
    pub fn switch_on(&mut self, id: &str) -> Result<()> {
        let &Item { serial, is_seeded, .. } = self.find(Kind::Server, id)?;
        self.set_power(serial, Power::On);
        self.sync_metal();
        if is_seeded || self.options.metal.as_ref().is_none_or(|metal| metal.is_up(serial)) {
            let running = json!({"status": "ACTIVE", "powerStatus": "RUNNING", "launchedAt": self.clock()});
            return self.patch(Kind::Server, id, &running).map(drop);
        }
        self.find_mut(Kind::Server, id)?.next = Some((self.now, Step::SwitchOn));
        Ok(())
    }

    pub fn switch_off(&mut self, id: &str, status: &str) -> Result<()> {
        self.set_power(self.find(Kind::Server, id)?.serial, Power::Off);
        self.patch(Kind::Server, id, &json!({"status": status, "powerStatus": "STOPPED"})).map(drop)
    }

    pub fn delete_server(&mut self, id: &str) -> Result<()> {
        self.set_power(self.find(Kind::Server, id)?.serial, Power::Off);
        self.begin_deleting(Kind::Server, id, "DELETING", self.options.delays.delete_server)
    }

    pub fn set_server_group(&mut self, server: &str, group: &str, is_member: bool) -> Result<()> {
        self.ensure_settled(server)?;
        self.find(Kind::SecurityGroup, group)?;
        let nics = self.items.iter_mut().filter(|it| it.kind == Kind::Nic && it.json["device"] == server);
        nics.for_each(|nic| nic.set_member(group, is_member));
        Ok(())
    }
}
