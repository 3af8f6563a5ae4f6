//! Refusals. Unlike the IaaS API's, their code is a word.

use serde_json::{Value, json};

pub(super) type Result<T> = std::result::Result<T, Refusal>;

#[derive(Debug)]
pub(super) struct Refusal {
    pub status: u16,
    code: &'static str,
    message: String,
}

impl Refusal {
    pub fn new(status: u16, message: impl Into<String>) -> Self {
        let code = match status {
            400 => "InvalidArgument",
            401 => "Unauthenticated",
            403 => "PermissionDenied",
            404 => "NotFound",
            409 => "Aborted",
            429 => "ResourceExhausted",
            502 | 503 => "Unavailable",
            504 => "DeadlineExceeded",
            _ => "Internal",
        };
        Self { status, code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, message)
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(404, format!("{what} not found"))
    }

    /// The request is fine, but not in this state.
    pub fn not_now(message: &str) -> Self {
        Self { code: "FailedPrecondition", ..Self::invalid(message) }
    }

    pub fn body(&self) -> Value {
        json!({"code": self.code, "message": self.message, "details": ""})
    }
}

pub(super) fn ensure(holds: bool, field: &str, complaint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Refusal::invalid(format!("{field}: {complaint}"))) }
}
