//! Refusals, which the two APIs word differently.

use serde_json::{Value, json};

pub(super) type Result<T> = std::result::Result<T, ApiError>;

pub(super) struct ApiError {
    pub status: u16,
    pub message: String,
}

impl ApiError {
    pub fn new(status: u16, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(404, format!("{what} not found"))
    }

    pub fn iaas_body(&self) -> Value {
        json!({"code": self.status, "msg": self.message})
    }

    /// With gRPC's codes.
    pub fn balancer_body(&self) -> Value {
        let code = match self.status {
            400 => 3,
            403 => 7,
            404 => 5,
            409 => 6,
            429 => 8,
            503 => 14,
            _ => 13,
        };
        json!({"code": code, "message": self.message, "details": []})
    }
}

pub(super) fn ensure(holds: bool, status: u16, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(ApiError::new(status, message)) }
}
