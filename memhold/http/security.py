"""Checks a request's token, and the capabilities that the document demands for its operation."""

import asyncio
from typing import Any

from connexion.middleware.security import SecurityAPI, SecurityMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from domain import tokens
from domain.authority import Caller
from domain.errors import Forbidden, InternalError, MemholdError, Unauthorized
from handlers.call import PRESUMING
from memhold.http.view import definition_of, find_handler
from persistence.presumption import Unchecked
from persistence.storage import Storage

CALLER = "memhold.caller"
PRESUMPTION = "memhold.presumption"
HAS_ARRIVED = "memhold.has_arrived"
"""In the scope once the whole body has."""


class _Operation:
    """Connexion's own would look a token up once for each kind that is accepted."""

    def __init__(self, next_app: ASGIApp, storage: Storage, operation: Any) -> None:
        self._next_app = next_app
        self._storage = storage
        definition, accepted = definition_of(operation), {name for choice in operation.security for name in choice}
        self._for_company = "platformCredential" in accepted
        self._for_installation = "globalCredential" in accepted
        self._only_sessions = not self._for_company and not self._for_installation
        self._only_master = definition.get("x-master", False)
        self._capabilities = definition.get("x-capabilities", [])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[CALLER] = self._admitted(await self._storage.identify(_bearer_token(scope)))
        await self._next_app(scope, receive, send)

    def _admitted(self, caller: Caller) -> Caller:
        if (self._for_company and caller.is_global) or (self._only_sessions and caller.session_id is None):
            raise Unauthorized
        if (self._for_installation and not caller.is_global) or (self._only_master and not caller.is_master):
            raise Forbidden
        caller.require(*self._capabilities)
        return caller


class _PresumingOperation(_Operation):
    """Starts before the key has been read, if this server has read it lately.

    Nothing comes of the request, neither a reply nor a write, until one of its statements has checked the key. If it
    ends any other way, the key is read. If that might make a difference, the request runs again from the start.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if HAS_ARRIVED not in scope:
            await asyncio.sleep(0)  # Many clients send the body just after the head.
        token = _bearer_token(scope)
        # A revoked key must not use up its company's share while the server waits for a body.
        if HAS_ARRIVED not in scope or (presumption := self._storage.presume(token)) is None:
            return await super().__call__(scope, receive, send)
        received: list[Message] = []

        async def record() -> Message:
            received.append(await receive())
            return received[-1]

        try:
            scope[CALLER], scope[PRESUMPTION] = self._admitted(presumption.caller), presumption
            return await self._next_app(scope, record, send)
        except Unchecked:
            pass
        except MemholdError:
            if presumption.is_checked or await self._storage.identify(token) == presumption.caller:
                raise
        scope[PRESUMPTION] = None
        try:
            await super().__call__(scope, _replaying(received, receive), send)
        except (Unauthorized, Forbidden) as refusal:
            if presumption.is_in_doubt:  # A refusal would promise that nothing was written.
                raise InternalError from refusal
            raise


def _replaying(received: list[Message], receive: Receive) -> Receive:
    async def replay() -> Message:
        return received.pop(0) if received else await receive()

    return replay


def _bearer_token(scope: Scope) -> tokens.Token:
    values = [value for name, value in scope["headers"] if name == b"authorization"]
    if len(values) != 1 or values[0][:7].lower() != b"bearer ":
        raise Unauthorized
    return tokens.parse(values[0][7:].decode("latin-1"))


class _Api(SecurityAPI):
    def __init__(self, *args: Any, storage: Storage, **kwargs: Any) -> None:
        self._storage = storage
        super().__init__(*args, **kwargs)

    def make_operation(self, operation: Any) -> Any:
        if not operation.security:
            return self.next_app
        kind = _PresumingOperation if find_handler(operation.operation_id) in PRESUMING else _Operation
        return kind(self.next_app, self._storage, operation)


class Security(SecurityMiddleware):
    api_cls: type[SecurityAPI] = _Api

    def __init__(self, app: ASGIApp, storage: Storage) -> None:
        super().__init__(app)
        self._storage = storage

    def add_api(self, specification: Any, **kwargs: Any) -> SecurityAPI:
        return super().add_api(specification, storage=self._storage, **kwargs)
