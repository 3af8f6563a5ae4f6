//! The private network: the cluster's own, or one of the user's, which is never changed or deleted.

use keelyard_model::{ClusterSpec, Error, Result, text};
use keelyard_operations::Subject;
use serde_json::{Value, json};

use super::api::Api;
use super::objects::{Kind, Object, Subnet};
use super::settings;

/// Hetzner's recursive name servers, which a machine with no public interface is not told about.
const NAME_SERVERS: &str = "185.12.64.1 185.12.64.2";

/// Clear of k3s's own 10.42.0.0/15.
pub async fn body(api: &Api, subject: &Subject) -> Result<Value> {
    let catalogue = api.catalogue().await?;
    let zone = &catalogue.location(&settings::location(&subject.spec))?.network_zone;
    Ok(
        json!({"ip_range": "10.0.0.0/16", "subnets": [{"type": "cloud", "network_zone": zone, "ip_range": "10.0.0.0/24"}]}),
    )
}

/// The one that the spec names. If there is none such, the error has a field.
pub async fn supplied(api: &Api, spec: &ClusterSpec) -> Result<Option<Object>> {
    let Some(wanted) = settings::network(spec)? else { return Ok(None) };
    let mut networks = api.list(Kind::Network, &[]).await?;
    networks.retain(|network| network.name.as_ref() == Some(&wanted) || network.id.to_string() == wanted);
    networks.into_iter().next().map(Some).ok_or_else(|| {
        let message = format!("The project has no network \"{}\".", text::one_line(&wanted));
        Error::invalid(message, "Give its name or id, or leave this out to get a new network.")
            .at("settings.network")
    })
}

pub fn cloud_subnet(network: &Object) -> Option<&Subnet> {
    network.subnets.iter().find(|subnet| subnet.r#type != "vswitch")
}

pub fn has_way_out(network: &Object) -> bool {
    network.routes.iter().any(|route| route["destination"] == "0.0.0.0/0")
}

/// What a machine with no public address runs at each boot to use that way. Its interface may come late.
pub fn boot_commands(network: &Object) -> Result<Vec<String>> {
    let gateway = cloud_subnet(network).and_then(|subnet| subnet.gateway.parse::<std::net::Ipv4Addr>().ok());
    let gateway = gateway
        .ok_or_else(|| Error::conflict(format!("The {network} has no gateway."), "Give it a subnet."))?;
    let resolver = "/etc/systemd/resolved.conf.d";
    Ok(vec![
        format!("for _ in $(seq 60); do ip route replace default via {gateway} && break; sleep 1; done"),
        format!(
            "mkdir -p {resolver} && printf '[Resolve]\\nDNS={NAME_SERVERS}\\n' > {resolver}/hetzner.conf"
        ),
        "systemctl try-restart --no-block systemd-resolved || true".into(),
        format!(
            "grep -q ^nameserver /etc/resolv.conf || printf 'nameserver %s\\n' {NAME_SERVERS} >> /etc/resolv.conf"
        ),
    ])
}
