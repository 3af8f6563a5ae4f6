"""An image archive made from this computer's busybox."""

import hashlib
import io
import json
import re
import subprocess
import tarfile

BUSYBOX = "/bin/busybox"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def output(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout


def add(archive, name, content=b"", **attributes):
    entry = tarfile.TarInfo(name)
    for key, value in {"size": len(content), "mode": 0o755, **attributes}.items():
        setattr(entry, key, value)
    archive.addfile(entry, io.BytesIO(content))


def layer():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        add(archive, "tmp", type=tarfile.DIRTYPE, mode=0o1777)
        # busybox-static names no libraries.
        for path in [BUSYBOX, *re.findall(r"(/\S+) \(0x", output("ldd", BUSYBOX))]:
            with open(path, "rb") as file:
                add(archive, path[1:], file.read())
        for applet in set(output(BUSYBOX, "--list").split()) - {"busybox"}:
            add(archive, f"bin/{applet}", type=tarfile.SYMTYPE, linkname="busybox")
    return packed.getvalue()


def write(name, path):
    files, machine = layer(), output("uname", "-m").strip()
    config = {
        "os": "linux",
        "architecture": ARCHITECTURES.get(machine, machine),
        # As each pod's sandbox, it waits, and ends at once when told to.
        "config": {"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "trap exit TERM; sleep 2147483647 & wait"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(files).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    with tarfile.open(path, "w") as archive:
        add(archive, "layer.tar", files)
        add(archive, "config.json", json.dumps(config).encode())
        add(archive, "manifest.json", json.dumps(manifest).encode())
