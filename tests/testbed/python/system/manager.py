"""The stand-in for systemd: starts sshd and the enabled units, and answers systemctl."""

import argparse
import glob
import json
import os
import socket
import socketserver
import struct
import subprocess
import threading
import time

from cloud.layout import SEED
from system import unit_file
from system.layout import CONTROL_SOCKET, REBOOT, RUN
from system.service import Service

SSHD = ("ssh.service", "sshd.service")
services = {}
loading = threading.Lock()


class Refusal(Exception):
    """Holds systemctl's exit code and its complaint."""


class Parser(argparse.ArgumentParser):
    def error(self, message):
        raise Refusal(1, f"systemctl (stand-in): {message}")


parser = Parser(add_help=False, allow_abbrev=False)
parser.add_argument("words", nargs="*")
parser.add_argument("-p", "--property", action="append", default=[])
parser.add_argument("-n", "--lines")
for flags in (
    "-q --quiet",
    "-l --full",
    "-f --force",
    "--no-block",
    "--now",
    "--value",
    "--no-pager",
    "--no-wall",
    "--version",
):
    parser.add_argument(*flags.split(), action="store_true")


def links(name):
    return glob.glob(f"{unit_file.FOLDER}/*.wants/{name}")


def load(name):
    """Like systemd, keeps what it has read of a unit in use until daemon-reload."""
    with loading:
        service = services.setdefault(name, Service(name))
        if not service.file.texts or (service.state == "inactive" and not links(name)):
            service.file = unit_file.UnitFile(name)
        return service


def reload():
    for service in list(services.values()):
        service.file = unit_file.UnitFile(service.name)


def properties(service):
    loaded = bool(service.file.texts)
    return {
        "Id": service.name,
        "LoadState": "loaded" if loaded else "not-found",
        "ActiveState": service.state,
        "SubState": service.detail,
        "Result": service.result,
        "NRestarts": service.restarts,
        "MainPID": getattr(service.process, "pid", 0),
        "ExecMainStatus": service.exit_status,
        "InvocationID": service.invocation,
        "ActiveEnterTimestampMonotonic": service.active_since,
        "UnitFileState": ("enabled" if links(service.name) else "disabled") if loaded else "",
        "FragmentPath": service.file.path if loaded else "",
        "NeedDaemonReload": "no" if service.file.texts == unit_file.texts(service.name) else "yes",
    }


def ask(verb, service, options):
    facts = properties(service)
    if verb == "show":
        names = [name for listed in options.property for name in listed.split(",")] or facts
        if unknown := [name for name in names if name not in facts]:
            raise Refusal(1, f"systemctl (stand-in): no property {unknown[0]}")
        # systemd prints in its own order, not in the order asked for.
        return 0, "\n".join(
            f"{value}" if options.value else f"{name}={value}" for name, value in facts.items() if name in names
        )
    if verb in ("is-active", "is-failed"):
        return (0 if verb == f"is-{service.state}" else 3 if verb == "is-active" else 1), service.state
    if not unit_file.texts(service.name):
        raise Refusal(4 if verb == "status" else 1, f"Unit {service.name} could not be found.")
    if verb == "is-enabled":
        return int(not links(service.name)), facts["UnitFileState"]
    if verb == "cat":
        return 0, "\n".join(service.file.texts)
    return (0 if service.state == "active" else 3), f"* {service.name}\n     Active: {service.state} ({service.detail})"


def change(verb, service, options):
    name = service.name
    if verb in ("enable", "disable"):
        reload()
    if not service.file.texts and (verb in ("enable", "disable") or service.state == "inactive"):
        raise Refusal(
            5 if verb in ("start", "stop", "restart") else 1, f"Failed to {verb} {name}: Unit {name} not found."
        )
    if verb in ("enable", "disable"):
        for link in links(name):
            os.remove(link)
        for target in " ".join(service.file.get("WantedBy")).split() if verb == "enable" else []:
            os.makedirs(f"{unit_file.FOLDER}/{target}.wants", exist_ok=True)
            os.symlink(service.file.path, f"{unit_file.FOLDER}/{target}.wants/{name}")
        if options.now:
            change("start" if verb == "enable" else "stop", service, options)
    elif verb == "reset-failed":
        service.restarts = 0
        if service.state == "failed":
            service.enter("inactive", "dead")
    elif verb == "stop":
        service.stop()
    elif service.file.problems:
        raise Refusal(1, f"Failed to {verb} {name}: Unit has a bad unit file setting: {service.file.problems[0]}")
    else:
        with service.jobs:
            if verb == "restart":
                service.stop()
            service.start()
        if not options.no_block and not service.wait_for_start():
            raise Refusal(1, f'Job for {name} failed.\nSee "journalctl -xeu {name}" for details.')
    return 0, ""


def shut_down(code):
    time.sleep(0.2)
    for service in list(services.values()):
        service.stop()
    os._exit(code)


def systemctl(arguments, is_root):
    options = parser.parse_intermixed_args(arguments)
    if options.version:
        return 0, "systemd 252 (stand-in)"
    verb, *names = options.words or ["list-units"]
    names = [name if name.endswith(".service") else f"{name}.service" for name in names]
    if verb == "is-system-running":
        return 0, "running"
    if verb in ("show", "is-active", "is-failed", "is-enabled", "status", "cat") and names:
        answers = [ask(verb, load(name), options) for name in names]
        return min(code for code, _ in answers), "" if options.quiet else "\n".join(text for _, text in answers)
    if not is_root:
        raise Refusal(1, f"Failed to {verb}: Interactive authentication required.")
    if verb in ("reboot", "poweroff"):
        threading.Thread(target=shut_down, args=[REBOOT if verb == "reboot" else 0]).start()
    elif verb == "daemon-reload":
        reload()
    elif verb in ("reload", "restart") and names and names[0] in SSHD:
        pass  # sshd reads its files anew for each connection.
    elif verb == "reset-failed" or (verb in ("start", "stop", "restart", "enable", "disable") and names):
        for service in map(load, names) if names else [s for s in services.values() if s.state == "failed"]:
            change(verb, service, options)
    else:
        raise Refusal(1, f"systemctl (stand-in): cannot '{' '.join(options.words)}'")
    return 0, ""


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        _, user, _ = struct.unpack("3i", self.request.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        try:
            answer = [*systemctl(json.loads(self.rfile.readline()), user == 0), ""]
        except Refusal as refusal:
            answer = [refusal.args[0], "", refusal.args[1]]
        self.wfile.write(json.dumps(answer).encode())


def start_sshd():
    with open("/var/log/sshd.log", "a") as log:
        sshd = subprocess.Popen(["/usr/sbin/sshd", "-D", "-e"], stdout=log, stderr=log)
    while not os.path.exists("/run/sshd.pid"):
        if sshd.poll() is not None:
            with open("/var/log/sshd.log") as log:
                raise SystemExit(log.read())
        time.sleep(0.01)


def start_cloud_init(stage):
    with open("/var/log/cloud-init-output.log", "a") as log:
        return subprocess.Popen([RUN, "cloud.stages", stage], stdout=log, stderr=log)


def main():
    server = socketserver.ThreadingUnixStreamServer(CONTROL_SOCKET, Handler)
    os.chmod(CONTROL_SOCKET, 0o666)
    # Already, because user data may call systemctl.
    serving = threading.Thread(target=server.serve_forever, daemon=True)
    serving.start()
    in_cloud = os.path.exists(SEED)
    if in_cloud and start_cloud_init("init").wait():
        with open("/var/log/cloud-init-output.log") as log:
            raise SystemExit(log.read())
    for link in glob.glob(f"{unit_file.FOLDER}/multi-user.target.wants/*.service"):
        service = load(os.path.basename(link))
        if not service.file.problems:
            service.start()
    start_sshd()
    print("booted", flush=True)
    if in_cloud:
        start_cloud_init("final").wait()
    serving.join()


main()
