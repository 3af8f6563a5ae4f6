"""Starts k3s from the machine's environment, as the Grid's image does."""

import json
import os

from grid.image import ENVIRONMENT, K3S
from system.layout import run

CERTIFIED_CARDS = ("tun0", "eth1", "eth2")


def certified_addresses():
    links = json.loads(run("ip", "-json", "address", "show", "scope", "global"))
    cards = [link for link in links if link.get("ifname") in CERTIFIED_CARDS]
    return [entry["local"] for card in cards for entry in card["addr_info"] if entry]


def main():
    with open(ENVIRONMENT) as file:
        environment = {**os.environ, **json.load(file)}
    if environment.get("K3S_URL"):
        arguments = ["agent"]
    else:
        arguments = ["server", *(f"--tls-san={address}" for address in certified_addresses())]
    card = environment.get("K3S_FLANNEL_IFACE") or "eth0"
    os.execve(K3S, [K3S, *arguments, f"--flannel-iface={card}"], environment)


main()
