//! How Keelyard and other tools mark their clusters.

use super::labels;
use super::objects::Object;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    Keelyard,
    Kops,
    ClusterApi,
    KubeHetzner,
    HetznerK3s,
}

/// A cluster, by its tool and that tool's key for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner(pub Tool, pub String);

impl Owner {
    pub fn marked_on(object: &Object) -> Option<Self> {
        let by =
            |tool, key| object.label(key).filter(|name| !name.is_empty()).map(|name| Self(tool, name.into()));
        let cluster_api = || {
            let mut owned = object.labels.iter().filter(|(_, value)| *value == "owned");
            owned.find_map(|(key, _)| Some(Self(Tool::ClusterApi, key.strip_prefix("caph-cluster-")?.into())))
        };
        // The label `cluster` alone could be anyone's.
        let is_kube_hetzner =
            object.label("provisioner") == Some("terraform") && object.label("engine").is_some();
        let is_hetzner_k3s = matches!(object.label("role"), Some("master" | "worker"));
        by(Tool::Keelyard, labels::CLUSTER)
            .or_else(|| by(Tool::Kops, "kops.k8s.io/cluster"))
            .or_else(cluster_api)
            .or_else(|| by(Tool::KubeHetzner, "cluster").filter(|_| is_kube_hetzner))
            .or_else(|| by(Tool::HetznerK3s, "cluster").filter(|_| is_hetzner_k3s))
    }

    /// Stored with attached clusters, so it must stay the same in later releases.
    pub fn id(&self) -> String {
        format!("{}/{}", self.0.title().to_lowercase().replace(' ', "-"), self.1)
    }

    pub fn is_api_balancer(&self, balancer: &Object) -> bool {
        let Self(tool, name) = self;
        match tool {
            Tool::Keelyard => balancer.label(labels::ROLE) == Some(labels::API),
            Tool::Kops => balancer.name() == format!("api.{name}"),
            _ => balancer.services.iter().any(|service| service["destination_port"] == 6443),
        }
    }
}

impl Tool {
    pub fn title(self) -> &'static str {
        match self {
            Self::Keelyard => "Keelyard",
            Self::Kops => "kops",
            Self::ClusterApi => "Cluster API",
            Self::KubeHetzner => "kube-hetzner",
            Self::HetznerK3s => "hetzner-k3s",
        }
    }

    /// The labels that name a server's group and its role.
    pub fn group_and_role(self) -> (&'static str, &'static str) {
        match self {
            Self::Keelyard => (labels::POOL, labels::ROLE),
            Self::Kops => ("kops.k8s.io/instance-group", "kops.k8s.io/instance-role"),
            Self::ClusterApi => ("machine_type", "machine_type"),
            Self::KubeHetzner | Self::HetznerK3s => ("role", "role"),
        }
    }

    pub fn needs_update(self, server: &Object) -> Option<bool> {
        (self == Self::Kops).then(|| server.labels.contains_key("kops.k8s.io/needs-update"))
    }
}
