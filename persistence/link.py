"""The server's connection to PostgreSQL, which no hung database can hold and no pooler can confuse."""

import asyncio
import logging
import os
import socket
from contextlib import suppress
from time import monotonic
from typing import Any

from psycopg import AsyncConnection, OperationalError
from psycopg.errors import ConnectionTimeout

_log = logging.getLogger(__name__)

SILENCE_SECONDS = 35  # A live PostgreSQL answers sooner, if only to say that the statement timed out.
_REST_SECONDS = 1

DEFAULTS = {
    "connect_timeout": 10,
    # Of several hosts, only the primary will do.
    "target_session_attrs": "read-write",
    # A host that vanishes closes nothing, and the kernel would wait for it for a quarter of an hour or more.
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": 15_000,
}
"""libpq parameters, which the operator's URL overrides."""


class _Link(AsyncConnection[Any]):
    _asked_at: float | None = None

    async def wait(self, *args: Any, **kwargs: Any) -> Any:
        """Every exchange passes through here, so it notes the time and sets no timer."""
        self._asked_at = monotonic()
        try:
            return await super().wait(*args, **kwargs)
        finally:
            self._asked_at = None

    def keep_watching(self) -> None:
        """Keepalives miss a frozen PostgreSQL, whose kernel still answers them."""
        silence = 0 if self._asked_at is None else monotonic() - self._asked_at
        if silence >= SILENCE_SECONDS:
            self._hang_up()
        elif not self.closed:
            asyncio.get_running_loop().call_later(SILENCE_SECONDS - silence, self.keep_watching)

    def _hang_up(self) -> None:
        _log.warning("PostgreSQL has not answered for %d seconds; dropping the connection.", SILENCE_SECONDS)
        with suppress(OSError, OperationalError), socket.socket(fileno=os.dup(self.fileno())) as same:
            same.shutdown(socket.SHUT_RDWR)


class Dialer:
    """Opens connections that have the given settings."""

    def __init__(self, settings: dict[str, str]) -> None:
        self._settings = settings
        self._resting_until = 0.0

    async def __call__(self, *args: Any, **parameters: Any) -> AsyncConnection[Any]:
        # Or each request that queued behind a timeout would wait out one of its own.
        if monotonic() < self._resting_until:
            raise ConnectionTimeout("the last attempt to connect has just timed out")
        try:
            link = await _Link.connect(*args, **parameters)
        except ConnectionTimeout:
            self._resting_until = monotonic() + _REST_SECONDS
            raise
        link.keep_watching()
        try:
            await self._configure(link)
        except BaseException:
            await link.close()
            raise
        return link

    async def _configure(self, link: _Link) -> None:
        names = {"names": list(self._settings), "values": list(self._settings.values())}
        wanted = "FROM unnest(%(names)s::text[], %(values)s::text[]) AS wanted (name, value)"
        # A pooler greets its clients with a process ID of its own making.
        backend = await (await link.execute("SELECT pg_backend_pid()", prepare=False)).fetchone()
        if backend == (link.info.backend_pid,):
            await link.execute(f"SELECT set_config(name, value, false) {wanted}", names, prepare=False)
        else:
            # Each transaction may get another session. A setting would stay behind on this one, and the name of a
            # prepared statement could mean another client's statement on the next.
            link.prepare_threshold = None
            missing = await link.execute(f"SELECT name {wanted} WHERE current_setting(name) <> value", names)
            if unset := [name async for (name,) in missing]:
                _log.warning("Behind a pooler, set these with ALTER ROLE (see Operations): %s.", ", ".join(unset))
        await link.commit()
