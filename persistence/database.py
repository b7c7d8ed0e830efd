"""Connections and transactions.

A unit of work is a plain function that takes a connection. The server runs it on the event loop, where
SQLAlchemy suspends it at each statement. An operator command calls the same function directly.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import orjson
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection, Executable, NullPool, create_engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.util.concurrency import await_

from domain.errors import Busy, MemholdError
from persistence import link
from persistence.runner import Runner

P = ParamSpec("P")
R = TypeVar("R")

_CONNECTION_WAIT_SECONDS = 15

# Every statement here is written to walk an index. These settings keep it so when statistics are missing or stale,
# and bound every wait. No answer depends on them. Behind a pooler they are set on the role: see docs/operations.md.
SETTINGS = {
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "enable_sort": "off",
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    "lock_timeout": "5s",
    "statement_timeout": "30s",
    "idle_in_transaction_session_timeout": "30s",
}


def _engine_options(url: str, prepare_threshold: int | None) -> dict[str, Any]:
    return {
        "url": "postgresql+psycopg://",
        # libpq parses the URL, so every form that it documents works, several hosts included.
        "connect_args": link.DEFAULTS
        | conninfo_to_dict(url)
        | {"prepare_threshold": prepare_threshold, "client_encoding": "utf8"},
        "poolclass": NullPool,
        "json_serializer": orjson.dumps,
        "json_deserializer": orjson.loads,
        "use_native_hstore": False,
        # Or a failing statement would put users' text in the log.
        "hide_parameters": True,
    }


def connect(url: str, isolation_level: str = "READ COMMITTED") -> Connection:
    """A connection of its own, for a command that is not a server."""
    return create_engine(**_engine_options(url, None), isolation_level=isolation_level).connect()


@contextmanager
def transaction(url: str) -> Iterator[Connection]:
    with connect(url) as conn, conn.begin():
        yield conn


def off_the_loop(work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Within a lane's unit of work, run something slow in a thread and let other requests go on meanwhile."""
    return await_(asyncio.to_thread(work, *args, **kwargs))


class Lane:
    """A few open connections that all run the same kind of transaction.

    They stay checked out, because a checkout costs as much as a short statement. Separate lanes keep a flood of
    one kind of work from starving the others.
    """

    def __init__(self, engine: AsyncEngine, size: int, isolation_level: str, *, read_only: bool = False) -> None:
        self._engine = engine
        self._options: dict[str, Any] = {"isolation_level": isolation_level, "postgresql_readonly": read_only}
        self._commits = isolation_level != "AUTOCOMMIT"
        self._read_only = read_only
        self._free = asyncio.Semaphore(size)
        self._idle: list[tuple[AsyncConnection, Runner]] = []

    async def __call__(self, work: Callable[Concatenate[Connection, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        await self._take_turn()
        try:
            try:
                return await self._attempt(lambda conn: work(conn, *args, **kwargs))
            except _ConnectionLost:
                # PostgreSQL has probably restarted, which has cut the idle connections too.
                await self.close()
                return await self._attempt(lambda conn: work(conn, *args, **kwargs))
        finally:
            self._free.release()

    async def close(self) -> None:
        while self._idle:
            await _discard(self._idle.pop()[0])

    async def _take_turn(self) -> None:
        if not self._free.locked():
            await self._free.acquire()
            return
        try:
            await asyncio.wait_for(self._free.acquire(), _CONNECTION_WAIT_SECONDS)
        except TimeoutError:
            raise Busy from None

    async def _attempt(self, work: Callable[[Connection], R]) -> R:
        conn, runner = held = self._idle.pop() if self._idle else (await self._connect(), Runner())
        try:
            result = await runner(partial(self._run, cast(Connection, conn.sync_connection), work))
        except MemholdError:
            self._idle.append(held)
            raise
        except BaseException:
            await _discard(conn)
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

    async def _connect(self) -> AsyncConnection:
        conn = await self._engine.connect()
        try:
            return await conn.execution_options(**self._options)
        except BaseException:
            await _discard(conn)
            raise


class _ConnectionLost(Exception):
    """The connection broke before any COMMIT was sent, so the work can run again."""


class _NeedsSnapshot(MemholdError):
    code = ""


class _OneStatement:
    """Stands in for a connection, and refuses a second statement."""

    def __init__(self, conn: Connection) -> None:
        self._unused = [conn]

    def execute(self, statement: Executable, parameters: Any) -> Any:
        if not self._unused:
            raise _NeedsSnapshot
        return self._unused.pop().execute(statement, parameters)


async def _discard(conn: AsyncConnection) -> None:
    await conn.invalidate()
    await conn.close()


class Database:
    def __init__(self, url: str, *, prepared_statements: bool = True) -> None:
        options = _engine_options(url, 0 if prepared_statements else None)
        options["connect_args"]["async_creator_fn"] = link.Dialer(SETTINGS)
        engine = create_async_engine(**options)
        self.merged = Lane(engine, 4, "AUTOCOMMIT")
        """Only for the merged look-ups and commits, which never wait for a lock or for each other."""
        self.run = Lane(engine, 4, "AUTOCOMMIT")
        """Each statement stands alone, and must be safe to repeat."""
        self.snapshot = Lane(engine, 6, "REPEATABLE READ", read_only=True)
        self._glancing = Lane(engine, 3, "AUTOCOMMIT")
        self.transaction = Lane(engine, 3, "READ COMMITTED")
        self.locking = Lane(engine, 6, "READ COMMITTED")
        """For transactions that wait for a workspace's lock."""

    async def glance(self, work: Callable[[Connection], R]) -> R:
        """Like `snapshot`, for work that seldom needs a second statement. One is a snapshot with no transaction."""
        try:
            return await self._glancing(lambda conn: work(cast(Connection, _OneStatement(conn))))
        except _NeedsSnapshot:
            return await self.snapshot(work)

    async def close(self) -> None:
        for lane in (self.merged, self.run, self.snapshot, self._glancing, self.transaction, self.locking):
            await lane.close()
