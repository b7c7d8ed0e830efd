"""The view of the document that Connexion loads.

Connexion reads only OpenAPI 3.0, and its Draft 4 validator would silently ignore much of a 3.1 schema. So it gets
the routes and their security, and each operation points back to its real definition.
"""

from functools import cache
from typing import Any

import spec
from domain.values import Json


def routing_view() -> Json:
    document = spec.load()
    paths: Json = {path: {} for path in document["paths"]}
    schemes = {}
    for path, method, definition in spec.operations(document):
        security = []
        if accepted := definition.get("security", document["security"]):
            # One scheme for each operation, so that a token is looked up once however many kinds are accepted.
            name = definition["operationId"]
            schemes[name] = {
                "type": "http",
                "scheme": "bearer",
                "x-accepts": [scheme for choice in accepted for scheme in choice],
                "x-master": definition.get("x-master", False),
            }
            security = [{name: definition.get("x-capabilities", [])}]
        paths[path][method] = {
            "operationId": definition["operationId"],
            "security": security,
            "responses": {"default": {"description": ""}},
        }
    info = {key: document["info"][key] for key in ("title", "version")}
    return {"openapi": "3.0.3", "info": info, "paths": paths, "components": {"securitySchemes": schemes}}


def definition_of(operation: Any) -> Json:
    return _definitions()[operation.operation_id]


@cache
def _definitions() -> dict[str, Json]:
    return {each.definition["operationId"]: each.definition for each in spec.operations(spec.load())}
