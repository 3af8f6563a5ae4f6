//! What a project holds, and how it changes with time.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::error::{ApiError, Result};
use super::listing::Stale;
use super::options::Options;
use super::shape::Checked;
use crate::kit::Faults;
use crate::{Power, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Network,
    SecurityGroup,
    KeyPair,
    AffinityGroup,
    Nic,
    PublicIp,
    Server,
    Volume,
    Balancer,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::SecurityGroup => "security_group",
            Self::KeyPair => "key_pair",
            Self::AffinityGroup => "affinity_group",
            Self::Nic => "nic",
            Self::PublicIp => "public_ip",
            Self::Server => "server",
            Self::Volume => "volume",
            Self::Balancer => "load_balancer",
        }
    }
}

pub(super) struct Item {
    pub serial: u64,
    pub kind: Kind,
    /// A UUID, or the name of a key pair or a load balancer.
    pub id: String,
    /// As the API shows it, less what follows from other items.
    pub json: Value,
    /// The serial of the item that takes this one along when it goes.
    pub goes_with: Option<u64>,
    /// Made by STACKIT for its own use, as the default security group is.
    pub is_system: bool,
    /// Unknown to the metal.
    pub is_seeded: bool,
    pub next: Option<(Duration, Step)>,
}

/// The end of a change that is under way.
#[derive(Clone)]
pub(super) enum Step {
    /// These fields are merged in.
    Show(Value),
    SwitchOn,
    SwitchOff(&'static str),
    Vanish,
}

/// What the API does not show of a server.
pub(super) struct Machine {
    pub power: Power,
    pub authorized_keys: Vec<String>,
    /// A real machine keeps its network card, so these addresses stay held while it exists.
    pub had_addresses: Vec<Ipv4Addr>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Caller {
    #[default]
    Client,
    /// Meets no delay and no injected fault.
    Console,
    /// The same, and makes nothing real.
    Seeder,
}

#[derive(Default)]
pub(super) struct Project {
    pub options: Options,
    pub now: Duration,
    pub caller: Caller,
    pub items: Vec<Item>,
    pub machines: BTreeMap<u64, Machine>,
    pub stale: Vec<Stale>,
    /// Machine types and zones.
    pub sold_out: Vec<(String, String)>,
    /// Why creations fail, by kind.
    pub faults: Faults<String>,
    pub server_orders: Vec<Value>,
    pub nic_patches: usize,
    pub synced: Topology,
    pub serial: u64,
}

impl Project {
    pub fn new(options: Options) -> Self {
        let mut project = Self { options, ..Self::default() };
        project.add_default_group();
        project
    }

    /// The same in every run.
    pub fn new_id(&mut self) -> String {
        self.serial += 1;
        uuid::Builder::from_random_bytes(md5::compute(self.serial.to_be_bytes()).0).into_uuid().to_string()
    }

    pub fn clock(&self) -> String {
        const START: Timestamp = Timestamp::constant(1_790_000_000, 0);
        (START + Duration::from_secs(self.now.as_secs())).to_string()
    }

    pub fn add(&mut self, kind: Kind, fields: &Value) -> &mut Item {
        let uuid = self.new_id();
        let (id, mut json) = match kind {
            Kind::KeyPair | Kind::Balancer => (fields["name"].text().to_owned(), json!({})),
            _ => (uuid.clone(), json!({"id": uuid})),
        };
        if !matches!(kind, Kind::AffinityGroup | Kind::Nic | Kind::PublicIp | Kind::Balancer) {
            json = json.with(&json!({"createdAt": self.clock(), "updatedAt": self.clock()}));
        }
        self.items.push_mut(Item {
            serial: self.serial,
            kind,
            id,
            json: json.with(fields),
            goes_with: None,
            is_system: false,
            is_seeded: self.caller == Caller::Seeder,
            next: None,
        })
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.kind == kind)
    }

    /// Those whose `field` is `value`.
    pub fn having<'a>(
        &'a self,
        kind: Kind,
        field: &'a str,
        value: &'a str,
    ) -> impl Iterator<Item = &'a Item> {
        self.all(kind).filter(move |item| item.json[field] == value)
    }

    pub fn find(&self, kind: Kind, id: &str) -> Result<&Item> {
        self.all(kind).find(|item| item.id == id).ok_or_else(|| missing(kind))
    }

    pub fn find_mut(&mut self, kind: Kind, id: &str) -> Result<&mut Item> {
        self.items.iter_mut().find(|item| item.kind == kind && item.id == id).ok_or_else(|| missing(kind))
    }

    pub fn render(&self, item: &Item) -> Value {
        match item.kind {
            Kind::Server => self.render_server(item),
            Kind::AffinityGroup => {
                let members = self.having(Kind::Server, "affinityGroup", &item.id).map(|it| it.id.as_str());
                item.json.clone().with(&json!({"members": members.collect::<Value>()}))
            }
            _ => item.json.clone(),
        }
    }

    pub fn show(&self, kind: Kind, id: &str) -> Result<Value> {
        Ok(self.render(self.find(kind, id)?))
    }

    pub fn patch(&mut self, kind: Kind, id: &str, changes: &Value) -> Result<Value> {
        self.find_mut(kind, id)?.change(changes);
        self.show(kind, id)
    }

    /// Shows `status` now, and takes `step` later, in place of any step that was due.
    pub fn begin(
        &mut self,
        kind: Kind,
        id: &str,
        status: &str,
        delay: Duration,
        step: Step,
    ) -> Result<Value> {
        let due = if self.caller == Caller::Client { self.now + delay } else { self.now };
        self.find_mut(kind, id)?.next = Some((due, step));
        self.patch(kind, id, &json!({"status": status}))
    }

    /// Asking again does not prolong it.
    pub fn begin_deleting(&mut self, kind: Kind, id: &str, status: &str, delay: Duration) -> Result<()> {
        if self.find(kind, id)?.json["status"] != status {
            self.begin(kind, id, status, delay, Step::Vanish)?;
        }
        Ok(())
    }

    /// Why the creation that starts now is to fail, if it is.
    pub fn doom(&mut self, kind: Kind) -> Option<String> {
        if self.caller == Caller::Client { self.faults.strike(kind.name()) } else { None }
    }

    /// With all that goes with it. What only referred to it is set free.
    pub fn remove(&mut self, serial: u64) {
        let Some(gone) = self.items.extract_if(.., |item| item.serial == serial).next() else { return };
        self.machines.remove(&serial);
        while let Some(part) = self.items.iter().find(|item| item.goes_with == Some(serial)) {
            self.remove(part.serial);
        }
        for item in &mut self.items {
            match item.kind {
                Kind::Nic if item.json["device"] == gone.id => {
                    item.change(&json!({"device": null, "status": "DOWN", "type": "none"}));
                }
                Kind::Nic if gone.kind == Kind::SecurityGroup => item.set_member(&gone.id, false),
                Kind::Volume if item.json["serverId"] == gone.id => item.detach_volume(),
                Kind::PublicIp if item.json["networkInterface"] == gone.id => {
                    item.json["networkInterface"] = Value::Null;
                }
                Kind::SecurityGroup => item.keep_rules(|rule| rule["remoteSecurityGroupId"] != gone.id),
                _ => {}
            }
        }
    }

    pub fn advance(&mut self, now: Duration) {
        self.now = self.now.max(now);
        let now = self.now;
        self.stale.retain(|stale| stale.until > now);
        let due = self.items.iter_mut().filter_map(|item| {
            let (_, step) = item.next.take_if(|(due, _)| *due <= now)?;
            Some((item.kind, item.id.clone(), item.serial, step))
        });
        let due: Vec<_> = due.collect();
        let has_changed = !due.is_empty();
        for (kind, id, serial, step) in due {
            match step {
                Step::Show(changes) => _ = self.patch(kind, &id, &changes),
                Step::SwitchOn => _ = self.switch_on(&id),
                Step::SwitchOff(status) => _ = self.switch_off(&id, status),
                Step::Vanish => self.remove(serial),
            }
        }
        if has_changed {
            self.sync_metal();
        }
    }
}

impl Item {
    pub fn change(&mut self, changes: &Value) {
        self.json = self.json.take().with(changes);
    }
}

fn missing(kind: Kind) -> ApiError {
    ApiError::not_found(&kind.name().replace('_', " "))
}
