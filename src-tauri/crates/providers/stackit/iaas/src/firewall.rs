//! The cluster's security group. It filters the private network too, so it lets its own members in.

use std::collections::BTreeSet;

use http::Method;
use ipnet::Ipv4Net;
use keelyard_model::{ClusterSpec, ErrorCode, Result};
use keelyard_operations::Subject;
use serde_json::{Value, json};

use crate::estate::Estate;
use crate::objects::{Kind, Object};
use crate::project::{Project, escaped};
use crate::{nics, settings};

const NODE_PORTS: (u16, u16) = (30000, 32767);

/// What a rule means, however it is written.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    is_egress: bool,
    is_ipv6: bool,
    protocol: Option<String>,
    ports: Option<(u64, u64)>,
    /// `None` is anywhere.
    range: Option<String>,
    group: Option<String>,
}

impl Rule {
    fn read(json: &Value) -> Self {
        let word = |value: &Value| value.as_str().filter(|word| !word.is_empty()).map(str::to_owned);
        let (protocol, ports) = (&json["protocol"], &json["portRange"]);
        Self {
            is_egress: json["direction"] == "egress",
            is_ipv6: json["ethertype"] == "IPv6",
            protocol: word(&protocol["name"])
                .or(protocol["number"].as_u64().map(|number| number.to_string())),
            ports: ports["min"].as_u64().zip(ports["max"].as_u64()),
            range: word(&json["ipRange"]).filter(|range| !range.ends_with("/0")),
            group: word(&json["remoteSecurityGroupId"]),
        }
    }

    fn inbound(protocol: &str, (first, last): (u16, u16), range: Option<&Ipv4Net>) -> Self {
        Self {
            protocol: Some(protocol.into()),
            ports: Some((first.into(), last.into())),
            range: range.filter(|range| range.prefix_len() > 0).map(ToString::to_string),
            ..Self::default()
        }
    }

    fn body(&self) -> Value {
        let mut body =
            json!({"direction": if self.is_egress { "egress" } else { "ingress" }, "ethertype": "IPv4"});
        if let Some((protocol, (min, max))) = self.protocol.as_ref().zip(self.ports) {
            (body["protocol"], body["portRange"]) = (json!(protocol), json!({"min": min, "max": max}));
        }
        match &self.group {
            Some(group) => body["remoteSecurityGroupId"] = json!(group),
            None => body["ipRange"] = json!(self.range.as_deref().unwrap_or("0.0.0.0/0")),
        }
        body
    }
}

/// `prefixes` are those of the cluster's network.
pub fn rules(spec: &ClusterSpec, group: &str, prefixes: &[Ipv4Net]) -> Result<BTreeSet<Rule>> {
    let mut rules = BTreeSet::from([
        Rule { is_egress: true, ..Rule::default() },
        Rule { group: Some(group.into()), ..Rule::default() },
    ]);
    for range in &settings::allowed_ranges(spec)?.unwrap_or(vec![Ipv4Net::default()]) {
        rules.extend([22, 6443].map(|port| Rule::inbound("tcp", (port, port), Some(range))));
    }
    rules.extend(settings::public_ports(spec)?.into_iter().map(|ports| Rule::inbound("tcp", ports, None)));
    // The cloud controller's balancers bring no group of their own to their targets.
    if settings::cloud_controller(spec)? {
        for prefix in prefixes {
            rules.extend(["tcp", "udp"].map(|protocol| Rule::inbound(protocol, NODE_PORTS, Some(prefix))));
        }
    }
    Ok(rules)
}

/// The rules to add, and the ids of those to delete. Further ways out do no harm, and stay.
fn difference(spec: &ClusterSpec, group: &Object, prefixes: &[Ipv4Net]) -> Result<(Vec<Rule>, Vec<String>)> {
    let wanted = rules(spec, group.id(), prefixes)?;
    let found: Vec<_> =
        group.items("/rules").iter().map(|json| (Rule::read(json), json["id"].as_str())).collect();
    let missing = wanted.iter().filter(|rule| found.iter().all(|(other, _)| other != *rule));
    let extra = found.iter().filter(|(rule, _)| !rule.is_egress && !wanted.contains(rule));
    Ok((missing.cloned().collect(), extra.filter_map(|(_, id)| id.map(Into::into)).collect()))
}

fn is_unguarded(server: &Object, group: &Object) -> bool {
    server.main_nic().is_some_and(|nic| !nics::has_group(nic, group.id()))
}

/// How the group differs from the spec, a sentence each.
pub fn complaints(estate: &Estate, spec: &ClusterSpec) -> Vec<String> {
    let Some(group) = estate.foundation(Kind::SecurityGroup) else { return Vec::new() };
    let prefixes = estate.network.as_ref().map(Object::prefixes).unwrap_or_default();
    let matches =
        difference(spec, group, &prefixes).is_ok_and(|(add, delete)| add.is_empty() && delete.is_empty());
    let unguarded = estate.machines.iter().filter(|(_, server)| is_unguarded(server, group));
    let unguarded = unguarded.map(|(slot, _)| format!("{} is not in the {group}.", slot.name));
    (!matches)
        .then(|| format!("The rules of the {group} differ from the spec."))
        .into_iter()
        .chain(unguarded)
        .collect()
}

/// New rules come before old ones go, so that nobody who is to have access loses it for a moment.
pub async fn mend(project: &Project, subject: &Subject, group: &Object, network: &Object) -> Result<()> {
    let group = &project.afresh(group).await?.unwrap_or(group.clone());
    let (missing, extra) = difference(&subject.spec, group, &network.prefixes())?;
    for rule in missing {
        match project.call("add a rule to", group, (Method::POST, "/rules"), &rule.body()).await {
            // A conflict means that an earlier request has added it.
            Err(refusal) if refusal.error.code != ErrorCode::Conflict => return Err(refusal.into()),
            _ => {}
        }
    }
    for id in extra {
        let rule = format!("/rules/{}", escaped(&id));
        match project.call("delete a rule of", group, (Method::DELETE, &rule), &Value::Null).await {
            Err(refusal) if !refusal.is_not_found() => return Err(refusal.into()),
            _ => {}
        }
    }
    for server in project.of_cluster(Kind::Server, subject).await? {
        if let Some(nic) = server.label(crate::labels::NIC).filter(|_| is_unguarded(&server, group)) {
            nics::merge(project, nic, &[group.id()], None).await?;
        }
    }
    Ok(())
}
