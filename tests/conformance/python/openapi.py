"""Checks logged requests and replies against an OpenAPI 3.1 file whose schemas are written inline."""

import json
import re

from jsonschema import Draft202012Validator

ANY_ERROR = {"content": {"application/json": {"schema": {"type": "object"}}}}


class Api:
    def __init__(self, spec, base_path):
        # Paths with fewer placeholders first, so that /servers/actions is not read as /servers/{id}.
        paths = sorted(spec["paths"].items(), key=lambda item: item[0].count("{"))
        self.paths = [(re.compile(base_path + re.sub(r"{\w+}", "([^/]+)", path)), item) for path, item in paths]

    def print_faults(self, log, mode):
        """In the mode "client", refused requests are checked too."""
        for exchange in log:
            name = f"{exchange['method']} {exchange['path']}"
            if mode == "client" or exchange["status"] < 400:
                for fault in self.request_faults(exchange):
                    print(f"request {name}: {fault}")
            for fault in self.reply_faults(exchange, ANY_ERROR):
                print(f"reply {name}: {fault}")

    def find(self, exchange):
        """The operation, or None, and the values of its path's placeholders."""
        for pattern, item in self.paths:
            if match := pattern.fullmatch(exchange["path"]):
                return item.get(exchange["method"].lower()), match.groups()
        return None, ()

    def request_faults(self, exchange):
        operation, placeholders = self.find(exchange)
        if operation is None:
            yield "no such operation"
            return
        if operation.get("deprecated"):
            yield "the operation is deprecated"
        parameters = operation.get("parameters", [])
        for parameter, text in zip([it for it in parameters if it["in"] == "path"], placeholders):
            yield from parameter_faults(parameter, [text])
        known = {it["name"]: it for it in parameters if it["in"] == "query"}
        given = {}
        for name, text in exchange["query"]:
            given.setdefault(name, []).append(text)
        yield from (f"unknown parameter {name}" for name in given if name not in known)
        for name, parameter in known.items():
            if name in given:
                yield from parameter_faults(parameter, given[name])
            elif parameter.get("required"):
                yield f"missing parameter {name}"
        body = exchange["body"]
        if "requestBody" in operation:
            yield from value_faults(json_schema(operation["requestBody"]), {} if body is None else body)
        elif body not in (None, {}):
            yield "the operation takes no body"

    def reply_faults(self, exchange, error_response):
        """`error_response` describes the errors of requests that match no operation."""
        operation, _ = self.find(exchange)
        responses = operation["responses"] if operation else {"4xx": error_response}
        status = str(exchange["status"])
        response = responses.get(status) or responses.get(status[0] + "xx")
        if response is None:
            yield f"undocumented status {status}"
        elif "content" in response:
            yield from value_faults(json_schema(response), exchange["reply"])
        elif exchange["reply"] is not None:
            yield "the reply must be empty"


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


def json_schema(message):
    return message["content"]["application/json"]["schema"]


def parameter_faults(parameter, texts):
    schema, name = parameter["schema"], parameter["name"]
    if schema.get("type") == "array":
        schema = schema["items"]
    elif len(texts) > 1:
        yield f"parameter {name} is repeated"
    for text in texts:
        is_literal = schema.get("type") != "string" and re.fullmatch(r"0|[1-9]\d*|true|false", text)
        yield from value_faults(schema, json.loads(text) if is_literal else text, name)


def value_faults(schema, value, where="$"):
    for error in Draft202012Validator(schema).iter_errors(value):
        yield f"{where}{error.json_path[1:]}: {error.message[:200]}"
    yield from unknown_fields([schema], value, where)


def alternatives(schemas):
    for schema in schemas:
        yield schema
        for keyword in ("allOf", "oneOf", "anyOf"):
            yield from alternatives(schema.get(keyword, []))


def unknown_fields(schemas, value, where):
    """Schemas allow any extra field, so by themselves they would pass a misspelt one."""
    schemas = list(alternatives(schemas))
    if isinstance(value, list):
        items = [schema["items"] for schema in schemas if "items" in schema]
        for index, item in enumerate(value):
            yield from unknown_fields(items, item, f"{where}[{index}]")
    elif isinstance(value, dict) and (tables := [it["properties"] for it in schemas if "properties" in it]):
        for key, item in value.items():
            if described := [table[key] for table in tables if key in table]:
                yield from unknown_fields(described, item, f"{where}.{key}")
            else:
                yield f"{where}: unknown field {key}"


def object_schemas(node):
    """Every schema with properties, anywhere under `node`."""
    if isinstance(node, dict):
        if isinstance(node.get("properties"), dict):
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from object_schemas(child)
