//! The lines of a watch, each an event.

use keelyard_model::{Error, ErrorCode, Result, text};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::read;

#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    #[serde(borrow)]
    pub object: &'a RawValue,
}

/// Holds the part of a line that has come so far.
#[derive(Default)]
pub struct Events(Vec<u8>);

impl Events {
    /// Gives `apply` each event that `chunk` completes, until that returns something.
    pub fn read<T>(
        &mut self,
        chunk: &[u8],
        mut apply: impl FnMut(Event) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let line = &mut self.0;
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(piece);
            if line.len() > read::MAX_VALUE_BYTES {
                return Err(read::unexpected("a watch event has no end"));
            }
            if line.ends_with(b"\n") {
                let end = if line.trim_ascii().is_empty() { None } else { apply(parse(line)?)? };
                line.clear();
                if end.is_some() {
                    return Ok(end);
                }
            }
        }
        Ok(None)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Failure {
    code: u16,
    message: String,
}

/// The parser's own message could quote a Secret.
pub fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|_| read::unexpected("a watch event cannot be read"))
}

/// Takes the object of an `ERROR` event. Succeeds if that only says that we must list again.
pub fn expiry(object: &[u8]) -> Result<()> {
    let Failure { code, message } = parse(object)?;
    // 504 says that our version is newer than the server's, as after etcd is restored.
    if matches!(code, 410 | 504) {
        return Ok(());
    }
    let cause: String = message.chars().take(200).collect();
    let message = format!("The API server ended a watch: {}.", text::one_line(&cause));
    Err(Error::new(ErrorCode::Unavailable, message, "Check the API server's log."))
}
