//! The kinds of object that are used on a Harvester.

use keelyard_access::segment;
use keelyard_model::Result;

const RBAC: &str = "rbac.authorization.k8s.io";
pub(crate) const HARVESTER: &str = "harvesterhci.io";
const BALANCING: &str = "loadbalancer.harvesterhci.io";

pub const NAMESPACE: Kind = Kind::global("", "v1", "Namespace", "namespaces");
pub const SECRET: Kind = Kind::namespaced("", "v1", "Secret", "secrets");
pub const CONFIG_MAP: Kind = Kind::namespaced("", "v1", "ConfigMap", "configmaps");
pub const SERVICE: Kind = Kind::namespaced("", "v1", "Service", "services");
pub const SERVICE_ACCOUNT: Kind = Kind::namespaced("", "v1", "ServiceAccount", "serviceaccounts");
pub const PVC: Kind = Kind::namespaced("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims");
pub const ROLE_BINDING: Kind = Kind::namespaced(RBAC, "v1", "RoleBinding", "rolebindings");
pub const CLUSTER_ROLE: Kind = Kind::global(RBAC, "v1", "ClusterRole", "clusterroles");
pub const CLUSTER_ROLE_BINDING: Kind = Kind::global(RBAC, "v1", "ClusterRoleBinding", "clusterrolebindings");
pub const STORAGE_CLASS: Kind = Kind::global("storage.k8s.io", "v1", "StorageClass", "storageclasses");
pub const SETTING: Kind = Kind::global(HARVESTER, "v1beta1", "Setting", "settings");
pub const IMAGE: Kind = Kind::namespaced(HARVESTER, "v1beta1", "VirtualMachineImage", "virtualmachineimages");
pub const KEY_PAIR: Kind = Kind::namespaced(HARVESTER, "v1beta1", "KeyPair", "keypairs");
pub const NETWORK: Kind = Kind::namespaced(
    "k8s.cni.cncf.io",
    "v1",
    "NetworkAttachmentDefinition",
    "network-attachment-definitions",
);
pub const VM: Kind = Kind::namespaced("kubevirt.io", "v1", "VirtualMachine", "virtualmachines");
pub const VMI: Kind =
    Kind::namespaced("kubevirt.io", "v1", "VirtualMachineInstance", "virtualmachineinstances");
pub const LOAD_BALANCER: Kind = Kind::namespaced(BALANCING, "v1beta1", "LoadBalancer", "loadbalancers");
pub const IP_POOL: Kind = Kind::global(BALANCING, "v1beta1", "IPPool", "ippools");

type Name = &'static str;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub group: Name,
    pub version: Name,
    pub name: Name,
    pub plural: Name,
    pub is_namespaced: bool,
}

impl Kind {
    pub const fn namespaced(group: Name, version: Name, name: Name, plural: Name) -> Self {
        Self { group, version, name, plural, is_namespaced: true }
    }

    pub const fn global(group: Name, version: Name, name: Name, plural: Name) -> Self {
        Self { group, version, name, plural, is_namespaced: false }
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.into() } else { format!("{}/{}", self.group, self.version) }
    }

    /// An empty `namespace` means all of them.
    pub(crate) fn collection(&self, namespace: &str) -> Result<String> {
        let root = if self.group.is_empty() { "api" } else { "apis" };
        let scope = match self.is_namespaced && !namespace.is_empty() {
            true => format!("/namespaces/{}", segment(namespace)?),
            false => String::new(),
        };
        Ok(format!("/{root}/{}{scope}/{}", self.api_version(), self.plural))
    }

    pub(crate) fn path(&self, namespace: &str, name: &str) -> Result<String> {
        if self.is_namespaced {
            segment(namespace)?;
        }
        Ok(format!("{}/{}", self.collection(namespace)?, segment(name)?))
    }

    /// As in "the Secret vms/demo".
    pub(crate) fn title(&self, namespace: &str, name: &str) -> String {
        match self.is_namespaced {
            true => format!("the {} {namespace}/{name}", self.name),
            false => format!("the {} {name}", self.name),
        }
    }
}

/// Whether it is a DNS label, as the name of a namespace must be.
pub fn is_label(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=63).contains(&name.len()) && name.bytes().all(allowed) && name.trim_matches('-') == name
}
