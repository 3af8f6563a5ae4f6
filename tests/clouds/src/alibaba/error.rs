//! Error replies, in both spellings.

use serde_json::{Value, json};

pub(super) type Result<T> = std::result::Result<T, ApiError>;

#[derive(Debug)]
pub(super) struct ApiError {
    pub code: String,
    message: String,
    /// ACK's own errors have `code` and `message`; the gateway's and other products' have `Code` and `Message`.
    pub is_acks: bool,
}

impl ApiError {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), is_acks: false }
    }

    pub fn missing(name: &str) -> Self {
        Self::new("MissingParameter", format!("The parameter {name} is mandatory for this action."))
    }

    pub fn invalid(name: &str, why: &str) -> Self {
        Self::new("InvalidParameter", format!("The parameter {name} is not valid: {why}."))
    }

    pub fn status(&self) -> u16 {
        match self.code.as_str() {
            "InternalError" => 500,
            "ServiceUnavailable" => 503,
            "NoPermission" => 403,
            code if code.starts_with("Forbidden") => 403,
            code if code.ends_with("NotFound") || code.starts_with("EntityNotExist") => 404,
            _ => 400,
        }
    }

    pub fn body(&self, request_id: &str) -> Value {
        let (code, message) = (&self.code, &self.message);
        if self.is_acks {
            json!({"code": code, "message": message, "requestId": request_id, "status": self.status()})
        } else {
            json!({"RequestId": request_id, "HostId": "simulator", "Code": code, "Message": message})
        }
    }
}

pub(super) fn ensure(holds: bool, code: &str, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(ApiError::new(code, message)) }
}

pub(super) fn valid(holds: bool, name: &str, why: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(ApiError::invalid(name, why)) }
}
