//! VPCs and their vSwitches.

use std::ops::RangeInclusive;
use std::time::Duration;

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use super::catalogue::check_zone;
use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure, valid};
use super::input::{Call, Tags, has_tags};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Vpc,
    VSwitch,
}

impl Kind {
    /// The word in the API's parameters and fields.
    fn word(self) -> &'static str {
        if self == Self::Vpc { "Vpc" } else { "VSwitch" }
    }
}

pub(super) struct Network {
    pub kind: Kind,
    pub id: String,
    /// A VPC's is its own id.
    pub vpc: String,
    pub region: &'static str,
    /// Empty for a VPC.
    pub zone: String,
    pub name: String,
    description: String,
    pub range: Ipv4Net,
    pub tags: Tags,
    created: Duration,
    listed_from: Duration,
    ready_at: Duration,
    /// By the network interfaces of a deleted cluster.
    pub held_until: Duration,
    pub gone_at: Option<Duration>,
}

pub(super) fn overlap(one: &Ipv4Net, other: &Ipv4Net) -> bool {
    one.contains(other) || other.contains(one)
}

pub(super) fn parse_range(name: &str, text: &str, prefixes: RangeInclusive<u8>) -> Result<Ipv4Net> {
    let range =
        text.parse::<Ipv4Net>().ok().filter(|it| *it == it.trunc() && prefixes.contains(&it.prefix_len()));
    range.ok_or_else(|| ApiError::invalid(name, &format!("it must be a range with a prefix of {prefixes:?}")))
}

impl Cloud {
    pub(super) fn network(&self, kind: Kind, id: &str, region: Option<&str>) -> Result<&Network> {
        let is_it =
            |it: &&Network| it.kind == kind && it.id == id && region.is_none_or(|own| own == it.region);
        let word = kind.word();
        let unknown = || ApiError::new(&format!("Invalid{word}Id.NotFound"), format!("{id} does not exist."));
        self.networks.iter().find(is_it).ok_or_else(unknown)
    }

    fn named_network(&self, kind: Kind, call: &Call) -> Result<&Network> {
        self.network(kind, call.required(&format!("{}Id", kind.word()))?, call.get("RegionId"))
    }

    fn status(&self, network: &Network) -> &'static str {
        match network.gone_at {
            Some(_) if network.kind == Kind::Vpc => "Deleting",
            None if network.ready_at <= self.now => "Available",
            _ => "Pending",
        }
    }

    pub(super) fn check_available(&self, network: &Network) -> Result<()> {
        let code = format!("Incorrect{}Status", network.kind.word());
        ensure(self.status(network) == "Available", &code, &format!("{} is not Available.", network.id))
    }

    fn vswitches_of<'a>(&'a self, vpc: &'a str) -> impl Iterator<Item = &'a Network> {
        self.networks.iter().filter(move |it| it.kind == Kind::VSwitch && it.vpc == vpc)
    }

    fn check_no_conflict(&self, vpc: &str) -> Result<()> {
        let is_calm = self.vswitches_of(vpc).all(|it| self.status(it) == "Available");
        ensure(is_calm, "TaskConflict", "Another vSwitch of the VPC is being changed.")
    }

    fn draft(&mut self, kind: Kind, call: &Call, region: &'static str, range: Ipv4Net) -> Result<Network> {
        let name = call.get(&format!("{}Name", kind.word())).unwrap_or_default();
        valid(name.len() <= 128, "Name", "it is longer than 128 characters")?;
        let id = self.new_id(if kind == Kind::Vpc { "vpc-gw8" } else { "vsw-gw8" }, 18);
        Ok(Network {
            kind,
            vpc: call.get("VpcId").unwrap_or(&id).to_owned(),
            id,
            region,
            zone: call.get("ZoneId").unwrap_or_default().to_owned(),
            name: name.to_owned(),
            description: call.get("Description").unwrap_or_default().to_owned(),
            range,
            tags: call.tags()?,
            created: self.now,
            listed_from: self.listed_from(),
            ready_at: self.after(self.options.delays.network),
            held_until: Duration::ZERO,
            gone_at: None,
        })
    }

    pub(super) fn create_vpc(&mut self, call: &Call) -> Result<Value> {
        let range = parse_range("CidrBlock", call.get("CidrBlock").unwrap_or("172.16.0.0/12"), 8..=28)?;
        let vpc = self.draft(Kind::Vpc, call, call.region()?, range)?;
        let reply = json!({"VpcId": vpc.id, "VRouterId": vpc.id.replace("vpc", "vrt")});
        self.networks.push(vpc);
        Ok(reply)
    }

    pub(super) fn create_vswitch(&mut self, call: &Call) -> Result<Value> {
        let vpc = self.named_network(Kind::Vpc, call)?;
        check_zone(vpc.region, call.required("ZoneId")?)?;
        self.check_available(vpc)?;
        self.check_no_conflict(&vpc.id)?;
        let range = parse_range("CidrBlock", call.required("CidrBlock")?, 16..=29)?;
        valid(vpc.range.contains(&range), "CidrBlock", "it lies outside the VPC")?;
        let is_free = !self.vswitches_of(&vpc.id).any(|other| overlap(&other.range, &range));
        ensure(is_free, "InvalidCidrBlock.Overlapped", "The range overlaps with another vSwitch's.")?;
        let vswitch = self.draft(Kind::VSwitch, call, vpc.region, range)?;
        let reply = json!({"VSwitchId": vswitch.id});
        self.networks.push(vswitch);
        Ok(reply)
    }

    pub(super) fn render_network(&self, network: &Network) -> Value {
        let mut json = json!({
            "VpcId": network.vpc,
            "Status": self.status(network),
            "CidrBlock": network.range.to_string(),
            "Description": network.description,
            "CreationTime": self.date(network.created),
            "IsDefault": false,
        });
        json[format!("{}Name", network.kind.word())] = json!(network.name);
        if network.kind == Kind::Vpc {
            let vswitches: Vec<_> = self.vswitches_of(&network.id).map(|it| &it.id).collect();
            (json["RegionId"], json["VSwitchIds"]) = (json!(network.region), json!({"VSwitchId": vswitches}));
        } else {
            (json["VSwitchId"], json["ZoneId"]) = (json!(network.id), json!(network.zone));
        }
        if !network.tags.is_empty() {
            let tags: Value =
                network.tags.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect();
            json["Tags"] = json!({"Tag": tags});
        }
        json
    }

    /// One that does not exist is no error: its fields are empty.
    pub(super) fn describe_network(&self, kind: Kind, call: &Call) -> Result<Value> {
        let field = format!("{}Id", kind.word());
        call.required(&field)?;
        if kind == Kind::Vpc {
            call.region()?;
        }
        let found = self.named_network(kind, call);
        Ok(found.map_or_else(|_| json!({field: "", "Status": ""}), |it| self.render_network(it)))
    }

    pub(super) fn list_networks(&self, kind: Kind, call: &Call) -> Result<Value> {
        let (word, region, tags) = (kind.word(), call.region()?, call.tags()?);
        let page = call.page("PageNumber", "PageSize", 50)?;
        let all: Vec<_> = (self.networks.iter())
            .filter(|it| it.kind == kind && it.region == region && it.listed_from <= self.now)
            .filter(|it| call.get("VpcId").is_none_or(|ids| ids.split(',').any(|id| id == it.vpc)))
            .filter(|it| call.allows("VSwitchId", &it.id) && call.allows("ZoneId", &it.zone))
            .filter(|it| call.allows(&format!("{word}Name"), &it.name) && has_tags(&it.tags, &tags))
            .map(|it| self.render_network(it))
            .collect();
        let mut reply = json!({"TotalCount": all.len(), "PageNumber": page.number, "PageSize": page.size});
        reply[if kind == Kind::Vpc { "Vpcs" } else { "VSwitches" }] = json!({word: page.of(all)});
        Ok(reply)
    }

    pub(super) fn delete_network(&mut self, kind: Kind, call: &Call) -> Result<Value> {
        let network = self.named_network(kind, call)?;
        self.check_available(network)?;
        if let Some(user) = self.user_of(network) {
            let message = format!("{} is still used by a resource of the type {user}.", network.id);
            return Err(ApiError::new(&format!("DependencyViolation.{user}"), message));
        }
        self.check_no_conflict(&network.vpc)?;
        let (id, gone_at) = (network.id.clone(), Some(self.after(self.options.delays.network)));
        self.networks.iter_mut().filter(|it| it.id == id).for_each(|it| it.gone_at = gone_at);
        Ok(json!({}))
    }

    fn user_of(&self, network: &Network) -> Option<&'static str> {
        let id = network.id.as_str();
        if self.vswitches_of(id).next().is_some() {
            return Some("VSwitch");
        }
        let is_held = self.now < network.held_until || self.vswitches_in_use().contains(&id);
        let part = self.parts.iter().find(|part| part.network.as_deref() == Some(id));
        part.map(|part| part.kind.resource_type).or(is_held.then_some("NetworkInterface"))
    }
}
