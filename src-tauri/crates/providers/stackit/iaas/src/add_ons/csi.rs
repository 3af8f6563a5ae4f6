//! The CSI driver: it makes, attaches and grows volumes. Snapshots would need further controllers.

use keelyard_k3s::AddOn;
use keelyard_operations::Subject;
use serde_json::{Value, json};

use super::{
    CONFIG_ARGUMENT, CSI_DRIVER, config_files, identity, image, key_files, key_variable, on_control_plane,
    workload,
};

const CONTROLLER: &str = "stackit-csi-controller";
const STORAGE: &str = "storage.k8s.io/v1";
const KUBELET: &str = "/var/lib/kubelet";
const SOCKET: &str = "/csi/csi.sock";
const RULES: [(&str, &str, &str); 8] = [
    ("", "persistentvolumes", "get list watch create patch delete"),
    ("", "persistentvolumeclaims", "get list watch update"),
    ("", "persistentvolumeclaims/status", "patch"),
    ("", "nodes pods", "get list watch"),
    ("", "events", "list watch create patch update"),
    ("storage.k8s.io", "storageclasses csinodes volumeattributesclasses", "get list watch"),
    ("storage.k8s.io", "volumeattachments volumeattachments/status", "get list watch patch"),
    ("coordination.k8s.io", "leases", "get list watch create update delete"),
];

pub fn objects(subject: &Subject, region: &str, mark: &str) -> Vec<AddOn> {
    let driver = json!({"spec": {"attachRequired": true, "podInfoOnMount": true}});
    // A volume is made in the zone of the first pod that uses it.
    let class = json!({
        "metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
        "provisioner": CSI_DRIVER,
        "parameters": {"type": "storage_premium_perf1"},
        "volumeBindingMode": "WaitForFirstConsumer",
        "allowVolumeExpansion": true,
    });
    let warning =
        "The volume driver is uninstalled. Pods can then no longer mount STACKIT volumes, which stay billed.";
    let mut objects = identity(CONTROLLER, &RULES);
    objects.extend([
        AddOn::object(STORAGE, "CSIDriver", CSI_DRIVER, driver),
        AddOn::object(STORAGE, "StorageClass", "stackit", class),
        workload("Deployment", CONTROLLER, mark, on_control_plane(controller_pod(subject, region)))
            .if_removed(warning),
        workload("DaemonSet", "stackit-csi-node", mark, node_pod()),
    ]);
    objects
}

fn socket_mount() -> Value {
    json!({"name": "socket", "mountPath": "/csi"})
}

fn sidecar(name: &str, version: &str, arguments: &[&str]) -> Value {
    let address = format!("--csi-address={SOCKET}");
    json!({
        "name": name,
        "image": format!("registry.k8s.io/sig-storage/{name}:{version}"),
        "args": ([&[address.as_str()], arguments].concat()),
        "volumeMounts": [socket_mount()],
    })
}

fn plugin(arguments: &[&str], mounts: Value) -> Value {
    let endpoint = format!("--endpoint=unix://{SOCKET}");
    json!({
        "name": "plugin",
        "image": image("stackit-csi-plugin"),
        "args": ([&[endpoint.as_str(), CONFIG_ARGUMENT], arguments].concat()),
        "volumeMounts": mounts,
    })
}

fn controller_pod(subject: &Subject, region: &str) -> Value {
    let ((config, config_mount), (key, key_mount)) = (config_files(), key_files());
    let arguments = ["--provide-node-service=false", &format!("--cluster={}", subject.id)];
    let mut plugin = plugin(&arguments, json!([socket_mount(), config_mount, key_mount]));
    plugin["env"] = json!([key_variable(), {"name": "STACKIT_REGION", "value": region}]);
    let helper =
        |name, version, own: &str| sidecar(name, version, &["--timeout=3m", "--leader-election", own]);
    json!({
        "serviceAccountName": CONTROLLER,
        "containers": [
            plugin,
            helper("csi-provisioner", "v5.3.0", "--default-fstype=ext4"),
            helper("csi-attacher", "v4.10.0", "--default-fstype=ext4"),
            helper("csi-resizer", "v1.14.0", "--handle-volume-inuse-error=false"),
        ],
        "volumes": [{"name": "socket", "emptyDir": {}}, config, key],
    })
}

/// It needs neither the key nor the Kubernetes API.
fn node_pod() -> Value {
    let (config, config_mount) = config_files();
    let mounts = json!([
        socket_mount(),
        config_mount,
        {"name": "kubelet", "mountPath": KUBELET, "mountPropagation": "Bidirectional"},
        {"name": "devices", "mountPath": "/dev", "mountPropagation": "HostToContainer"},
    ]);
    let mut plugin = plugin(&["--provide-controller-service=false"], mounts);
    plugin["securityContext"] = json!({"privileged": true});
    let folder = format!("{KUBELET}/plugins/{CSI_DRIVER}");
    let registration = format!("--kubelet-registration-path={folder}/csi.sock");
    let mut registrar = sidecar("csi-node-driver-registrar", "v2.15.0", &[&registration]);
    registrar["volumeMounts"] =
        json!([socket_mount(), {"name": "registration", "mountPath": "/registration"}]);
    let of_host = |name: &str, path: &str| json!({"name": name, "hostPath": {"path": path, "type": "DirectoryOrCreate"}});
    json!({
        "automountServiceAccountToken": false,
        "hostNetwork": true,
        "priorityClassName": "system-node-critical",
        "tolerations": [{"operator": "Exists"}],
        "containers": [plugin, registrar],
        "volumes": [
            of_host("socket", &folder),
            of_host("registration", &format!("{KUBELET}/plugins_registry")),
            of_host("kubelet", KUBELET),
            of_host("devices", "/dev"),
            config,
        ],
    })
}
