//! An account's fields, and the files and variables in which a cloud's own tools keep them.

use std::io::{ErrorKind, Read};
use std::path::Path;

use keelyard_access::is_loopback;
use keelyard_model::{Error, MAX_DOCUMENT_BYTES, Result};
use keelyard_operations::AccountFields;
use url::Url;

pub const ENDPOINT: &str = "endpoint";

/// Trimmed. `None` if it is missing or empty.
pub fn value<'a>(fields: Option<&'a AccountFields>, key: &str) -> Option<&'a str> {
    fields?.get(key).map(|value| value.expose().trim()).filter(|value| !value.is_empty())
}

/// The field `endpoint`, with no slash at its end. A credential must not cross a network in the clear.
pub fn endpoint(fields: Option<&AccountFields>) -> Result<Option<String>> {
    let Some(written) = value(fields, ENDPOINT) else { return Ok(None) };
    let url = safe_url(written, "https", "http").ok_or_else(|| {
        Error::invalid("The API address cannot be used.", "Leave it empty, or give an https address.")
            .at(ENDPOINT)
    })?;
    Ok(Some(url.as_str().trim_end_matches('/').into()))
}

/// An address with no login, query or fragment. The `plain` scheme is for loopback only.
pub fn safe_url(written: &str, secure: &str, plain: &str) -> Option<Url> {
    Url::parse(written).ok().filter(|url| {
        let is_bare =
            url.username().is_empty() && url.password().or(url.query()).or(url.fragment()).is_none();
        is_bare && (url.scheme() == secure || url.scheme() == plain && is_loopback(url))
    })
}

/// `None` if it is not set, or empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// `None` if there is no such file. It blocks.
pub fn read_file(path: &Path) -> Result<Option<Vec<u8>>> {
    let (limit, mut bytes) = (MAX_DOCUMENT_BYTES as u64 + 1, Vec::new());
    match std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io(format!("read {}", path.display()), &cause)),
        Ok(length) if length > MAX_DOCUMENT_BYTES => Err(Error::invalid(
            format!("{} is over 1 MiB.", path.display()),
            "Check that this is the right file.",
        )),
        Ok(_) => Ok(Some(bytes)),
    }
}
