"""Stands in for kube-vip in ARP mode: the server that runs the controllers holds the address."""

import contextlib
import ipaddress
import socket
import subprocess

from k3s.common import KUBECONFIG, SERVER, Failure, log, output, parse_documents, read, tool
from k3s.kubelet import UNINITIALIZED

MANIFEST = f"{SERVER}/manifests/kube-vip.yaml"
CARD = "eth0"
EVERYBODY = b"\xff" * 6
ARP_REQUEST = bytes.fromhex("0806 0001 0800 06 04 0001")


def tolerates_a_new_node(toleration):
    return toleration.get("effect", "") in ("", UNINITIALIZED["effect"]) and (
        toleration.get("key", "") in ("", UNINITIALIZED["key"])
        if toleration.get("operator") == "Exists"
        else all(toleration.get(field) == UNINITIALIZED[field] for field in ("key", "value"))
    )


def address_in(config, manifest):
    [pod] = [it["spec"]["template"]["spec"] for it in parse_documents(manifest) if it["kind"] == "DaemonSet"]
    settings = {entry["name"]: entry.get("value", "") for entry in pod["containers"][0]["env"]}
    if not pod.get("hostNetwork") or any(settings.get(name) != "true" for name in ("cp_enable", "vip_arp")):
        raise ValueError("it needs hostNetwork, cp_enable and vip_arp")
    if settings.get("vip_interface", "") not in ("", CARD):
        raise ValueError(f"there is no interface {settings['vip_interface']}")
    if config["disable-cloud-controller"] and not any(map(tolerates_a_new_node, pod.get("tolerations", []))):
        raise ValueError(f"it does not tolerate {UNINITIALIZED['key']}")
    return ipaddress.IPv4Address(settings["address"])


class VirtualAddress:
    def __init__(self, config):
        self.config = config
        self.manifest = self.address = None
        # Unknown at first, since a k3s that was killed leaves it behind.
        self.is_held = None

    def read_manifest(self):
        if (manifest := read(MANIFEST)) == self.manifest:
            return
        self.release()
        self.address = self.is_held = None
        if manifest:
            # Only tried, as nothing here would schedule its pods.
            apply = ["apply", "--dry-run=server", "--validate=strict", "-f", MANIFEST]
            try:
                output(tool("kubectl"), "--kubeconfig", KUBECONFIG, "--cache-dir=/tmp/kube-vip", *apply)
                self.address = address_in(self.config, manifest)
            except (Failure, LookupError, TypeError, ValueError) as error:
                return log(f"kube-vip does not run: {error}", "error")
        self.manifest = manifest

    def hold(self):
        if not self.address:
            return
        if not self.is_held:
            output("ip", "address", "replace", f"{self.address}/32", "dev", CARD)
            self.is_held = True
        # Tells the neighbours where the address is now. A card whose plug is being pulled refuses.
        with contextlib.suppress(OSError), socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
            wire.bind((CARD, 0))
            own, address = wire.getsockname()[4], self.address.packed
            wire.send(EVERYBODY + own + ARP_REQUEST + own + address + EVERYBODY + address)

    def release(self):
        if self.address and self.is_held is not False:
            subprocess.run(["ip", "address", "delete", f"{self.address}/32", "dev", CARD], capture_output=True)
            self.is_held = False
