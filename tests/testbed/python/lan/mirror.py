"""The k3s channel server and release downloads."""

import hashlib
import json
import os
import re
import socketserver
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

VERSIONS = [
    "v1.32.10+k3s1",
    "v1.32.11+k3s1",
    "v1.33.6+k3s1",
    "v1.33.7+k3s1",
    "v1.33.7+k3s3",
    "v1.34.2+k3s1",
    "v1.34.3+k3s1",
    "v1.35.0+k3s1",
    "v1.35.1-rc1+k3s1",
]
CHANNELS = {
    "stable": "v1.34.3+k3s1",
    "latest": "v1.35.0+k3s1",
    "testing": "v1.35.1-rc1+k3s1",
    "v1.32": "v1.32.11+k3s1",
    "v1.33": "v1.33.7+k3s3",
    "v1.34": "v1.34.3+k3s1",
    "v1.35": "v1.35.0+k3s1",
    "v1.35-testing": "v1.35.1-rc1+k3s1",
    "v1.36": None,
}
BINARIES = {"amd64": ("k3s", "x86_64"), "arm64": ("k3s-arm64", "aarch64")}
SCRIPT = """#!/bin/sh
[ "$(uname -m)" = {machine} ] || {{ echo "$0: cannot execute binary file: Exec format error" >&2; exit 126; }}
exec /usr/lib/testbed/python/run k3s.main {version} "$0" "$@"
"""


def release(version):
    files = {}
    for architecture, (name, machine) in BINARIES.items():
        files[name] = SCRIPT.format(version=version, machine=machine).encode()
        # The images come first and their names begin with "k3s" too, as in a real list.
        images = {f"k3s-airgap-images-{architecture}.tar{end}": (version + end).encode() for end in ("", ".gz", ".zst")}
        listed = {**images, name: files[name]}
        lines = [f"{hashlib.sha256(content).hexdigest()}  {file}\n" for file, content in listed.items()]
        files[f"sha256sum-{architecture}.txt"] = "".join(lines).encode()
    return files


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        base = f"http://{self.headers['Host']}"
        path = unquote(self.path)
        if path == "/v1-release/channels":
            return self.channels(base)
        if version := CHANNELS.get(path.removeprefix("/v1-release/channels/")):
            return self.answer(302, b"", Location=f"{base}/releases/tag/{version}")
        found = re.fullmatch(r"/(releases/download|assets)/([^/]+)/([^/]+)", path)
        if not found or found[2] not in VERSIONS or found[3] not in release(found[2]):
            return self.answer(404, b"Not Found")
        if found[1] != "assets":
            # GitHub redirects every download too.
            return self.answer(302, b"", Location=base + self.path.replace("releases/download", "assets"))
        content = release(found[2])[found[3]]
        if found[3].startswith("k3s") and os.path.exists(f"{self.server.folder}/corrupt"):
            content += b"# damaged on the way\n"
        self.answer(200, content)

    do_HEAD = do_GET

    def channels(self, base):
        data = [
            {"id": name, "type": "channel", "links": {"self": f"{base}/v1-release/channels/{name}"}, "name": name}
            | ({"latest": version} if version else {})
            for name, version in CHANNELS.items()
        ]
        body = {"type": "collection", "resourceType": "channels", "data": data}
        self.answer(200, json.dumps(body).encode(), **{"Content-Type": "application/json"})

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


def server(folder):
    socketserver.ThreadingTCPServer.request_queue_size = 64
    mirror = socketserver.ThreadingTCPServer(("", 80), Handler)
    mirror.folder = folder
    return mirror
