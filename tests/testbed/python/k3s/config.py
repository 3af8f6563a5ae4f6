"""Settings: the environment, config.yaml and its drop-ins, then the command line."""

import glob
import ipaddress
import json
import os
import re
import socket

from k3s.common import Failure, output, read, tool


def kinds(text, switch, many):
    return {name: kind for kind, names in ((str, text), (bool, switch), (list, many)) for name in names.split()}


AGENT_KEYS = kinds(
    "server token token-file node-name flannel-iface resolv-conf snapshotter pause-image private-registry",
    "debug selinux protect-kernel-defaults prefer-bundled-bin",
    "node-ip node-external-ip node-label node-taint kubelet-arg kube-proxy-arg",
)
SERVER_KEYS = AGENT_KEYS | kinds(
    """agent-token agent-token-file advertise-address flannel-backend cluster-domain write-kubeconfig-mode
    egress-selector-mode secrets-encryption-provider cluster-reset-restore-path etcd-snapshot-name
    etcd-snapshot-schedule-cron etcd-snapshot-retention service-node-port-range""",
    """cluster-init cluster-reset secrets-encryption tls-san-security disable-cloud-controller disable-helm-controller
    disable-network-policy disable-kube-proxy embedded-registry flannel-external-ip flannel-ipv6-masq
    etcd-disable-snapshots etcd-snapshot-compress etcd-expose-metrics etcd-s3""",
    "tls-san disable cluster-cidr service-cidr cluster-dns kube-apiserver-arg kube-controller-manager-arg",
)
VARIABLES = {
    "K3S_URL": "server",
    "K3S_TOKEN": "token",
    "K3S_TOKEN_FILE": "token-file",
    "K3S_NODE_NAME": "node-name",
    "K3S_AGENT_TOKEN": "agent-token",
    "K3S_AGENT_TOKEN_FILE": "agent-token-file",
}
CHOICES = {
    "flannel-backend": ["vxlan", "wireguard-native", "host-gw", "none"],
    "egress-selector-mode": ["agent", "cluster", "pod", "disabled"],
    "secrets-encryption-provider": ["aescbc", "secretbox"],
}
DEFAULTS = {key: values[0] for key, values in CHOICES.items()} | {
    "cluster-cidr": ["10.42.0.0/16"],
    "service-cidr": ["10.43.0.0/16"],
    "cluster-domain": "cluster.local",
    "write-kubeconfig-mode": "600",
}
CRITICAL = [
    *CHOICES,
    "cluster-cidr",
    "service-cidr",
    "cluster-dns",
    "cluster-domain",
    "disable-cloud-controller",
    "disable-helm-controller",
    "disable-network-policy",
    "embedded-registry",
    "flannel-external-ip",
    "flannel-ipv6-masq",
    "secrets-encryption",
]
COMPONENTS = {"coredns", "servicelb", "traefik", "local-storage", "metrics-server", "runtimes"}
LABEL_VALUE = r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?"
DNS_NAME = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
KUBELET_LABELS = r"""(.*\.)?(kubelet|node)\.kubernetes\.io/.*|(beta\.)?kubernetes\.io/(arch|os)|kubernetes\.io/hostname
    |(topology|failure-domain\.beta)\.kubernetes\.io/(zone|region)|beta\.kubernetes\.io/instance-type"""


def parse_yaml(path):
    """kubectl has the same YAML library as k3s, and reads a patch with it."""
    if not re.search(r"(?m)^\s*[^#\s]", read(path)):
        return {}
    empty = {"apiVersion": "testbed/v1", "kind": "Config", "metadata": {"name": "config"}}
    patch = ["patch", "--local", "-f", "-", "--type=merge", f"--patch-file={path}", "-o", "json"]
    merged = json.loads(output(tool("kubectl"), *patch, input=json.dumps(empty), env={}))
    return {key: value for key, value in merged.items() if key not in empty}


def convert(key, value, keys):
    if key not in keys:
        raise Failure(f"flag provided but not defined: -{key}")
    values = value if isinstance(value, list) else [value]
    if any(isinstance(item, (dict, list)) for item in values) or (keys[key] is not list and len(values) != 1):
        raise Failure(
            f"invalid value for flag -{key}: it is not {'a list of texts' if keys[key] is list else 'one value'}"
        )
    texts = [item if isinstance(item, str) else json.dumps(item) for item in values]
    if keys[key] is list:
        return texts if key.endswith("-arg") else [part for text in texts for part in text.split(",")]
    if keys[key] is bool and texts[0] not in ("true", "false"):
        raise Failure(f'invalid boolean value "{texts[0]}" for -{key}')
    return texts[0] == "true" if keys[key] is bool else texts[0]


def parse_flags(arguments, keys):
    """Gives the flags as pairs, and the other words."""
    arguments, flags, words = list(arguments), [], []
    while arguments:
        if not (argument := arguments.pop(0)).startswith("-"):
            words.append(argument)
            continue
        key, equals, value = argument.lstrip("-").partition("=")
        if not equals and key in keys:
            if keys[key] is not bool and not arguments:
                raise Failure(f"flag needs an argument: -{key}")
            value = "true" if keys[key] is bool else arguments.pop(0)
        flags.append((key, convert(key, value, keys)))
    return flags, words


class Config(dict):
    def __init__(self, role, arguments, version):
        self.role, self.version = role, version
        keys = SERVER_KEYS if role == "server" else AGENT_KEYS
        super().__init__({key: kind() for key, kind in SERVER_KEYS.items()} | DEFAULTS)
        flags, words = parse_flags(arguments, keys | {"config": str})
        if words:
            raise Failure(f"unexpected argument {words[0]}")
        path = dict(flags).get("config") or os.environ.get("K3S_CONFIG_FILE", "/etc/rancher/k3s/config.yaml")
        given = {key: os.environ[name] for name, key in VARIABLES.items() if name in os.environ and key in keys}
        for file in glob.glob(path) + sorted(glob.glob(f"{path}.d/*.yaml") + glob.glob(f"{path}.d/*.yml")):
            for written, value in parse_yaml(file).items():
                key = written.removesuffix("+")
                value = convert(key, value, keys)
                given[key] = given.get(key, []) + value if key != written and keys[key] is list else value
        for key, value in flags:
            given[key] = given.get(key, []) + value if isinstance(value, list) else value
        self.update(given)
        for key in ("token", "agent-token"):
            if file := self[f"{key}-file"]:
                self[key] = read(file, "").strip()
                if not self[key]:
                    raise Failure(f"{file} is missing or empty")
        self.name = (self["node-name"] or socket.gethostname()).lower()
        self.labels = dict(map(parse_label, self["node-label"]))
        self.taints = list(map(parse_taint, self["node-taint"]))
        try:
            self.address = self.find_address()
            self.validate()
        except ValueError as error:
            raise Failure(f"invalid configuration: {error}") from None

    def find_address(self):
        links = json.loads(output("ip", "-json", "-4", "address", "show", "scope", "global"))
        own = {entry["local"]: link["ifname"] for link in links for entry in link["addr_info"] if entry}
        if self["flannel-iface"] not in ("", *own.values()):
            raise Failure(f"unable to find interface {self['flannel-iface']}")
        address = (self["node-ip"] or [ip for ip, link in own.items() if self["flannel-iface"] in ("", link)])[0]
        if address not in own:
            raise Failure(
                f'failed to validate nodeIP: node IP: "{address}" not found in the host\'s network interfaces'
            )
        return address

    def validate(self):
        if not re.fullmatch(DNS_NAME, self.name) or len(self.name) > 63:
            raise ValueError(f'node name "{self.name}" is not a lowercase RFC 1123 name of at most 63 characters')
        if self["server"] and not self["server"].startswith("https://"):
            raise ValueError(f"only https:// URLs are supported, invalid scheme: {self['server']}")
        if len({(taint["key"], taint["effect"]) for taint in self.taints}) < len(self.taints):
            raise ValueError("taints must be unique by key and effect")
        for key, values in CHOICES.items():
            if self[key] not in values:
                raise ValueError(f"{key} {self[key]}")
        if unknown := set(self["disable"]) - COMPONENTS:
            raise ValueError(f"disable names no component: {unknown.pop()}")
        if self["etcd-s3"]:
            raise ValueError("the stand-in has no S3")
        for address in [*self["node-external-ip"], *self["cluster-dns"], self["advertise-address"] or self.address]:
            ipaddress.ip_address(address)
        pods, self.services = (ipaddress.ip_network(self[key][0], False) for key in ("cluster-cidr", "service-cidr"))
        if pods.overlaps(self.services):
            raise ValueError("cluster-cidr and service-cidr overlap")
        self["cluster-dns"] = self["cluster-dns"] or [str(self.services[10])]
        self.kubeconfig_mode = int(self["write-kubeconfig-mode"], 8)

    def critical(self):
        """What all servers must agree on."""
        return {key: self[key] for key in CRITICAL} | {"disable-servicelb": "servicelb" in self["disable"]}


def is_label(key, value):
    return re.fullmatch(f"({DNS_NAME}/)?{LABEL_VALUE}", key, re.A) and re.fullmatch(f"({LABEL_VALUE})?", value, re.A)


def parse_label(text):
    key, equals, value = text.partition("=")
    if not equals or not is_label(key, value):
        raise Failure(f"failed to validate kubelet flags: invalid node label: {text}")
    if re.match(r"([^/]*\.)?(kubernetes|k8s)\.io/", key) and not re.fullmatch(KUBELET_LABELS, key, re.X):
        raise Failure(f"failed to validate kubelet flags: unknown reserved label specified with --node-labels: [{key}]")
    return key, value


def parse_taint(text):
    pair, _, effect = text.partition(":")
    key, _, value = pair.partition("=")
    if not is_label(key, value) or effect not in ("NoSchedule", "PreferNoSchedule", "NoExecute"):
        raise Failure(f"failed to parse kubelet flag: invalid taint spec: {text}")
    return {"key": key, "value": value, "effect": effect}
