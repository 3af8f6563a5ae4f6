"""Prints a line for each way in which a request log departs from one of STACKIT's OpenAPI 3.0 files.

Usage: stackit_openapi.py SPEC BASE_PATH client|tour < LOG

client: every request and reply is checked.
tour: requests that were refused are not.
"""

import json
import sys

from openapi import Api, inline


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
    load(spec_path, base_path).print_faults(json.load(sys.stdin), mode)


main(*sys.argv[1:])
