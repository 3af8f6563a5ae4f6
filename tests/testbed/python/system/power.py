"""A machine's power supply and network card: boots it, and again after each reboot."""

import json
import os
import subprocess
import sys
import time

from system import disk
from system.layout import REBOOT, run


def plug_in(machine):
    mac = "02:00:" + ":".join(f"{int(byte):02x}" for byte in machine["address"].split("."))
    switch, port = str(machine["switch"]), machine["port"]
    run("ip", "link", "add", "name", "eth0", "address", mac, "type", "veth", "peer", "name", port, "netns", switch)
    if machine["private"]:
        # With no route back, the host's ARP requests go unanswered.
        disk.write("/proc/sys/net/ipv4/conf/eth0/arp_filter", "1")
        run("ip", "route", "add", "blackhole", machine["host"])
    run("ip", "address", "add", f"{machine['address']}/24", "dev", "eth0")
    for link in ("lo", "eth0"):
        run("ip", "link", "set", link, "addrgenmode", "none", "up")
    run("ip", "route", "add", "default", "via", machine["gateway"])
    run("nsenter", "--target", switch, "--net", "ip", "link", "set", port, "master", "switch", "up")


def main(folder):
    with open(f"{folder}/machine.json") as file:
        machine = json.load(file)
    if not os.path.ismount(f"{folder}/disk"):
        disk.install(folder, machine)
    plug_in(machine)
    namespaces = ["--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child"]
    while True:
        ended = subprocess.run(["unshare", *namespaces, sys.argv[0], "system.boot", folder])
        disk.write(f"{folder}/pid", "")
        if ended.returncode != REBOOT:
            return
        time.sleep(1)


main(sys.argv[1])
