//! Primary and floating IPs.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde_json::{Value, json};

use super::error::{Result, ensure};
use super::input::Input;
use super::kind::Kind;
use super::labels::{Labels, read_labels};
use super::locations::Location;
use super::project::{Head, Project, edit};
use super::servers::Status;

pub(super) const VERSIONS: [&str; 2] = ["ipv4", "ipv6"];

pub(super) struct PrimaryIp {
    pub address: IpAddr,
    pub location: &'static Location,
    pub server: Option<u64>,
    pub auto_delete: bool,
}

pub(super) struct FloatingIp {
    pub server: Option<u64>,
    pub address: IpAddr,
    home: &'static Location,
    description: Option<String>,
}

pub(super) fn version(address: IpAddr) -> &'static str {
    VERSIONS[usize::from(address.is_ipv6())]
}

pub(super) fn shown(address: IpAddr) -> String {
    if address.is_ipv6() { format!("{address}/64") } else { address.to_string() }
}

pub(super) fn reverse_name(address: IpAddr) -> String {
    format!("static.{address}.clients.invalid")
}

pub(super) fn documentation_ipv6(id: u64) -> Ipv6Addr {
    Ipv6Addr::new(0x2001, 0xdb8, (id >> 16) as u16, id as u16, 0, 0, 0, 0)
}

fn pointers(address: IpAddr) -> Value {
    if address.is_ipv6() { json!([]) } else { json!([{"ip": address, "dns_ptr": reverse_name(address)}]) }
}

impl PrimaryIp {
    pub fn render(&self) -> Value {
        json!({
            "ip": shown(self.address),
            "type": version(self.address),
            "blocked": false,
            "location": self.location.render(),
            "dns_ptr": pointers(self.address),
            "auto_delete": self.auto_delete,
            "assignee_type": if self.server.is_some() { "server" } else { "unassigned" },
            "assignee_id": self.server,
        })
    }
}

impl FloatingIp {
    pub fn render(&self) -> Value {
        json!({
            "ip": shown(self.address),
            "type": version(self.address),
            "blocked": false,
            "home_location": self.home.render(),
            "dns_ptr": pointers(self.address),
            "description": self.description,
            "server": self.server,
        })
    }
}

impl Project {
    pub fn create_primary_ip(&mut self, body: &Input) -> Result<Value> {
        body.allow(&["name", "labels", "type", "location", "assignee_type", "assignee_id", "auto_delete"])?;
        let head = self.read_head(Kind::PrimaryIp, body)?;
        let version = body.get("type").one_of(&VERSIONS)?;
        let auto_delete = body.get("auto_delete").flag_or(false)?;
        body.get("assignee_type").optional(|field| field.one_of(&["server"]))?;
        let server = body.get("assignee_id").optional(|field| self.read_assignee(field, version))?;
        let location = self.location_of_or(server, &body.get("location"))?;
        let id = self.add_primary_ip(head, version, location, auto_delete);
        let action = server.map(|server| self.start_assigning(id, server));
        Ok(json!({"primary_ip": self.render(id), "action": action.map(|action| self.render_action(action))}))
    }

    /// The IP that a server gets without asking. It has none of the server's labels.
    pub fn add_implicit_ip(&mut self, version: &str, location: &'static Location) -> u64 {
        let head = self.head(Kind::PrimaryIp, format!("primary_ip-{}", self.next_id()), Labels::new());
        self.add_primary_ip(head, version, location, !self.options.implicit_ips_survive)
    }

    fn add_primary_ip(
        &mut self,
        head: Head,
        version: &str,
        location: &'static Location,
        auto_delete: bool,
    ) -> u64 {
        let id = self.add(head);
        let address = self.new_address(id, version);
        self.primary_ips.insert(id, PrimaryIp { address, location, server: None, auto_delete });
        id
    }

    fn new_address(&mut self, id: u64, version: &str) -> IpAddr {
        if version == "ipv4" { self.new_public_address(id).into() } else { documentation_ipv6(id).into() }
    }

    pub fn primary_ip_of(&self, server: u64, wanted: &str) -> Option<(u64, IpAddr)> {
        let mut all = self.primary_ips.iter();
        all.find(|(_, ip)| ip.server == Some(server) && version(ip.address) == wanted)
            .map(|(id, ip)| (*id, ip.address))
    }

    pub fn public_ipv4(&self, server: u64) -> Option<Ipv4Addr> {
        match self.primary_ip_of(server, "ipv4")? {
            (_, IpAddr::V4(address)) => Some(address),
            _ => None,
        }
    }

    pub fn has_public_interface(&self, server: u64) -> bool {
        self.primary_ips.values().any(|ip| ip.server == Some(server))
    }

    fn read_assignee(&self, field: &Input, version: &str) -> Result<u64> {
        let server = self.read_id(Kind::Server, field)?;
        self.check_stopped(server)?;
        let has_none = self.primary_ip_of(server, version).is_none();
        ensure(has_none, &format!("server_has_{version}"), "the server already has such an address")?;
        Ok(server)
    }

    pub fn check_stopped(&self, server: u64) -> Result<()> {
        ensure(self.servers[&server].status == Status::Off, "server_not_stopped", "the server must be off")?;
        self.check_unlocked(server)
    }

    pub fn assign_primary_ip(&mut self, id: u64, body: &Input) -> Result<u64> {
        body.allow(&["assignee_type", "assignee_id"])?;
        body.get("assignee_type").one_of(&["server"])?;
        let ip = &self.primary_ips[&id];
        ensure(ip.server.is_none(), "primary_ip_already_assigned", "the IP is already assigned")?;
        let field = body.get("assignee_id");
        let server = self.read_assignee(&field, version(ip.address))?;
        field.check(self.servers[&server].location == ip.location, "is in another location")?;
        Ok(self.start_assigning(id, server))
    }

    fn start_assigning(&mut self, id: u64, server: u64) -> u64 {
        self.change("assign_primary_ip", &[server, id], move |project| {
            edit(&mut project.primary_ips, id, |ip| ip.server = Some(server));
        })
    }

    pub fn unassign_primary_ip(&mut self, id: u64) -> Result<u64> {
        self.primary_ips[&id].server.map(|server| self.check_stopped(server)).transpose()?;
        Ok(self.change("unassign_primary_ip", &[id], move |project| {
            edit(&mut project.primary_ips, id, |ip| ip.server = None);
        }))
    }

    pub fn create_floating_ip(&mut self, body: &Input) -> Result<Value> {
        body.allow(&["type", "server", "home_location", "description", "name", "labels"])?;
        self.check_quota(Kind::FloatingIp, 1)?;
        let head = if body.get("name").is_given() {
            self.read_head(Kind::FloatingIp, body)?
        } else {
            self.head(Kind::FloatingIp, self.next_id().to_string(), read_labels(&body.get("labels"))?)
        };
        let version = body.get("type").one_of(&VERSIONS)?;
        let description = body.get("description").optional(Input::text)?.map(str::to_owned);
        let server = body.get("server").optional(|field| self.read_id(Kind::Server, field))?;
        let home = self.location_of_or(server, &body.get("home_location"))?;
        let id = self.add(head);
        let address = self.new_address(id, version);
        self.floating_ips.insert(id, FloatingIp { server, address, home, description });
        Ok(json!({"floating_ip": self.render(id), "action": null}))
    }
}
