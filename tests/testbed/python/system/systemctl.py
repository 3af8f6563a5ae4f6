"""systemctl: hands its arguments to the manager."""

import json
import socket
import sys

from system.layout import CONTROL_SOCKET

with socket.socket(socket.AF_UNIX) as manager:
    manager.connect(CONTROL_SOCKET)
    manager.sendall(json.dumps(sys.argv[1:]).encode() + b"\n")
    code, output, complaint = json.load(manager.makefile())
for text, stream in ((output, sys.stdout), (complaint, sys.stderr)):
    if text:
        print(text, file=stream)
sys.exit(code)
