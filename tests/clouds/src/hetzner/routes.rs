//! From a method and a path to the code that answers.

use std::time::Duration;

use serde_json::{Value, json};

use super::error::{ApiError, Result};
use super::input::Input;
use super::kind::Kind;
use super::listing::{Query, Row, Stale};
use super::locations::{LOCATIONS, Location};
use super::prices::pricing;
use super::project::Project;

pub(super) struct Call<'a> {
    pub method: &'a str,
    /// Without the version.
    pub path: &'a str,
    pub query: Query<'a>,
    pub body: &'a Value,
}

fn no_such_endpoint() -> ApiError {
    ApiError::not_found("endpoint")
}

fn wrong_method() -> ApiError {
    ApiError::new("method_not_allowed", "the method is not allowed")
}

impl Project {
    /// For `lag`, lists show neither what the call creates nor what it does to the resource in its path.
    pub fn answer(&mut self, call: &Call, lag: Duration) -> Result<(u16, Value)> {
        let segments: Vec<_> = call.path.strip_prefix('/').ok_or_else(no_such_endpoint)?.split('/').collect();
        if call.method == "GET" {
            return Ok((200, self.read(&segments, &call.query)?));
        }
        call.query.allow(&[])?;
        let first_new = self.next_id();
        let named = segments.get(1).and_then(|id| id.parse().ok()).filter(|id| self.heads.contains_key(id));
        let until = self.now + lag;
        let before =
            named.map(|id| (id, Stale { kind: self.heads[&id].kind, until, shown: Some(self.render(id)) }));
        let reply = self.write(call.method, &segments, &Input::body(call.body))?;
        self.changed = true;
        self.stale.retain(|id, stale| stale.until > self.now && Some(*id) != named);
        let created = self
            .heads
            .range(first_new..)
            .map(|(id, head)| (*id, Stale { kind: head.kind, until, shown: None }));
        self.stale.extend(created.chain(before));
        Ok(reply)
    }

    fn read(&self, segments: &[&str], query: &Query) -> Result<Value> {
        let ready = |entries: &[Value]| entries.iter().cloned().map(Row::Ready).collect();
        match (segments, Kind::from_plural(segments[0])) {
            (["datacenters"] | ["datacenters", _], _) => Err(ApiError::removed_endpoint()),
            (["actions"], _) => self.actions_by_id(query),
            ([_], Some(kind)) => self.list_resources(kind, query),
            ([_, "actions"], Some(kind)) => self.list_actions(kind, None, query),
            ([_, id, "actions"], Some(kind)) => self.list_actions(kind, Some(self.find(kind, id)?), query),
            ([plural @ "locations"], _) => {
                self.list(plural, ready(&self.entries(plural)?), query, &["name"], &["id", "name"])
            }
            ([plural @ ("server_types" | "load_balancer_types")], _) => {
                self.list(plural, ready(&self.entries(plural)?), query, &["name"], &[])
            }
            _ => self.read_one(segments).and_then(|reply| query.allow(&[]).map(|()| reply)),
        }
    }

    fn read_one(&self, segments: &[&str]) -> Result<Value> {
        match (segments, Kind::from_plural(segments[0])) {
            (["pricing"], _) => Ok(pricing(&self.catalogue)),
            (["actions", id], _) | ([_, "actions", id], Some(_)) => {
                let id = id.parse().ok().filter(|id| self.actions.has(*id));
                Ok(json!({"action": self.render_action(id.ok_or_else(|| ApiError::not_found("action"))?)}))
            }
            ([_, id], Some(kind)) if kind != Kind::Image || self.find(kind, id).is_ok() => {
                Ok(json!({kind.name(): self.render(self.find(kind, id)?)}))
            }
            ([plural, id], _) => {
                let singular = plural.trim_end_matches('s');
                let has_id = |entry: &Value| id.parse::<u64>().is_ok_and(|id| entry["id"] == id);
                let entry = self.entries(plural)?.into_iter().find(has_id);
                Ok(json!({singular: entry.ok_or_else(|| ApiError::not_found(singular))?}))
            }
            _ => Err(no_such_endpoint()),
        }
    }

    fn entries(&self, plural: &str) -> Result<Vec<Value>> {
        match plural {
            "locations" => Ok(LOCATIONS.iter().map(Location::render).collect()),
            "server_types" => Ok(self.catalogue.server_types.clone()),
            "load_balancer_types" => Ok(self.catalogue.balancer_types.clone()),
            "images" => Ok(self.catalogue.images.clone()),
            _ => Err(no_such_endpoint()),
        }
    }

    fn actions_by_id(&self, query: &Query) -> Result<Value> {
        query.allow(&["id"])?;
        let ids: Option<Vec<u64>> = query.all("id").iter().map(|id| id.parse().ok()).collect();
        let ids = ids.ok_or_else(|| ApiError::invalid("id", "must be an integer"))?;
        if ids.is_empty() {
            return Err(ApiError::removed_endpoint());
        }
        Ok(json!({"actions": self.render_actions(ids.into_iter().filter(|id| self.actions.has(*id)))}))
    }

    fn list_actions(&self, kind: Kind, id: Option<u64>, query: &Query) -> Result<Value> {
        let ids = self.actions.ids().filter(|action| self.actions.concerns(*action, kind, id));
        let rows = ids.map(|action| Row::Ready(self.render_action(action))).collect();
        let filters: &[&str] = if id.is_some() { &["status"] } else { &["id", "status"] };
        self.list("actions", rows, query, filters, &["id", "command", "status", "started", "finished"])
    }

    fn find(&self, kind: Kind, id: &str) -> Result<u64> {
        id.parse().ok().filter(|id| self.has(kind, *id)).ok_or_else(|| ApiError::not_found(kind.name()))
    }

    fn write(&mut self, method: &str, segments: &[&str], body: &Input) -> Result<(u16, Value)> {
        let Some(kind) = Kind::from_plural(segments[0]) else {
            return Err(self.entries(segments[0]).err().unwrap_or_else(wrong_method));
        };
        match (method, &segments[1..]) {
            ("POST", []) => Ok((201, self.create(kind, body)?)),
            ("PUT", [id]) => {
                let id = self.find(kind, id)?;
                self.update(kind, id, body)?;
                Ok((200, json!({kind.name(): self.render(id)})))
            }
            ("DELETE", [id]) => self.delete(kind, self.find(kind, id)?),
            ("POST", [id, "actions", name]) => {
                let id = self.find(kind, id)?;
                self.check_unlocked(id)?;
                Ok((201, self.act(kind, id, name, body)?))
            }
            (_, [] | [_]) => Err(wrong_method()),
            _ => Err(no_such_endpoint()),
        }
    }

    fn create(&mut self, kind: Kind, body: &Input) -> Result<Value> {
        match kind {
            Kind::Server => self.create_server(body),
            Kind::SshKey => self.create_ssh_key(body),
            Kind::Network => self.create_network(body),
            Kind::Firewall => self.create_firewall(body),
            Kind::PlacementGroup => self.create_placement_group(body),
            Kind::LoadBalancer => self.create_balancer(body),
            Kind::PrimaryIp => self.create_primary_ip(body),
            Kind::FloatingIp => self.create_floating_ip(body),
            Kind::Volume => self.create_volume(body),
            Kind::Image => Err(wrong_method()),
        }
    }

    fn act(&mut self, kind: Kind, id: u64, name: &str, body: &Input) -> Result<Value> {
        let several = match (kind, name) {
            (Kind::Server, "create_image") => return self.create_snapshot(id, body),
            (Kind::Firewall, "set_rules") => self.set_rules(id, body)?,
            (Kind::Firewall, "apply_to_resources") => self.apply_firewall(id, body)?,
            (Kind::Firewall, "remove_from_resources") => self.lift_firewall(id, body)?,
            _ => {
                let action = self.start_one(kind, id, name, body)?;
                return Ok(json!({"action": self.render_action(action)}));
            }
        };
        Ok(json!({"actions": self.render_actions(several)}))
    }

    fn start_one(&mut self, kind: Kind, id: u64, name: &str, body: &Input) -> Result<u64> {
        let no_body = || body.allow(&[]);
        match (kind, name) {
            (_, "change_protection") if kind.can_be_protected() => self.change_protection(kind, id, body),
            (Kind::Server, "poweron") => no_body().map(|()| self.power_on(id)),
            (Kind::Server, "poweroff") => no_body().map(|()| self.power_off(id)),
            (Kind::Server, "shutdown") => no_body().map(|()| self.shut_down(id)),
            (Kind::Server, "change_type") => self.change_server_type(id, body),
            (Kind::Server, "attach_to_network") => {
                self.attach_to_network(id, self.servers[&id].location, body)
            }
            (Kind::LoadBalancer, "attach_to_network") => {
                self.attach_to_network(id, self.balancers[&id].location, body)
            }
            (Kind::Server | Kind::LoadBalancer, "detach_from_network") => self.detach_from_network(id, body),
            (Kind::Network, "add_subnet") => self.add_subnet(id, body),
            (Kind::Network, "add_route") => self.add_route(id, body),
            (Kind::Network, "delete_route") => self.delete_route(id, body),
            (Kind::LoadBalancer, "add_target") => self.add_target(id, body),
            (Kind::LoadBalancer, "remove_target") => self.remove_target(id, body),
            (Kind::LoadBalancer, "add_service") => self.add_service(id, body),
            (Kind::LoadBalancer, "delete_service") => self.delete_service(id, body),
            (Kind::LoadBalancer, "enable_public_interface" | "disable_public_interface") => {
                no_body().and_then(|()| self.set_public_interface(id, name.starts_with("enable")))
            }
            (Kind::PrimaryIp, "assign") => self.assign_primary_ip(id, body),
            (Kind::PrimaryIp, "unassign") => no_body().and_then(|()| self.unassign_primary_ip(id)),
            (Kind::Volume, "attach") => self.attach_volume(id, body),
            (Kind::Volume, "detach") => no_body().and_then(|()| self.detach_volume(id)),
            _ => Err(no_such_endpoint()),
        }
    }
}
