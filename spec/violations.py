"""Words a validation failure for the caller: the field and the rule, never the value."""

from typing import Any

import orjson
from jsonschema_rs import ValidationError

from spec.document import Json, load, resolve

_RULES = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be above {}",
    "exclusiveMaximum": "must be below {}",
    "minLength": "must be at least {} characters long",
    "maxLength": "must be at most {} characters long",
    "minItems": "must hold at least {} items",
    "maxItems": "must hold at most {} items",
    "maxProperties": "must hold at most {} keys",
    "uniqueItems": "must not hold the same item twice",
    "const": "must be {}",
    "enum": "must be one of {}",
    "type": "must be of type {}",
    "pattern": "must match {}",
}
_LONGEST_ECHO = 40


class Violation(ValueError):
    def __init__(self, path: list[str | int], rule: str, code: str = "invalid_request") -> None:
        field = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:_LONGEST_ECHO]}" for key in path)
        super().__init__(f"{field.removeprefix('.') or 'the value'} {rule}")
        self.path = path
        self.rule = rule
        self.code = code


def explain(error: ValidationError, root: Json) -> Violation:
    kind: Any = error.kind
    path = error.instance_path
    if kind.name in ("oneOf", "anyOf") and any(kind.context):
        return _explain_union(error, kind.context, root)
    if kind.name == "required":
        return Violation([*path, kind.property], "is required")
    if kind.name == "additionalProperties":
        return Violation([*path, kind.unexpected[0]], "is not a known field")

    schema, keyword = _origin(error, root)
    if keyword.startswith("x-"):
        rule = error.message
    else:
        rule = _RULES.get(keyword, "is not valid").format(orjson.dumps(schema.get(keyword)).decode())
        rule = schema.get("x-rule", rule)
    special = schema.get("x-out-of-range")
    if special and type(error.instance) is int and 0 <= error.instance <= special["up_to"]:
        return Violation(path, rule, special["code"])
    return Violation(path, rule)


def _origin(error: ValidationError, root: Json) -> tuple[Json, str]:
    *location, keyword = error.schema_path
    schema: Any = root
    for key in location:
        schema = schema[int(key) if isinstance(schema, list) else key]
    return schema, str(keyword)


def _explain_union(error: ValidationError, branches: list[list[ValidationError]], root: Json) -> Violation:
    """Report the failure of the branch that the caller most likely meant."""
    depth = len(error.instance_path)

    def wrong_tag(failure: ValidationError) -> bool:
        return failure.kind.name == "const" and len(failure.instance_path) == depth + 1

    def wrong_type(failure: ValidationError) -> bool:
        return failure.kind.name == "type" and len(failure.instance_path) == depth

    tags = [next(filter(wrong_tag, failures), None) for failures in branches]
    if all(tags) and tags[0]:
        allowed = [resolve(load(), _origin(tag, root)[0])["const"] for tag in tags if tag]
        return Violation(tags[0].instance_path, _RULES["enum"].format(orjson.dumps(allowed).decode()))
    likeliest = min(branches, key=lambda found: (any(map(wrong_type, found)), any(map(wrong_tag, found)), len(found)))
    return explain(likeliest[0], root)
