//! A cloud's firewall, as nftables rules on a machine's public card.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowRule {
    /// `tcp`, `udp`, `icmp`, `esp` or `gre`.
    pub protocol: &'static str,
    /// All of them if `None`.
    pub ports: Option<RangeInclusive<u16>>,
    /// An address and a prefix length.
    pub source: (Ipv4Addr, u8),
}

/// A script that replaces the earlier rules in one step. Open connections stay open, as in a stateful firewall.
pub(super) fn script(allowed: Option<&[AllowRule]>) -> String {
    let rules: String = allowed.unwrap_or_default().iter().map(line).collect();
    let verdict = if allowed.is_some() { "drop" } else { "accept" };
    format!(
        "add table inet cloud\ndelete table inet cloud\ntable inet cloud {{\nchain inbound {{\n\
         type filter hook input priority filter; policy {verdict};\n\
         iifname != \"eth0\" accept\nct state established,related accept\n{rules}}}\n}}\n"
    )
}

fn line(rule: &AllowRule) -> String {
    let AllowRule { protocol, ports, source: (address, length) } = rule;
    let ports = match ports {
        Some(ports) if ports.start() == ports.end() => format!("th dport {}", ports.start()),
        Some(ports) => format!("th dport {}-{}", ports.start(), ports.end()),
        None => String::new(),
    };
    format!("ip saddr {address}/{length} ip protocol {protocol} {ports} accept\n")
}
