"""The files by which a machine stands in for the ThreeFold Grid's k3s image."""

import json
import re

from system.layout import RUN, TESTBED

ENVIRONMENT = f"{TESTBED}/grid-environment.json"
K3S = "/usr/local/bin/k3s"
VERSION = "v1.31.0+k3s1"
# The image has zinit, which also starts k3s again whenever it ends.
UNIT = f"""[Service]
ExecStart={RUN} grid.entrypoint
Restart=always
RestartSec=2s
"""
ZINIT = """#!/bin/sh
case $* in "log --snapshot" | "log -s") exec journalctl --unit k3s --output cat ;; esac
echo "zinit (stand-in): cannot '$*'" >&2
exit 1
"""


def files(environment):
    """Each path with its content and mode."""
    keys = filter(None, map(str.strip, re.split("[\n,]", environment.get("SSH_KEY", ""))))
    return {
        ENVIRONMENT: (json.dumps(environment), 0o600),
        "/root/.ssh/authorized_keys": ("".join(f"{key}\n" for key in keys), 0o600),
        K3S: (f'#!/bin/sh\nexec {RUN} k3s.main {VERSION} "$0" "$@"\n', 0o755),
        "/usr/sbin/zinit": (ZINIT, 0o755),
        "/etc/systemd/system/k3s.service": (UNIT, 0o644),
        "/etc/systemd/system/multi-user.target.wants/k3s.service": (UNIT, 0o644),
    }
