//! The cloud controller: it takes on new Nodes, and gives LoadBalancer Services a balancer.

use keelyard_k3s::AddOn;
use keelyard_operations::Subject;
use serde_json::json;

use super::{
    CONFIG_ARGUMENT, config_files, identity, image, key_files, key_variable, on_control_plane, workload,
};

const NAME: &str = "stackit-cloud-controller-manager";
const RULES: [(&str, &str, &str); 5] = [
    ("", "nodes", "get list watch patch update delete"),
    ("", "services", "get list watch patch update"),
    ("", "nodes/status services/status", "patch update"),
    ("", "events", "create patch update"),
    ("coordination.k8s.io", "leases", "get create update"),
];

pub fn objects(subject: &Subject, mark: &str) -> Vec<AddOn> {
    let ((config, config_mount), (key, key_mount)) = (config_files(), key_files());
    let container = json!({
        "name": "controller",
        "image": image("cloud-controller-manager"),
        "args": [
            "--cloud-provider=stackit",
            CONFIG_ARGUMENT,
            format!("--cluster-name={}", subject.id),
            "--controllers=cloud-node-controller,cloud-node-lifecycle-controller,service-lb-controller",
            format!("--leader-elect-resource-name={NAME}"),
            "--secure-port=0",
            "--webhook-secure-port=0",
        ],
        "env": [key_variable()],
        "resources": {"requests": {"cpu": "50m", "memory": "100Mi"}},
        "volumeMounts": [config_mount, key_mount],
    });
    // No other pod runs before it has taken on a Node, the cluster's DNS included.
    let pod = json!({
        "serviceAccountName": NAME,
        "hostNetwork": true,
        "dnsPolicy": "Default",
        "containers": [container],
        "volumes": [config, key],
    });
    let mut objects = identity(NAME, &RULES);
    objects.push(workload("Deployment", NAME, mark, on_control_plane(pod)));
    objects
}
