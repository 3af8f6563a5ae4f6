"""Runs one service: start, readiness, restarts, stop and its journal."""

import contextlib
import os
import signal
import socket
import subprocess
import threading
import time

from system import unit_file
from system.layout import JOURNAL, PATH


class Service:
    def __init__(self, name):
        self.name = name
        self.file = unit_file.UnitFile(name)
        self.state, self.detail, self.result = "inactive", "dead", "success"
        self.process = self.thread = None
        self.restarts = self.exit_status = self.active_since = 0
        self.invocation = ""
        self.stopping = threading.Event()
        self.changed = threading.Condition()
        self.jobs = threading.RLock()

    def log(self, line, source="systemd[1]"):
        with open(f"{JOURNAL}/{self.name}", "a") as journal:
            journal.write(f"{time.time():.6f} {source}: {line}\n")

    def enter(self, state, detail):
        with self.changed:
            self.state, self.detail = state, detail
            self.changed.notify_all()

    def start(self):
        with self.jobs:
            if self.detail == "auto-restart":
                self.stop()
            if self.state in ("inactive", "failed"):
                self.stopping.clear()
                self.restarts = 0
                self.enter("activating", "start")
                self.thread = threading.Thread(target=self.supervise, daemon=True)
                self.thread.start()

    def wait_for_start(self):
        with self.changed:
            self.changed.wait_for(lambda: self.detail != "start")
            return self.result == "success" and not self.stopping.is_set()

    def stop(self):
        with self.jobs:
            self.stopping.set()
            if self.thread:
                self.thread.join()
            if self.state != "failed":
                self.enter("inactive", "dead")

    def supervise(self):
        while True:
            self.result, self.invocation = "success", os.urandom(16).hex()
            self.log(f"Starting {self.name} - {self.file.get('Description')}...")
            try:
                self.result = self.run_once()
            except (OSError, ValueError) as error:
                self.log(f"{self.name}: Failed to run: {error}")
                self.result, self.exit_status = "exit-code", 203
            failed = self.result != "success"
            if self.stopping.is_set():
                break
            if failed:
                self.log(f"{self.name}: Main process exited, code=exited, status={self.exit_status}")
                self.log(f"{self.name}: Failed with result '{self.result}'.")
            if self.file.get("Restart") not in (("always", "on-failure") if failed else ("always",)):
                remains = self.file.get("RemainAfterExit") in ("yes", "true")
                ended = ("active", "exited") if remains else ("inactive", "dead")
                return self.enter(*(("failed", "failed") if failed else ended))
            self.enter("activating", "auto-restart")
            if self.stopping.wait(self.file.seconds("RestartSec", "100ms") or 0):
                break
            self.restarts += 1
            self.enter("activating", "start")
        self.result = "success"
        self.log(f"Stopped {self.name} - {self.file.get('Description')}.")
        self.enter("inactive", "dead")

    def run_once(self):
        environment = {"PATH": PATH, "INVOCATION_ID": self.invocation, **self.file.environment()}
        result = "success"
        for key in ("ExecStartPre", "ExecStart"):
            for line in self.file.get(key):
                if result == "success" and not self.stopping.is_set():
                    result = self.execute(
                        line, environment, self.file.get("Type", "simple") if key == "ExecStart" else "oneshot"
                    )
        for line in self.file.get("ExecStopPost"):
            with contextlib.suppress(OSError):
                subprocess.run(unit_file.arguments(line, environment), env=environment, capture_output=True)
        return result

    def execute(self, line, environment, kind):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
            notices.bind("")
            notices.settimeout(0.1)
            if kind == "notify":
                environment = {**environment, "NOTIFY_SOCKET": "@" + notices.getsockname()[1:].decode()}
            try:
                self.spawn(unit_file.arguments(line, environment), environment)
            except OSError:
                if line.startswith("-"):
                    return "success"
                raise
            result = self.watch(notices, kind)
        return "success" if line.startswith("-") else result

    def spawn(self, command, environment):
        process = self.process = subprocess.Popen(
            command,
            env=environment,
            cwd="/",
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

        def copy_output():
            for line in process.stdout:
                self.log(line.decode(errors="replace").rstrip("\n"), f"{os.path.basename(command[0])}[{process.pid}]")

        self.copier = threading.Thread(target=copy_output, daemon=True)
        self.copier.start()

    def watch(self, notices, kind):
        limit = self.file.seconds("TimeoutStartSec", 0 if kind == "oneshot" else 90)
        began, result = time.monotonic(), None
        ready = kind not in ("notify", "oneshot")
        while self.process.poll() is None and not self.stopping.is_set() and not result:
            if ready and self.state != "active":
                self.active_since = int(time.monotonic() * 1e6)
                self.log(f"Started {self.name} - {self.file.get('Description')}.")
                self.enter("active", "running")
            with contextlib.suppress(TimeoutError):
                ready |= b"READY=1" in notices.recv(4096)
            if not ready and limit and time.monotonic() - began > limit:
                result = "timeout"
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(self.file.seconds("TimeoutStopSec", 90))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.exit_status = self.process.wait()
        self.process = None
        self.copier.join(1)
        return result or (
            "exit-code" if self.exit_status else "protocol" if kind == "notify" and not ready else "success"
        )
