//! The state of a project, and what all its resources have in common.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::actions::Actions;
use super::addresses::{FloatingIp, PrimaryIp};
use super::balancers::Balancer;
use super::catalogue::Catalogue;
use super::error::{ApiError, Result, ensure};
use super::firewalls::Firewall;
use super::input::Input;
use super::kind::Kind;
use super::labels::{Labels, Selector, is_host_name, is_word, read_labels};
use super::listing::Stale;
use super::networks::Network;
use super::options::Options;
use super::servers::{Deletion, Server};
use super::snapshots::Snapshot;
use super::ssh_keys::SshKey;
use super::volumes::Volume;
use crate::Topology;

/// Above 2^32, which shows a client that keeps ids in too small a type.
const FIRST_ID: u64 = 5_000_000_001;

pub(super) struct Head {
    pub kind: Kind,
    pub name: String,
    pub labels: Labels,
    pub created: Timestamp,
    pub protected: bool,
    pub seeded: bool,
}

/// Each resource has a head, and under the same id an entry in the table of its kind.
#[derive(Default)]
pub(super) struct Project {
    pub options: Options,
    pub catalogue: Catalogue,
    pub epoch: Timestamp,
    pub now: Duration,
    pub actions: Actions,
    pub heads: BTreeMap<u64, Head>,
    pub servers: BTreeMap<u64, Server>,
    pub ssh_keys: BTreeMap<u64, SshKey>,
    pub networks: BTreeMap<u64, Network>,
    pub firewalls: BTreeMap<u64, Firewall>,
    pub balancers: BTreeMap<u64, Balancer>,
    pub primary_ips: BTreeMap<u64, PrimaryIp>,
    pub floating_ips: BTreeMap<u64, FloatingIp>,
    pub volumes: BTreeMap<u64, Volume>,
    pub snapshots: BTreeMap<u64, Snapshot>,
    pub stale: BTreeMap<u64, Stale>,
    pub user_data: Vec<(String, String)>,
    pub deletions: Vec<Deletion>,
    pub ignoring_shutdown: Vec<String>,
    /// Whether anything may have changed since `synced` went to the metal.
    pub changed: bool,
    pub synced: Topology,
    /// What is made while this is set gets no metal.
    pub seeding: bool,
    ids_used: u64,
    addresses_used: u32,
}

impl Project {
    pub fn new(options: Options) -> Self {
        Self { options, epoch: Timestamp::now(), catalogue: Catalogue::stocked(), ..Self::default() }
    }

    pub fn clock(&self) -> Timestamp {
        self.epoch + self.now
    }

    pub fn next_id(&self) -> u64 {
        FIRST_ID + self.ids_used
    }

    /// Without metal these are multicast addresses: the kernel refuses TCP to them, so no packet leaves.
    pub fn new_public_address(&mut self, owner: u64) -> Ipv4Addr {
        self.addresses_used += 1;
        let unreachable = Ipv4Addr::from_bits(Ipv4Addr::new(239, 255, 0, 0).to_bits() + self.addresses_used);
        let metal = self.options.metal.as_ref().filter(|_| !self.heads[&owner].seeded);
        metal.map_or(unreachable, |metal| metal.public_address())
    }

    /// Checks the name, the labels and the quota of a resource to come.
    pub fn read_head(&self, kind: Kind, body: &Input) -> Result<Head> {
        let name = self.read_name(kind, &body.get("name"), None)?;
        let head = self.head(kind, name, read_labels(&body.get("labels"))?);
        self.check_quota(kind, 1)?;
        Ok(head)
    }

    pub fn head(&self, kind: Kind, name: String, labels: Labels) -> Head {
        Head { kind, name, labels, created: self.clock(), protected: false, seeded: self.seeding }
    }

    pub fn add(&mut self, head: Head) -> u64 {
        let id = self.next_id();
        self.ids_used += 1;
        self.heads.insert(id, head);
        id
    }

    pub fn check_quota(&self, kind: Kind, more: usize) -> Result<()> {
        if more > 0 && self.ids(kind).count() + more > kind.quota(&self.options.quotas) {
            return Err(ApiError::over_quota(&format!("{}_limit", kind.name())));
        }
        Ok(())
    }

    fn read_name(&self, kind: Kind, field: &Input, own_id: Option<u64>) -> Result<String> {
        let name = field.text()?;
        let valid = match kind {
            Kind::Server => name.len() <= 63 && is_host_name(name),
            Kind::Volume => is_word(name, 64, "-_."),
            _ => (1..=128).contains(&name.chars().count()) && name.trim() == name,
        };
        field.check(valid, &format!("is no valid name for a {}", kind.name()))?;
        if self.ids(kind).any(|id| Some(id) != own_id && self.heads[&id].name == name) {
            return Err(ApiError::not_unique("name"));
        }
        Ok(name.to_owned())
    }

    pub fn ids(&self, kind: Kind) -> impl Iterator<Item = u64> + '_ {
        self.heads.iter().filter(move |(_, head)| head.kind == kind).map(|(id, _)| *id)
    }

    pub fn has(&self, kind: Kind, id: u64) -> bool {
        self.heads.get(&id).is_some_and(|head| head.kind == kind)
    }

    /// The id in a request body, if there is such a resource.
    pub fn read_id(&self, kind: Kind, field: &Input) -> Result<u64> {
        let id = field.id()?;
        field.check(self.has(kind, id), &format!("{} not found", kind.name()))?;
        Ok(id)
    }

    pub fn selected_servers(&self, selector: &Selector) -> Vec<u64> {
        self.servers.keys().copied().filter(|id| selector.matches(&self.heads[id].labels)).collect()
    }

    pub fn render(&self, id: u64) -> Value {
        let head = &self.heads[&id];
        let mut all =
            json!({"id": id, "name": head.name, "labels": head.labels, "created": time(head.created)});
        if head.kind.can_be_protected() {
            all["protection"] = json!({"delete": head.protected});
        }
        let own = match head.kind {
            Kind::Server => self.render_server(id),
            Kind::SshKey => self.ssh_keys[&id].render(),
            Kind::Network => self.render_network(id),
            Kind::Firewall => self.render_firewall(id),
            Kind::PlacementGroup => json!({"type": "spread", "servers": self.placed_in(id)}),
            Kind::LoadBalancer => self.render_balancer(id),
            Kind::PrimaryIp => self.primary_ips[&id].render(),
            Kind::FloatingIp => self.floating_ips[&id].render(),
            Kind::Volume => self.volumes[&id].render(id),
            Kind::Image => self.snapshots[&id].render(&head.name),
        };
        merged(all, own)
    }

    pub fn update(&mut self, kind: Kind, id: u64, body: &Input) -> Result<()> {
        body.allow(match kind {
            Kind::PrimaryIp => &["name", "labels", "auto_delete"],
            Kind::Image => &["description", "labels"],
            _ => &["name", "labels"],
        })?;
        let name = body.get("name").optional(|field| self.read_name(kind, field, Some(id)))?;
        let description = body.get("description").optional(Input::text)?.map(str::to_owned);
        let labels = body.get("labels").optional(read_labels)?;
        let auto_delete = body.get("auto_delete").optional(Input::flag)?;
        if let Some((ip, auto_delete)) = self.primary_ips.get_mut(&id).zip(auto_delete) {
            ip.auto_delete = auto_delete;
        }
        edit(&mut self.heads, id, |head| {
            if let Some(name) = name.or(description) {
                head.name = name;
            }
            if let Some(labels) = labels {
                head.labels = labels;
            }
        });
        Ok(())
    }

    pub fn change_protection(&mut self, kind: Kind, id: u64, body: &Input) -> Result<u64> {
        body.allow(if kind == Kind::Server { &["delete", "rebuild"] } else { &["delete"] })?;
        let protected = body.get("delete").flag_or(self.heads[&id].protected)?;
        let rebuild = body.get("rebuild");
        rebuild.check(kind != Kind::Server || rebuild.flag_or(false)? == protected, "must equal delete")?;
        let fleeting = self.primary_ips.get(&id).is_some_and(|ip| ip.auto_delete);
        body.get("delete").check(!(protected && fleeting), "needs auto_delete to be off")?;
        Ok(self.change("change_protection", &[id], move |project| {
            edit(&mut project.heads, id, |head| head.protected = protected);
        }))
    }

    pub fn check_unprotected(&self, id: u64) -> Result<()> {
        let head = &self.heads[&id];
        ensure(!head.protected, "protected", &format!("{} is protected from deletion", head.kind.name()))
    }
}

/// Changes an entry unless it has gone, as it may have by the end of an action.
pub(super) fn edit<T>(table: &mut BTreeMap<u64, T>, id: u64, change: impl FnOnce(&mut T)) {
    if let Some(entry) = table.get_mut(&id) {
        change(entry);
    }
}

pub(super) fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

pub(super) fn time(at: Timestamp) -> String {
    at.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
}
