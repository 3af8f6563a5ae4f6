"""Holds the switch's namespaces open, and serves the download mirror in them."""

import compileall
import subprocess
import sys

from lan import mirror


def main(folder):
    compileall.compile_dir(f"{folder}/python", quiet=1)
    for change in (
        "link set lo up",
        "link add name switch address 02:00:00:00:00:02 type bridge",
        "link set switch up",
    ):
        subprocess.run(["ip", *change.split()], check=True)
    # With forwarding on and no way onward, a packet for the outside is refused at once.
    with open("/proc/sys/net/ipv4/ip_forward", "w") as setting:
        setting.write("1")
    server = mirror.server(folder)
    print("ready", flush=True)
    server.serve_forever()


main(sys.argv[1])
