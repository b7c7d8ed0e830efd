"""Checks values against the document's schemas."""

import re
from functools import cache
from typing import Any

import orjson
from jsonschema_rs import Draft202012Validator, ValidationError

from spec.document import Json, load
from spec.keywords import KEYWORDS
from spec.normalising import normaliser
from spec.violations import explain

_REFERENCE = re.compile(r'"#/components/schemas/(\w+)')


class Schema:
    """One schema, compiled once. Its `$ref`s point into the document."""

    def __init__(self, node: Json) -> None:
        self._root = node | {"components": {"schemas": _named_in(node)}}
        self._validator = Draft202012Validator(self._root, validate_formats=True, keywords=KEYWORDS)
        self._normalise = normaliser(node)

    def parse(self, value: Any) -> Any:
        """Return `value` in its normal form, or raise a `Violation`. Defaults in the result are shared."""
        if self._normalise:
            value = self._normalise(value)
        try:
            self._validator.validate(value)
        except ValidationError as error:
            raise explain(error, self._root) from None
        return value


def check(schema_name: str, value: Any) -> Any:
    """Parse a value that did not arrive over HTTP, such as a command-line argument."""
    return _named(schema_name).parse(value)


def _named_in(node: Json) -> Json:
    """The schemas that `node` refers to, at any remove. Each validator keeps a copy of all that it is given."""
    found: Json = {}
    unread = [node]
    while unread:
        for name in set(_REFERENCE.findall(orjson.dumps(unread.pop()).decode())) - found.keys():
            found[name] = _components()[name]
            unread.append(found[name])
    return found


@cache
def _components() -> Json:
    """The document's schemas, with the two most used ones reworded to be quicker."""
    schemas = load()["components"]["schemas"]
    # jsonschema-rs checks a whole bound twenty times as fast as a fractional one.
    number = {"type": "number", "if": {"minimum": -(2**31), "maximum": 2**31}, "else": schemas["Float32"]}
    # It calls back into Python to count bytes, and no character has more than four.
    name = dict(schemas["Id"])
    most = name.pop("x-max-bytes")
    name |= {"if": {"maxLength": most // 4}, "else": {"x-max-bytes": most}}
    return {**schemas, "Float32": number, "Id": name}


@cache
def _named(schema_name: str) -> Schema:
    return Schema({"$ref": f"#/components/schemas/{schema_name}"})
