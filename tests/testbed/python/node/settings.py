"""The configuration of containerd and the kubelet."""

import json
import os

from node.walls import HOME

SOCKET = f"{HOME}/containerd.sock"

# The cgroups are read-only here. Told that it is rootless, runc does without them.
RUNC = '#!/bin/sh\nexec runc --rootless=true "$@"\n'

# Any network makes the node Ready. Pods on the host's network never call its plugin.
NETWORK = {"cniVersion": "0.4.0", "name": "none", "plugins": [{"type": "loopback"}]}


def containerd(image):
    # Some of these would load kernel modules.
    unwanted = [f"io.containerd.snapshotter.v1.{name}" for name in ["aufs", "btrfs", "devmapper", "zfs"]]
    return f"""
version = 2
disabled_plugins = {json.dumps([*unwanted, "io.containerd.internal.v1.opt"])}
[grpc]
address = "{SOCKET}"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{image}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni.conf_dir = "{HOME}/cni"
cni.bin_dir = "{HOME}/cni"
containerd.snapshotter = "native"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.BinaryName = "{HOME}/runc"
"""


def kubelet(port):
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{SOCKET}",
        "address": "127.0.0.1",
        "port": port,
        "healthzPort": 0,
        "tlsCertFile": f"{HOME}/serving.crt",
        "tlsPrivateKeyFile": f"{HOME}/serving.key",
        "authentication": {
            "anonymous": {"enabled": False},
            "webhook": {"enabled": False},
            "x509": {"clientCAFile": f"{HOME}/ca.crt"},
        },
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "evictionHard": {"memory.available": "0%"},
        "imageGCHighThresholdPercent": 100,
        "localStorageCapacityIsolation": False,
        "makeIPTablesUtilChains": False,
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "resolvConf": "",
        "volumePluginDir": f"{HOME}/volume-plugins",
        "nodeStatusUpdateFrequency": "1s",
        "nodeStatusReportFrequency": "1m",
        "featureGates": {"KubeletCrashLoopBackOffMax": True},
        "crashLoopBackOff": {"maxContainerRestartPeriod": "1s"},
    }


def write(image, port):
    os.mkdir(f"{HOME}/cni")
    files = {
        "runc": RUNC,
        "cni/none.conflist": json.dumps(NETWORK),
        "containerd.toml": containerd(image),
        "kubelet.json": json.dumps(kubelet(port)),
    }
    for name, text in files.items():
        with open(f"{HOME}/{name}", "x") as file:
            file.write(text)
    os.chmod(f"{HOME}/runc", 0o755)
