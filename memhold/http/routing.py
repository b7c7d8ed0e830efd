"""Finds a request's operation.

Connexion's own router tries one regular expression after another, redirects a trailing slash, adds HEAD, lists
only one method in `Allow`, and splits a path at an encoded slash. This one does none of that.
"""

import re
from typing import Any

from connexion.middleware.abstract import ROUTING_CONTEXT, AbstractRoutingAPI, SpecMiddleware
from connexion.operations.abstract import AbstractOperation
from connexion.spec import Specification
from starlette.types import ASGIApp, Receive, Scope, Send

from domain.errors import MethodNotAllowed, RouteNotFound
from domain.values import Json


class _Routes(AbstractRoutingAPI[Json]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._fixed: dict[str, dict[str, Json]] = {}
        self._templated: dict[str, dict[re.Pattern[str], dict[str, Json]]] = {}
        """By the part of the path before its first parameter."""
        super().__init__(*args, **kwargs)

    def find(self, path: str) -> tuple[dict[str, Json], dict[str, str]]:
        """Return the path's operations by method, and its parameters, still percent-encoded."""
        if methods := self._fixed.get(path):
            return methods, {}
        for prefix, patterns in self._templated.items():
            if path.startswith(prefix):
                for pattern, methods in patterns.items():
                    if match := pattern.fullmatch(path):
                        return methods, match.groupdict()
        raise RouteNotFound

    def make_operation(self, operation: AbstractOperation) -> Json:
        return {"api_base_path": "", "operation_id": operation.operation_id}

    @staticmethod
    def _framework_path_and_name(operation: AbstractOperation, path: str) -> tuple[str, str]:
        return path, path

    def _add_operation_internal(self, method: str, path: str, operation: Json, name: str | None = None) -> None:
        if "{" in path:
            pattern = re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+)", re.escape(path)))
            self._templated.setdefault(path.partition("{")[0], {}).setdefault(pattern, {})[method.upper()] = operation
        else:
            self._fixed.setdefault(path, {})[method.upper()] = operation


class Routing(SpecMiddleware):
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    def add_api(self, specification: Specification, **kwargs: Any) -> None:
        self._routes = _Routes(specification, **kwargs)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            methods, scope["path_params"] = self._routes.find(scope["raw_path"].decode("latin-1"))
            if scope["method"] not in methods:
                refusal = MethodNotAllowed()
                refusal.headers["Allow"] = ", ".join(methods)
                raise refusal
            scope["extensions"] = {ROUTING_CONTEXT: methods[scope["method"]]}
        await self._app(scope, receive, send)
