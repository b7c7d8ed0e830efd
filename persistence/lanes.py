"""The server's open connections, held in a few small lanes."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from domain.errors import Busy, MemholdError
from persistence import dialect
from persistence.link import Dialer
from persistence.runner import Runner

P = ParamSpec("P")
R = TypeVar("R")

_CONNECTION_WAIT_SECONDS = 15


class Opener:
    def __init__(self, engine_options: dict[str, Any], dial: Dialer) -> None:
        caching = {"compiled_cache": dialect.CompiledCache()}
        self._engine = create_engine(dialect.URL, **engine_options, execution_options=caching)
        event.listen(self._engine, "do_connect", lambda _dialect, _record, _arguments, parameters: dial(parameters))
        # Until one connection has succeeded, SQLAlchemy holds a thread's lock around it. A second would stop the loop.
        self._turn: AbstractAsyncContextManager[None] = asyncio.Lock()

    async def __call__(self, options: dict[str, Any]) -> tuple[Connection, Runner]:
        runner = Runner()
        async with self._turn:
            conn = await runner(self._engine.connect)
        self._turn = nullcontext()
        try:
            return await runner(lambda: conn.execution_options(**options)), runner
        except BaseException:
            _discard(conn)
            raise


class Lane:
    """A few open connections that all run the same kind of transaction.

    They stay checked out, because a checkout costs as much as a short statement. Separate lanes keep a flood of
    one kind of work from starving the others.
    """

    def __init__(self, opener: Opener, size: int, isolation_level: str, *, read_only: bool = False) -> None:
        self._open = opener
        self._options: dict[str, Any] = {"isolation_level": isolation_level, "postgresql_readonly": read_only}
        self._commits = isolation_level != "AUTOCOMMIT"
        self._read_only = read_only
        self._free = asyncio.Semaphore(size)
        self._idle: list[tuple[Connection, Runner]] = []

    async def __call__(self, work: Callable[Concatenate[Connection, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        await self._take_turn()
        try:
            try:
                return await self._attempt(lambda conn: work(conn, *args, **kwargs))
            except _ConnectionLost:
                # PostgreSQL has probably restarted, which has cut the idle connections too.
                self.close()
                return await self._attempt(lambda conn: work(conn, *args, **kwargs))
        finally:
            self._free.release()

    def close(self) -> None:
        while self._idle:
            _discard(self._idle.pop()[0])

    async def _take_turn(self) -> None:
        if not self._free.locked():
            await self._free.acquire()
            return
        try:
            await asyncio.wait_for(self._free.acquire(), _CONNECTION_WAIT_SECONDS)
        except TimeoutError:
            raise Busy from None

    async def _attempt(self, work: Callable[[Connection], R]) -> R:
        conn, runner = held = self._idle.pop() if self._idle else await self._open(self._options)
        try:
            result = await runner(partial(self._run, conn, work))
        except MemholdError:
            self._idle.append(held)
            raise
        except BaseException:
            _discard(conn)
            raise
        self._idle.append(held)
        return result

    def _run(self, conn: Connection, work: Callable[[Connection], R]) -> R:
        try:
            result = work(conn)
        except MemholdError:
            self._end(conn, keep=self._read_only)  # psycopg forgets its prepared statements at a rollback
            raise
        except DBAPIError as error:
            if error.connection_invalidated:
                raise _ConnectionLost from error
            if isinstance(error.orig, LockNotAvailable):
                self._end(conn, keep=False)
                raise Busy("Another transaction holds a lock that this request needs. Try again shortly.") from None
            raise
        self._end(conn, keep=True)
        return result

    def _end(self, conn: Connection, *, keep: bool) -> None:
        if self._commits:
            (conn.commit if keep else conn.rollback)()


class _ConnectionLost(Exception):
    """The connection broke before any COMMIT was sent, so the work can run again."""


def _discard(conn: Connection) -> None:
    conn.invalidate()
    conn.close()
