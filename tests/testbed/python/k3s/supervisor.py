"""A server's answers to joining nodes and to `k3s etcd-snapshot`."""

import base64
import json
import os
import socketserver
import ssl
import threading
from http.server import BaseHTTPRequestHandler

from k3s import bootstrap, datastore, pki, skew, snapshots
from k3s.client import SUPERVISOR_PORT, digest
from k3s.common import TLS, Failure, read
from k3s.controllers import SECRETS, password_secret
from k3s.kubelet import NODES

ANYONE, NODE, SERVER = None, ("node", "server"), ("server",)
ACCESS = {
    "cacerts": ANYONE,
    "servers": NODE,
    "versions": NODE,
    "node": NODE,
    "settings": SERVER,
    "admit": SERVER,
    "snapshot": SERVER,
}


class Routes:
    def __init__(self, config, api, has_etcd):
        self.config, self.api, self.has_etcd = config, api, has_etcd

    def need_etcd(self):
        if not self.has_etcd:
            raise Failure("etcd datastore disabled")

    def cacerts(self):
        return {"pem": read(f"{TLS}/server-ca.crt")}

    def servers(self):
        return [
            f"https://{datastore.address_of(member)}:6443"
            for member in datastore.members()
            if not member.get("isLearner")
        ]

    def versions(self):
        own = {"name": self.config.name, "role": "server", "version": self.config.version}
        return [own, *filter(None, map(skew.running, self.api.items(NODES)))]

    def settings(self):
        self.need_etcd()
        return {"critical": self.config.critical(), "files": bootstrap.collect()}

    def admit(self, name, address):
        return {"cluster": datastore.admit(name, address)}

    def node(self, name, address, password, days):
        hashed = base64.b64encode(digest(password).encode()).decode()
        secret = {"metadata": {"name": password_secret(name)}, "type": "k3s.cattle.io/node-password", "immutable": True}
        self.api.create(SECRETS, {**secret, "data": {"hash": hashed}})
        if self.api.call("GET", f"{SECRETS}/{password_secret(name)}")["data"]["hash"] != hashed:
            raise Failure(
                "Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' "
                "may not match server node-passwd entry"
            )
        return {
            "authorities": {authority: read(f"{TLS}/{authority}.crt") for authority in ("server-ca", "client-ca")},
            "leaves": {leaf: pki.issue(*details, days) for leaf, details in pki.agent_leaves(name, address).items()},
        }

    def snapshot(self, save=None, delete=()):
        self.need_etcd()
        saved = save and snapshots.take(self.config, save)
        deleted = [
            each["spec"]["snapshotName"]
            for each in snapshots.describe(self.config.name)
            if each["spec"]["snapshotName"] in delete
        ]
        for name in deleted:
            os.remove(f"{snapshots.FOLDER}/{name}")
        items = snapshots.describe(self.config.name)
        snapshots.publish(self.api, self.config.name, items)
        return {"saved": saved, "deleted": deleted, "items": items}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        route = self.path[1:]
        arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        accepted = [f"{user} {digest(self.server.passwords[user])}" for user in ACCESS[route] or ()]
        try:
            if accepted and self.headers["Authorization"] not in accepted:
                raise Failure("401 Unauthorized: not authorized")
            status, answer = 200, getattr(self.server.routes, route)(**arguments)
        except Failure as failure:
            status, answer = 400, {"message": str(failure)}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 64


def serve(routes):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{pki.SERVING}.crt", f"{pki.SERVING}.key")
    listener = Listener(("", SUPERVISOR_PORT), Handler)
    listener.socket = context.wrap_socket(listener.socket, server_side=True, do_handshake_on_connect=False)
    listener.routes, listener.passwords = routes, bootstrap.passwords()
    threading.Thread(target=listener.serve_forever, daemon=True).start()
