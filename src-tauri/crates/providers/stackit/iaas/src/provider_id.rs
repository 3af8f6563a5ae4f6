//! How a Node names its server.

use crate::settings::is_uuid;

/// The only form that STACKIT's cloud controller both writes and reads.
pub fn provider_id(server: &str) -> String {
    format!("stackit://{server}")
}

/// The server's id in `stackit://SERVER`, `stackit://PROJECT/SERVER` or `openstack://REGION/SERVER`.
pub fn server_id(provider_id: &str) -> Option<String> {
    let (scheme, rest) = provider_id.trim().split_once("://")?;
    let server = match (scheme, rest.split_once('/')) {
        ("stackit", None) => rest,
        ("stackit" | "openstack", Some((_, server))) => server,
        _ => return None,
    };
    is_uuid(server).then(|| server.to_lowercase())
}
