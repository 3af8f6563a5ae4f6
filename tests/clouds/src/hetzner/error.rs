//! The API's error replies.

use serde_json::{Value, json};

pub(super) type Result<T> = std::result::Result<T, ApiError>;

#[derive(Debug)]
pub(super) struct ApiError {
    code: String,
    message: String,
    details: Value,
}

impl ApiError {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), details: Value::Null }
    }

    pub fn invalid(field: &str, why: &str) -> Self {
        Self {
            details: json!({"fields": [{"name": field, "messages": [why]}]}),
            ..Self::new("invalid_input", format!("invalid input in field '{field}': {why}"))
        }
    }

    pub fn not_unique(field: &str) -> Self {
        Self {
            details: json!({"fields": [{"name": field}]}),
            ..Self::new("uniqueness_error", format!("{field} is already used"))
        }
    }

    pub fn over_quota(limit: &str) -> Self {
        Self {
            details: json!({"limits": [{"name": limit}]}),
            ..Self::new("resource_limit_exceeded", format!("{} exceeded", limit.replace('_', " ")))
        }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new("not_found", format!("{what} not found"))
    }

    pub fn removed_endpoint() -> Self {
        Self {
            details: json!({"announcement": "https://docs.hetzner.cloud/changelog"}),
            ..Self::new("deprecated_api_endpoint", "API functionality was removed")
        }
    }

    /// Any code, with the details that belong to it.
    pub fn injected(code: &str) -> Self {
        match code {
            "invalid_input" => Self::invalid("name", "is refused"),
            "uniqueness_error" => Self::not_unique("name"),
            "resource_limit_exceeded" => Self::over_quota("project_limit"),
            "deprecated_api_endpoint" => Self::removed_endpoint(),
            _ => Self::new(code, format!("simulated {}", code.replace('_', " "))),
        }
    }

    pub fn status(&self) -> u16 {
        match self.code.as_str() {
            "json_error" => 400,
            "unauthorized" | "token_readonly" => 401,
            "forbidden" | "maintenance" | "resource_limit_exceeded" => 403,
            "not_found" | "firewall_resource_not_found" => 404,
            "method_not_allowed" => 405,
            "uniqueness_error" | "conflict" => 409,
            "deprecated_api_endpoint" => 410,
            "resource_unavailable" | "primary_ip_version_mismatch" | "source_port_already_used" => 412,
            "locked" | "protected" | "resource_locked" => 423,
            "rate_limit_exceeded" => 429,
            "server_error" => 500,
            "bad_gateway" => 502,
            "unavailable" => 503,
            "timeout" => 504,
            _ => 422,
        }
    }

    pub fn body(&self) -> Value {
        json!({"error": {"code": self.code, "message": self.message, "details": self.details}})
    }
}

pub(super) fn ensure(holds: bool, code: &str, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(ApiError::new(code, message)) }
}
