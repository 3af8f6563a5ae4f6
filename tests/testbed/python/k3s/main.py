"""The stand-in for the k3s program. Its arguments: the version, the name it was called by, then the user's."""

import fcntl
import glob
import json
import os
import signal
import sys

from k3s import agent, server
from k3s.client import Supervisor
from k3s.common import AGENT, KUBECONFIG, SERVER, STATE, TLS, Failure, log, read, remove, tool
from k3s.config import Config, parse_flags
from system.layout import TESTBED


def run_node(role, arguments, version):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    log(f"Starting k3s {role} {version}")
    with open(f"{STATE}/k3s.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure("listen tcp 127.0.0.1:6444: bind: address already in use") from None
        if fault := read(f"{TESTBED}/k3s-fault"):
            raise Failure(fault.strip())
        (server if role == "server" else agent).run(Config(role, arguments, version))


def etcd_snapshot(arguments):
    flags, words = parse_flags(arguments, {"name": str, "output": str, "o": str})
    flags, (verb, *names) = dict(flags), words or [""]
    form = flags.get("output") or flags.get("o", "table")
    if (
        verb not in ("save", "ls", "list", "delete")
        or bool(names) != (verb == "delete")
        or form not in ("table", "json")
    ):
        raise Failure(f"the stand-in cannot: k3s etcd-snapshot {' '.join(arguments)}")
    if not (token := read(f"{SERVER}/token")):
        raise Failure(f"open {SERVER}/token: no such file or directory")
    prefix = flags.get("name", "on-demand") if verb == "save" else None
    answer = Supervisor(server.LOCAL_URL, token.strip(), "server", timeout=120).ask(
        "snapshot", save=prefix, delete=names
    )
    if verb == "save":
        log(f"Snapshot {answer['saved']} saved.")
    elif verb == "delete":
        for name in names:
            log(f"Snapshot {name} {'deleted' if name in answer['deleted'] else 'not found'}.")
    elif form == "json":
        print(json.dumps({"kind": "List", "apiVersion": "v1", "items": answer["items"]}, indent=4))
    else:
        rows = [("Name", "Location", "Size", "Created")]
        for each in answer["items"]:
            rows.append(
                (
                    each["spec"]["snapshotName"],
                    each["spec"]["location"],
                    each["status"]["size"],
                    each["status"]["creationTime"],
                )
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            print(" ".join(map(str.ljust, row, widths)).rstrip())


def rotate_certificates():
    found = [path for folder in (TLS, f"{TLS}/etcd", AGENT) for path in glob.glob(f"{folder}/*.crt")]
    if not found:
        raise Failure("there are no certificates to rotate")
    for stem in (path.removesuffix(".crt") for path in found if not path.endswith("-ca.crt")):
        remove(f"{stem}.crt")
        remove(f"{stem}.key")
    log("Successfully backed up certificates, please restart k3s server or agent to rotate certificates")


def main(version, called, *arguments):
    command, *rest = ["kubectl", *arguments] if os.path.basename(called) == "kubectl" else arguments or [""]
    if command in ("--version", "-v"):
        print(f"k3s version {version} (0000000)\ngo version go1.24.11")
    elif command == "kubectl":
        os.execve(tool("kubectl"), ["kubectl", *rest], {"KUBECONFIG": KUBECONFIG, **os.environ})
    elif os.getuid():
        raise Failure(f"{command} must run as root")
    elif command in ("server", "agent"):
        run_node(command, rest, version)
    elif command == "etcd-snapshot":
        etcd_snapshot(rest)
    elif [command, *rest] == ["certificate", "rotate"]:
        rotate_certificates()
    else:
        raise Failure(f"the stand-in cannot: k3s {' '.join(arguments)}")


try:
    main(*sys.argv[1:])
except Failure as failure:
    log(failure, "fatal")
    sys.exit(1)
