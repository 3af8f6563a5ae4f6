//! A node's `/etc/rancher/k3s/config.yaml`.

use keelyard_model::{Result, Role, Secret};
use serde_json::{Value, json};

use crate::Host;
use crate::address::ApiAddress;
use crate::admin::Admin;
use crate::cluster::Cluster;
use crate::marks::{Marks, Taint};
use crate::probe::Probe;
use crate::record::Tokens;

pub struct Config<'a> {
    host: &'a Host,
    probe: &'a Probe,
    marks: &'a Marks,
    tokens: &'a Tokens,
    api_address: &'a ApiAddress,
    cloud_controller: bool,
    provider_id: Option<String>,
}

impl<'a> Config<'a> {
    pub fn new(
        cluster: &'a Cluster<'_>,
        host: &'a Host,
        probe: &'a Probe,
        marks: &'a Marks,
        tokens: &'a Tokens,
    ) -> Result<Self> {
        let (api_address, cloud_controller) = (cluster.api_address()?, cluster.record.cloud_controller);
        let provider_id = cluster.k3s.supplier.provider_id(host);
        Ok(Self { host, probe, marks, tokens, api_address, cloud_controller, provider_id })
    }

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
        let mut kubelet = Vec::from_iter(self.cloud_controller.then(|| "cloud-provider=external".to_owned()));
        kubelet.extend(self.provider_id.iter().map(|id| format!("provider-id={id}")));
        if !kubelet.is_empty() {
            entries.push(("kubelet-arg", json!(kubelet)));
        }
        if self.cloud_controller && host.slot.role == Role::ControlPlane {
            // Traefik's Service would order a billed balancer that nobody asked for.
            entries.push(("disable", json!(["servicelb", "traefik"])));
            entries.push(("disable-cloud-controller", json!(true)));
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
