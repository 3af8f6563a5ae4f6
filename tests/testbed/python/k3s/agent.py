"""`k3s agent`, and what a server shares with it."""

import contextlib
import json
import os
import socket
import time

from k3s import kubelet, skew
from k3s.client import Supervisor
from k3s.common import AGE_REQUEST, AGENT, Failure, keep_trying, log, read, remove, save

KNOWN_SERVERS = f"{AGENT}/etc/k3s-agent-load-balancer.json"


def announce_ready(role):
    log(f"k3s {role} is up and running")
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(b"READY=1\n", address.replace("@", "\0", 1))


def age_if_asked(reissue):
    if days := read(AGE_REQUEST):
        reissue(int(days))
        remove(AGE_REQUEST)


class Servers:
    """Asks the server that answered last, and after a failure the next one."""

    def __init__(self, config):
        self.config = config
        known = json.loads(read(KNOWN_SERVERS, "{}"))
        # What an agent has learnt counts only while its `server` setting stays the same.
        learnt = known["ServerAddresses"] if known.get("ServerURL") == config["server"] else []
        self.urls = [*learnt, config["server"]]
        self.current, self.turn = None, 0

    def ask(self, what, **arguments):
        try:
            self.current = self.current or Supervisor(
                self.urls[self.turn % len(self.urls)], self.config["token"], "node"
            )
            return self.current.ask(what, **arguments)
        except Failure:
            self.current, self.turn = None, self.turn + 1
            raise

    def learn(self):
        self.urls[:-1] = self.ask("servers")
        save(KNOWN_SERVERS, json.dumps({"ServerURL": self.config["server"], "ServerAddresses": self.urls[:-1]}))


def run(config):
    for key in ("server", "token"):
        if not config[key]:
            raise Failure(f"--{key} is required")
    servers = Servers(config)
    waiting = "to retrieve agent configuration; server is not ready"
    skew.check(config, keep_trying(waiting, lambda: servers.ask("versions")))
    keep_trying(waiting, servers.learn)
    keep_trying(waiting, lambda: kubelet.fetch_certificates(config, servers))
    kubelet.Kubelet(config, servers.urls).start()
    announce_ready("agent")
    while True:
        time.sleep(2)
        with contextlib.suppress(Failure):
            age_if_asked(lambda days: kubelet.fetch_certificates(config, servers, days))
            servers.learn()
