"""Prints a line for each way in which a request log departs from one of STACKIT's OpenAPI 3.0 files.

Usage: stackit_openapi.py SPEC BASE_PATH client|tour < LOG

client: every request and reply is checked.
tour: requests that were refused are not.
"""

import json
import sys

from openapi import Api

ANY_ERROR = {"content": {"application/json": {"schema": {"type": "object"}}}}


def inline(node, spec):
    """Follows references, and spells `nullable` as JSON Schema does."""
    if isinstance(node, list):
        return [inline(item, spec) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = spec
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        return inline(target, spec)
    node = {key: inline(value, spec) for key, value in node.items() if key not in ("example", "examples")}
    if node.get("nullable") is True and "type" in node:
        node["type"] = [node["type"], "null"]
    elif node.get("nullable") is True:
        return {"anyOf": [node, {"type": "null"}]}
    return node


def load(spec_path, base_path):
    with open(spec_path, encoding="utf-8") as file:
        spec = json.load(file)
    paths = inline(spec["paths"], spec)
    for item in paths.values():
        shared = item.pop("parameters", [])
        for operation in item.values():
            if isinstance(operation, dict):
                operation["parameters"] = shared + operation.get("parameters", [])
    return Api({"paths": paths}, base_path)


def main(spec_path, base_path, mode):
    api = load(spec_path, base_path)
    for exchange in json.load(sys.stdin):
        name = f"{exchange['method']} {exchange['path']}"
        if mode == "client" or exchange["status"] < 400:
            for fault in api.request_faults(exchange):
                print(f"request {name}: {fault}")
        for fault in api.reply_faults(exchange, ANY_ERROR):
            print(f"reply {name}: {fault}")


if __name__ == "__main__":
    main(*sys.argv[1:])
