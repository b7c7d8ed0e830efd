"""Bundles the YAML files into the one OpenAPI document that is served."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import yaml

Json = dict[str, Any]

_FOLDER = Path(__file__).parent
_FAILURES_WITH_A_TOKEN = {
    "400": "InvalidRequest",
    "401": "Unauthenticated",
    "403": "Forbidden",
    "500": "InternalError",
    "503": "Busy",
}
_FAILURES_WITH_A_BODY = {"400": "InvalidRequest", "413": "TooLarge", "500": "InternalError"}


class Operation(NamedTuple):
    path: str
    method: str
    definition: Json


@cache
def load() -> Json:
    """Return the bundled document. Every caller gets the same object, so none may change it."""
    document: Json = _read(_FOLDER / "openapi.yaml") | {"tags": [], "paths": {}}
    for file in sorted(_FOLDER.glob("areas/*.yaml")):
        area = _read(file)
        document["tags"] += area.get("tags", [])
        _merge(document["paths"], area.get("paths", {}), file)
        for kind, components in area.get("components", {}).items():
            _merge(document["components"].setdefault(kind, {}), components, file)
    for operation in operations(document):
        _add_common_failures(operation.definition, document)
    return document


def operations(document: Json) -> Iterator[Operation]:
    for path, methods in document["paths"].items():
        for method, definition in methods.items():
            yield Operation(path, method, definition)


def resolve(document: Json, node: Json) -> Json:
    """Follow `$ref`s from `node`. Keys that stand beside a `$ref` win over those of its target."""
    while "$ref" in node:
        target = document
        for key in node["$ref"].split("/")[1:]:
            target = target[key]
        node = target | {key: value for key, value in node.items() if key != "$ref"}
    return node


def _read(file: Path) -> Json:
    # The trip through JSON gives each use of a YAML anchor a copy of its own.
    content: Json = orjson.loads(orjson.dumps(yaml.load(file.read_bytes(), yaml.CSafeLoader)))
    return content


def _merge(into: Json, additions: Json, file: Path) -> None:
    if clashes := into.keys() & additions.keys():
        raise ValueError(f"{file.name} defines {sorted(clashes)} a second time")
    into.update(additions)


def _add_common_failures(operation: Json, document: Json) -> None:
    failures: dict[str, str] = {}
    if operation.get("security", document["security"]):
        failures |= _FAILURES_WITH_A_TOKEN
    if "requestBody" in operation:
        failures |= _FAILURES_WITH_A_BODY
    common = {status: {"$ref": f"#/components/responses/{name}"} for status, name in failures.items()}
    operation["responses"] = dict(sorted((common | operation["responses"]).items()))
