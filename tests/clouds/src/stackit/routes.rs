//! From a method and a path to what answers them.

use serde_json::{Value, json};

use super::balancers::drop_empty_lists;
use super::bodies::{self, is_uuid};
use super::catalogue::{self, DISK_CLASSES, IMAGES, ZONES};
use super::error::{ApiError, Result, ensure};
use super::listing::{Query, items};
use super::project::{Item, Kind, Project};
use super::servers::summary;
use super::shape::Shape;
use super::{PROJECT_ID, REGION};

pub(super) struct Call<'a> {
    pub method: &'a str,
    /// After the service's address, and in [short form](shorten).
    pub path: &'a str,
    pub query: Query<'a>,
    pub body: &'a Value,
}

pub(super) type Reply = Result<(u16, Value)>;

/// Writes `~` for the project's region.
pub(super) fn shorten(path: &str) -> String {
    path.replacen(&format!("/v2/projects/{PROJECT_ID}/regions/{REGION}/"), "~/", 1)
}

fn with(status: u16, reply: Result<Value>) -> Reply {
    reply.map(|body| (status, body))
}

fn empty<T>(status: u16, outcome: Result<T>) -> Reply {
    outcome.map(|_| (status, Value::Null))
}

fn unknown(segments: &[&str]) -> ApiError {
    match segments {
        ["", "v2", "projects", id, ..] if !is_uuid(id) => ApiError::new(400, "request invalid: projectId"),
        ["", "v2", "projects", id, ..] if *id != PROJECT_ID => {
            ApiError::new(403, "access to the project denied")
        }
        ["", "v2", "projects", _, "regions", region, ..] | ["", "v2", "regions", region, ..]
            if *region != REGION =>
        {
            ApiError::not_found("region")
        }
        // Not 404, which a client that deletes would take for success.
        _ => ApiError::new(400, "the simulator has no such operation"),
    }
}

fn kind_of(collection: &str) -> Option<Kind> {
    Some(match collection {
        "networks" => Kind::Network,
        "security-groups" => Kind::SecurityGroup,
        "affinity-groups" => Kind::AffinityGroup,
        "nics" => Kind::Nic,
        "public-ips" => Kind::PublicIp,
        "servers" => Kind::Server,
        "volumes" => Kind::Volume,
        _ => return None,
    })
}

fn parameters(method: &str, segments: &[&str]) -> &'static [&'static str] {
    match (method, segments) {
        ("GET", ["~", "servers"]) => &["details", "label_selector"],
        ("GET", ["~", "servers", _]) => &["details"],
        ("GET", ["~", "images"]) => &["all", "label_selector"],
        ("GET", ["~", "machine-types"]) => &["filter"],
        ("GET", ["~", "affinity-groups" | "quotas"]) => &[],
        ("GET", ["~", _] | ["~", "networks", _, "nics"] | ["", "v2", "keypairs"]) => &["label_selector"],
        _ => &[],
    }
}

impl Project {
    pub fn answer_iaas(&mut self, call: &Call) -> Reply {
        let segments: Vec<_> = call.path.split('/').collect();
        if let ["~", collection, id, ..] = segments[..] {
            ensure(kind_of(collection).is_none() || is_uuid(id), 400, "request invalid: the id is no UUID")?;
        }
        call.query.allow(parameters(call.method, &segments))?;
        match call.method {
            "GET" => with(200, self.read(&segments, call.query)),
            _ => self.write(call.method, &segments, call.body),
        }
    }

    fn read(&self, segments: &[&str], query: Query) -> Result<Value> {
        let select = |entries| query.select(entries).map(items);
        let shown = if query.flag("details")? { std::convert::identity } else { summary };
        match *segments {
            ["", "v2", "projects", PROJECT_ID] => {
                Ok(json!({"id": PROJECT_ID, "areaId": "PUBLIC", "status": "CREATED", "internetAccess": true}))
            }
            ["", "v2", "regions", REGION, "availability-zones"] => Ok(json!({"items": ZONES})),
            ["", "v2", "keypairs"] => select(self.listed(Kind::KeyPair)),
            ["", "v2", "keypairs", name] => self.show(Kind::KeyPair, name),
            ["~", "quotas"] => Ok(json!({"quotas": self.quotas()})),
            ["~", "snapshots" | "backups"] => select(Vec::new()),
            ["~", "machine-types"] => catalogue::machine_types(query.get("filter")).map(items),
            ["~", "machine-types", name] => catalogue::machine_type(name).cloned(),
            ["~", "images"] => query.flag("all").and(select(IMAGES.clone())),
            ["~", "images", id] => catalogue::image(id).cloned(),
            ["~", "volume-performance-classes"] => select(DISK_CLASSES.clone()),
            ["~", "volume-performance-classes", name] => catalogue::disk_class(name).cloned(),
            ["~", "servers"] => select(self.listed(Kind::Server).into_iter().map(shown).collect()),
            ["~", "servers", id] => self.show(Kind::Server, id).map(shown),
            ["~", "servers", id, "nics"] => {
                self.find(Kind::Server, id)?;
                Ok(items(self.nics_of(id).map(|nic| nic.json.clone()).collect()))
            }
            ["~", "servers", id, "volume-attachments"] => {
                self.find(Kind::Server, id)?;
                Ok(items(self.having(Kind::Volume, "serverId", id).map(Item::attachment).collect()))
            }
            ["~", "networks", id, "nics"] => {
                self.find(Kind::Network, id)?;
                select(self.listed(Kind::Nic).into_iter().filter(|nic| nic["networkId"] == id).collect())
            }
            ["~", "networks", network, "nics", id] => Ok(self.nic_in(network, id)?.json.clone()),
            ["~", "security-groups", id, "rules"] => Ok(items(self.rules(id)?.to_vec())),
            ["~", "security-groups", group, "rules", id] => self.rule(group, id).cloned(),
            ["~", collection] => select(self.listed(kind_of(collection).ok_or_else(|| unknown(segments))?)),
            ["~", collection, id] => self.show(kind_of(collection).ok_or_else(|| unknown(segments))?, id),
            _ => Err(unknown(segments)),
        }
    }

    fn write(&mut self, method: &str, segments: &[&str], body: &Value) -> Reply {
        let rest = match segments {
            ["~", rest @ ..] if rest.first() != Some(&"keypairs") => rest,
            ["", "v2", "keypairs", ..] => &segments[2..],
            _ => return Err(unknown(segments)),
        };
        match (method, rest) {
            ("POST", ["keypairs"]) => with(201, self.create_key_pair(body)),
            ("PATCH", ["keypairs", name]) => with(200, self.edit(Kind::KeyPair, name, bodies::RELABEL, body)),
            ("DELETE", ["keypairs", name]) => empty(204, self.delete(Kind::KeyPair, name)),
            ("POST", ["affinity-groups"]) => with(201, self.create_affinity_group(body)),
            ("DELETE", ["affinity-groups", id]) => empty(204, self.delete(Kind::AffinityGroup, id)),

            ("POST", ["networks"]) => with(202, self.create_network(body)),
            ("PATCH", ["networks", id]) => empty(202, self.edit(Kind::Network, id, bodies::RENAME, body)),
            ("DELETE", ["networks", id]) => empty(202, self.delete_network(id)),
            ("POST", ["networks", network, "nics"]) => with(201, self.create_nic(network, body)),
            ("PATCH", ["networks", network, "nics", id]) => with(200, self.change_nic(network, id, body)),
            ("DELETE", ["networks", network, "nics", id]) => empty(204, self.delete_nic(network, id)),

            ("POST", ["security-groups"]) => with(201, self.create_security_group(body)),
            ("PATCH", ["security-groups", id]) => {
                with(200, self.edit(Kind::SecurityGroup, id, bodies::DESCRIBE, body))
            }
            ("DELETE", ["security-groups", id]) => empty(204, self.delete_security_group(id)),
            ("POST", ["security-groups", group, "rules"]) => with(201, self.create_rule(group, body)),
            ("DELETE", ["security-groups", group, "rules", id]) => empty(204, self.delete_rule(group, id)),

            ("POST", ["public-ips"]) => with(201, self.create_public_ip(body)),
            ("PATCH", ["public-ips", id]) => with(200, self.change_public_ip(id, body)),
            ("DELETE", ["public-ips", id]) => empty(204, self.delete_public_ip(id)),

            ("POST", ["volumes"]) => with(201, self.create_volume(body)),
            ("PATCH", ["volumes", id]) => with(200, self.edit(Kind::Volume, id, bodies::DESCRIBE, body)),
            ("DELETE", ["volumes", id]) => empty(204, self.delete_volume(id)),

            ("POST", ["servers"]) => with(201, self.create_server(body)),
            ("PATCH", ["servers", id]) => {
                with(200, self.edit(Kind::Server, id, bodies::SERVER_CHANGE, body).map(summary))
            }
            ("DELETE", ["servers", id]) => empty(204, self.delete_server(id)),
            ("POST", ["servers", id, verb @ ("start" | "stop" | "reboot" | "deallocate")]) => {
                empty(202, self.change_power(id, verb))
            }
            ("PUT", ["servers", server, "public-ips", id]) => empty(202, self.attach_public_ip(server, id)),
            ("DELETE", ["servers", server, "public-ips", id]) => {
                empty(204, self.detach_public_ip(server, id))
            }
            ("PUT", ["servers", server, "security-groups", id]) => {
                empty(202, self.set_server_group(server, id, true))
            }
            ("DELETE", ["servers", server, "security-groups", id]) => {
                empty(204, self.set_server_group(server, id, false))
            }
            ("PUT", ["servers", server, "volume-attachments", id]) => {
                with(202, self.attach_volume(server, id, body))
            }
            ("DELETE", ["servers", server, "volume-attachments", id]) => {
                empty(204, self.detach_volume(server, id))
            }
            _ => Err(unknown(segments)),
        }
    }

    fn edit(&mut self, kind: Kind, id: &str, shape: Shape, body: &Value) -> Result<Value> {
        shape.check(body)?;
        self.patch(kind, id, body)
    }

    fn delete(&mut self, kind: Kind, id: &str) -> Result<()> {
        self.remove(self.find(kind, id)?.serial);
        Ok(())
    }

    pub fn answer_balancers(&mut self, call: &Call) -> Reply {
        call.query.allow(&[])?;
        let segments: Vec<_> = call.path.split('/').collect();
        let mut reply = match (call.method, &segments[..]) {
            ("GET", ["", "v2", "regions", REGION, "plans"]) => catalogue::balancer_plans(),
            ("GET", ["~", "quota"]) => self.balancer_quota(),
            ("GET", ["~", "load-balancers"]) => json!({"loadBalancers": self.listed(Kind::Balancer)}),
            ("POST", ["~", "load-balancers"]) => self.create_balancer(call.body)?,
            ("GET", ["~", "load-balancers", name]) => self.show(Kind::Balancer, name)?,
            ("PUT", ["~", "load-balancers", name]) => self.replace_balancer(name, call.body)?,
            ("PUT", ["~", "load-balancers", name, "target-pools", pool]) => {
                self.replace_target_pool(name, pool, call.body)?
            }
            ("DELETE", ["~", "load-balancers", name]) => {
                let delay = self.options.delays.delete_load_balancer;
                self.begin_deleting(Kind::Balancer, name, "STATUS_TERMINATING", delay)?;
                json!({})
            }
            _ => return Err(unknown(&segments)),
        };
        drop_empty_lists(&mut reply);
        Ok((200, reply))
    }
}
