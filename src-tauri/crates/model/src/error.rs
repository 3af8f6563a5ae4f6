//! The one error type that reaches users.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of failure this is. Callers branch on the code, never on the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    /// The input is wrong; sending it again cannot help.
    Invalid,
    NotFound,
    /// A name is taken, or the thing is not in a state that allows this.
    Conflict,
    /// The server rejected the credential.
    Unauthorized,
    /// The credential is good but lacks a permission.
    Forbidden,
    /// The server's certificate is not the one expected.
    Untrusted,
    /// The other side cannot be reached or is overloaded.
    Unavailable,
    TimedOut,
    /// A quota or the provider's capacity is used up.
    Quota,
    /// A sign-in failed, and waits for the user to start it again.
    NeedsSignIn,
    /// A kubeconfig wants to run a program or read files, and the user has not agreed.
    NeedsConsent,
    /// The vault needs its passphrase, or was locked by the user.
    VaultLocked,
    /// The OS keychain is missing, locked or silent.
    KeychainUnavailable,
    /// The vault holds secrets, but its key is gone or is another one.
    VaultKeyLost,
    /// The disk or the database failed.
    Storage,
    /// The cluster is marked read-only.
    ReadOnly,
    /// The cluster is marked as production, and its name, which is in `field`, was not typed.
    NeedsName,
    Cancelled,
    Internal,
}

/// A failure with its cause and the next step. Its text never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "AppError")]
pub struct Error {
    pub code: ErrorCode,
    /// What went wrong, in full sentences.
    pub message: String,
    /// What the user can do about it, in full sentences.
    pub action: String,
    /// The form field or spec key at fault, such as `name`, `settings.port` or `pools.0.hosts`.
    #[serde(default)]
    pub field: Option<String>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>, action: impl Into<String>) -> Self {
        Self { code, message: message.into(), action: action.into(), field: None }
    }

    pub fn invalid(message: impl Into<String>, action: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message, action)
    }

    pub fn conflict(message: impl Into<String>, action: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message, action)
    }

    /// A fault of Keelyard's own.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(
            ErrorCode::Internal,
            format!("Keelyard ran into an unexpected fault: {cause}."),
            "Try again. If it repeats, report it with the newest file from the logs folder.",
        )
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "This was cancelled.", "Start it again when you are ready.")
    }

    /// A failed file operation. `doing` completes "Could not …", as in "read /etc/ca.crt".
    pub fn io(doing: impl fmt::Display, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind as Kind;
        let (code, why, action) = match cause.kind() {
            Kind::NotFound => (ErrorCode::NotFound, "it does not exist".into(), "Check the path."),
            Kind::IsADirectory => (ErrorCode::Invalid, "it is a folder".into(), "Name a file instead."),
            Kind::PermissionDenied => {
                (ErrorCode::Storage, "permission was denied".into(), "Check its owner and permissions.")
            }
            Kind::StorageFull | Kind::QuotaExceeded => {
                (ErrorCode::Storage, "the disk is full".into(), "Free some space, then try again.")
            }
            _ => (ErrorCode::Storage, cause.to_string(), "Check the file and its disk, then try again."),
        };
        Self::new(code, format!("Could not {doing}: {why}."), action)
    }

    #[must_use]
    pub fn at(mut self, field: impl Into<String>) -> Self {
        self.field = Some(field.into());
        self
    }

    /// Whether trying the same again a little later may succeed.
    pub fn is_transient(&self) -> bool {
        matches!(self.code, ErrorCode::Unavailable | ErrorCode::TimedOut)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.message, self.action)
    }
}

impl std::error::Error for Error {}
