//! Paths of the Kubernetes API, from names that may hold anything.

use keelyard_model::{Error, ObjectRef, Result, text};
use url::form_urlencoded;

/// Text as one value of a query.
pub fn escape(value: &str) -> String {
    form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>().replace('+', "%20")
}

/// Such as `/api/v1` or `/apis/apps/v1`.
pub fn api(api_version: &str) -> Result<String> {
    Ok(match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", segment(group)?, segment(version)?),
        None => format!("/api/{}", segment(api_version)?),
    })
}

pub fn collection(api_version: &str, namespace: Option<&str>, plural: &str) -> Result<String> {
    let parent = namespace.map(segment).transpose()?.map(|name| format!("/namespaces/{name}"));
    Ok(format!("{}{}/{}", api(api_version)?, parent.unwrap_or_default(), segment(plural)?))
}

pub fn object(object: &ObjectRef) -> Result<String> {
    let ObjectRef { api_version, namespace, plural, name, .. } = object;
    Ok(format!("{}/{}", collection(api_version, namespace.as_deref(), plural)?, segment(name)?))
}

/// An empty name would turn the deletion of one object into that of all.
pub fn segment(name: &str) -> Result<String> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
        let message = format!("\"{}\" cannot be a name in Kubernetes.", text::one_line(name));
        return Err(Error::invalid(message, "Check the name."));
    }
    Ok(escape(name))
}
