//! The rules of a firewall.

use std::ops::RangeInclusive;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::error::Result;
use super::input::Input;
use crate::{InboundRule, Protocol};

pub(super) struct Rule {
    pub shown: Value,
    /// `None` for an outbound rule.
    pub inbound: Option<InboundRule>,
    range_count: usize,
}

pub(super) fn read_rules(field: &Input) -> Result<Vec<Rule>> {
    let rules = field.each(read_rule)?;
    field.check(rules.len() <= 50, "has more than 50 rules")?;
    let effective: usize = rules.iter().map(|rule| rule.range_count).sum();
    field.check(effective <= 500, "has more than 500 effective rules")?;
    Ok(rules)
}

fn read_rule(input: &Input) -> Result<Rule> {
    input.allow(&["description", "direction", "source_ips", "destination_ips", "protocol", "port"])?;
    let description = input.get("description").optional(Input::text)?;
    input
        .get("description")
        .check(description.is_none_or(|text| text.chars().count() <= 255), "is too long")?;
    let direction = input.get("direction").one_of(&["in", "out"])?;
    let protocol_name = input.get("protocol").one_of(&["tcp", "udp", "icmp", "esp", "gre"])?;
    let protocol = match protocol_name {
        "tcp" => Protocol::Tcp,
        "udp" => Protocol::Udp,
        "icmp" => Protocol::Icmp,
        "esp" => Protocol::Esp,
        _ => Protocol::Gre,
    };
    let port = input.get("port");
    let has_ports = matches!(protocol, Protocol::Tcp | Protocol::Udp);
    port.check(port.is_given() == has_ports, "is required for tcp and udp, and only for them")?;
    let ports =
        port.optional(|port| parse_ports(port.text()?).ok_or_else(|| port.invalid("is no port or range")))?;

    let (used, unused) =
        if direction == "in" { ("source_ips", "destination_ips") } else { ("destination_ips", "source_ips") };
    let ranges = input.get(used).each(read_range)?;
    input.get(used).check((1..=100).contains(&ranges.len()), "must have 1 to 100 ranges")?;
    input.get(unused).check(input.get(unused).each(read_range)?.is_empty(), "does not fit the direction")?;

    let shown = json!({
        "description": description,
        "direction": direction,
        "protocol": protocol_name,
        "port": port.optional(Input::text)?,
        used: ranges.iter().map(IpNet::to_string).collect::<Value>(),
        unused: [],
    });
    let ipv4 = |range: &IpNet| if let IpNet::V4(range) = range { Some(*range) } else { None };
    let sources = ranges.iter().filter_map(ipv4).collect();
    let inbound = (direction == "in").then_some(InboundRule { protocol, ports, sources });
    Ok(Rule { shown, inbound, range_count: ranges.len() })
}

fn read_range(field: &Input) -> Result<IpNet> {
    let range: IpNet = field.parsed()?;
    field.check(range == range.trunc(), "has host bits set")?;
    Ok(range)
}

fn parse_ports(text: &str) -> Option<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last) = (first.parse().ok()?, last.parse().ok()?);
    (0 < first && first <= last).then_some(first..=last)
}
