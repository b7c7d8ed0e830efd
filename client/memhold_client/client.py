"""The two ways in: `Memhold` for blocking code and `AsyncMemhold` for asyncio."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from memhold_client.admin import Admin
from memhold_client.calls import Caller, Calls, Json
from memhold_client.endpoint import Endpoint
from memhold_client.flows import Awaiting, Blocking, Flow, Pages, Runner, listing, method
from memhold_client.memory import ScopedMemory

if TYPE_CHECKING:
    from ssl import SSLContext

    from memhold_client.types import Visibility


class _Client(Calls[Runner]):
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 30,
        retry_seconds: float = 10,
        tls: SSLContext | None = None,
    ) -> None:
        """`url` and `token` default to MEMHOLD_URL and MEMHOLD_TOKEN. For the public routes, pass `token=""`.

        `timeout` bounds each wait for the server. A call that is safe to repeat is retried for `retry_seconds` after
        it first fails. `tls` replaces the default certificate checks, as a private authority needs.
        """
        super().__init__(self._connect(Endpoint(url, token, timeout, tls), retry_seconds))

    def _connect(self, endpoint: Endpoint, retry_seconds: float) -> Caller[Runner]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._caller.endpoint.origin + self._caller.endpoint.prefix!r})"

    def scope(
        self, project: str, agent: str, *, mission: str | None = None, visibility: Visibility = "private"
    ) -> ScopedMemory[Runner]:
        """Open one scope's memory. A private one belongs to the key's subject alone. This sends no request."""
        return ScopedMemory(
            self._caller, {"project_id": project, "mission_id": mission, "agent_id": agent, "visibility": visibility}
        )

    @property
    def admin(self) -> Admin[Runner]:
        """The company-wide routes, for a key with `credential_admin`."""
        return Admin(self._caller)

    @method
    def call(self, operation: str, body: Json | None = None, /, **parameters: Any) -> Flow[Any]:
        """Call any operation by its ID. The contract version and idempotency keys are filled in."""
        return self._caller.call(operation, body, parameters)

    @listing
    def iterate(self, operation: str, body: Json | None = None, /, **parameters: Any) -> Pages[Any]:
        """As `call`, for an operation with pages: yield the items of them all."""
        return Pages(self._caller.page(operation, body, parameters))


class Memhold(_Client[Blocking]):
    """A blocking client. Make one and share it, between threads too: it keeps its connections open."""

    def _connect(self, endpoint: Endpoint, retry_seconds: float) -> Caller[Blocking]:
        from memhold_client.blocking_http import BlockingHttp  # Each client loads only its own HTTP library.

        self._http = BlockingHttp(endpoint)
        return Caller(Blocking(), endpoint, self._http.send, retry_seconds)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncMemhold(_Client[Awaiting]):
    """`Memhold` for asyncio: await its methods, and use `async for` on its iterators. Close it before its loop ends."""

    def _connect(self, endpoint: Endpoint, retry_seconds: float) -> Caller[Awaiting]:
        from memhold_client.async_http import AsyncHttp

        self._http = AsyncHttp(endpoint)
        return Caller(Awaiting(), endpoint, self._http.send, retry_seconds)

    async def close(self) -> None:
        await self._http.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()
