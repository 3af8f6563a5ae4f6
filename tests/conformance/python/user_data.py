"""Prints a line for each fault in files of user data.

Usage: user_data.py UNPACKED_CLOUD_INIT FILE...
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml


def top_level_keys(library):
    schema = json.loads((library / "cloudinit/config/schemas/schema-cloud-config-v1.json").read_text())
    parts = [schema["$defs"][part["$ref"].rsplit("/", 1)[1]] for part in schema["allOf"]]
    return {key for part in [schema, *parts] for key in part.get("properties", {})}


def faults(root, file):
    library = root / "usr/lib/python3/dist-packages"
    command = [sys.executable, root / "usr/bin/cloud-init", "schema", "--config-file", file]
    environment = {**os.environ, "PYTHONPATH": str(library)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    if result.returncode != 0:
        yield "cloud-init schema: " + " ".join((result.stdout + result.stderr).split())
        return
    # cloud-init passes a misspelt top-level key, and keeps only the last of two equal ones.
    keys = [key.value for key, _ in yaml.compose(file.read_text()).value]
    yield from (f"unknown key {key}" for key in sorted(set(keys) - top_level_keys(library)))
    yield from (f"repeated key {key}" for key in sorted(set(keys)) if keys.count(key) > 1)


def main(root, *files):
    for file in map(Path, files):
        for fault in faults(Path(root), file):
            print(f"{file.name}: {fault}")


main(*sys.argv[1:])
