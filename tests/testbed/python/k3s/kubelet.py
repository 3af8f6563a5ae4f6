"""The part of a node that the API sees: its Node, its Lease, and its pods' status. No container runs."""

import contextlib
import json
import os
import socket
import threading
import time

from k3s import pki, skew
from k3s.client import Client, trusting
from k3s.common import AGENT, STATE, Failure, keep_trying, log, now, output, read, save

PASSWORD = "/etc/rancher/node/password"
NODES = "/api/v1/nodes"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
FINALIZER = "wrangler.cattle.io/node"
UNINITIALIZED = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "value": "true", "effect": "NoSchedule"}


def fetch_certificates(config, supervisor, days=None):
    if not read(PASSWORD):
        save(PASSWORD, os.urandom(16).hex() + "\n")
    request = {"name": config.name, "address": config.address, "password": read(PASSWORD).strip()}
    answer = supervisor.ask("node", days=days or pki.LEAF_DAYS, **request)
    for name, pem in answer["authorities"].items():
        save(f"{AGENT}/{name}.crt", pem)
    for name, (authority, _, hosts) in pki.agent_leaves(config.name, config.address).items():
        if days or not pki.is_good(f"{AGENT}/{name}", f"{AGENT}/{authority}.crt", hosts):
            pki.store(f"{AGENT}/{name}", answer["leaves"][name])


def condition(kind, holds, reason=""):
    return {"type": kind, "status": str(holds), "reason": reason, "lastTransitionTime": now()}


def condition_of(thing, kind):
    return next((entry["status"] for entry in thing["status"].get("conditions", []) if entry["type"] == kind), None)


def pod_path(pod):
    return "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"])


def pods_on(api, name):
    return api.items(f"/api/v1/pods?fieldSelector=spec.nodeName%3D{name}")


class Kubelet:
    def __init__(self, config, servers):
        self.config, self.servers, self.turn = config, servers, 0
        self.path = f"{NODES}/{config.name}"
        self.architecture = {"x86_64": "amd64", "aarch64": "arm64"}[output("uname", "-m").strip()]
        self.context = trusting(read(f"{AGENT}/server-ca.crt"), f"{AGENT}/client-kubelet")
        self.api = None

    def start(self):
        listener = socket.create_server(("", skew.KUBELET_PORT))
        threading.Thread(target=self.introduce, args=[listener], daemon=True).start()
        threading.Thread(target=self.run, daemon=True).start()

    def introduce(self, listener):
        identity = {"name": self.config.name, "role": self.config.role, "version": self.config.version}
        while True:
            with contextlib.suppress(OSError), listener.accept()[0] as caller:
                caller.sendall(json.dumps(identity).encode())

    def on_any_server(self, work):
        self.api = self.api or Client(self.servers[self.turn % len(self.servers)], self.context, timeout=5)
        try:
            work()
        except Failure:
            self.api, self.turn = None, self.turn + 1
            raise

    def run(self):
        # Like the real one, it registers after k3s has told systemd that it is ready, and only once.
        time.sleep(1)
        keep_trying("to register the node", lambda: self.on_any_server(self.register))
        log(f"Successfully registered node {self.config.name}")
        while True:
            time.sleep(1)
            keep_trying("to update the node's status", lambda: self.on_any_server(self.report))

    def register(self):
        config = self.config
        labels = {
            "kubernetes.io/hostname": config.name,
            "kubernetes.io/os": "linux",
            "kubernetes.io/arch": self.architecture,
            "node.kubernetes.io/instance-type": "k3s",
            **config.labels,
        }
        metadata = {"name": config.name, "labels": labels, "finalizers": [FINALIZER]}
        external = "cloud-provider=external" in (argument.lstrip("-") for argument in config["kubelet-arg"])
        spec = {"taints": config.taints + [UNINITIALIZED] * external}
        for argument in config["kubelet-arg"]:
            key, _, value = argument.lstrip("-").partition("=")
            if key == "provider-id":
                spec["providerID"] = value
        if not self.api.create(NODES, {"metadata": metadata, "spec": spec, "status": self.status(False)}):
            self.api.patch(f"{self.path}/status", {"status": self.status(False)})
        self.api.create(LEASES, {"metadata": {"name": config.name}, "spec": {"holderIdentity": config.name}})

    def status(self, ready):
        config = self.config
        resources = {"cpu": str(os.cpu_count()), "memory": read("/proc/meminfo").split()[1] + "Ki", "pods": "110"}
        addresses = [
            ("InternalIP", config.address),
            *(("ExternalIP", ip) for ip in config["node-external-ip"]),
            ("Hostname", config.name),
        ]
        return {
            "capacity": resources,
            "allocatable": resources,
            "addresses": [{"type": kind, "address": address} for kind, address in addresses],
            "conditions": [
                *(condition(f"{kind}Pressure", False) for kind in ("Memory", "Disk", "PID")),
                condition("Ready", ready, "KubeletReady" if ready else "KubeletNotReady")
                | {"lastHeartbeatTime": now()},
            ],
            "nodeInfo": {
                "architecture": self.architecture,
                "operatingSystem": "linux",
                "osImage": "Testbed",
                "kubeletVersion": config.version,
                "kernelVersion": os.uname().release,
                "bootID": read(f"{STATE}/boot_id").strip(),
                "machineID": read("/etc/machine-id").strip(),
                "containerRuntimeVersion": "containerd://stand-in",
            },
        }

    def report(self):
        if not (node := self.api.get(self.path)):
            raise Failure(f'nodes "{self.config.name}" not found')
        lease = {"metadata": {"name": self.config.name}, "spec": {"renewTime": now().replace("Z", ".000000Z")}}
        self.api.patch(f"{LEASES}/{self.config.name}", lease) or self.api.create(LEASES, lease)
        status = self.status(True)
        # A restored snapshot brings back an old status.
        if (
            condition_of(node, "Ready") != "True"
            or not status["nodeInfo"].items() <= node["status"]["nodeInfo"].items()
        ):
            self.api.patch(f"{self.path}/status", {"status": status})
        for pod in pods_on(self.api, self.config.name):
            if "deletionTimestamp" in pod["metadata"]:
                self.api.delete(
                    pod_path(pod), {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
                )
            elif pod["status"]["phase"] in ("Pending", "Running") and condition_of(pod, "Ready") != "True":
                self.api.patch(f"{pod_path(pod)}/status", {"status": running(pod)})


def running(pod):
    state = {
        "ready": True,
        "started": True,
        "restartCount": 0,
        "imageID": "",
        "state": {"running": {"startedAt": now()}},
    }
    return {
        "phase": "Running",
        "startTime": now(),
        "conditions": [condition(kind, True) for kind in ("PodScheduled", "Initialized", "ContainersReady", "Ready")],
        "containerStatuses": [
            {"name": each["name"], "image": each["image"], **state} for each in pod["spec"]["containers"]
        ],
    }
