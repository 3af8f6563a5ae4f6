//! Security groups with their rules, affinity groups and key pairs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ipnet::IpNet;
use serde_json::{Value, json};

use super::bodies;
use super::error::{ApiError, Result, ensure};
use super::project::{Item, Kind, Project};
use super::shape::Checked;

const PROTOCOLS: [(&str, u64); 8] = [
    ("icmp", 1),
    ("ipip", 4),
    ("tcp", 6),
    ("udp", 17),
    ("gre", 47),
    ("esp", 50),
    ("ipv6-icmp", 58),
    ("vrrp", 112),
];

/// Rules that agree in these are duplicates.
const MEANING: &[&str] = &[
    "direction",
    "ethertype",
    "protocol",
    "portRange",
    "icmpParameters",
    "ipRange",
    "remoteSecurityGroupId",
];

impl Item {
    pub fn keep_rules(&mut self, keep: impl FnMut(&Value) -> bool) {
        if let Some(rules) = self.json["rules"].as_array_mut() {
            rules.retain(keep);
        }
    }
}

impl Project {
    pub fn add_default_group(&mut self) {
        let id = self.add_group(&json!({"name": "default"}), true, |id| {
            vec![json!({"direction": "ingress", "ethertype": "IPv4", "remoteSecurityGroupId": id})]
        });
        self.find_mut(Kind::SecurityGroup, &id).into_iter().for_each(|group| group.is_system = true);
    }

    /// `rules` is given the new group's id.
    pub fn add_group(
        &mut self,
        fields: &Value,
        with_egress: bool,
        rules: impl FnOnce(&str) -> Vec<Value>,
    ) -> String {
        let fields = json!({"stateful": true, "labels": {}, "rules": []}).with(fields);
        let id = self.add(Kind::SecurityGroup, &fields).id.clone();
        let egress = ["IPv4", "IPv6"].map(|family| json!({"direction": "egress", "ethertype": family}));
        for rule in egress.into_iter().filter(|_| with_egress).chain(rules(&id)) {
            let _ = self.add_rule(&id, rule);
        }
        id
    }

    fn add_rule(&mut self, group: &str, rule: Value) -> Result<Value> {
        let rule =
            rule.with(&json!({"id": self.new_id(), "securityGroupId": group, "createdAt": self.clock()}));
        if let Some(rules) = self.find_mut(Kind::SecurityGroup, group)?.json["rules"].as_array_mut() {
            rules.push(rule.clone());
        }
        Ok(rule)
    }

    pub fn create_security_group(&mut self, body: &Value) -> Result<Value> {
        bodies::SECURITY_GROUP.check(body)?;
        let with_egress = self.options.groups_start_with_egress;
        self.ensure_room(403, &[("securityGroups", 1), ("securityGroupRules", 2 * u64::from(with_egress))])?;
        let id = self.add_group(body, with_egress, |_| Vec::new());
        self.show(Kind::SecurityGroup, &id)
    }

    pub fn delete_security_group(&mut self, id: &str) -> Result<()> {
        let group = self.find(Kind::SecurityGroup, id)?;
        let is_used = group.is_system || self.all(Kind::Nic).any(|nic| nic.is_member(id));
        ensure(!is_used, 409, "the security group is in use")?;
        self.remove(group.serial);
        Ok(())
    }

    pub fn rules(&self, group: &str) -> Result<&[Value]> {
        Ok(self.find(Kind::SecurityGroup, group)?.json["rules"].items())
    }

    pub fn rule(&self, group: &str, id: &str) -> Result<&Value> {
        self.rules(group)?.iter().find(|rule| rule["id"] == id).ok_or_else(|| ApiError::not_found("rule"))
    }

    pub fn create_rule(&mut self, group: &str, body: &Value) -> Result<Value> {
        bodies::RULE.check(body)?;
        let rule = read_rule(body)?;
        rule["remoteSecurityGroupId"].as_str().map(|id| self.find(Kind::SecurityGroup, id)).transpose()?;
        let is_new = self.rules(group)?.iter().all(|other| other.only(MEANING) != rule.only(MEANING));
        ensure(is_new, 409, "Security group rule already exists")?;
        self.ensure_room(403, &[("securityGroupRules", 1)])?;
        self.add_rule(group, rule)
    }

    pub fn delete_rule(&mut self, group: &str, id: &str) -> Result<()> {
        self.rule(group, id)?;
        self.find_mut(Kind::SecurityGroup, group)?.keep_rules(|rule| rule["id"] != id);
        Ok(())
    }

    pub fn create_affinity_group(&mut self, body: &Value) -> Result<Value> {
        bodies::AFFINITY_GROUP.check(body)?;
        Ok(self.add(Kind::AffinityGroup, body).json.clone())
    }

    pub fn create_key_pair(&mut self, body: &Value) -> Result<Value> {
        bodies::KEY_PAIR.check(body)?;
        let key = body["publicKey"].text().split_whitespace().nth(1).unwrap_or_default();
        let digest = md5::compute(STANDARD.decode(key).unwrap_or_default());
        let fingerprint = digest.0.map(|byte| format!("{byte:02x}")).join(":");
        let fields =
            json!({"name": format!("{digest:x}"), "fingerprint": fingerprint, "labels": {}}).with(body);
        ensure(self.find(Kind::KeyPair, fields["name"].text()).is_err(), 409, "the key pair already exists")?;
        Ok(self.add(Kind::KeyPair, &fields).json.clone())
    }
}

/// From the form that is sent to the form that is read.
fn read_rule(body: &Value) -> Result<Value> {
    let mut rule = json!({"ethertype": "IPv4"}).with(body);
    let given = &body["protocol"];
    if !given.is_null() {
        let known = PROTOCOLS.iter().find(|(name, number)| given == name || given == number);
        let (name, number) = known.ok_or_else(|| ApiError::new(400, "request invalid: unknown protocol"))?;
        rule["protocol"] = json!({"name": name, "number": number});
    }
    let protocol = rule["protocol"]["name"].text();
    let has_one_source = body["ipRange"].is_null() || body["remoteSecurityGroupId"].is_null();
    ensure(has_one_source, 400, "give only one of ipRange and remoteSecurityGroupId")?;
    ensure(body["icmpParameters"].is_null() || protocol.ends_with("icmp"), 400, "icmpParameters need ICMP")?;
    if let Ok(range) = body["ipRange"].text().parse::<IpNet>() {
        let family = if range.addr().is_ipv4() { "IPv4" } else { "IPv6" };
        ensure(rule["ethertype"] == family, 400, "ipRange conflicts with ethertype")?;
    }
    if let Some(ports) = body.get("portRange") {
        let (min, max) = (ports["min"].number(), ports["max"].number());
        ensure(
            matches!(protocol, "tcp" | "udp") && min <= max,
            400,
            "portRange needs TCP or UDP, and min <= max",
        )?;
        if min <= 1 && max == 65535 {
            rule = rule.with(&json!({"portRange": null}));
        }
    }
    Ok(rule)
}
