//! Server and proxy addresses. Errors never quote one, since it may hold a password.

use keelyard_model::{Error, Result};
use url::{Host, Url};

/// Parses `text`, which gets `default_scheme` if it has none.
pub(crate) fn parse(text: &str, default_scheme: &str, schemes: &[&str], field: &str) -> Result<Url> {
    let whole = if text.contains("://") { text.to_owned() } else { format!("{default_scheme}://{text}") };
    // The URL parser would drop or reinterpret these, and so reach another host than kubectl.
    let misleading = text.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\');
    match Url::parse(&whole) {
        Ok(url) if !schemes.contains(&url.scheme()) => Err(Error::invalid(
            format!("The address in {field} has a scheme that cannot be used."),
            format!("Start it with {}://.", schemes.join(":// or ")),
        )),
        Ok(url) if !misleading && url.has_host() && origin(&url).parse::<http::Uri>().is_ok() => Ok(url),
        _ => Err(Error::invalid(
            format!("The address in {field} is not a valid URL."),
            format!("Write it as {}://host:port, with an IPv6 address in square brackets.", schemes[0]),
        )),
    }
}

pub(crate) fn server(text: &str, default_scheme: &str) -> Result<Url> {
    parse(text, default_scheme, &["https", "http"], "\"server\"")
}

pub(crate) fn proxy(text: &str, field: &str) -> Result<Url> {
    let url = parse(text, "http", &["http", "https", "socks5", "socks5h"], field)?;
    // Otherwise part of the password would pass for a host or a path, and those are shown.
    if url[url::Position::BeforePath..].contains('@') {
        return Err(Error::invalid(
            format!("The user name or password in {field} has a \"/\", \"?\" or \"#\" in it."),
            "Write those as %2F, %3F and %23.",
        ));
    }
    Ok(url)
}

/// Scheme, host and port.
pub(crate) fn origin(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort])
}

/// What an API path is appended to.
pub(crate) fn base(url: &Url) -> String {
    origin(url) + url.path().trim_end_matches('/')
}

/// Without the brackets of an IPv6 address.
pub(crate) fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

/// Whether two kubeconfigs' `server` values are one address, however each is spelt.
pub fn is_same_server(one: &str, other: &str) -> bool {
    let spelt = |text: &str| server(text, "https").map_or_else(|_| text.into(), |url| base(&url));
    spelt(one) == spelt(other)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        _ => host(url) == "localhost",
    }
}

/// The user name and password in front of the host.
pub(crate) fn login(url: &Url) -> Option<(String, String)> {
    let decode = |part: &str| {
        let as_form = format!("={}", part.replace('+', "%2B").replace('&', "%26"));
        url::form_urlencoded::parse(as_form.as_bytes()).map(|(_, value)| value).collect::<String>()
    };
    let present = !url.username().is_empty() || url.password().is_some();
    present.then(|| (decode(url.username()), decode(url.password().unwrap_or_default())))
}

/// Text as one path segment, query value or part of a header's name.
pub(crate) fn escape(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}
