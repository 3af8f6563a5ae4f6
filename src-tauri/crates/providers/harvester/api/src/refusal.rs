//! Turns an answer that is no success into an error of the right class.

use http::StatusCode;
use keelyard_model::text::{QUOTE_LEAD, one_line};
use keelyard_model::{Error, ErrorCode, Result};
use serde_json::Value;

use crate::object::text;

/// The words of Kubernetes' quotas, and of Harvester's webhook.
const QUOTA_SIGNS: [&str; 3] = ["exceeded quota", "failed quota", "due to resource quota"];
const REPLACE_ACCOUNT: &str =
    "Replace the account's kubeconfig with a new one. Tokens from Rancher last 30 days by default.";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Peer {
    Account,
    /// A cluster in the registry.
    Connected,
}

impl Peer {
    pub fn name(self) -> &'static str {
        if self == Self::Account { "Harvester" } else { "The cluster" }
    }

    pub fn advise(self, error: Error) -> Error {
        match (self, error.code) {
            (Self::Account, ErrorCode::Unauthorized) => Error { action: REPLACE_ACCOUNT.into(), ..error },
            _ => error,
        }
    }
}

/// What a request is about.
pub(crate) struct Topic<'a> {
    /// Completes "refused to …".
    pub doing: String,
    /// The resources and names whose absence a 404 may report.
    pub needs: Vec<(&'a str, &'a str)>,
}

impl Topic<'_> {
    /// A proxy answers 404 as well, such as Rancher's for a cluster that it has lost. That says nothing
    /// about the object.
    fn is_absent(&self, status: &Value) -> bool {
        let about = (text(&status["details"]["kind"]), text(&status["details"]["name"]));
        status["kind"] == "Status" && status["reason"] == "NotFound" && self.needs.contains(&about)
    }

    pub fn refusal(&self, peer: Peer, code: StatusCode, status: &Value) -> Error {
        let said = one_line(text(&status["message"]).trim_end_matches('.'));
        let (class, action) = match code.as_u16() {
            401 => (ErrorCode::Unauthorized, "Sign in again, or get a new kubeconfig."),
            404 if self.is_absent(status) => (ErrorCode::NotFound, "Check the name."),
            404 => (
                ErrorCode::Unavailable,
                "Check the kubeconfig's address. If it is Rancher's, check that Rancher has this cluster.",
            ),
            _ if QUOTA_SIGNS.iter().any(|sign| said.contains(sign)) => {
                (ErrorCode::Quota, "Free some resources in the namespace, or have its quota raised.")
            }
            409 => (ErrorCode::Conflict, "Look at its current state, then try again."),
            // Harvester's webhooks deny with several codes, 500 among them.
            _ if said.contains("denied the request") => (ErrorCode::Invalid, "Correct it and try again."),
            403 if said.contains("being terminated") => (ErrorCode::Conflict, "Choose another namespace."),
            403 => (ErrorCode::Forbidden, "Ask its administrator for that right."),
            408 | 504 => (ErrorCode::TimedOut, "Try again in a moment."),
            410 | 429 | 500.. => (ErrorCode::Unavailable, "Try again in a moment."),
            300..=399 => (ErrorCode::Invalid, "Put the API server's own address in the kubeconfig."),
            _ => (ErrorCode::Invalid, "Correct it and try again."),
        };
        let (who, doing) = (peer.name(), one_line(&self.doing));
        let message = match (class, said.as_str()) {
            (_, "") => format!("{who} answered {code} when asked to {doing}."),
            (ErrorCode::Unavailable | ErrorCode::TimedOut | ErrorCode::NotFound, _) => {
                format!("{who} could not {doing} ({code}).{QUOTE_LEAD}{said}.")
            }
            _ => format!("{who} refused to {doing}.{QUOTE_LEAD}{said}."),
        };
        peer.advise(Error::new(class, message, action))
    }

    /// For a success that is not what Kubernetes would send.
    pub fn strange_answer(&self, peer: Peer) -> Error {
        Error::new(
            ErrorCode::Unavailable,
            format!("{} gave a strange answer when asked to {}.", peer.name(), one_line(&self.doing)),
            "Check that the kubeconfig's address is that of its Kubernetes API.",
        )
    }
}

/// `None` where the account may not ask.
pub fn unless_forbidden<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.code == ErrorCode::Forbidden => Ok(None),
        answer => answer.map(Some),
    }
}
