//! The manifest with which the servers hold the API's virtual IP. It goes into their user data, since the
//! address must answer before Keelyard can use the API. It holds no secret.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

const PATH: &str = "/var/lib/rancher/k3s/server/manifests/kube-vip.yaml";
/// The one that the cloud provider's chart runs too.
const IMAGE: &str = "docker.io/rancher/mirrored-kube-vip-kube-vip-iptables:v1.2.3";
/// That chart's own kube-vip serves Services, so this one has another name, lease and metrics port.
const NAME: &str = "kube-vip-api";
const RBAC: &str = "rbac.authorization.k8s.io";

/// An entry of cloud-init's `write_files`.
pub fn file(address: Ipv4Addr) -> Value {
    let (version, named) = (format!("{RBAC}/v1"), json!({"name": NAME, "namespace": "kube-system"}));
    let rules = json!([
        {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["get", "list", "watch", "create", "update"]},
        {"apiGroups": [""], "resources": ["nodes"], "verbs": ["get", "list", "watch"]},
    ]);
    let objects = [
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": named}),
        json!({"apiVersion": version, "kind": "ClusterRole", "metadata": {"name": NAME}, "rules": rules}),
        json!({
            "apiVersion": version,
            "kind": "ClusterRoleBinding",
            "metadata": {"name": NAME},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": NAME},
            "subjects": [{"kind": "ServiceAccount", "name": NAME, "namespace": "kube-system"}],
        }),
        json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": named, "spec": daemon_set(address)}),
    ];
    let content: String =
        objects.iter().flat_map(|object| ["---\n".into(), object.to_string(), "\n".into()]).collect();
    json!({"path": PATH, "permissions": "0600", "content": content})
}

fn daemon_set(address: Ipv4Addr) -> Value {
    let settings = [
        ("address", &*address.to_string()),
        ("port", "6443"),
        ("vip_subnet", "32"),
        ("vip_arp", "true"),
        ("cp_enable", "true"),
        ("cp_namespace", "kube-system"),
        ("svc_enable", "false"),
        ("vip_leaderelection", "true"),
        ("vip_leasename", NAME),
        ("prometheus_server", "127.0.0.1:2113"),
        // The Service's address may not work before the cloud provider has taken the node on.
        ("KUBERNETES_SERVICE_HOST", "127.0.0.1"),
        ("KUBERNETES_SERVICE_PORT", "6443"),
    ]
    .map(|(name, value)| json!({"name": name, "value": value}));
    let node = json!({"name": "vip_nodename", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}});
    let labels = json!({"app.kubernetes.io/name": NAME});
    json!({
        "selector": {"matchLabels": labels},
        "template": {
            "metadata": {"labels": labels},
            "spec": {
                "serviceAccountName": NAME,
                "hostNetwork": true,
                "priorityClassName": "system-node-critical",
                "nodeSelector": {"node-role.kubernetes.io/control-plane": "true"},
                "tolerations": [{"operator": "Exists"}],
                "containers": [{
                    "name": "kube-vip",
                    "image": IMAGE,
                    "args": ["manager"],
                    "env": settings.into_iter().chain([node]).collect::<Value>(),
                    "securityContext": {"capabilities": {"add": ["NET_ADMIN", "NET_RAW"]}},
                }],
            },
        },
    })
}
