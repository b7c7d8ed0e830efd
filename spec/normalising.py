"""Gives equal requests one spelling: defaults are filled in and UUIDs are lowercased.

This runs before validation, so that `uniqueItems` sees through spellings. It leaves a value of the wrong type
alone. Two rules are invisible to JSON Schema, which takes `1.0` for an integer and would measure an object after
its defaults are in. A value that breaks either is swapped for `REFUSED`, which validation then reports in place.
"""

from collections.abc import Callable
from typing import Any

import orjson

from spec.document import Json, load, resolve

Normaliser = Callable[[Any], Any]

REFUSED = "refused"


def normaliser(node: Json) -> Normaliser | None:
    """Compile a schema into a function that edits a value in place, or None if there is nothing to edit."""
    schema = resolve(load(), node)
    if branches := schema.get("oneOf") or schema.get("anyOf"):
        return _for_union(branches)
    if "properties" in schema:
        return _for_object(schema)
    if "items" in schema:
        return _for_array(schema)
    if schema.get("format") == "uuid":
        return lambda value: value.lower() if type(value) is str else value
    if schema.get("type") in ("integer", ["integer", "null"]):
        return lambda value: REFUSED if type(value) is float else value
    return None


def _for_object(schema: Json) -> Normaliser | None:
    edits, defaults = [], []
    for name, node in schema["properties"].items():
        if edit := normaliser(node):
            edits.append((name, edit))
        if "default" in node:
            default = orjson.loads(orjson.dumps(node["default"]))
            defaults.append((name, edit(default) if edit else default))
    max_bytes = schema.get("x-max-json-bytes")

    def normalise(value: Any) -> Any:
        if type(value) is not dict:
            return value
        if max_bytes and len(orjson.dumps(value)) > max_bytes:
            return REFUSED
        for name, edit in edits:
            if name in value:
                value[name] = edit(value[name])
        for name, default in defaults:
            if name not in value:
                value[name] = default
        return value

    return normalise if edits or defaults or max_bytes else None


def _for_array(schema: Json) -> Normaliser | None:
    edit = normaliser(schema["items"])
    if edit is None:
        return None
    # An array that is too long is refused anyway, so it is not worth the walk.
    most = schema.get("maxItems", float("inf"))
    return lambda value: list(map(edit, value)) if type(value) is list and len(value) <= most else value


def _for_union(branches: list[Json]) -> Normaliser | None:
    choices = [(_recogniser(branch), edit) for branch in branches if (edit := normaliser(branch))]

    def normalise(value: Any) -> Any:
        for recognises, edit in choices:
            if recognises(value):
                return edit(value)
        return value

    return normalise if choices else None


def _recogniser(branch: Json) -> Callable[[Any], bool]:
    """Objects in a union are told apart by their first property: by its `const`, or else by its presence."""
    properties = resolve(load(), branch).get("properties")
    if not properties:
        return lambda value: True
    name, first = next(iter(properties.items()))
    if "const" in first:
        tag = first["const"]
        return lambda value: type(value) is dict and value.get(name) == tag
    return lambda value: type(value) is dict and name in value
