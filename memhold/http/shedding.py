"""Bounds the work that a process holds, and keeps room for every company.

A request counts from its authentication to its reply: one unit for each 64 KiB of body, and at least one.
"""

from typing import NoReturn

from connexion.middleware.abstract import ROUTING_CONTEXT
from starlette.types import ASGIApp, Receive, Scope, Send

import spec
from domain.errors import Busy
from memhold.http.security import CALLER
from memhold.http.validation import INPUT

SHED = "memhold.shed"

_UNIT_BYTES = 65_536
_SHARE = 512
_CROWDED = 2048
_SHARE_WHEN_CROWDED = 16


class Shedding:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._total = 0
        self._held: dict[str, int] = {}
        self._large_limits: dict[str, int] = {
            definition["operationId"]: definition["x-max-body-bytes"]
            for _, _, definition in spec.operations(spec.load())
            if definition.get("x-max-body-bytes", 0) > _UNIT_BYTES
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if CALLER not in scope:  # A public route, or the lifespan.
            await self._app(scope, receive, send)
            return
        company = scope[CALLER].company_id
        limit = self._large_limits.get(scope["extensions"][ROUTING_CONTEXT]["operation_id"])
        units = _units(scope, limit) if limit else 1
        held = self._held
        wanted = held.get(company, 0) + units
        if wanted > (_SHARE if self._total < _CROWDED else _SHARE_WHEN_CROWDED):
            if units > 1:
                raise Busy
            # A small body is still read, so that a scope which the caller lacks gets its 403. Then `refuse` runs.
            scope[SHED] = True
            await self._app(scope, receive, send)
            return
        scope.pop(SHED, None)  # The request may be starting again.
        held[company] = wanted
        self._total += units
        try:
            await self._app(scope, receive, send)
        finally:
            self._total -= units
            if left := held.pop(company) - units:
                held[company] = left


def refuse(scope: Scope) -> NoReturn:
    """Stands in for the handler of a request that was marked `SHED`."""
    if scope["path"].startswith(("/api/v1/memory/", "/api/v2/memory/")):
        caller, values = scope[CALLER], scope[INPUT]
        # A GET has the scope's fields as its parameters.
        for named in values.get("scopes") or [values.get("scope", values)]:
            if "visibility" in named:
                caller.workspace({"mission_id": None} | named)
    raise Busy


def _units(scope: Scope, limit: int) -> int:
    size = int(dict(scope["headers"]).get(b"content-length", limit))
    return 1 if size > limit else max(1, -(-size // _UNIT_BYTES))  # One over the limit is refused unread.
