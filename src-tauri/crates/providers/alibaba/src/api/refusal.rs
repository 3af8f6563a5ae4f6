//! Alibaba Cloud's errors, classed by their code. The status misleads: a wrong key is a 404.

use keelyard_model::{Error, ErrorCode, text};
use serde_json::Value;

use crate::account::{KEY_ID, KEY_SECRET, TOKEN};

pub const ACTIVATE: &str = "Have an administrator activate ACK in its console.";
pub const GRANT_ROLES: &str =
    "Have an administrator open the ACK console once, and agree to the roles that it asks for.";

const NOT_ACTIVATED: &str = "ErrorNotEnabled";
const MISSING_ROLE: [&str; 3] =
    ["EntityNotExist.Role", "ErrManagedAddonRoleNotAttach", "ErrKubernetesAuditRoleNotAttach"];
const GONE: [&str; 6] = [
    "ErrorClusterNotFound",
    "ErrorNodePoolNotFound",
    "InvalidVpcId.NotFound",
    "InvalidVpcID.NotFound",
    "InvalidVSwitchId.NotFound",
    "InvalidKeyPair",
];
const USED_UP: [&str; 7] = [
    "Quota",
    "NoStock",
    "LimitExceed",
    "NotOnSale",
    "ResourceNotAvailable",
    "NotEnoughBalance",
    "Insufficient",
];
const BUSY: [&str; 5] = ["DependencyViolation", "Conflict", "Incorrect", "InUse", "LastTokenProcessing"];

#[derive(Debug)]
pub struct Refusal {
    /// Alibaba Cloud's. Empty if there was no reply.
    pub code: String,
    /// The request is known to have changed nothing.
    pub had_no_effect: bool,
    pub error: Error,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { code: String::new(), had_no_effect: false, error }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl Refusal {
    /// `hide` takes the credentials out of what the reply quotes of the request.
    pub(super) fn new(action: &str, status: u16, body: &[u8], hide: impl Fn(&str) -> String) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let word = |keys: [&str; 2]| hide(keys.iter().find_map(|key| body[key].as_str()).unwrap_or_default());
        let said = word(["Message", "message"]);
        let code = real_code(word(["Code", "code"]), &said);
        let request = Some(word(["RequestId", "requestId"])).filter(|id| !id.is_empty());
        let marks = [
            Some(if code.is_empty() { format!("status {status}") } else { brief(&code) }),
            request.map(|id| format!("request {}", brief(&id))),
        ];
        let marks = Vec::from_iter(marks.into_iter().flatten()).join(", ");
        let error = match about_the_key(&code) {
            Some(error) => Error { message: format!("{} ({marks}).", error.message), ..error },
            None => {
                let (class, advice) = class(action, &code, status);
                let said = if said.is_empty() { "it gave no reason".into() } else { brief(&said) };
                Error::new(class, format!("Alibaba Cloud refused {action}: {said} ({marks})."), advice)
            }
        };
        Self {
            had_no_effect: (400..500).contains(&status) && status != 408 || is_throttling(&code),
            code,
            error,
        }
    }

    /// The thing that the request named does not exist.
    pub fn is_gone(&self) -> bool {
        self.error.code == ErrorCode::NotFound
    }

    pub fn is_name_taken(&self) -> bool {
        self.code.contains("AlreadyExist") || self.code.contains("Duplicate")
    }

    /// Something else is under way, or still holds the thing.
    pub fn is_busy(&self) -> bool {
        BUSY.iter().any(|part| self.code.contains(part))
    }

    pub(super) fn is_throttling(&self) -> bool {
        is_throttling(&self.code)
    }

    pub(super) fn is_about_the_clock(&self) -> bool {
        is_about_the_clock(&self.code)
    }
}

/// The error of a task that was accepted and failed later. It is never transient.
pub fn of_task(doing: &str, code: &str, said: &str) -> Error {
    let (class, advice) = match class("", &real_code(code.into(), said), 400) {
        known @ (ErrorCode::Quota | ErrorCode::Forbidden, _) => known,
        _ => (ErrorCode::Conflict, "Look at the cluster's tasks in the ACK console, then retry."),
    };
    let why = Vec::from_iter([said, code].into_iter().filter(|part| !part.is_empty()).map(brief));
    let why = if why.is_empty() { "it gave no reason".into() } else { why.join("; ") };
    Error::new(class, format!("ACK failed to {doing}: {why}."), advice)
}

/// ACK passes some errors on with a number for a code, and the real one inside the message.
fn real_code(code: String, said: &str) -> String {
    let inner =
        MISSING_ROLE.iter().chain(&[NOT_ACTIVATED]).chain(&USED_UP).find(|known| said.contains(**known));
    inner.filter(|_| code.bytes().all(|byte| byte.is_ascii_digit())).map_or(code, |inner| (*inner).into())
}

fn is_throttling(code: &str) -> bool {
    code.starts_with("Throttling")
}

fn is_about_the_clock(code: &str) -> bool {
    code.starts_with("InvalidTimeStamp") || code == "IllegalTimestamp"
}

/// These are told in our own words, since Alibaba Cloud's quote the whole signed request.
fn about_the_key(code: &str) -> Option<Error> {
    let (message, action, field) = match code {
        _ if code.starts_with("InvalidAccessKeyId") => (
            "The access key is unknown to Alibaba Cloud, or disabled",
            "Give the account a valid key.",
            KEY_ID,
        ),
        "SignatureDoesNotMatch" | "IncompleteSignature" => {
            ("The AccessKey secret does not belong to this access key", "Copy the secret again.", KEY_SECRET)
        }
        _ if code.contains("SecurityToken") => (
            "The key's STS token is missing, wrong or expired",
            "Give the account a new temporary key with its token.",
            TOKEN,
        ),
        _ => return None,
    };
    Some(Error::new(ErrorCode::Unauthorized, message, action).at(field))
}

fn class(action: &str, code: &str, status: u16) -> (ErrorCode, &'static str) {
    let has = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    let later = "Try again in a moment.";
    match code {
        _ if is_throttling(code) => (ErrorCode::Unavailable, later),
        _ if is_about_the_clock(code) => (ErrorCode::Invalid, "Set this computer's clock, then try again."),
        NOT_ACTIVATED => (ErrorCode::Forbidden, ACTIVATE),
        _ if action == "AssumeRole" && (400..500).contains(&status) => (
            ErrorCode::Forbidden,
            "Check the role's ARN and external ID, and that the role trusts this user.",
        ),
        _ if has(&MISSING_ROLE) => (ErrorCode::Forbidden, GRANT_ROLES),
        _ if has(&GONE) && code.ends_with("NotFound") => {
            (ErrorCode::NotFound, "If it was deleted elsewhere, apply the spec again.")
        }
        _ if has(&USED_UP) => (
            ErrorCode::Quota,
            "Choose another zone or size, free something, or see to the account's quotas and balance.",
        ),
        _ if has(&BUSY) => (ErrorCode::Conflict, "Wait for what is under way there, then retry."),
        _ if has(&["AlreadyExist", "Duplicate"]) => (ErrorCode::Conflict, "Use another name."),
        _ if has(&["Forbidden", "NoPermission"]) || matches!(status, 401 | 403) => {
            (ErrorCode::Forbidden, "Give the RAM user or role the permission for this call.")
        }
        _ if matches!(status, 408 | 504) => (ErrorCode::TimedOut, later),
        _ if status >= 500 || status == 429 || has(&["ServiceUnavailable"]) => {
            (ErrorCode::Unavailable, later)
        }
        "" => (ErrorCode::Invalid, "Check the account's region and API address."),
        _ => (ErrorCode::Invalid, "Correct that, then retry."),
    }
}

/// Long enough for the link that grants a missing role.
fn brief(said: &str) -> String {
    text::one_line(said.trim().trim_end_matches('.')).chars().take(1500).collect()
}
