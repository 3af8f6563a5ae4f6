"""The version skew that Kubernetes allows. A real k3s would start regardless, and misbehave later."""

import json
import socket

from k3s.common import Failure

KUBELET_PORT = 10250


def minor(version):
    return int(version.split(".")[1])


def running(node):
    """The role and version of the k3s that runs on a Node now, if any."""
    for entry in node["status"].get("addresses", [])[:1]:
        try:
            with socket.create_connection((entry["address"], KUBELET_PORT), 0.3) as kubelet:
                kubelet.settimeout(5)
                found = json.load(kubelet.makefile())
                return found if found["name"] == node["metadata"]["name"] else None
        except (OSError, ValueError):
            return None


def check(config, others):
    for other in others:
        ahead = minor(config.version) - minor(other["version"])
        allowed = {
            ("server", "server"): -1 <= ahead <= 1,
            ("server", "agent"): 0 <= ahead <= 3,
            ("agent", "server"): -3 <= ahead <= 0,
            ("agent", "agent"): True,
        }
        if other["name"] != config.name and not allowed[config.role, other["role"]]:
            raise Failure(
                f"unsupported version skew: {config.role} {config.version} "
                f"beside {other['role']} {other['name']} {other['version']}"
            )


def check_upgrade(previous, version):
    if previous and minor(version) - minor(previous) not in (0, 1):
        raise Failure(f"unsupported version skew: this server last ran {previous} and cannot go to {version}")
