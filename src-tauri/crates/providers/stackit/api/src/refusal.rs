//! STACKIT's errors. Each service words them in its own shape.

use keelyard_model::{Error, ErrorCode, text};
use serde_json::Value;

#[derive(Debug)]
pub struct Refusal {
    /// That of the service's own reply. Missing if there was none, or if signing in failed, so that a
    /// wrong key is never read as "not found".
    pub status: Option<u16>,
    pub error: Error,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { status: None, error }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl Refusal {
    /// `doing` completes "STACKIT could not …".
    pub(crate) fn new(doing: &str, status: u16, said: &str, trace: Option<&str>) -> Self {
        let (code, action) = match status {
            401 => (ErrorCode::Unauthorized, "Give the account a key that is still valid."),
            408 | 504 => (ErrorCode::TimedOut, "Try again in a moment."),
            _ if is_capacity(said) => (
                ErrorCode::Quota,
                "Choose another zone or machine type, free something, or ask STACKIT for more quota.",
            ),
            403 => (ErrorCode::Forbidden, "Check the project's id, and the service account's role in it."),
            404 => (
                ErrorCode::NotFound,
                "Check the project and region. If it was deleted elsewhere, apply the spec again.",
            ),
            409 => (ErrorCode::Conflict, "Wait for what is under way there, then retry."),
            429 | 500.. => (ErrorCode::Unavailable, "Try again in a moment."),
            _ => (ErrorCode::Invalid, "Correct that in the spec, then retry."),
        };
        let trace = trace.map(|id| format!(", trace {}", brief(id))).unwrap_or_default();
        let message = format!("STACKIT could not {doing}: {said} ({status}{trace}).");
        Self { status: Some(status), error: Error::new(code, message, action) }
    }

    pub fn is_not_found(&self) -> bool {
        self.status == Some(404)
    }
}

/// Whether a message, of a reply or of a server in the state ERROR, is about quota or capacity.
pub fn is_capacity(message: &str) -> bool {
    let message = message.to_lowercase().replace('_', " ");
    message.contains("no valid host") || message.contains("quota exceeded")
}

/// What an error's body says, fit for a message.
pub(crate) fn reason(body: &str) -> String {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/msg", "/message", "/error/message", "/error_description", "/error"];
    let said =
        places.into_iter().find_map(|place| body.pointer(place)?.as_str()).unwrap_or("it gave no reason");
    let details = body["details"].as_str().filter(|details| !details.is_empty());
    brief(&[said].into_iter().chain(details).collect::<Vec<_>>().join(": "))
}

fn brief(said: &str) -> String {
    text::one_line(said.trim_end_matches('.')).chars().take(400).collect()
}
