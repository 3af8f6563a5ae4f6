"""Prints a line for each way in which a request log departs from the grid proxy's Swagger 2 file.

Usage: gridproxy_swagger.py SPEC BASE_PATH client|tour < LOG
"""

import json
import sys

from openapi import ANY_ERROR, Api, inline

# The file calls these texts, but the proxy's filters (pkg/types) take each more than once.
LISTS = {"status", "state", "features", "farm_ids"}


def parameter(described):
    schema = {key: described[key] for key in ("type", "enum") if key in described}
    return {**described, "schema": {"type": "array", "items": schema} if described["name"] in LISTS else schema}


def response(status, described):
    # The file calls an error a text, but the proxy sends an object.
    return {"content": {"application/json": {"schema": described["schema"]}}} if status == "200" else ANY_ERROR


def as_openapi_3(operation):
    return {
        "parameters": [parameter(each) for each in operation.get("parameters", [])],
        "responses": {status: response(status, each) for status, each in operation["responses"].items()},
    }


def main(spec_path, base_path, mode):
    with open(spec_path, encoding="utf-8") as file:
        spec = json.load(file)
    # The file's generator took Go's constants Kilobyte to Terabyte for the only sizes there are.
    del spec["definitions"]["gridtypes.Unit"]["enum"]
    paths = {path: {"get": as_openapi_3(item["get"])} for path, item in inline(spec["paths"], spec).items()}
    Api({"paths": paths}, base_path).print_faults(json.load(sys.stdin), mode)


main(*sys.argv[1:])
