//! Where a machine is, as people write it for ssh.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use keelyard_model::{Error, Result, text};

pub(crate) const DEFAULT_PORT: u16 = 22;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub user: Option<String>,
    /// A lower-case name, or an IP address in its shortest form, without brackets.
    pub host: String,
    pub port: u16,
}

impl Address {
    /// Reads `[ssh://][user@]host[:port]`. An IPv6 address needs brackets only before a port.
    /// No error repeats the text, since people put passwords in it.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let text = text.strip_prefix("ssh://").map_or(text, |rest| rest.trim_end_matches('/'));
        if text.contains("://") {
            return Err(fault("This is a web address, not a machine's SSH address."));
        }
        if text.contains(char::is_whitespace) || text.contains(',') {
            return Err(fault("An address is one machine, with no spaces or commas."));
        }
        let (user, place) = match text.rsplit_once('@') {
            Some((user, place)) => (Some(user), place),
            None => (None, text),
        };
        user.map(Self::check_user).transpose()?;
        let (host, port) = split_port(place)?;
        Ok(Self { user: user.map(str::to_owned), host: canonical_host(host)?, port })
    }

    pub fn check_user(user: &str) -> Result<()> {
        if user.contains(':') {
            let action = "Leave the password out: Keelyard logs in with a key or the SSH agent.";
            return Err(Error::invalid("A user name cannot hold a colon or a password.", action));
        }
        let is_odd = |c: char| c.is_whitespace() || text::is_disruptive(c) || ",/".contains(c);
        if user.is_empty() || user.len() > 256 || user.starts_with('-') || user.contains(is_odd) {
            return Err(Error::invalid(
                "That is not a user name.",
                "Give the name to log in with, such as root.",
            ));
        }
        Ok(())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(user) = &self.user {
            write!(f, "{user}@")?;
        }
        f.write_str(&place(&self.host, self.port))
    }
}

/// A host with its port, unless that is the usual one.
pub(crate) fn place(host: &str, port: u16) -> String {
    match port {
        DEFAULT_PORT => host.to_owned(),
        _ if host.contains(':') => format!("[{host}]:{port}"),
        _ => format!("{host}:{port}"),
    }
}

fn split_port(place: &str) -> Result<(&str, u16)> {
    let (host, port) = if let Some(rest) = place.strip_prefix('[') {
        match rest.split_once("]:") {
            Some((host, port)) => (host, Some(port)),
            None => (rest.strip_suffix(']').ok_or_else(|| fault("A bracket is not closed."))?, None),
        }
    } else {
        match place.split_once(':') {
            Some((host, port)) if !port.contains(':') => (host, Some(port)),
            _ => (place, None),
        }
    };
    let Some(port) = port else { return Ok((host, DEFAULT_PORT)) };
    match port.parse() {
        Ok(number @ 1..) if !port.starts_with('+') => Ok((host, number)),
        _ => Err(fault("The port must be a number from 1 to 65535.")),
    }
}

fn canonical_host(host: &str) -> Result<String> {
    if host.is_empty() {
        return Err(fault("The address names no machine."));
    }
    if host.contains(':') {
        let address = host.parse::<Ipv6Addr>().map_err(|_| fault("That is not an IPv6 address."))?;
        return Ok(address.to_string());
    }
    let name = host.strip_suffix('.').unwrap_or(host).to_ascii_lowercase();
    // Resolvers read 010.0.0.1 as octal and 10.1 as 10.0.0.1, which is seldom what was meant.
    if name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return name
            .parse::<Ipv4Addr>()
            .map(|_| name)
            .map_err(|_| fault("An IPv4 address is four numbers from 0 to 255, with no leading zeros."));
    }
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && !label.starts_with('-')
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    if name.len() > 253 || !name.split('.').all(is_label) {
        return Err(fault("That is not a host name or an IP address."));
    }
    Ok(name)
}

fn fault(message: &str) -> Error {
    Error::invalid(message, "Write it as host, user@host or user@host:port.")
}
