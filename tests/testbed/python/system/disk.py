"""A new machine's disk: the upper layer, in memory, of an overlay on the host's root."""

import json
import os
import shutil
import stat

from cloud.layout import SEED
from grid import image
from system.layout import RUN, TESTBED, run

EMPTY = """root home mnt media opt srv usr/local var/log var/tmp etc/ssh etc/sudoers.d etc/profile.d
    etc/systemd/system etc/sysctl.d""".split()
ABSENT = """etc/rancher var/lib/rancher var/lib/kubelet etc/nologin usr/bin/systemd-run usr/bin/cloud-init etc/cloud
    var/lib/cloud""".split()
USERS = {"root": 0, "ops": 1000, "guarded": 1001, "plain": 1002}
SSHD_CONFIG = """Include /etc/ssh/sshd_config.d/*.conf
HostKey /etc/ssh/ssh_host_ed25519_key
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitRootLogin prohibit-password
Subsystem sftp internal-sftp
"""
SUDOERS = """Defaults env_reset, use_pty, !fqdn
Defaults secure_path="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
root ALL=(ALL:ALL) ALL
ops ALL=(ALL:ALL) NOPASSWD: ALL
guarded ALL=(ALL:ALL) ALL
@includedir /etc/sudoers.d
"""


def write(path, content, mode=None):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(content)
    if mode is not None:
        os.chmod(path, mode)


def install(folder, machine):
    os.umask(0o022)
    os.mkdir(f"{folder}/disk")
    run("mount", "-t", "tmpfs", "-o", f"size={machine['disk_gib']}g,mode=755", "disk", f"{folder}/disk")
    for name in ("upper", "work", "root"):
        os.mkdir(f"{folder}/disk/{name}")
    root = f"{folder}/disk/upper"
    hide_the_host(root)
    add_users(root, machine)
    add_programs(root, machine)
    if "cloud" in machine:
        add_cloud_init(root, machine["cloud"])
    if "grid" in machine:
        add_grid_image(root, machine["grid"])
    write(f"{root}/etc/ssh/sshd_config", SSHD_CONFIG)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", f"{root}/etc/ssh/ssh_host_ed25519_key")
    write(f"{root}/etc/hostname", f"{machine['name']}\n")
    write(f"{root}/etc/hosts", f"127.0.0.1 localhost\n127.0.1.1 {machine['name']}\n")
    write(f"{root}/etc/machine-id", f"{os.urandom(16).hex()}\n")
    write(f"{root}/etc/nsswitch.conf", "passwd: files\ngroup: files\nshadow: files\nhosts: files\n")
    for name in ("resolv.conf", "fstab", "motd", "environment"):
        write(f"{root}/etc/{name}", "")


def hide_the_host(root):
    for path in EMPTY:
        os.makedirs(f"{root}/{path}")
        os.setxattr(f"{root}/{path}", "trusted.overlay.opaque", b"y")
    for path in ABSENT:
        if os.path.lexists(f"/{path}"):
            os.makedirs(os.path.dirname(f"{root}/{path}"), exist_ok=True)
            os.mknod(f"{root}/{path}", stat.S_IFCHR, 0)
    for path in ("usr/local/bin", "usr/local/sbin", "var/log/journal", "etc/ssh/sshd_config.d"):
        os.makedirs(f"{root}/{path}")
    os.chmod(f"{root}/var/tmp", 0o1777)
    os.chmod(f"{root}/var/log/journal", 0o750)


def add_users(root, machine):
    hashed = run("openssl", "passwd", "-6", "-stdin", input=machine["sudo_password"]).strip()
    passwd = "sshd:x:100:65534::/run/sshd:/usr/sbin/nologin\nnobody:x:65534:65534::/:/usr/sbin/nologin\n"
    group, shadow = "tty:x:5:\nnogroup:x:65534:\n", ""
    for user, number in ({"root": 0} if "cloud" in machine or "grid" in machine else USERS).items():
        home = f"/home/{user}" if number else "/root"
        passwd += f"{user}:x:{number}:{number}::{home}:/bin/bash\n"
        group += f"{user}:x:{number}:\n"
        shadow += f"{user}:{hashed if user == 'guarded' else '*'}:19000:0:99999:7:::\n"
        write(f"{root}{home}/.ssh/authorized_keys", "".join(f"{key}\n" for key in machine["authorized_keys"]))
        for path, mode in (("", 0o700), ("/.ssh", 0o700), ("/.ssh/authorized_keys", 0o600)):
            os.chown(root + home + path, number, number)
            os.chmod(root + home + path, mode)
    write(f"{root}/etc/passwd", passwd)
    write(f"{root}/etc/group", group)
    write(f"{root}/etc/shadow", shadow, 0o600)
    write(f"{root}/etc/sudoers", SUDOERS, 0o440)
    pam = "auth required pam_unix.so nodelay\naccount required pam_unix.so\nsession required pam_permit.so\n"
    for service in ("sudo", "sudo-i"):
        write(f"{root}/etc/pam.d/{service}", pam)


def add_cloud_init(root, seed):
    write(root + SEED, json.dumps(seed), 0o600)
    # The mark that hides the host's own cloud-init.
    if os.path.lexists(program := f"{root}/usr/bin/cloud-init"):
        os.remove(program)
    write(program, f'#!/bin/sh\nexec {RUN} cloud.status "$@"\n', 0o755)


def add_grid_image(root, environment):
    for path, (content, mode) in image.files(environment).items():
        write(root + path, content, mode)


def add_programs(root, machine):
    def script(path, line):
        write(root + path, f"#!/bin/sh\n{line}\n", 0o755)

    script("/usr/bin/systemctl", f'exec {RUN} system.systemctl "$@"')
    script("/usr/bin/journalctl", f'exec {RUN} system.journalctl "$@"')
    script("/usr/sbin/reboot", "exec systemctl reboot")
    for name in ("poweroff", "halt"):
        script(f"/usr/sbin/{name}", "exec systemctl poweroff")
    script("/usr/sbin/shutdown", 'case " $* " in *" -r "*) exec systemctl reboot ;; esac\nexec systemctl poweroff')
    # Tests enter through this name, which the host lacks, so a stale process id cannot lead a command there.
    script(f"{TESTBED}/shell", 'cd /root && exec /bin/sh -c "$1"')
    if (real := os.uname().machine) != machine["architecture"]:
        shutil.copy(shutil.which("uname"), f"{root}{TESTBED}/uname")
        script("/usr/bin/uname", f'{TESTBED}/uname "$@" | sed s/{real}/{machine["architecture"]}/g')
        script("/usr/bin/arch", "exec uname -m")
