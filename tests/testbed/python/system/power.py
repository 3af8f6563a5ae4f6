"""A machine's power supply and network card: boots it, and again after each reboot."""

import json
import os
import subprocess
import sys
import time

from lan import cards
from system import disk
from system.layout import REBOOT, run


def plug_in(folder, machine):
    if os.path.exists(firewall := f"{folder}/firewall.nft"):
        run("nft", "-f", firewall)
    if machine["private"]:
        # With no route back, the host's ARP requests go unanswered.
        disk.write("/proc/sys/net/ipv4/conf/all/arp_filter", "1")
        run("ip", "route", "add", "blackhole", machine["host"])
    cards.plug_in(machine["switch"], machine["cards"])


def main(folder):
    with open(f"{folder}/machine.json") as file:
        machine = json.load(file)
    if not os.path.ismount(f"{folder}/disk"):
        disk.install(folder, machine)
    plug_in(folder, machine)
    namespaces = ["--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child"]
    while True:
        ended = subprocess.run(["unshare", *namespaces, sys.argv[0], "system.boot", folder])
        disk.write(f"{folder}/pid", "")
        if ended.returncode != REBOOT:
            return
        if not any(card["gateway"] for card in machine["cards"]):
            # The cards stay through a reboot, but a route that was added by hand must not.
            run("ip", "route", "flush", "exact", "0/0")
        time.sleep(1)


main(sys.argv[1])
