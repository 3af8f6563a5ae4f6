//! The text of a kubeconfig.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

/// YAML in which the context, cluster and user are all named `context`. The user's fields go in as they are.
pub fn kubeconfig_text(context: &str, server: &str, ca_pem: &str, user: &[(&str, &str)]) -> String {
    let (name, ca) = (json!(context), BASE64_STANDARD.encode(ca_pem));
    let user: String = user.iter().map(|(field, value)| format!("    {field}: {value}\n")).collect();
    format!(
        "apiVersion: v1
kind: Config
current-context: {name}
clusters:
- name: {name}
  cluster:
    server: {server}
    certificate-authority-data: {ca}
contexts:
- name: {name}
  context:
    cluster: {name}
    user: {name}
users:
- name: {name}
  user:
{user}"
    )
}
