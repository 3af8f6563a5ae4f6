//! Servers, once they exist.

use serde_json::{Value, json};

use super::actions::Course;
use super::addresses::{reverse_name, shown};
use super::catalogue::read_entry;
use super::error::{Result, ensure};
use super::input::Input;
use super::locations::Location;
use super::prices::INCLUDED_TRAFFIC;
use super::project::{Project, edit};

pub(super) struct Server {
    pub status: Status,
    pub server_type: usize,
    pub location: &'static Location,
    pub image: Value,
    pub disk_gb: u64,
    pub placement_group: Option<u64>,
    pub user_data: String,
    pub authorized_keys: Vec<String>,
    pub shutting_down: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Initializing,
    Starting,
    Running,
    Off,
    Deleting,
}

/// A server whose deletion was accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deletion {
    pub id: u64,
    pub name: String,
    pub was_off: bool,
}

impl Project {
    pub fn servers_where(&self, wanted: impl Fn(&Server) -> bool) -> Vec<u64> {
        self.servers.iter().filter(|(_, server)| wanted(server)).map(|(id, _)| *id).collect()
    }

    /// For requests that name either a server or a location.
    pub fn location_of_or(&self, server: Option<u64>, field: &Input) -> Result<&'static Location> {
        match server {
            Some(server) => Ok(self.servers[&server].location),
            None => Location::read(field),
        }
    }

    pub fn set_status(&mut self, id: u64, status: Status) {
        edit(&mut self.servers, id, |server| {
            server.shutting_down = false;
            server.status = status;
        });
    }

    pub fn power_on(&mut self, id: u64) -> u64 {
        if self.servers[&id].status == Status::Running {
            return self.change("start_server", &[id], |_| ());
        }
        self.set_status(id, Status::Starting);
        self.start_booting(id, None)
    }

    pub fn start_booting(&mut self, id: u64, after: Option<u64>) -> u64 {
        let takes = self.options.delays.start_server;
        let course =
            Course { takes, locks: vec![id], after, awaits_boot_of: (!self.heads[&id].seeded).then_some(id) };
        self.start("start_server", &[id], course, move |project, outcome| {
            project.set_status(id, if outcome.is_ok() { Status::Running } else { Status::Off });
        })
    }

    pub fn power_off(&mut self, id: u64) -> u64 {
        self.change("stop_server", &[id], move |project| project.set_status(id, Status::Off))
    }

    /// The action only presses the button. The server stays `running` until it has shut down, if it does.
    pub fn shut_down(&mut self, id: u64) -> u64 {
        let delay = if self.actions.hurried { Default::default() } else { self.options.delays.shutdown };
        self.change("shutdown_server", &[id], move |project| {
            if project.ignoring_shutdown.contains(&project.heads[&id].name) {
                return;
            }
            edit(&mut project.servers, id, |server| server.shutting_down = server.status == Status::Running);
            project.later(delay, move |project| {
                if project.servers.get(&id).is_some_and(|server| server.shutting_down) {
                    project.set_status(id, Status::Off);
                }
            });
        })
    }

    pub fn change_server_type(&mut self, id: u64, body: &Input) -> Result<u64> {
        body.allow(&["server_type", "upgrade_disk"])?;
        let wanted = read_entry(&self.catalogue.server_types, &body.get("server_type"))?;
        let upgrade_disk = body.get("upgrade_disk").flag()?;
        self.check_stopped(id)?;
        let server = &self.servers[&id];
        let (old, new) =
            (&self.catalogue.server_types[server.server_type], &self.catalogue.server_types[wanted]);
        let disk_gb = new["disk"].as_u64().unwrap_or_default();
        let stock = self.catalogue.stock(wanted, server.location, self.clock());
        let fits = stock.is_some() && old["architecture"] == new["architecture"] && disk_gb >= server.disk_gb;
        ensure(fits, "invalid_server_type", "the type does not fit the server")?;
        ensure(stock == Some(true), "resource_unavailable", "the type is out of stock")?;
        Ok(self.change("change_server_type", &[id], move |project| {
            edit(&mut project.servers, id, |server| {
                server.server_type = wanted;
                server.disk_gb = if upgrade_disk { disk_gb } else { server.disk_gb };
                server.status = Status::Running;
            });
        }))
    }

    pub fn delete_server(&mut self, id: u64) -> u64 {
        let before = self.servers[&id].status;
        self.deletions.push(Deletion {
            id,
            name: self.heads[&id].name.clone(),
            was_off: before == Status::Off,
        });
        self.set_status(id, Status::Deleting);
        let course = Course { takes: self.options.delays.delete_server, ..self.ordinary(&[id]) };
        self.start("delete_server", &[id], course, move |project, outcome| match outcome {
            Ok(()) => project.remove(id),
            Err(_) => project.set_status(id, before),
        })
    }

    pub fn render_server(&self, id: u64) -> Value {
        let server = &self.servers[&id];
        let protected = self.heads[&id].protected;
        let ipv4 = self.primary_ip_of(id, "ipv4").map(|(id, address)| {
            json!({"id": id, "ip": address, "blocked": false, "dns_ptr": reverse_name(address)})
        });
        let ipv6 = self
            .primary_ip_of(id, "ipv6")
            .map(|(id, address)| json!({"id": id, "ip": shown(address), "blocked": false, "dns_ptr": []}));
        let is_new = server.status == Status::Initializing;
        let firewall = |id| json!({"id": id, "status": if is_new { "pending" } else { "applied" }});
        // A client must read the private address after the create action, not from the first reply.
        let private_net = self.memberships(id).into_iter().filter(|_| !is_new).map(|(network, ip)| {
            let [.., high, middle, low] = id.to_be_bytes();
            let mac = format!("86:00:{:02x}:{high:02x}:{middle:02x}:{low:02x}", network as u8);
            json!({"network": network, "ip": ip, "alias_ips": [], "mac_address": mac})
        });
        let floating_ips = self.floating_ips.iter().filter(|(_, ip)| ip.server == Some(id));
        let volumes = self.volumes.iter().filter(|(_, volume)| volume.server == Some(id));
        json!({
            "status": format!("{:?}", server.status).to_lowercase(),
            "public_net": {
                "ipv4": ipv4,
                "ipv6": ipv6,
                "floating_ips": floating_ips.map(|(id, _)| *id).collect::<Value>(),
                "firewalls": self.firewalls_of(id).into_iter().map(firewall).collect::<Value>(),
            },
            "private_net": private_net.collect::<Value>(),
            "server_type": self.catalogue.server_types[server.server_type],
            "location": server.location.render(),
            "image": server.image,
            "iso": null,
            "rescue_enabled": false,
            "locked": self.actions.is_locked(id),
            "backup_window": null,
            "outgoing_traffic": null,
            "ingoing_traffic": null,
            "included_traffic": INCLUDED_TRAFFIC,
            "protection": {"delete": protected, "rebuild": protected},
            "volumes": volumes.map(|(id, _)| *id).collect::<Value>(),
            "load_balancers": self.balancers_of(id),
            "primary_disk_size": server.disk_gb,
            "placement_group": server.placement_group.map(|group| self.render(group)),
        })
    }
}
