//! A node's `/etc/rancher/k3s/config.yaml`.

use keelyard_model::{Role, Secret};
use serde_json::{Value, json};

use crate::Host;
use crate::address::ApiAddress;
use crate::admin::Admin;
use crate::marks::{Marks, Taint};
use crate::probe::Probe;
use crate::record::Tokens;

pub struct Config<'a> {
    pub host: &'a Host,
    pub probe: &'a Probe,
    pub marks: &'a Marks,
    pub tokens: &'a Tokens,
    pub api_address: &'a ApiAddress,
}

impl Config<'_> {
    pub fn to_found(&self) -> Secret {
        self.write(vec![("cluster-init", json!(true)), ("token", json!(self.tokens.server))])
    }

    pub fn to_join(&self, through: &ApiAddress, admin: &Admin) -> Secret {
        let token = match self.host.slot.role {
            Role::ControlPlane => admin.secure_token("server", &self.tokens.server),
            Role::Worker => admin.secure_token("node", &self.tokens.agent),
        };
        self.write(vec![("server", json!(through.url())), ("token", json!(token))])
    }

    fn write(&self, mut entries: Vec<(&str, Value)>) -> Secret {
        let Self { host, .. } = self;
        entries.push(("node-name", json!(host.slot.name)));
        // Labels follow through the API. Taints cannot wait, or pods would land before them.
        if !self.marks.taints.is_empty() {
            entries.push(("node-taint", self.marks.taints.iter().map(Taint::written).collect()));
        }
        // Left alone, k3s takes the interface of the default route, which the others may not reach.
        if let Some(interface) = self.probe.interfaces.get(host.inner_address()) {
            entries.push(("node-ip", json!(host.inner_address())));
            entries.push(("flannel-iface", json!(interface)));
        }
        if host.slot.role == Role::ControlPlane {
            let mut names = vec![self.api_address.host.as_str(), &host.address, host.inner_address()];
            names.sort_unstable();
            names.dedup();
            entries.extend([
                ("agent-token", json!(self.tokens.agent)),
                ("tls-san", json!(names)),
                ("secrets-encryption", json!(true)),
                ("write-kubeconfig-mode", json!("0600")),
            ]);
        }
        // JSON values are YAML, and stay data whatever they hold.
        Secret::new(entries.iter().map(|(key, value)| format!("{key}: {value}\n")).collect::<String>())
    }
}
