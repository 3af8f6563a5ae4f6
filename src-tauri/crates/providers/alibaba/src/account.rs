//! An account's fields: an access key, perhaps temporary, and perhaps a RAM role to assume with it.

use keelyard_model::{Control, Error, Field, Result, Secret};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::account::{ENDPOINT, endpoint, value};
use keelyard_provider_kit::form::field;
use serde_json::Value;

pub const KEY_ID: &str = "accessKeyId";
pub const KEY_SECRET: &str = "accessKeySecret";
pub const TOKEN: &str = "securityToken";
pub const REGION: &str = "region";
pub const ROLE: &str = "roleArn";
pub const SESSION_NAME: &str = "roleSessionName";
pub const EXTERNAL_ID: &str = "externalId";

#[derive(Clone)]
pub struct Key {
    pub id: String,
    pub secret: Secret,
    pub token: Option<Secret>,
}

#[derive(Clone)]
pub struct RamRole {
    pub arn: String,
    pub session_name: String,
    pub external_id: Option<String>,
}

#[derive(Clone)]
pub struct Account {
    pub key: Key,
    pub region: String,
    pub role: Option<RamRole>,
    /// With no slash at its end.
    pub endpoint: Option<String>,
}

impl Account {
    pub fn of(fields: Option<&AccountFields>) -> Result<Self> {
        let copy = "Copy it again from the RAM console.";
        let word = |key: &str| match value(fields, key) {
            Some(word) if word.len() > 16_384 || !word.bytes().all(|byte| byte.is_ascii_graphic()) => Err(
                Error::invalid(format!("The account's {key} has spaces or other stray characters."), copy)
                    .at(key),
            ),
            word => Ok(word.map(str::to_owned)),
        };
        let required = |key: &str| {
            word(key)?.ok_or_else(|| Error::invalid(format!("The account has no {key}."), copy).at(key))
        };
        let key = Key {
            id: required(KEY_ID)?,
            secret: Secret::new(required(KEY_SECRET)?),
            token: word(TOKEN)?.map(Secret::new),
        };
        let region = value(fields, REGION).filter(|region| is_region(region)).ok_or_else(|| {
            Error::invalid("The account names no region.", "Give a region's id, such as eu-central-1.")
                .at(REGION)
        })?;
        let session_name = word(SESSION_NAME)?.unwrap_or_else(|| "keelyard".into());
        let external_id = word(EXTERNAL_ID)?;
        let role = word(ROLE)?.map(|arn| RamRole { arn, session_name, external_id });
        if role.as_ref().is_some_and(|role| !role.arn.starts_with("acs:ram:")) {
            let action = "Write it as acs:ram::ACCOUNT:role/NAME, or leave it empty.";
            return Err(Error::invalid("That is not a RAM role's ARN.", action).at(ROLE));
        }
        Ok(Self { key, region: region.into(), role, endpoint: endpoint(fields)? })
    }
}

/// It becomes part of a host name.
pub fn is_region(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (2..=40).contains(&text.len()) && text.bytes().all(is_allowed)
}

pub fn fields() -> Vec<Field> {
    let text = |placeholder: &str| Control::Text { placeholder: Some(placeholder.into()) };
    let optional = |key, label, help, control| field(key, label, help, Value::Null, control);
    let required =
        |key, label, help, control| Field { required: true, ..optional(key, label, help, control) };
    vec![
        required(KEY_ID, "AccessKey ID", "From the RAM console: Users, your user, AccessKey.", text("LTAI…")),
        required(KEY_SECRET, "AccessKey secret", "The console shows it only once.", Control::Secret),
        required(REGION, "Region", "Where new clusters are created.", text("eu-central-1")),
        optional(TOKEN, "STS token", "Only with a temporary key. Keelyard cannot renew it.", Control::Secret),
        optional(ROLE, "RAM role", "A role to assume with the key.", text("acs:ram::ACCOUNT:role/NAME")),
        optional(SESSION_NAME, "Role session name", "It shows in the audit trail.", text("keelyard")),
        optional(EXTERNAL_ID, "External ID", "Only if the role asks for one.", Control::Secret),
        optional(
            ENDPOINT,
            "API address",
            "Only if you reach all of the APIs at one other address.",
            Control::Text { placeholder: None },
        ),
    ]
}
