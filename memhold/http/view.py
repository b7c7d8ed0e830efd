"""The view of the document that Connexion loads.

Connexion reads only OpenAPI 3.0, and its Draft 4 validator would silently ignore much of a 3.1 schema. So it gets
the routes and their security, and each operation points back to its real definition and to its handler.
"""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from inflection import underscore
from starlette.responses import Response

import handlers
import spec
from domain.values import Json
from handlers.call import Call
from memhold import console, pages

Handler = Callable[[Call], Awaitable[Json | Response]]


def routing_view() -> Json:
    document = spec.load()
    paths: Json = {path: {} for path in document["paths"]}
    for path, method, definition in spec.operations(document):
        paths[path][method] = {
            "operationId": definition["operationId"],
            "security": definition.get("security", document["security"]),
            "responses": {"default": {"description": ""}},
        }
    info = {key: document["info"][key] for key in ("title", "version")}
    schemes = document["components"]["securitySchemes"]
    return {"openapi": "3.0.3", "info": info, "paths": paths, "components": {"securitySchemes": schemes}}


@cache
def find_handler(operation_id: str) -> Handler:
    """The one function in `handlers`, `pages` or `console` whose name is the operation's ID in snake case."""
    modules = [importlib.import_module(each.name) for each in pkgutil.iter_modules(handlers.__path__, "handlers.")]
    named = (getattr(module, underscore(operation_id), None) for module in (*modules, pages, console))
    found: set[Handler] = {each for each in named if callable(each)}
    (handler,) = found
    return handler


def definition_of(operation: Any) -> Json:
    return _definitions()[operation.operation_id]


@cache
def _definitions() -> dict[str, Json]:
    return {each.definition["operationId"]: each.definition for each in spec.operations(spec.load())}
