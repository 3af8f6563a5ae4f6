//! SSH keys.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::error::{ApiError, Result};
use super::input::Input;
use super::kind::Kind;
use super::project::Project;

pub(super) struct SshKey {
    pub public_key: String,
    fingerprint: String,
}

impl SshKey {
    pub fn render(&self) -> Value {
        json!({"public_key": self.public_key, "fingerprint": self.fingerprint})
    }
}

impl Project {
    pub fn create_ssh_key(&mut self, body: &Input) -> Result<Value> {
        body.allow(&["name", "public_key", "labels"])?;
        let head = self.read_head(Kind::SshKey, body)?;
        let field = body.get("public_key");
        let public_key = field.text()?.trim().to_owned();
        let fingerprint = fingerprint(&public_key).ok_or_else(|| field.invalid("is no SSH public key"))?;
        if self.ssh_keys.values().any(|key| key.fingerprint == fingerprint) {
            return Err(ApiError::not_unique("public_key"));
        }
        let id = self.add(head);
        self.ssh_keys.insert(id, SshKey { public_key, fingerprint });
        Ok(json!({"ssh_key": self.render(id)}))
    }

    /// The public key that a field names: a number is an id, and a string only ever a name.
    pub fn read_ssh_key(&self, field: &Input) -> Result<String> {
        let wanted = field.required()?;
        let found = self.ssh_keys.iter().find(|(id, _)| *wanted == **id || *wanted == self.heads[id].name);
        found.map(|(_, key)| key.public_key.clone()).ok_or_else(|| field.invalid("SSH key not found"))
    }
}

fn fingerprint(line: &str) -> Option<String> {
    let mut words = line.split_whitespace();
    let (algorithm, blob) = (words.next()?, STANDARD.decode(words.next()?).ok()?);
    let pairs = md5::compute(&blob).0.map(|byte| format!("{byte:02x}"));
    blob.get(4..)?.starts_with(algorithm.as_bytes()).then(|| pairs.join(":"))
}
