"""Prints a line for each way in which a request log departs from Hetzner's OpenAPI file.

Usage: hetzner_openapi.py SPEC client|tour < LOG

client: every request and reply is checked.
tour: requests that were refused are not, and each of CHANGES must be needed by some reply.
"""

import json
import re
import sys

from openapi import Api, json_schema, object_schemas

DEPRECATION = {
    "type": ["object", "null"],
    "properties": {"announced": {"type": "string"}, "unavailable_after": {"type": "string"}},
    "required": ["announced", "unavailable_after"],
}
ASSIGNEE = {
    "type": ["object", "null"],
    "properties": {"id": {"type": "integer"}, "type": {"enum": ["server"]}},
    "required": ["id", "type"],
}


def replies_with(spec, field):
    operations = [operation for item in spec["paths"].values() for operation in item.values()]
    schemas = object_schemas([operation["responses"] for operation in operations])
    return [schema for schema in schemas if field in schema["properties"]]


def free_primary_ips_are_unassigned(spec):
    for schema in replies_with(spec, "assignee_type"):
        schema["properties"]["assignee_type"]["enum"].append("unassigned")


def deleting_a_balancer_gives_an_action(spec):
    responses = spec["paths"]["/load_balancers/{id}"]["delete"]["responses"]
    responses["201"] = spec["paths"]["/servers/{id}/actions/poweron"]["post"]["responses"]["201"]


def volumes_have_an_assignee(spec):
    for schema in replies_with(spec, "linux_device"):
        schema["properties"]["assignee"] = ASSIGNEE


def the_field_deprecated_is_gone(spec):
    for schema in replies_with(spec, "deprecated"):
        del schema["properties"]["deprecated"]
        schema["required"] = [name for name in schema["required"] if name != "deprecated"]


def images_have_a_deprecation(spec):
    for schema in replies_with(spec, "os_flavor"):
        schema["properties"]["deprecation"] = DEPRECATION


# What Hetzner has changed since the file of 2026-07-08.
CHANGES = [
    free_primary_ips_are_unassigned,
    deleting_a_balancer_gives_an_action,
    volumes_have_an_assignee,
    the_field_deprecated_is_gone,
    images_have_a_deprecation,
]


def faults(spec_text, changes, log, checks_refused):
    spec = json.loads(spec_text)
    for change in changes:
        change(spec)
    api = Api(spec, "/v1")
    error_response = spec["paths"]["/servers"]["get"]["responses"]["4xx"]
    assert "error" in json_schema(error_response)["required"]
    # Error codes are listed only in the tables of the descriptions.
    errors = set(re.findall(r"\| `(\d{3})` \| `(\w+)` \|", spec_text))
    for exchange in log:
        name, refused = f"{exchange['method']} {exchange['path']}", exchange["status"] >= 400
        if checks_refused or not refused:
            yield from (f"request {name}: {fault}" for fault in api.request_faults(exchange))
        reply_faults = list(api.reply_faults(exchange, error_response))
        if refused and not reply_faults:
            error = (str(exchange["status"]), exchange["reply"]["error"]["code"])
            reply_faults += [] if error in errors else [f"undocumented error {' '.join(error)}"]
        yield from (f"reply {name}: {fault}" for fault in reply_faults)


def main(spec_path, mode):
    with open(spec_path, encoding="utf-8") as file:
        spec_text = file.read()
    log = json.load(sys.stdin)
    for fault in faults(spec_text, CHANGES, log, checks_refused=mode == "client"):
        print(fault)
    if mode == "tour":
        shortest_first = sorted(log, key=lambda exchange: len(str(exchange)))
        for change in CHANGES:
            others = [other for other in CHANGES if other is not change]
            if not any(faults(spec_text, others, shortest_first, checks_refused=False)):
                print(f"no reply needs {change.__name__}")


main(*sys.argv[1:])
