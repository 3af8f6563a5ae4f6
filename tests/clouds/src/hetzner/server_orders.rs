//! Creating a server. Everything is checked before anything is made.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::actions::{Aftermath, Course};
use super::addresses::{VERSIONS, version};
use super::catalogue::{is_called, read_entry};
use super::error::{Result, ensure};
use super::firewalls::{MOST_PER_SERVER, Subject};
use super::input::Input;
use super::kind::Kind;
use super::locations::{LOCATIONS, Location};
use super::project::{Project, edit};
use super::servers::{Server, Status};

const LARGEST_USER_DATA: usize = 32 * 1024;

const FIELDS: &[&str] = &[
    "name",
    "location",
    "server_type",
    "start_after_create",
    "image",
    "placement_group",
    "ssh_keys",
    "volumes",
    "networks",
    "firewalls",
    "user_data",
    "labels",
    "automount",
    "public_net",
];

struct Attachments {
    /// Each version that is enabled, with the primary IP to use if one was named.
    public: Vec<(&'static str, Option<u64>)>,
    networks: Vec<(u64, Ipv4Addr)>,
    firewalls: Vec<u64>,
    volumes: Vec<u64>,
}

impl Project {
    pub fn create_server(&mut self, body: &Input) -> Result<Value> {
        body.allow(FIELDS)?;
        let head = self.read_head(Kind::Server, body)?;
        let server = self.read_server(body)?;
        let attachments = self.read_attachments(body, server.location)?;
        let starts = body.get("start_after_create").flag_or(true)?;

        self.user_data.push((head.name.clone(), server.user_data.clone()));
        let id = self.add(head);
        let root_password = server.authorized_keys.is_empty().then(|| format!("SimulatedRootPassword{id}"));
        self.attach(id, server.location, attachments);
        self.servers.insert(id, server);
        let course = Course { takes: self.options.delays.create_server, ..self.ordinary(&[id]) };
        let action = self.start("create_server", &[id], course, move |project, outcome| match outcome {
            Ok(()) if starts => project.set_status(id, Status::Starting),
            Ok(()) | Err(Aftermath::Remains) => project.set_status(id, Status::Off),
            Err(Aftermath::Vanishes) => project.remove(id),
        });
        let next = starts.then(|| self.start_booting(id, Some(action)));
        Ok(json!({
            "server": self.render(id),
            "action": self.render_action(action),
            "next_actions": self.render_actions(next),
            "root_password": root_password,
        }))
    }

    fn read_server(&self, body: &Input) -> Result<Server> {
        let location = body.get("location").optional(Location::read)?.unwrap_or(&LOCATIONS[0]);
        let server_type = read_entry(&self.catalogue.server_types, &body.get("server_type"))?;
        let details = &self.catalogue.server_types[server_type];
        let user_data = body.get("user_data").optional(Input::text)?.unwrap_or_default().to_owned();
        body.get("user_data").check(user_data.len() <= LARGEST_USER_DATA, "is larger than 32 KiB")?;
        let server = Server {
            status: Status::Initializing,
            server_type,
            location,
            image: self.read_image(&body.get("image"), &details["architecture"])?,
            disk_gb: details["disk"].as_u64().unwrap_or_default(),
            placement_group: body
                .get("placement_group")
                .optional(|field| self.read_group_with_room(field))?,
            user_data,
            authorized_keys: body.get("ssh_keys").each(|field| self.read_ssh_key(field))?,
            shutting_down: false,
        };
        let stock = self.catalogue.stock(server_type, location, self.clock());
        body.get("server_type").check(stock.is_some(), "is not sold in this location")?;
        ensure(
            stock == Some(true),
            "resource_unavailable",
            "the server type is out of stock in this location",
        )?;
        Ok(server)
    }

    fn read_image(&self, field: &Input, architecture: &Value) -> Result<Value> {
        let wanted = field.id_or_name()?;
        let snapshots: Vec<_> = self.ids(Kind::Image).map(|id| self.render(id)).collect();
        let mut images = self.catalogue.images.iter().chain(&snapshots);
        let image = images.find(|image| is_called(image, &wanted) && image["architecture"] == *architecture);
        image.cloned().ok_or_else(|| field.invalid("no such image for the server type's architecture"))
    }

    fn read_attachments(&self, body: &Input, location: &Location) -> Result<Attachments> {
        let attachments = Attachments {
            public: self.read_public_net(&body.get("public_net"), location)?,
            networks: body.get("networks").each(|field| {
                let network = self.read_id(Kind::Network, field)?;
                Ok((network, self.free_address(network, location, None)?))
            })?,
            firewalls: body.get("firewalls").each(|input| {
                input.allow(&["firewall"])?;
                self.read_id(Kind::Firewall, &input.get("firewall"))
            })?,
            volumes: body.get("volumes").each(|field| {
                let volume = self.read_id(Kind::Volume, field)?;
                self.check_attachable(volume, location).map(|()| volume)
            })?,
        };
        body.get("firewalls").check(attachments.firewalls.len() <= MOST_PER_SERVER, "has more than 5")?;
        if attachments.public.is_empty() {
            body.get("public_net")
                .check(!attachments.networks.is_empty(), "the server would have no interface")?;
            let unguarded = attachments.firewalls.is_empty();
            ensure(unguarded, "private_net_only_server", "a firewall needs a public interface")?;
        }
        self.check_quota(Kind::PrimaryIp, attachments.public.iter().filter(|(_, ip)| ip.is_none()).count())?;
        Ok(attachments)
    }

    fn read_public_net(
        &self,
        input: &Input,
        location: &Location,
    ) -> Result<Vec<(&'static str, Option<u64>)>> {
        input.allow(&["enable_ipv4", "enable_ipv6", "ipv4", "ipv6"])?;
        let mut public = Vec::new();
        for wanted in VERSIONS {
            let enabled = input.get(&format!("enable_{wanted}")).flag_or(true)?;
            let named = input.get(wanted).optional(|field| self.read_id(Kind::PrimaryIp, field))?;
            if let Some(ip) = named.map(|id| &self.primary_ips[&id]) {
                input.get(wanted).check(enabled, "is not enabled")?;
                ensure(version(ip.address) == wanted, "primary_ip_version_mismatch", "wrong IP version")?;
                ensure(ip.server.is_none(), "primary_ip_assigned", "the IP is assigned to a server")?;
                ensure(ip.location == location, "primary_ip_datacenter_mismatch", "the IP is elsewhere")?;
            }
            public.extend(enabled.then_some((wanted, named)));
        }
        Ok(public)
    }

    fn attach(&mut self, id: u64, location: &'static Location, attachments: Attachments) {
        for (version, named) in attachments.public {
            let ip = named.unwrap_or_else(|| self.add_implicit_ip(version, location));
            edit(&mut self.primary_ips, ip, |ip| ip.server = Some(id));
        }
        for (network, address) in attachments.networks {
            self.join(network, id, address);
        }
        for firewall in attachments.firewalls {
            edit(&mut self.firewalls, firewall, |firewall| firewall.subjects.push(Subject::Server(id)));
        }
        for volume in attachments.volumes {
            edit(&mut self.volumes, volume, |volume| volume.server = Some(id));
        }
    }
}
