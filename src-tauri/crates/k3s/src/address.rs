//! Where the Kubernetes API listens.

use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::marks::is_dns_name;

const PORT: u16 = 6443;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApiAddress {
    pub host: String,
    port: u16,
}

impl ApiAddress {
    pub fn of_server(host: &str) -> Self {
        Self { host: host.to_ascii_lowercase(), port: PORT }
    }

    /// `host` or `host:port`, perhaps as an https address. A URL without a port means 6443 too.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let text = text.strip_prefix("https://").unwrap_or(&text).trim_end_matches('/');
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
                (host, port.parse().ok().filter(|port| *port != 0)?)
            }
            _ => (text, PORT),
        };
        let host = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
        let is_name = is_dns_name(host) && !host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        (is_name || host.parse::<IpAddr>().is_ok()).then(|| Self { host: host.into(), port })
    }

    pub fn url(&self) -> String {
        format!("https://{self}")
    }
}

impl fmt::Display for ApiAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}
