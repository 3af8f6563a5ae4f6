//! Small YAML or JSON files that users write.

use serde::de::DeserializeOwned;

use crate::{Error, Result, text};

pub const MAX_DOCUMENT_BYTES: usize = 1 << 20;

/// Reads one YAML or JSON mapping that a user wrote. Errors give the place, and quote no value.
pub fn read_document<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T> {
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(Error::invalid(format!("{what} is over 1 MiB."), "Check that this is the right file."));
    }
    let text = text::decode(bytes, what)?;
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#') || line == "---") {
        return Err(Error::invalid(format!("{what} is empty."), "Check that this is the right file."));
    }
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
        let place = error.location().map(|at| format!(" at line {}, column {}", at.line(), at.column()));
        Error::invalid(
            format!("{what} cannot be read{}.", place.unwrap_or_default()),
            "It must be one YAML or JSON mapping with each key once. Check the indentation (spaces, not tabs), \
             the quotes and the kind of value there.",
        )
    })
}
