//! Chooses a proxy by the rules of Go, which are kubectl's.

use std::net::IpAddr;

use http::HeaderValue;
use keelyard_model::Result;
use url::Url;

use crate::{Credential, address, shell};

pub(super) const SOCKS_PORT: u16 = 1080;

/// The kubeconfig's own proxy always applies. One from the environment never applies to loopback.
pub(super) async fn choose(explicit: Option<&str>, server: &Url) -> Result<Option<Url>> {
    if let Some(proxy) = explicit {
        return address::proxy(proxy, "\"proxy-url\"").map(Some);
    }
    if address::is_loopback(server) {
        return Ok(None);
    }
    let names = if server.scheme() == "https" {
        ["HTTPS_PROXY", "https_proxy"]
    } else {
        ["HTTP_PROXY", "http_proxy"]
    };
    let Some(proxy) = shell::variable(&names).await else { return Ok(None) };
    let exceptions = shell::variable(&["NO_PROXY", "no_proxy"]).await.unwrap_or_default().to_lowercase();
    if exceptions.split(',').any(|exception| covers(exception.trim(), server)) {
        return Ok(None);
    }
    address::proxy(proxy.trim(), names[0]).map(Some)
}

pub(super) fn authorization(proxy: &Url) -> Option<HeaderValue> {
    let (name, password) = address::login(proxy)?;
    super::secret_header(&Credential::basic(&name, &password)).ok()
}

/// Whether one entry of NO_PROXY applies to `server`.
fn covers(exception: &str, server: &Url) -> bool {
    let host = address::host(server);
    let ip = host.parse::<IpAddr>().ok();
    if exception == "*" {
        return true;
    }
    if let Some((network, length)) = exception.split_once('/') {
        return matches!((ip, network.parse(), length.parse()), (Some(ip), Ok(network), Ok(length)) if contains(network, length, ip));
    }
    let (name, port) = match exception.rsplit_once(':') {
        Some((name, port)) if exception.parse::<IpAddr>().is_err() => (name.trim_matches(['[', ']']), port),
        _ => (exception, ""),
    };
    if name.is_empty() || (!port.is_empty() && port.parse().ok() != server.port_or_known_default()) {
        return false;
    }
    if ip.is_some() {
        return name.parse().ok() == ip;
    }
    // A leading dot leaves out the domain itself.
    match name.strip_prefix("*.").or(name.strip_prefix('.')) {
        Some(domain) => host.ends_with(&format!(".{domain}")),
        None => host == name || host.ends_with(&format!(".{name}")),
    }
}

fn contains(network: IpAddr, length: u32, address: IpAddr) -> bool {
    let shared_bits = match (network, address) {
        (IpAddr::V4(network), IpAddr::V4(address)) => (network.to_bits() ^ address.to_bits()).leading_zeros(),
        (IpAddr::V6(network), IpAddr::V6(address)) => (network.to_bits() ^ address.to_bits()).leading_zeros(),
        _ => return false,
    };
    shared_bits >= length
}
