"""What one server does for the whole cluster. Here that is the server that leads etcd."""

import contextlib
import time

from k3s import cloud_controller, datastore, skew, snapshots
from k3s.cloud_controller import SECRETS
from k3s.common import SERVER, Failure, Program, log
from k3s.kube_vip import VirtualAddress
from k3s.kubelet import FINALIZER, LEASES, NODES, condition, condition_of, pod_path, pods_on

ETCD = "etcd.k3s.cattle.io"
# A node whose k3s is seen to be gone gets the short grace, so that a loaded host fails no healthy node.
SHORT_GRACE, GRACE = 8, 50
KUBERNETES_CONTROLLERS = """disruption serviceaccount namespace replicaset deployment daemonset statefulset
    garbagecollector podgc clusterrole-aggregation""".split()


def password_secret(node_name):
    return f"{node_name}.node-password.k3s"


class Controllers:
    def __init__(self, config, api):
        self.config, self.api = config, api
        self.manager = self.own_id = None
        self.heartbeats = {}
        self.virtual_address = VirtualAddress(config)

    def stop(self):
        self.virtual_address.release()
        if self.manager:
            self.manager.stop()
        self.manager, self.heartbeats = None, {}

    def step(self):
        status = datastore.call("maintenance/status")
        self.own_id = status["header"]["member_id"]
        self.virtual_address.read_manifest()
        if status.get("leader") != self.own_id:
            return self.stop()
        self.virtual_address.hold()
        if not (self.manager and self.manager.is_running()):
            self.manager = Program(
                "kube-controller-manager",
                {
                    "kubeconfig": f"{SERVER}/cred/supervisor.kubeconfig",
                    "leader-elect": "false",
                    "secure-port": 0,
                    "controllers": ",".join(KUBERNETES_CONTROLLERS),
                },
            )
        for member in datastore.members():
            if member.get("isLearner"):
                with contextlib.suppress(Failure):
                    datastore.call("cluster/member/promote", ID=member["ID"])
        leases = {lease["metadata"]["name"]: lease["spec"].get("renewTime") for lease in self.api.items(LEASES)}
        for node in self.api.items(NODES):
            try:
                self.notice_silence(node, leases.get(node["metadata"]["name"]))
                self.honour_removal(node["metadata"])
                cloud_controller.initialize(self.config, self.api, node)
            except Failure as failure:
                log(f"error syncing '{node['metadata']['name']}': {failure}", "error")

    def notice_silence(self, node, renewed):
        name, uid = node["metadata"]["name"], node["metadata"]["uid"]
        if uid not in self.heartbeats or self.heartbeats[uid][0] != renewed:
            self.heartbeats[uid] = renewed, time.monotonic()
        silence = time.monotonic() - self.heartbeats[uid][1]
        if (
            condition_of(node, "Ready") == "Unknown"
            or silence < SHORT_GRACE
            or (silence < GRACE and skew.running(node))
        ):
            return
        unknown = condition("Ready", "Unknown", "NodeStatusUnknown") | {
            "message": "Kubelet stopped posting node status."
        }
        self.api.patch(f"{NODES}/{name}/status", {"status": {"conditions": [unknown]}})
        for pod in pods_on(self.api, name):
            self.api.patch(f"{pod_path(pod)}/status", {"status": {"conditions": [condition("Ready", False)]}})

    def honour_removal(self, metadata):
        name, notes = metadata["name"], metadata.get("annotations", {})
        path, member = f"{NODES}/{name}", notes.get(f"{ETCD}/node-name")
        if "deletionTimestamp" in metadata and FINALIZER in metadata.get("finalizers", []):
            if self.remove_member(member):
                self.api.delete(f"{SECRETS}/{password_secret(name)}")
                snapshots.publish(self.api, name, [])
                self.api.patch(
                    path, {"metadata": {"finalizers": [f for f in metadata["finalizers"] if f != FINALIZER]}}
                )
        elif member and notes.get(f"{ETCD}/remove", "").lower() == "true":
            if notes.get(f"{ETCD}/removed-node-name", member) != member:
                changes = {f"{ETCD}/remove": "false", f"{ETCD}/removed-node-name": None}
            elif self.remove_member(member):
                changes = {f"{ETCD}/removed-node-name": member, f"{ETCD}/node-name": None, f"{ETCD}/node-address": None}
            else:
                return
            self.api.patch(path, {"metadata": {"annotations": changes}})

    def remove_member(self, name):
        """False where the member is this server: it hands the lead, and so the work, to another."""
        members = datastore.members()
        member = next((member for member in members if name and member.get("name") == name), None)
        if member and member["ID"] == self.own_id:
            others = [other["ID"] for other in members if other is not member and not other.get("isLearner")]
            if not others:
                raise Failure("etcdserver: re-configuration failed due to not enough started members")
            datastore.call("maintenance/transfer-leadership", targetID=others[int(time.time()) % len(others)])
            return False
        if member:
            datastore.call("cluster/member/remove", ID=member["ID"])
            log(f"Removed etcd member {name}")
        return True
