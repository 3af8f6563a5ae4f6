"""Holds the network namespace of a cloud's balancer or gateway open."""

import json
import signal
import sys

from lan import cards
from system.layout import run

MASQUERADE = 'table ip cloud { chain out { type nat hook postrouting priority srcnat; oifname "eth0" masquerade; }; }'


def main(switch, described, role):
    if role == "gateway":
        run("nft", MASQUERADE)
    cards.plug_in(switch, json.loads(described), forwarding=role == "gateway")
    print("ready", flush=True)
    signal.pause()


main(*sys.argv[1:])
