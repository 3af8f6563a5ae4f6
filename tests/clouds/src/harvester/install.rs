//! CRDs, roles, users and namespaces.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use keelyard_testbed::eventually;
use serde_json::{Value, json};

use super::host::JSON;
use super::kind::Kind;
use super::space::Space;
use super::{Host, User};
use crate::kit::lock;

pub(super) const ROLES_FILE: &str = "harvester/clusterroles.yaml";
pub(super) const OWNER_BINDING: &str = "project-owner";
pub(super) const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const YAML: &str = "application/yaml";

/// Group, version, plural, kind and scope.
const DEFINITIONS: [[&str; 5]; 8] = [
    ["kubevirt.io", "v1", "virtualmachines", "VirtualMachine", "Namespaced"],
    ["kubevirt.io", "v1", "virtualmachineinstances", "VirtualMachineInstance", "Namespaced"],
    ["harvesterhci.io", "v1beta1", "keypairs", "KeyPair", "Namespaced"],
    ["harvesterhci.io", "v1beta1", "settings", "Setting", "Cluster"],
    ["harvesterhci.io", "v1beta1", "virtualmachineimages", "VirtualMachineImage", "Namespaced"],
    ["k8s.cni.cncf.io", "v1", "network-attachment-definitions", "NetworkAttachmentDefinition", "Namespaced"],
    ["loadbalancer.harvesterhci.io", "v1beta1", "ippools", "IPPool", "Cluster"],
    ["loadbalancer.harvesterhci.io", "v1beta1", "loadbalancers", "LoadBalancer", "Namespaced"],
];

impl Host {
    pub(super) fn install(&self, specs: Option<&Path>) {
        match specs {
            Some(folder) => self.install_real(folder),
            None => self.install_lax(),
        }
        self.install_users();
        for [group, version, plural, ..] in DEFINITIONS {
            eventually(plural, || self.get(&format!("/apis/{group}/{version}/{plural}")));
        }
        for namespace in ["default", "harvester-public", "harvester-system", "other-vms"] {
            self.open_namespace(namespace);
        }
        for namespace in ["default", "harvester-public"] {
            self.create(&Kind::Binding.collection(namespace), &binding(OWNER_BINDING, "viewer", User::Owner));
        }
        self.add_namespace("vms");
    }

    fn install_real(&self, folder: &Path) {
        let read = |name: &str| {
            fs::read_to_string(folder.join(name)).unwrap_or_else(|error| panic!("read {name}: {error}"))
        };
        for [group, _, plural, ..] in DEFINITIONS {
            self.demand("POST", CRDS, YAML, &read(&format!("{group}_{plural}.yaml")));
        }
        for role in read("clusterroles.yaml").split("\n---\n") {
            self.demand("POST", &format!("{RBAC}/clusterroles"), YAML, role);
        }
    }

    fn install_lax(&self) {
        for [group, version, plural, kind, scope] in DEFINITIONS {
            let subresources = if plural == Kind::Vm.plural() { json!({"status": {}}) } else { json!({}) };
            let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
            let version = json!({
                "name": version, "served": true, "storage": true,
                "subresources": subresources, "schema": {"openAPIV3Schema": schema},
            });
            let names = json!({"plural": plural, "kind": kind});
            let spec = json!({"group": group, "scope": scope, "names": names, "versions": [version]});
            self.create(CRDS, &json!({"metadata": {"name": format!("{plural}.{group}")}, "spec": spec}));
        }
        self.add_role(
            "harvesterhci.io:cloudprovider",
            &[
                reading(&["kubevirt.io"], &["virtualmachines", "virtualmachineinstances"]),
                reading(&[""], &["pods"]),
                rule(&["loadbalancer.harvesterhci.io"], &["loadbalancers"], &["*"]),
                rule(&[""], &["persistentvolumeclaims"], &["*"]),
            ],
        );
        self.add_role(
            "harvesterhci.io:csi-driver",
            &[reading(&["storage.k8s.io"], &["storageclasses", "volumeattachments"])],
        );
    }

    fn install_users(&self) {
        let mut groups = DEFINITIONS.map(|[group, ..]| group).to_vec();
        groups.extend(["storage.k8s.io", "rbac.authorization.k8s.io"]);
        let core =
            ["namespaces", "configmaps", "services", "serviceaccounts", "persistentvolumeclaims", "nodes"];
        self.add_role("viewer", &[reading(&groups, &["*"]), reading(&[""], &core)]);
        self.add_role("member", &[reading(&groups, &["storageclasses", "ippools"])]);
        let mut version = rule(&["harvesterhci.io"], &["settings"], &["get"]);
        version["resourceNames"] = json!(["server-version"]);
        self.add_role("signed-in", &[version]);
        let mut everybody = binding("signed-in", "signed-in", User::Viewer);
        everybody["subjects"] = json!([{"kind": "Group", "name": "system:authenticated"}]);
        self.create(&format!("{RBAC}/clusterrolebindings"), &everybody);
        self.add_role("owner", &[rule(&["*"], &["*"], &["*"])]);
        for (role, user) in [("viewer", User::Viewer), ("member", User::Owner)] {
            self.create(&format!("{RBAC}/clusterrolebindings"), &binding(role, role, user));
        }
    }

    fn add_role(&self, name: &str, rules: &[Value]) {
        self.create(&format!("{RBAC}/clusterroles"), &json!({"metadata": {"name": name}, "rules": rules}));
    }

    /// A namespace of `User::Owner`. Nothing happens in it without `follow` or `reconcile`.
    pub fn add_namespace(&self, name: &str) {
        self.open_namespace(name);
        self.create(&Kind::Binding.collection(name), &binding(OWNER_BINDING, "owner", User::Owner));
        let secrets = Kind::Secret.collection(name);
        eventually("the owner's rights", || {
            (self.send(User::Owner, "GET", &secrets, JSON, b"").0 == 200).then_some(())
        });
    }

    fn open_namespace(&self, name: &str) {
        if name != "default" {
            self.create("/api/v1/namespaces", &json!({"metadata": {"name": name}}));
        }
        self.add_config_map(name, "kube-root-ca.crt", json!({"ca.crt": self.plane().ca_pem()}));
        let core = &self.0.core;
        let space = Space::new(name, core.options.delays);
        lock(&core.spaces).insert(name.to_owned(), Arc::new(Mutex::new(space)));
        core.mark_stale(name, Kind::ALL);
    }

    pub(super) fn add_config_map(&self, namespace: &str, name: &str, data: Value) {
        let map = json!({"metadata": {"name": name}, "data": data});
        self.create(&format!("/api/v1/namespaces/{namespace}/configmaps"), &map);
    }
}

fn rule(groups: &[&str], resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": groups, "resources": resources, "verbs": verbs})
}

fn reading(groups: &[&str], resources: &[&str]) -> Value {
    rule(groups, resources, &["get", "list", "watch"])
}

fn binding(name: &str, role: &str, user: User) -> Value {
    json!({
        "metadata": {"name": name},
        "roleRef": {"kind": "ClusterRole", "name": role},
        "subjects": [{"kind": "User", "name": user.name()}],
    })
}
