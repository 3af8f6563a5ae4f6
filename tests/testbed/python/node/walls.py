"""Keeps what a kubelet and its runtime do away from this computer."""

import ctypes
import os
import shutil
import subprocess

HOME = "/run/node"
ADDRESS = "198.19.255.1"

# The kubelet insists on these values, and writes them if it finds others.
REWRITTEN = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}
CLONE_NEWNET = 0x40000000


def run(*words):
    subprocess.run(words, check=True)


def leave_network():
    """Moves this thread, and all that it starts from now on, to a network with no way out."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "could not make a network namespace")
    run("ip", "link", "set", "lo", "up")
    # The kubelet refuses a loopback address as its own.
    run("ip", "address", "add", f"{ADDRESS}/32", "dev", "lo")


def leave_files(given, kubelet):
    """Afterwards HOME holds the files of `given` and the kubelet, and whatever is written stays in memory."""
    stage = f"{given}.run"
    os.mkdir(stage)
    run("mount", "-t", "tmpfs", "-o", "mode=755", "node", stage)
    shutil.copytree(given, f"{stage}/node")
    open(f"{stage}/node/kubelet", "x").close()
    run("mount", "--bind", kubelet, f"{stage}/node/kubelet")
    # This also hides the sockets and the state of the computer's own Docker, containerd and systemd.
    run("mount", "--no-mtab", "--rbind", stage, "/run")
    os.chdir(HOME)
    for folder in ["/var/lib", "/var/log"]:
        run("mount", "-t", "tmpfs", "-o", "mode=755", "node", folder)

    run("mount", "--bind", "/proc/sys", "/proc/sys")
    with open("/proc/self/mounts") as mounts:
        kernel = [place for place in (line.split()[1] for line in mounts) if place.startswith("/sys/fs/cgroup")]
    for place in ["/", "/proc/sys", "/sys", *kernel]:
        # With "bind", only this namespace's view becomes read-only.
        run("mount", "-o", "remount,bind,ro", place)
    for name, value in REWRITTEN.items():
        private = f"{HOME}/{name.replace('/', '.')}"
        with open(private, "x") as file:
            print(value, file=file)
        run("mount", "--bind", private, f"/proc/sys/{name}")
