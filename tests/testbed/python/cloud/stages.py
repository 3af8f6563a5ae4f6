"""The stand-in for cloud-init's two stages: `init` ends before sshd starts, and `final` begins after it."""

import base64
import glob
import json
import os
import shlex
import shutil
import subprocess
import sys

from cloud import packages
from cloud.layout import ERRORS, FINISHED, REFUSALS, SEED, STATE
from cloud.user_data import ENCODINGS, UserData
from system.disk import write
from system.layout import run

DATA = "/var/lib/cloud"
HOST_KEY = "/etc/ssh/ssh_host_ed25519_key"
NOT_AS_ROOT = 'restrict,command="echo Please login as another user than root.;exit 142" '


def append(path, lines):
    with open(path, "a") as file:
        file.writelines(f"{line}\n" for line in lines)


def attempt(name, work, *arguments):
    """As in cloud-init, a module that fails stops no other."""
    try:
        work(*arguments)
    except (OSError, ValueError, LookupError, subprocess.CalledProcessError) as error:
        print(f"{name} failed: {error}", flush=True)
        append(ERRORS, [f"{name}: {error}"])


def is_first(stage):
    if os.path.exists(mark := f"{DATA}/instance/sem/{stage}"):
        return False
    write(mark, "")
    return True


def run_program(path):
    subprocess.run([path], check=True, cwd="/")


def run_script(name, text):
    write(path := f"{DATA}/instance/scripts/{name}", text, 0o700)
    run_program(path)


def run_commands(name, commands):
    """They form one script, so only the last one's exit code counts."""
    lines = [command if isinstance(command, str) else shlex.join(command) for command in commands]
    if lines:
        run_script(name, "\n".join(["#!/bin/sh", *lines, ""]))


def write_file(entry):
    path, content = entry["path"], entry.get("content", "").encode()
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab" if entry.get("append") else "wb") as file:
        file.write(base64.b64decode(content) if ENCODINGS[entry["encoding"]] else content)
    os.chmod(path, int(entry.get("permissions", "644"), 8))
    shutil.chown(path, *entry.get("owner", "root:root").split(":", 1))


def set_up_ssh(config, seed):
    options = NOT_AS_ROOT if config.get("disable_root", seed["disable_root"]) else ""
    keys = [*seed["authorized_keys"], *config.get("ssh_authorized_keys", [])]
    append("/root/.ssh/authorized_keys", [f"{options}{key}" for key in keys])
    if config.get("ssh_deletekeys", True):
        for path in glob.glob("/etc/ssh/ssh_host_*key*"):
            os.remove(path)
    for part, end, mode in (("private", "", 0o600), ("public", ".pub", 0o644)):
        if text := config.get("ssh_keys", {}).get(f"ed25519_{part}"):
            write(HOST_KEY + end, text, mode)
    if not os.path.exists(HOST_KEY):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", HOST_KEY)
    if "ssh_pwauth" in config:
        setting = f"PasswordAuthentication {'yes' if config['ssh_pwauth'] else 'no'}\n"
        write("/etc/ssh/sshd_config.d/50-cloud-init.conf", setting, 0o600)


def init(seed, data):
    os.makedirs(STATE)
    append(REFUSALS, data.refusals)
    append(ERRORS, [f"user data: {refusal}" for refusal in data.refusals])
    attempt("bootcmd", run_commands, "bootcmd", data.config.get("bootcmd", []))
    if is_first("init"):
        write(f"{DATA}/instance/user-data.txt", seed["user_data"], 0o600)
        for entry in data.config.get("write_files", []):
            attempt("write_files", write_file, entry)
        attempt("ssh", set_up_ssh, data.config, seed)


def final(_, data):
    first = is_first("final")
    for name in dict.fromkeys(data.config.get("packages", [])) if first else ():
        attempt("packages", packages.install, name)
    for folder in ("per-once", "per-boot", "per-instance") if first else ("per-boot",):
        for path in sorted(glob.glob(f"{DATA}/scripts/{folder}/*")):
            # cloud-init skips a file that is not executable, too.
            if os.access(path, os.X_OK):
                attempt(f"scripts-{folder}", run_program, path)
    if first:
        if data.script:
            attempt("scripts-user", run_script, "part-001", data.script)
        attempt("runcmd", run_commands, "runcmd", data.config.get("runcmd", []))
    write(FINISHED, "")


def main(stage):
    with open(SEED) as file:
        seed = json.load(file)
    {"init": init, "final": final}[stage](seed, UserData(seed["user_data"]))


main(sys.argv[1])
