//! Hetzner's errors, classed by their code.

use keelyard_model::{Error, ErrorCode, text};
use serde_json::Value;

/// A failed request or action.
#[derive(Debug)]
pub struct Refusal {
    /// Hetzner's own code. Empty where it gave none.
    pub code: String,
    /// The request was accepted, and its action failed.
    pub is_of_action: bool,
    pub error: Error,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { code: String::new(), is_of_action: false, error }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

const LATER: &str = "Try again in a moment.";

impl Refusal {
    /// `fault` is an `error` object. `status` is missing for an action's. `doing` completes "Hetzner could not …".
    pub fn new(doing: &str, status: Option<u16>, fault: &Value, correlation: Option<&str>) -> Self {
        let code = fault["code"].as_str().unwrap_or_default();
        let (class, action) = classify(code, status);
        let said = fault["message"].as_str().map(|said| said.trim_end_matches('.').to_owned());
        let said = said.or(status.map(|status| format!("it answered {status}")));
        let reasons: Vec<_> = said.into_iter().chain(details(&fault["details"])).collect();
        let marks = [Some(code.to_owned()), correlation.map(|id| format!("request {id}"))];
        let marks: Vec<_> = marks.into_iter().flatten().filter(|mark| !mark.is_empty()).collect();
        let marks = if marks.is_empty() { String::new() } else { format!(" ({})", brief(&marks.join(", "))) };
        let failure = if class == ErrorCode::Unauthorized {
            "rejected the token".into()
        } else {
            format!("could not {doing}")
        };
        let message = format!("Hetzner {failure}: {}{marks}.", brief(&reasons.join("; ")));
        Self { code: code.into(), is_of_action: status.is_none(), error: Error::new(class, message, action) }
    }

    pub fn is(&self, code: &str) -> bool {
        self.code == code
    }

    /// The request had no effect, and may have one a little later.
    pub fn is_passing(&self) -> bool {
        ["rate_limit_exceeded", "conflict", "locked", "resource_in_use", "must_be_unassigned"]
            .contains(&&*self.code)
    }
}

fn classify(code: &str, status: Option<u16>) -> (ErrorCode, &'static str) {
    match (code, status) {
        ("unauthorized", _) => (ErrorCode::Unauthorized, "Give the account a token that is still valid."),
        ("token_readonly" | "forbidden", _) => {
            (ErrorCode::Forbidden, "Give the account a token with Read & Write permission.")
        }
        ("resource_limit_exceeded", _) => (
            ErrorCode::Quota,
            "Ask for a higher limit in the Hetzner Console, or free something, then retry.",
        ),
        ("resource_unavailable" | "placement_error" | "no_space_left_in_location", _) => {
            (ErrorCode::Quota, "Choose another machine type, or try again later.")
        }
        ("rate_limit_exceeded", _) => (
            ErrorCode::Unavailable,
            "Something else is using up the project's requests. Try again in a few minutes.",
        ),
        ("timeout", _) => (ErrorCode::TimedOut, LATER),
        ("conflict" | "locked" | "maintenance", _) => (ErrorCode::Unavailable, LATER),
        ("not_found", _) => {
            (ErrorCode::NotFound, "It may have been deleted elsewhere. Apply the spec again.")
        }
        ("protected", _) => {
            (ErrorCode::Conflict, "Switch off its protection in the Hetzner Console, then retry.")
        }
        ("resource_locked", _) => (ErrorCode::Conflict, "Ask Hetzner's support why it is locked."),
        ("resource_in_use" | "must_be_unassigned", _) => {
            (ErrorCode::Conflict, "Detach it from whatever still uses it, then retry.")
        }
        ("uniqueness_error", _) => (ErrorCode::Conflict, "Rename or remove what has that name, then retry."),
        ("deprecated_api_endpoint", _) => (ErrorCode::Invalid, "Update Keelyard."),
        (_, None | Some(408 | 429 | 500..)) => (ErrorCode::Unavailable, LATER),
        ("", _) => (ErrorCode::Invalid, "Check the account's API address, and any proxy in between."),
        _ => (ErrorCode::Invalid, "Correct that in the spec, then retry."),
    }
}

fn details(details: &Value) -> impl Iterator<Item = String> {
    let entries = ["limits", "fields"].into_iter().filter_map(|key| details[key].as_array()).flatten();
    entries.filter_map(|entry| {
        let messages = entry["messages"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Some([entry["name"].as_str()?].into_iter().chain(messages).collect::<Vec<_>>().join(": "))
    })
}

fn brief(said: &str) -> String {
    text::one_line(said).chars().take(400).collect()
}
