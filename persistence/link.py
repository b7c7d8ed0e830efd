"""The server's connection to PostgreSQL, which no hung database can hold and no pooler can confuse."""

import asyncio
import logging
import os
import socket
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Any, TypeVar, cast

from psycopg import AsyncConnection, Connection, OperationalError, RawCursor
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout
from psycopg.waiting import Ready, Wait

from persistence.runner import wait_for

R = TypeVar("R")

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


class Link(Connection[Any]):
    """A blocking connection that suspends its `Runner` where it would block. Its socket stays in the loop's poll."""

    _asked_at: float | None = None
    _ready: asyncio.Future[Ready] | None = None

    def __init__(self, opened: AsyncConnection[Any]) -> None:
        """Take over a connection that was opened without blocking the loop."""
        super().__init__(opened.pgconn)
        del opened.pgconn
        self.prepare_threshold, self._adapters = opened.prepare_threshold, opened.adapters
        self.cursors: dict[str, RawCursor[Any]] = {}
        """Idle ones, by the statement that each last ran."""

    @cached_property
    def _socket(self) -> socket.socket:
        """A descriptor of our own, since libpq closes its one without telling the loop."""
        return socket.socket(fileno=os.dup(self.fileno()))

    def wait(self, gen: PQGen[R], *args: Any, **kwargs: Any) -> R:
        self._asked_at = monotonic()
        try:
            wanted = next(gen)
            while True:
                wanted = gen.send(self._until_ready(also_to_write=wanted != Wait.R))
        except StopIteration as end:
            return cast(R, end.value)
        finally:
            self._asked_at = self._ready = None

    def close(self) -> None:
        self.cursors.clear()
        if own := self.__dict__.pop("_socket", None):
            asyncio.get_running_loop().remove_reader(own.fileno())
            own.close()
        super().close()

    def _until_ready(self, *, also_to_write: bool) -> Ready:
        loop, descriptor = asyncio.get_running_loop(), self._socket.fileno()
        try:
            loop.add_reader(descriptor, self._wake, Ready.R)
        except RuntimeError:  # uvloop gives up its poll of a socket that has an error.
            loop.remove_reader(descriptor)
            loop.add_reader(descriptor, self._wake, Ready.R)
        self._ready = loop.create_future()
        if not also_to_write:
            return wait_for(self._ready)
        loop.add_writer(descriptor, self._wake, Ready.W)
        try:
            return wait_for(self._ready)
        finally:
            loop.remove_writer(descriptor)

    def _wake(self, state: Ready) -> None:
        if self._ready is None:  # What has arrived will stay unread until the next exchange.
            asyncio.get_running_loop().remove_reader(self._socket.fileno())
        elif not self._ready.done():
            self._ready.set_result(state)

    def keep_watching(self) -> None:
        """Keepalives miss a frozen PostgreSQL, whose kernel still answers them."""
        silence = 0 if self._asked_at is None else monotonic() - self._asked_at
        if silence >= SILENCE_SECONDS:
            self._hang_up()
        elif not self.closed:
            asyncio.get_running_loop().call_later(SILENCE_SECONDS - silence, self.keep_watching)

    def _hang_up(self) -> None:
        _log.warning("PostgreSQL has not answered for %d seconds; dropping the connection.", SILENCE_SECONDS)
        with suppress(OSError, OperationalError):
            self._socket.shutdown(socket.SHUT_RDWR)


class Dialer:
    """Opens connections that have the given settings."""

    def __init__(self, settings: dict[str, str]) -> None:
        self._settings = settings
        self._resting_until = 0.0

    def __call__(self, parameters: dict[str, Any]) -> Link:
        # Or each request that queued behind a timeout would wait out one of its own.
        if monotonic() < self._resting_until:
            raise ConnectionTimeout("the last attempt to connect has just timed out")
        try:
            link = Link(wait_for(AsyncConnection.connect(**parameters)))
        except ConnectionTimeout:
            self._resting_until = monotonic() + _REST_SECONDS
            raise
        link.keep_watching()
        try:
            self._configure(link)
        except BaseException:
            link.close()
            raise
        return link

    def _configure(self, link: Link) -> None:
        names = {"names": list(self._settings), "values": list(self._settings.values())}
        wanted = "FROM unnest(%(names)s::text[], %(values)s::text[]) AS wanted (name, value)"
        # A pooler greets its clients with a process ID of its own making.
        backend = link.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
        if backend == (link.info.backend_pid,):
            link.execute(f"SELECT set_config(name, value, false) {wanted}", names, prepare=False)
        else:
            # Each transaction may get another session. A setting would stay behind on this one, and the name of a
            # prepared statement could mean another client's statement on the next.
            link.prepare_threshold = None
            missing = link.execute(f"SELECT name {wanted} WHERE current_setting(name) <> value", names)
            if unset := [name for (name,) in missing]:
                _log.warning("Behind a pooler, set these with ALTER ROLE (see Operations): %s.", ", ".join(unset))
        link.commit()
