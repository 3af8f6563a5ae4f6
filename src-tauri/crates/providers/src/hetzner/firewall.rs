//! The firewall on every machine's public interface. Hetzner does not filter the private network.

use std::collections::BTreeSet;

use ipnet::IpNet;
use keelyard_model::{ClusterSpec, Result};
use serde_json::{Value, json};

use super::api::Api;
use super::objects::Object;
use super::settings;

pub fn rules(spec: &ClusterSpec) -> Result<Vec<Value>> {
    let anywhere = json!(["0.0.0.0/0", "::/0"]);
    let allowed = settings::allowed_ranges(spec)?;
    let allowed = allowed.map_or(anywhere.clone(), |ranges| ranges.iter().map(IpNet::to_string).collect());
    let tcp = |description: &str, port: &str, sources: &Value| json!({"description": description, "direction": "in", "protocol": "tcp", "port": port, "source_ips": sources});
    let mut rules = vec![
        tcp("SSH", "22", &allowed),
        tcp("Kubernetes API", "6443", &allowed),
        json!({"description": "Ping", "direction": "in", "protocol": "icmp", "source_ips": allowed}),
    ];
    rules.extend(settings::public_ports(spec)?.iter().map(|port| tcp("Public port", port, &anywhere)));
    Ok(rules)
}

/// Order and descriptions do not count.
pub fn has_rules(firewall: &Object, spec: &ClusterSpec) -> bool {
    let meaning = |rule: &Value| {
        let ranges =
            ["source_ips", "destination_ips"].into_iter().filter_map(|key| rule[key].as_array()).flatten();
        let ranges: BTreeSet<_> = ranges.map(|range| range.as_str()?.parse::<IpNet>().ok()).collect();
        (
            ["direction", "protocol", "port"].map(|key| rule[key].as_str().unwrap_or_default().to_owned()),
            ranges,
        )
    };
    let meanings = |rules: &[Value]| rules.iter().map(meaning).collect::<BTreeSet<_>>();
    rules(spec).is_ok_and(|wanted| meanings(&wanted) == meanings(&firewall.rules))
}

pub fn unguarded<'a>(firewall: &Object, servers: impl Iterator<Item = &'a Object>) -> Vec<&'a Object> {
    let guarded: BTreeSet<_> = firewall.reached_servers().collect();
    servers.filter(|server| server.public_address().is_some() && !guarded.contains(&server.id)).collect()
}

pub async fn mend(api: &Api, firewall: &Object, spec: &ClusterSpec, servers: &[Object]) -> Result<()> {
    if !has_rules(firewall, spec) {
        api.act("set the rules of", firewall, "set_rules", &json!({"rules": rules(spec)?})).await?;
    }
    let target = |server: &Object| json!({"type": "server", "server": {"id": server.id}});
    let targets: Vec<_> = unguarded(firewall, servers.iter()).into_iter().map(target).collect();
    if !targets.is_empty() {
        api.act("apply", firewall, "apply_to_resources", &json!({"apply_to": targets})).await?;
    }
    Ok(())
}
