//! A machine's cloud-config. Any pod can read it, so it holds no token and no key but a one-time host key.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{Error, Result, Secret, read_document};
use keelyard_operations::Subject;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::{Keyring, Slot};

const HEADER: &str = "#cloud-config";
const MAX_OWN_BYTES: usize = 20 << 10;
/// With these, Keelyard could not log in, or could not tell that it is the right machine.
const RESERVED: [&str; 5] = ["ssh_keys", "ssh_deletekeys", "ssh_genkeytypes", "ssh_pwauth", "disable_root"];
const LOGIN_KEYS: &str = "ssh_authorized_keys";

type Keys = std::collections::BTreeMap<String, IgnoredAny>;

/// What the user adds, and commands of the provider's for every boot.
#[derive(Clone, Default)]
pub struct UserData {
    own: String,
    boot_commands: Vec<String>,
    opens_root: bool,
    carries_login_key: bool,
    other_login_keys: Vec<String>,
    entries: Vec<(&'static str, Value)>,
}

impl UserData {
    /// `own` is empty, a `#!` script or a cloud-config. `has_boot_commands` keeps `bootcmd` free.
    pub fn new(own: &str, has_boot_commands: bool) -> Result<Self> {
        if own.len() > MAX_OWN_BYTES {
            return Err(Error::invalid("The user data is over 20 KiB.", "Have it download the rest."));
        }
        let own = own.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim().to_owned();
        let data = Self { own, ..Self::default() };
        if !data.own.is_empty() && !data.is_script() {
            data.check_cloud_config(has_boot_commands)?;
        }
        Ok(data)
    }

    /// For a platform that gives a machine nothing else: the cluster's SSH key and `other_login_keys` open
    /// root, and the provider's `entries` take the place of the user's own.
    pub fn of_provider(entries: Vec<(&'static str, Value)>, other_login_keys: Vec<String>) -> Self {
        Self { entries, other_login_keys, opens_root: true, carries_login_key: true, ..Self::default() }
    }

    /// As it counts for a machine's being up to date.
    pub fn own(&self) -> &str {
        &self.own
    }

    #[must_use]
    pub fn at_every_boot(self, boot_commands: Vec<String>) -> Self {
        Self { boot_commands, ..self }
    }

    /// For images whose cloud-init keeps the cloud's SSH key from logging in as root.
    #[must_use]
    pub fn opening_root(self) -> Self {
        Self { opens_root: true, ..self }
    }

    /// For a machine that the cloud gives another SSH key than the cluster's.
    pub fn carrying_login_key(self) -> Result<Self> {
        if !self.own.is_empty() && !self.is_script() {
            refuse_any(&self.keys()?, [LOGIN_KEYS])?;
        }
        Ok(Self { carries_login_key: true, ..self })
    }

    /// Stores the machine's one-time host key first.
    pub async fn write(&self, subject: &Subject, slot: &Slot) -> Result<Secret> {
        let key = Keyring(subject).one_time_key(slot).await?;
        let login = if self.carries_login_key { Some(Keyring(subject).public_key().await?) } else { None };
        Ok(Secret::new(
            self.with(json!({"ed25519_private": key.private, "ed25519_public": key.public}), login),
        ))
    }

    fn is_script(&self) -> bool {
        self.own.starts_with("#!")
    }

    /// The user's text is kept as it is, since cloud-init's YAML reads `0644` and `no` unlike ours.
    fn with(&self, host_key: Value, login: Option<String>) -> String {
        let mut entries =
            vec![("ssh_keys", host_key), ("ssh_deletekeys", json!(true)), ("ssh_pwauth", json!(false))];
        entries.extend(self.opens_root.then(|| ("disable_root", json!(false))));
        entries.extend(login.map(|key| (LOGIN_KEYS, json!([&[key][..], &self.other_login_keys].concat()))));
        entries.extend(self.entries.iter().cloned());
        if !self.boot_commands.is_empty() {
            entries.push(("bootcmd", json!(self.boot_commands)));
        }
        if self.is_script() {
            let file = json!({
                "path": "/var/lib/cloud/scripts/per-instance/user-data",
                "permissions": "0700",
                "encoding": "b64",
                "content": STANDARD.encode(format!("{}\n", self.own)),
            });
            entries.push(("write_files", json!([file])));
        }
        let start = if self.own.is_empty() || self.is_script() { HEADER } else { &self.own };
        entries.iter().fold(format!("{start}\n"), |text, (key, value)| format!("{text}{key}: {value}\n"))
    }

    fn check_cloud_config(&self, has_boot_commands: bool) -> Result<()> {
        if self.own.lines().next().map(str::trim_end) != Some(HEADER) {
            let action = "Start it with the line #cloud-config, or with #!/bin/sh for a script.";
            return Err(Error::invalid("The user data is neither a cloud-config nor a script.", action));
        }
        refuse_any(&self.keys()?, RESERVED.into_iter().chain(has_boot_commands.then_some("bootcmd")))
    }

    fn keys(&self) -> Result<Keys> {
        // With a key of ours after it, one that has only comments is a mapping too.
        let probe = format!("{}\nkeelyard: true\n", self.own);
        let keys: Keys = read_document(probe.as_bytes(), "The user data").map_err(|fault| Error {
            action: "It must be one YAML mapping, with each key once and at the start of its line.".into(),
            ..fault
        })?;
        if !keys.contains_key("keelyard") {
            return Err(Error::invalid(
                "Nothing can be added after this user data.",
                "Remove its end marker.",
            ));
        }
        Ok(keys)
    }
}

fn refuse_any(keys: &Keys, ours: impl IntoIterator<Item = &'static str>) -> Result<()> {
    match ours.into_iter().find(|key| keys.contains_key(*key)) {
        Some(key) => {
            Err(Error::invalid(format!("Keelyard needs {key} in the user data for itself."), "Remove it."))
        }
        None => Ok(()),
    }
}
