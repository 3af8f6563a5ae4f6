"""Prints each way in which the exchanges on standard input depart from Alibaba Cloud's descriptions.

Usage: alibaba_spec.py SPEC client|tour

The file has the parameters of 31 calls and most of ACK's bodies. What it lacks is checked against the models of
the vendor's SDKs, for field names only. A tour must succeed at every call of the file.
"""

import importlib
import json
import re
import sys

TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,), "object": (dict,)}
FORMS = {"Long": r"-?\d+", "Integer": r"-?\d+", "Float": r"-?\d+(\.\d+)?", "Boolean": "(?i)true|false"}


def shape_faults(value, shape, models, where):
    if isinstance(shape, list):
        if not isinstance(value, list):
            yield f"{where} is not an array"
            return
        for item in value:
            yield from shape_faults(item, shape[0], models, where + "[]")
    elif type(value) not in TYPES.get(shape, (dict,)):
        yield f"{where} is not of type {shape}"
    elif shape in models:
        for name, inner in value.items():
            if name in models[shape]:
                yield from shape_faults(inner, models[shape][name], models, f"{where}.{name}")
            else:
                yield f"{where}: unknown field {name}"


def lost(value, kept, where):
    if isinstance(value, dict):
        for name, inner in value.items():
            if name in kept:
                yield from lost(inner, kept[name], f"{where}.{name}")
            else:
                yield f"{where}: unknown field {name}"
    elif isinstance(value, list):
        for item, kept_item in zip(value, kept):
            yield from lost(item, kept_item, where + "[]")


def sdk_faults(package, model, value, where):
    """An SDK's model drops the fields that it does not know."""
    model = getattr(importlib.import_module(package + ".models"), model, None)
    if model:
        yield from lost(value, model().from_map(value).to_map(), where)
    else:
        yield f"{where}: no such call"


def nested(query):
    """Turns Tag.1.Key into a list of objects, as the SDK's models have it."""
    fields = {}
    for name, value in query:
        head, *rest = name.split(".")
        if rest:
            fields.setdefault(head, []).append({rest[1]: value} if rest[1:] else value)
        else:
            fields[head] = value
    return fields


def parameter_faults(api, query):
    known = {it["name"]: it for it in api["parameters"] if it["position"] == "Query"}
    for name, value in query:
        head, *rest = name.split(".")
        parameter = known.get(head, {})
        kind, fields = parameter.get("type"), [it["name"] for it in parameter.get("sub_parameters", [])]
        tail = rf"[1-9]\d*\.({'|'.join(fields)})" if fields else r"[1-9]\d*"
        if not kind or not re.fullmatch(tail if kind == "RepeatList" else "", ".".join(rest)):
            yield f"unknown parameter {name}"
        elif not re.fullmatch(FORMS.get(kind, "(?s).*"), value):
            yield f"{name} is not of type {kind}"
    for name, parameter in known.items():
        if parameter["required"] and name not in dict(query):
            yield f"missing parameter {name}"


def request_faults(product, package, entry):
    action, query, body = entry["action"], entry["query"], entry["body"]
    api = product["apis"].get(action)
    if not api:
        if query or body:
            yield from sdk_faults(package, action + "Request", nested(query) | (body or {}), "request")
        return
    path = re.sub(r"\[\w+\]", "[^/]+", api["pathPattern"] or "/")
    if entry["method"] not in api["method"].split("|") or not re.fullmatch(path, entry["path"]):
        yield "wrong method or path"
    yield from parameter_faults(api, query)
    takes_body = any(it["position"] == "Body" for it in api["parameters"])
    if takes_body != (body is not None):
        yield "a body is missing" if takes_body else "it takes no body"
    elif takes_body:
        yield from shape_faults(body, product["shapes"][action]["request"], product["models"], "body")


def reply_faults(product, package, entry):
    reply, shapes = entry["reply"], product.get("shapes", {}).get(entry["action"])
    if entry["status"] >= 400:
        if not any(keys <= set(reply) for keys in ({"Code", "Message", "RequestId"}, {"code", "message", "requestId"})):
            yield "an error lacks its code, message or request id"
    elif shapes:
        yield from shape_faults(reply, shapes["response"], product["models"], "reply")
    else:
        yield from sdk_faults(package, entry["action"] + "ResponseBody", reply, "reply")


def main(path, mode):
    with open(path, encoding="utf-8") as file:
        products = json.load(file)["products"]
    if mode == "tour":
        # The Python SDK knows this field, which the file lacks, and always sends it as an empty list.
        products["cs"]["models"]["NodepoolScalingGroup"]["instance_patterns"] = ["InstancePatterns"]
    products["ros"] = {"version": "2019-09-10", "apis": {}}
    names = {product["version"]: name for name, product in products.items()}
    log = json.load(sys.stdin)
    for entry in log:
        name = names.get(entry["version"])
        if not name:
            print(f"{entry['action']}: unknown version {entry['version']}")
            continue
        package = f"alibabacloud_{name}{entry['version'].replace('-', '')}"
        for check in (request_faults, reply_faults):
            for fault in check(products[name], package, entry):
                print(f"{entry['action']}: {fault}")
    if mode == "tour":
        answered = {entry["action"] for entry in log if entry["status"] < 300}
        for product in products.values():
            for action in sorted(product["apis"].keys() - answered):
                print(f"the tour lacks {action}")


main(*sys.argv[1:])
