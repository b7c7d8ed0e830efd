"""Writes the client's types and its table of operations from the OpenAPI document. `--check` only compares."""

import keyword
import subprocess
import sys
from pathlib import Path
from typing import Any

import spec
from spec import operations, resolve

Json = dict[str, Any]

PACKAGE = Path(__file__).parent.parent / "client" / "memhold_client"
_NOTICE = "# Generated from the OpenAPI document by `make client`. Do not edit.\n"
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_TABLE_HEAD = '''"""Every JSON operation, by its ID."""

from typing import NamedTuple


class Paging(NamedTuple):
    items: str
    cursor: str  # A page gives it as `next_<cursor>`.
    cursor_in: str


class Operation(NamedTuple):
    """Each `_in` is "url", "body", or a key of the body."""

    method: str
    path: str
    takes_body: bool = False
    repeatable: bool = True
    version: int = 1
    version_in: str | None = None
    key_in: str | None = None
    paging: Paging | None = None
'''


class Types:
    """Writes a `TypedDict` for each object and an alias for each choice, every one after those that it uses."""

    def __init__(self, document: Json) -> None:
        self._document = document
        self._schemas = document["components"]["schemas"]
        self._names: dict[str, str] = {}
        self._definitions: list[str] = []

    def source(self) -> str:
        for name in sorted(self._schemas):
            self._component(name)
        head = '"""The shape of everything sent and received. At run time these are plain dicts."""\n\n'
        return head + "from typing import Any, Literal, NotRequired, TypedDict\n\n" + "\n".join(self._definitions)

    def _component(self, name: str) -> str:
        if name not in self._names:
            written = self._type(self._schemas[name], name)
            # `str` tells a reader more than an alias of it would.
            if written != name and written.removesuffix(" | None") not in _SCALARS.values():
                self._definitions.append(f"{name} = {written}")
                written = name
            self._names[name] = written
        return self._names[name]

    def _type(self, schema: Json, name: str) -> str:
        """Return the annotation. An object with no name of its own gets `name`."""
        if "$ref" in schema and not schema.keys() & {"properties", "required"}:
            return self._component(schema["$ref"].rpartition("/")[2])
        schema = flattened(self._document, schema)
        if "const" in schema or "enum" in schema:
            return f"Literal{schema.get('enum') or [schema['const']]}"
        if "properties" in schema:
            return self._object(schema, name) + (" | None" if "null" in schema.get("type", "") else "")
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            several = sum(choice.get("type") != "null" for choice in choices) > 1
            names = (f"{name}{number}" if several else f"{name}Value" for number in range(1, len(choices) + 1))
            return " | ".join(dict.fromkeys(map(self._type, choices, names)))
        match schema.get("type"):
            case list(kinds):
                return " | ".join(self._type(schema | {"type": kind}, name) for kind in kinds)
            case "array":
                return f"list[{self._type(schema.get('items', {}), f'{name}Item')}]"
            case "object":
                values = schema.get("additionalProperties")
                return f"dict[str, {self._type(values, f'{name}Value') if isinstance(values, dict) else 'Any'}]"
            case str(kind):
                return _SCALARS[kind]
        return "Any"

    def _object(self, schema: Json, name: str) -> str:
        fields = {}
        for key, value in schema["properties"].items():
            inner = name + key.title().replace("_", "")
            written = self._type(value, f"{inner}Field" if inner in self._schemas else inner)
            fields[key] = written if key in schema.get("required", ()) else f"NotRequired[{written}]"
        if any(keyword.iskeyword(key) or not key.isidentifier() for key in fields):
            pairs = ", ".join(f"{key!r}: {written}" for key, written in fields.items())
            self._definitions.append(f"{name} = TypedDict({name!r}, {{{pairs}}})")
        else:
            lines = "".join(f"    {key}: {written}\n" for key, written in fields.items())
            self._definitions.append(f"class {name}(TypedDict):\n{lines or '    pass'}")
        return name


def flattened(document: Json, schema: Json) -> Json:
    """Merge a schema with its `$ref` and its `allOf`."""
    own = {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}
    bases = [resolve(document, {"$ref": schema["$ref"]})] if "$ref" in schema else []
    merged: Json = {}
    for part in [*(flattened(document, base) for base in bases + schema.get("allOf", [])), own]:
        earlier, merged = merged, merged | part
        merged["required"] = earlier.get("required", []) + part.get("required", [])
        if "items" in part:
            merged["items"] = _narrowed(earlier.get("items"), part["items"])
        if "properties" in part:
            known = earlier.get("properties", {})
            merged["properties"] = known | {k: _narrowed(known.get(k), v) for k, v in part["properties"].items()}
    return merged


def _narrowed(earlier: Json | None, later: Json) -> Json:
    names_a_type = later.keys() & {"$ref", "const", "enum", "anyOf", "oneOf"}
    return later if earlier is None or names_a_type else {"allOf": [earlier, later]}


def table(document: Json) -> str:
    def properties(schema: Json) -> Json:
        schema = flattened(document, schema)
        found: Json = flattened(document, schema.get("items", schema)).get("properties", {})
        return found

    def json_schema(holder: Json) -> Json | None:
        schema: Json | None = resolve(document, holder).get("content", {}).get("application/json", {}).get("schema")
        return schema

    rows = []
    for path, method, operation in sorted(operations(document), key=lambda each: each.definition["operationId"]):
        reply = json_schema(operation["responses"][min(operation["responses"])])
        if reply is None:
            continue
        body = properties(json_schema(operation.get("requestBody", {})) or {})
        parameters = [resolve(document, parameter) for parameter in operation.get("parameters", ())]
        places = {"url": {each["name"]: each["schema"] for each in parameters}, "body": body}
        places |= {key: properties(value) for key, value in body.items()}
        # The outermost place of each field of the request.
        place_of = {field: place for place, fields in reversed(places.items()) for field in fields}

        row = [repr(method.upper()), repr(path)]
        if body:
            row.append("takes_body=True")
        if not operation.get("x-repeatable", True):
            row.append("repeatable=False")
        if place := place_of.get("contract_version"):
            version = resolve(document, places[place]["contract_version"])["const"]
            row += [f"version={version}"] * (version != 1) + [f"version_in={place!r}"]
        if place := place_of.get("idempotency_key"):
            row.append(f"key_in={place!r}")
        page = properties(properties(reply).get("page", {}))
        for cursor in place_of.keys() & {key.removeprefix("next_") for key in page if key.startswith("next_")}:
            [items] = [key for key, value in page.items() if resolve(document, value).get("type") == "array"]
            row.append(f"paging=Paging({items!r}, {cursor!r}, {place_of[cursor]!r})")
        rows.append(f"{operation['operationId']!r}: Operation({', '.join(row)}),\n")
    return f"{_TABLE_HEAD}\nOPERATIONS = {{\n{''.join(rows)}}}\n"


def main() -> None:
    document = spec.load()
    for file, source in {
        PACKAGE / "types.py": Types(document).source(),
        PACKAGE / "operations.py": table(document),
    }.items():
        command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(file)]
        formatted = subprocess.check_output(command, input=_NOTICE + source, text=True)
        if "--check" not in sys.argv:
            file.write_text(formatted)
        elif file.read_text() != formatted:
            sys.exit(f"{file} is behind the OpenAPI document. Run: make client")


if __name__ == "__main__":
    main()
