//! Who logs in, and with what.

use keelyard_model::{Control, Error, Field, Result, Secret};
use keelyard_operations::AccountFields;
use keelyard_ssh::{Address, Identity};
use serde_json::Value;

const USER: &str = "user";
const PRIVATE_KEY: &str = "privateKey";
const KEY_PASSPHRASE: &str = "keyPassphrase";
const SUDO_PASSWORD: &str = "sudoPassword";
const DEFAULT_USER: &str = "root";

pub struct Account {
    pub user: String,
    pub identity: Identity,
    pub sudo_password: Option<Secret>,
}

impl Account {
    pub fn of(fields: &AccountFields) -> Self {
        let passphrase = fields.get(KEY_PASSPHRASE).cloned();
        Self {
            user: fields.get(USER).map_or(DEFAULT_USER, |user| user.expose().trim()).to_owned(),
            identity: match fields.get(PRIVATE_KEY) {
                Some(key) => Identity::Key { private_key: key.clone(), passphrase },
                None => Identity::Agent,
            },
            sudo_password: fields.get(SUDO_PASSWORD).cloned(),
        }
    }
}

pub fn fields() -> Vec<Field> {
    let field = |key: &str, label: &str, help: &str, control| Field {
        key: key.into(),
        label: label.into(),
        help: Some(help.into()),
        required: false,
        default: Value::Null,
        control,
    };
    let text = Control::Text { placeholder: Some(DEFAULT_USER.into()) };
    vec![
        Field {
            default: DEFAULT_USER.into(),
            ..field(USER, "User", "Logs in wherever an address names no other user.", text)
        },
        field(
            PRIVATE_KEY,
            "Private key",
            "In OpenSSH, PEM or PuTTY format. Leave it empty to use your SSH agent.",
            Control::SecretFile,
        ),
        field(KEY_PASSPHRASE, "Key passphrase", "Only if the key has one.", Control::Secret),
        field(SUDO_PASSWORD, "sudo password", "Only if sudo asks this user for one.", Control::Secret),
    ]
}

/// An account names no machine, so none is asked.
pub async fn check(fields: &AccountFields) -> Result<()> {
    let account = Account::of(fields);
    Address::check_user(&account.user).map_err(|fault| fault.at(USER))?;
    if account.sudo_password.is_some_and(|password| password.expose().lines().count() > 1) {
        return Err(
            Error::invalid("The sudo password has several lines.", "Give it on one.").at(SUDO_PASSWORD)
        );
    }
    if fields.contains_key(KEY_PASSPHRASE) && !fields.contains_key(PRIVATE_KEY) {
        let action = "Give the key too, or leave both out to use the SSH agent.";
        return Err(Error::invalid("There is a key passphrase but no private key.", action).at(PRIVATE_KEY));
    }
    account
        .identity
        .check()
        .await
        .map_err(|fault| if fault.field.is_some() { fault } else { fault.at(PRIVATE_KEY) })
}
