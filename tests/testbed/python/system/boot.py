"""A machine's first process: mounts its file systems, starts the service manager, and reaps orphans."""

import json
import os
import socket
import sys
import uuid

from system.disk import write
from system.layout import PATH, RUN, TESTBED, run

# These would act on the host's kernel or disks.
WITHHELD = "-sys_admin,-sys_module,-sys_time,-sys_rawio,-sys_boot,-mknod,-dac_read_search"


def mount(kind, target, options):
    os.makedirs(target, exist_ok=True)
    run("mount", "-n", "-t", kind, "-o", options, kind, target)


def bind(source, target):
    if os.path.isdir(source):
        os.makedirs(target, exist_ok=True)
    elif not os.path.exists(target):
        write(target, "")
    run("mount", "-n", "-o", "bind,ro", source, target)


def mount_devices(root):
    mount("tmpfs", f"{root}/dev", "mode=755")
    for name in ("null", "zero", "full", "random", "urandom", "tty"):
        device = os.stat(f"/dev/{name}")
        os.mknod(f"{root}/dev/{name}", device.st_mode, device.st_rdev)
        os.chmod(f"{root}/dev/{name}", 0o666)
    mount("devpts", f"{root}/dev/pts", "newinstance,ptmxmode=666,mode=620,gid=5")
    os.mkdir(f"{root}/dev/shm")
    os.chmod(f"{root}/dev/shm", 0o1777)
    os.symlink("pts/ptmx", f"{root}/dev/ptmx")
    for name, target in (("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")):
        os.symlink(f"/proc/self/fd{target}", f"{root}/dev/{name}")


def mount_kernel(root, machine):
    mount("proc", f"{root}/proc", "nosuid")
    mount("sysfs", f"{root}/sys", "ro")
    for path in ("sys", "sysrq-trigger", "irq", "bus"):
        if os.path.exists(f"{root}/proc/{path}"):
            bind(f"{root}/proc/{path}", f"{root}/proc/{path}")
    # A real kernel keeps a few percent for itself, so a 2 GiB machine reports less.
    total = machine["memory_mib"] * 1024 * 95 // 100
    memory = {"MemTotal": total, "MemFree": total // 2, "MemAvailable": total * 3 // 4, "SwapTotal": 0, "SwapFree": 0}
    for path, content in {
        "meminfo": "".join(f"{name + ':':<16}{size:>8} kB\n" for name, size in memory.items()),
        "sys/kernel/random/boot_id": f"{uuid.uuid4()}\n",
    }.items():
        own = f"{root}/run/testbed/{os.path.basename(path)}"
        write(own, content)
        bind(own, f"{root}/proc/{path}")


def main(folder):
    os.umask(0o022)
    with open(f"{folder}/machine.json") as file:
        machine = json.load(file)
    # Read while /proc is still the host's.
    outer_pid = os.readlink("/proc/self")
    pid_file = open(f"{folder}/pid", "w")
    os.chdir(f"{folder}/disk")
    root = f"{folder}/disk/root"
    mount("overlay", root, "lowerdir=/,upperdir=upper,workdir=work,index=off")
    mount("tmpfs", f"{root}/run", "mode=755")
    mount("tmpfs", f"{root}/tmp", "mode=1777")
    for path in ("sshd", "lock", "systemd/system"):
        os.makedirs(f"{root}/run/{path}")
    mount_devices(root)
    mount_kernel(root, machine)
    bind(os.path.dirname(sys.argv[0]), f"{root}{TESTBED}/python")
    for name, path in machine["tools"].items():
        bind(path, f"{root}{TESTBED}/bin/{name}")
    os.chdir(root)
    run("pivot_root", ".", "mnt")
    os.chdir("/")
    os.environ["PATH"] = PATH
    run("umount", "-n", "--lazy", "/mnt")
    with open("/etc/hostname") as file:
        socket.sethostname(file.read().strip())

    booted, report = os.pipe()
    command = ["setpriv", "--bounding-set", WITHHELD, RUN, "system.manager"]
    manager = os.posix_spawnp(command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, report, 1)])
    os.close(report)
    with pid_file:
        if os.read(booted, 64):
            pid_file.write(f"{outer_pid}\n")
    while True:
        pid, status = os.wait()
        if pid == manager:
            sys.exit(os.waitstatus_to_exitcode(status))


main(sys.argv[1])
