"""The packages that user data can install. Nothing is downloaded."""

import os

from cloud.layout import GUEST_AGENT_RUNS
from system.disk import write
from system.unit_file import FOLDER

GUEST_AGENT = f"""[Unit]
Description=QEMU Guest Agent
[Service]
ExecStartPre=/bin/touch {GUEST_AGENT_RUNS}
ExecStart=/bin/sleep infinity
ExecStopPost=/bin/rm -f {GUEST_AGENT_RUNS}
[Install]
WantedBy=multi-user.target
"""
UNITS = {"qemu-guest-agent": GUEST_AGENT}


def install(name):
    """As on Debian, its service starts with the next boot, unless somebody starts it now."""
    write(unit := f"{FOLDER}/{name}.service", UNITS[name])
    os.makedirs(wanted := f"{FOLDER}/multi-user.target.wants", exist_ok=True)
    os.symlink(unit, f"{wanted}/{name}.service")
