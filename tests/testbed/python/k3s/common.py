"""Paths, the log and child programs."""

import contextlib
import json
import os
import subprocess
import sys
import time

from system import documents
from system.layout import TESTBED

DATA = "/var/lib/rancher/k3s"
SERVER = f"{DATA}/server"
AGENT = f"{DATA}/agent"
TLS = f"{SERVER}/tls"
KUBECONFIG = "/etc/rancher/k3s/k3s.yaml"
# What belongs to the stand-in and not to k3s.
STATE = "/run/testbed"
AGE_REQUEST = f"{STATE}/age"


class Failure(Exception):
    """Ends k3s, unless the caller tries again."""


def now():
    return timestamp(time.time())


def timestamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def log(message, level="info"):
    sys.stderr.write(f'time="{now()}" level={level} msg={json.dumps(str(message))}\n')


def read(path, default=None):
    try:
        with open(path) as file:
            return file.read()
    except FileNotFoundError:
        return default


def save(path, content, mode=0o600):
    os.makedirs(os.path.dirname(path), 0o755, exist_ok=True)
    with open(os.open(f"{path}.new", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(content)
    os.chmod(f"{path}.new", mode)
    os.replace(f"{path}.new", path)


def remove(path):
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def parse_documents(text):
    yaml = documents.library()
    try:
        return [document for document in yaml.safe_load_all(text) if document]
    except yaml.YAMLError as error:
        # The error's full text quotes the document, which may hold a token.
        raise ValueError(f"not YAML: {getattr(error, 'problem', 'unreadable')}") from None


def tool(*names):
    for name in names:
        if os.path.exists(path := f"{TESTBED}/bin/{name}"):
            return path
    raise Failure(f"the testbed needs {' or '.join(names)} beside kube-apiserver; see docs/testbed/machines.md")


def output(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, **options)
    if ended.returncode:
        raise Failure(f"{os.path.basename(command[0])}: {ended.stderr.strip()}")
    return ended.stdout


def keep_trying(what, attempt, check=lambda: None):
    """Tries for ever, as k3s does. `check` raises once there is no point."""
    logged = set()
    while True:
        check()
        try:
            return attempt()
        except Failure as failure:
            if str(failure) not in logged:
                logged.add(str(failure))
                log(f"Waiting {what}: {failure}")
        time.sleep(0.5)


class Program:
    """A child that dies with k3s. Start it from the main thread: it dies with its thread, too."""

    def __init__(self, name, flags):
        self.name, self.log = name, f"{STATE}/{name}.log"
        command = ["setpriv", "--pdeathsig", "KILL", tool(name), *(f"--{key}={value}" for key, value in flags.items())]
        environment = {"PATH": os.environ["PATH"], "GOGC": "400", "GOMAXPROCS": "1", "ETCD_UNSUPPORTED_ARCH": "arm64"}
        with open(self.log, "w") as file:
            self.process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )

    def is_running(self):
        return self.process.poll() is None

    def check(self):
        if not self.is_running():
            raise Failure(f"{self.name} exited: {' '.join(read(self.log).splitlines()[-3:])}")

    def stop(self, patience=0):
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        self.process.wait()
