//! A control plane with one real node: kubelet, containerd and runc, walled in by `python/node`.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use serde_json::{Value, json};

use crate::{Authority, ControlPlane, Daemon, Port, Scratch, eventually, skip, tools};

const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python/run");
const NAMESPACES: [&str; 7] =
    ["--mount", "--uts", "--ipc", "--pid", "--fork", "--mount-proc", "--kill-child"];
const CONTROLLERS: &str = "--controllers=deployment,replicaset,statefulset,daemonset,job,garbagecollector";

/// Pods run for real. They share the node's own network, which a test reaches only by a port forward.
pub struct Kubelet {
    // Fields drop in this order: the programs before their port and their folder.
    node: Daemon,
    _controllers: [Daemon; 2],
    plane: ControlPlane,
    _port: Port,
    _folder: Scratch,
}

impl Kubelet {
    /// The API server calls the node by this name, so it never dials anything but loopback.
    pub const NODE: &str = "localhost";
    pub const IMAGE: &str = "keelyard.test/busybox:1";

    /// `None`, after naming the test as skipped, without root or the programs. With `CI=true` that panics.
    pub fn start() -> Option<Self> {
        reason_to_skip().map_or_else(|| Some(Self::boot()), |need| skip(need, true))
    }

    /// One for the whole test binary.
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<Kubelet> = OnceLock::new();
        reason_to_skip().map_or_else(|| Some(SHARED.get_or_init(Self::boot)), |need| skip(need, true))
    }

    fn boot() -> Self {
        let (folder, port, authority) = (Scratch::create(), Port::reserve(), Authority::new("kubelet CA"));
        let given = folder.path().join("node");
        fs::create_dir(&given).expect("create the node's folder");
        let (serving_cert, serving_key) = authority.server(&[Self::NODE]);
        folder.write("node/serving.crt", serving_cert);
        folder.write("node/serving.key", serving_key);
        let (client_cert, client_key) = authority.client("api-server", &[]);
        let file_flag =
            |flag, name, content: &str| format!("--{flag}={}", folder.write(name, content).display());
        let flags = [
            file_flag("kubelet-certificate-authority", "node/ca.crt", authority.cert_pem()),
            file_flag("kubelet-client-certificate", "client.crt", &client_cert),
            file_flag("kubelet-client-key", "client.key", &client_key),
            "--kubelet-preferred-address-types=Hostname".to_owned(),
        ];
        let plane = ControlPlane::start_with(&flags, &[]);
        let kubeconfig = file_flag("kubeconfig", "node/kubeconfig", &plane.kubeconfig("node"));

        let mut command = Command::new("unshare");
        // -B leaves no compiled files in the checkout.
        command.args(NAMESPACES).args(["/usr/bin/python3", "-BIS", PYTHON, "node.main"]);
        command.arg(given).arg(tools().join("kubelet")).args([Self::NODE, Self::IMAGE]);
        command.args([plane.port(), port.number()].map(|number| number.to_string()));
        let mut node = Daemon::start(&command, &folder.path().join("node.log"));

        let controller = |name: &str, more: &[&str]| {
            let mut command = Command::new(tools().join(name));
            command.args([&kubeconfig, "--secure-port=0", "--leader-elect=false"]).args(more);
            Daemon::start(command.env("GOMAXPROCS", "1"), &folder.path().join(format!("{name}.log")))
        };
        let controllers =
            [controller("kube-controller-manager", &[CONTROLLERS]), controller("kube-scheduler", &[])];

        let state = "jsonpath={.items[*].status.conditions[?(@.type=='Ready')].status}";
        let ready =
            node.wait_until(|_| (plane.kubectl(&["get", "nodes", "-o", state]) == "True").then_some(()));
        ready.unwrap_or_else(|error| panic!("the kubelet did not start: {error}"));
        Self { node, _controllers: controllers, plane, _port: port, _folder: folder }
    }

    /// Unlike other control planes, it has a scheduler and the controllers of workloads.
    pub fn plane(&self) -> &ControlPlane {
        &self.plane
    }

    /// The process whose only child is the first of the node's namespaces.
    pub fn id(&self) -> u32 {
        self.node.id()
    }

    /// A pod's spec with a container for each name and shell script. `$POD` is the pod's name.
    pub fn pod_spec(containers: &[(&str, &str)]) -> Value {
        let container = |(name, script): &(&str, &str)| {
            json!({
                "name": name,
                "image": Self::IMAGE,
                "imagePullPolicy": "Never",
                // Kubernetes reads `$$` as `$`, and `$(NAME)` as a variable.
                "command": ["sh", "-c", script.replace('$', "$$")],
                "env": [{ "name": "POD", "valueFrom": { "fieldRef": { "fieldPath": "metadata.name" } } }],
            })
        };
        json!({
            "hostNetwork": true,
            "dnsPolicy": "Default",
            "terminationGracePeriodSeconds": 1,
            "containers": containers.iter().map(container).collect::<Vec<_>>(),
        })
    }

    /// Creates a pod with the label `app=NAME`, and its namespace. Does not wait.
    #[track_caller]
    pub fn run_pod(&self, namespace: &str, name: &str, spec: Value) {
        self.create("v1", "Pod", namespace, name, spec);
    }

    /// The same for a Deployment of such pods.
    #[track_caller]
    pub fn run_deployment(&self, namespace: &str, name: &str, replicas: u32, spec: Value) {
        let labels = json!({ "app": name });
        let template = json!({ "metadata": { "labels": labels }, "spec": spec });
        let spec =
            json!({ "replicas": replicas, "selector": { "matchLabels": labels }, "template": template });
        self.create("apps/v1", "Deployment", namespace, name, spec);
    }

    #[track_caller]
    fn create(&self, api_version: &str, kind: &str, namespace: &str, name: &str, spec: Value) {
        let metadata = json!({ "name": name, "namespace": namespace, "labels": { "app": name } });
        let mut object = json!({ "apiVersion": api_version, "kind": kind, "metadata": metadata });
        object["spec"] = spec;
        let home = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": namespace } });
        self.plane.apply(&json!({ "apiVersion": "v1", "kind": "List", "items": [home, object] }).to_string());
    }

    /// Waits until exactly `count` pods with the label `app=NAME` are Ready and not being deleted.
    #[track_caller]
    pub fn ready_pods(&self, namespace: &str, name: &str, count: usize) -> Vec<String> {
        let is_ready = |pod: &&Value| {
            let mut conditions = pod["status"]["conditions"].as_array().into_iter().flatten();
            pod["metadata"]["deletionTimestamp"].is_null()
                && conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
        };
        let path = format!("/api/v1/namespaces/{namespace}/pods?labelSelector=app%3D{name}");
        eventually(&format!("{count} ready pods of {name}"), || {
            let list: Value = serde_json::from_str(&self.plane.kubectl(&["get", "--raw", &path])).ok()?;
            let ready = list["items"].as_array()?.iter().filter(is_ready);
            let names: Vec<_> = ready.filter_map(|pod| pod["metadata"]["name"].as_str()).collect();
            (names.len() == count).then(|| names.into_iter().map(String::from).collect())
        })
    }
}

fn reason_to_skip() -> Option<&'static str> {
    let probe = Command::new("unshare").args(NAMESPACES).args(["--net", "true"]).output();
    let path = format!("{}:/usr/sbin:/sbin", env::var("PATH").unwrap_or_default());
    let is_installed = |name: &&str| env::split_paths(&path).any(|folder| folder.join(name).is_file());
    let is_fetched = |name: &&str| tools().join(name).is_file();
    if !probe.is_ok_and(|output| output.status.success()) {
        Some("a kubelet needs root on Linux, with the right to make namespaces")
    } else if !["kubelet", "kube-controller-manager", "kube-scheduler"].iter().all(is_fetched) {
        Some(
            "pods need kubelet, kube-controller-manager and kube-scheduler, which xtask gets only through micromamba",
        )
    } else if !(["containerd", "ctr", "runc"].iter().all(is_installed) && Path::new("/bin/busybox").is_file())
    {
        Some("a kubelet needs containerd, runc and busybox, which `cargo xtask test` installs")
    } else {
        None
    }
}
