"""What the parts of a machine agree on."""

import subprocess

TESTBED = "/usr/lib/testbed"
RUN = f"{TESTBED}/python/run"
CONTROL_SOCKET = "/run/systemd/testbed"
JOURNAL = "/var/log/journal"
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# The exit code with which the first process asks to be booted again.
REBOOT = 42


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout
