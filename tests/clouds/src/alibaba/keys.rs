//! Access keys, and STS, which makes temporary ones.

use std::time::Duration;

use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure, valid};
use super::input::{Call, is_made_of};

const ACCOUNT_ID: &str = "1234567890123456";
/// The one role that can be assumed.
pub const ROLE_ARN: &str = "acs:ram::1234567890123456:role/keelyard";
/// The role may be assumed without an external id, but not with another.
pub const EXTERNAL_ID: &str = "simulated-external-id";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credentials {
    pub id: String,
    pub secret: String,
    /// Only temporary credentials have one.
    pub token: Option<String>,
}

impl Credentials {
    pub(super) fn of_user() -> Self {
        Self {
            id: "LTAISimulatedKeyId".into(),
            secret: "SimulatedAlibabaAccessKeySecret".into(),
            token: None,
        }
    }
}

pub(super) struct Key {
    pub credentials: Credentials,
    pub session: Option<Session>,
}

pub(super) struct Session {
    name: String,
    pub ends: Duration,
}

impl Cloud {
    pub(super) fn open_session(&mut self, name: &str, lifetime: Duration) -> Credentials {
        let credentials = Credentials {
            id: self.new_id("STS.", 12),
            secret: self.new_id("SimulatedTemporarySecret", 12),
            token: Some(self.new_id("CAIS+Simulated/SecurityToken", 12) + "=="),
        };
        let session = Some(Session { name: name.to_owned(), ends: self.now + lifetime });
        self.keys.push(Key { credentials: credentials.clone(), session });
        credentials
    }

    pub(super) fn caller_identity(&mut self, call: &Call) -> Result<Value> {
        let key = self.keys.iter().find(|key| key.credentials.id == call.key_id);
        let (kind, arn) = match key.and_then(|key| key.session.as_ref()) {
            Some(session) => ("AssumedRoleUser", format!("assumed-role/keelyard/{}", session.name)),
            None => ("RAMUser", "user/tester".to_owned()),
        };
        let arn = format!("acs:ram::{ACCOUNT_ID}:{arn}");
        Ok(json!({"AccountId": ACCOUNT_ID, "IdentityType": kind, "Arn": arn, "PrincipalId": "2000000001"}))
    }

    pub(super) fn assume_role(&mut self, call: &Call) -> Result<Value> {
        let (role, name) = (call.required("RoleArn")?, call.required("RoleSessionName")?);
        valid(is_made_of(name, 2..=64, ".@-_"), "RoleSessionName", "2 to 64 letters, digits or . @ - _")?;
        let seconds = call.parsed("DurationSeconds")?.unwrap_or(3600);
        valid((900..=3600).contains(&seconds), "DurationSeconds", "the role allows 900 to 3600")?;
        if role != ROLE_ARN {
            return Err(ApiError::new("EntityNotExist.Role", format!("The role does not exist: {role}.")));
        }
        let trusted = call.get("ExternalId").is_none_or(|id| id == EXTERNAL_ID);
        ensure(trusted, "NoPermission", "You are not authorized to do this action.")?;
        let lifetime = Duration::from_secs(seconds);
        let credentials = self.open_session(name, lifetime);
        Ok(json!({
            "AssumedRoleUser": {"Arn": format!("{role}/{name}"), "AssumedRoleId": format!("3000000001:{name}")},
            "Credentials": {
                "AccessKeyId": credentials.id,
                "AccessKeySecret": credentials.secret,
                "SecurityToken": credentials.token,
                "Expiration": self.date(self.now + lifetime),
            },
        }))
    }
}
