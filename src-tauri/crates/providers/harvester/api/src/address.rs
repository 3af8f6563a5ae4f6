//! Where guests reach Harvester. It is never Rancher's proxy, which refuses their tokens.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use keelyard_model::{Error, Result};
use keelyard_operations::GuestOrder;
use keelyard_provider_kit::account::value;
use url::Url;

use crate::account::ADDRESS;
use crate::object::{Object, text};
use crate::refusal::unless_forbidden;
use crate::{Api, kinds};

const API_PORT: u16 = 6443;
const RANCHERS_OWN: &str = "/k8s/clusters/local";
const HOW_TO_WRITE: &str = "Give Harvester's own virtual IP or host name, as in https://192.0.2.10:6443.";

/// `authority` is Harvester's own, where it is known.
pub(crate) async fn for_guest(api: &Api, order: &GuestOrder, authority: Option<&str>) -> Result<String> {
    let requested = order.request.address.as_deref().map(str::trim).filter(|it| !it.is_empty());
    if let Some(written) = requested.or_else(|| value(Some(&order.account), ADDRESS)) {
        return typed(written, &api.server());
    }
    if let Some(own) = api.kubeconfig().address_for_others(authority) {
        return Ok(own);
    }
    let found = virtual_ip(api).await?.ok_or_else(|| {
        Error::invalid(
            "Guests cannot use the address in the account's kubeconfig, and the account finds no virtual IP \
             in Harvester's ConfigMap harvester-system/vip or its Service kube-system/ingress-expose.",
            "Give Harvester's virtual IP as the direct address, in the account or for this credential.",
        )
        .at(ADDRESS)
    })?;
    Ok(format!("https://{}", SocketAddr::new(found, API_PORT)))
}

async fn virtual_ip(api: &Api) -> Result<Option<IpAddr>> {
    let first = |list: &str| {
        list.split(',').filter_map(|ip| ip.trim().parse::<IpAddr>().ok()).find(|ip| !ip.is_unspecified())
    };
    let map = unless_forbidden(api.get(kinds::CONFIG_MAP, "harvester-system", "vip").await)?.flatten();
    if let Some(ip) = map.and_then(|map| first(text(&map["data"]["ip"]))) {
        return Ok(Some(ip));
    }
    let service = unless_forbidden(api.get(kinds::SERVICE, "kube-system", "ingress-expose").await)?.flatten();
    Ok(service.and_then(|service| first(service.annotation("kube-vip.io/loadbalancerIPs")?)))
}

/// An address that the user wrote, as a URL with a port. `server` is the account's own. Errors do not
/// quote it, since it may hold a password.
pub(crate) fn typed(written: &str, server: &str) -> Result<String> {
    let refused = |message: &str| Error::invalid(message, HOW_TO_WRITE).at(ADDRESS);
    let through_rancher = || refused("That address is Rancher's, which refuses the tokens of guests.");
    if written.contains("/k8s/clusters") {
        return Err(through_rancher());
    }
    let rest = written.strip_prefix("https://").unwrap_or(written).trim_end_matches('/');
    let authority = rest.parse::<Ipv6Addr>().map_or_else(|_| rest.into(), |ip| format!("[{ip}]"));
    let is_plain = authority.chars().all(|c| c.is_ascii_alphanumeric() || "-.:[]".contains(c));
    let url =
        Url::parse(&format!("https://{authority}")).ok().filter(|url| is_plain && url.port() != Some(0));
    let url =
        url.ok_or_else(|| refused("The direct address must be a host and a port, reached over https."))?;
    // The parser leaves out the scheme's usual port.
    let port = url.port().or_else(|| authority.ends_with(":443").then_some(443));
    let proxy = Url::parse(server).ok().filter(|proxy| proxy.path() != "/" && proxy.host() == url.host());
    // Harvester's embedded Rancher shares its host.
    let is_proxy =
        |proxy: Url| port.map_or(!is_ranchers_own(server), |_| port == proxy.port_or_known_default());
    if proxy.is_some_and(is_proxy) {
        return Err(through_rancher());
    }
    Ok(format!("https://{}:{}", url.host_str().unwrap_or_default(), port.unwrap_or(API_PORT)))
}

/// Whether it leads through a Rancher to the cluster that this Rancher runs on.
pub(crate) fn is_ranchers_own(server: &str) -> bool {
    server.trim_end_matches('/').ends_with(RANCHERS_OWN)
}

/// A Harvester answers on one host both at its API's port and through its embedded Rancher. Gives the other.
pub(crate) fn twin(server: &str) -> Option<String> {
    let url = Url::parse(server).ok()?;
    let host = url.host_str()?;
    if is_ranchers_own(server) {
        return Some(format!("https://{host}:{API_PORT}"));
    }
    (url.port() == Some(API_PORT) && url.path() == "/").then(|| format!("https://{host}{RANCHERS_OWN}"))
}
