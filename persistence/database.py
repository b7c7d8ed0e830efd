"""Connections and transactions.

A unit of work is a plain function that takes a connection. The server runs it on the event loop, in a
`Runner` that suspends it at each statement. An operator command calls the same function directly.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

import orjson
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, Executable, NullPool, create_engine

from domain.errors import MemholdError
from persistence import link
from persistence.lanes import Lane, Opener
from persistence.runner import wait_for

P = ParamSpec("P")
R = TypeVar("R")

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
    return create_engine(
        "postgresql+psycopg://", **_engine_options(url, None), isolation_level=isolation_level
    ).connect()


@contextmanager
def transaction(url: str) -> Iterator[Connection]:
    with connect(url) as conn, conn.begin():
        yield conn


def off_the_loop(work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Within a lane's unit of work, run something slow in a thread and let other requests go on meanwhile."""
    return wait_for(asyncio.to_thread(work, *args, **kwargs))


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


class Database:
    def __init__(self, url: str, *, prepared_statements: bool = True) -> None:
        opener = Opener(_engine_options(url, 0 if prepared_statements else None), link.Dialer(SETTINGS))
        self.merged = Lane(opener, 4, "AUTOCOMMIT")
        """Only for the merged look-ups and commits, which never wait for a lock or for each other."""
        self.run = Lane(opener, 4, "AUTOCOMMIT")
        """Each statement stands alone, and must be safe to repeat."""
        self.snapshot = Lane(opener, 6, "REPEATABLE READ", read_only=True)
        self._glancing = Lane(opener, 3, "AUTOCOMMIT")
        self.transaction = Lane(opener, 3, "READ COMMITTED")
        self.locking = Lane(opener, 6, "READ COMMITTED")
        """For transactions that wait for a workspace's lock."""

    async def glance(self, work: Callable[[Connection], R]) -> R:
        """Like `snapshot`, for work that seldom needs a second statement. One is a snapshot with no transaction."""
        try:
            return await self._glancing(lambda conn: work(cast(Connection, _OneStatement(conn))))
        except _NeedsSnapshot:
            return await self.snapshot(work)

    async def close(self) -> None:
        for lane in (self.merged, self.run, self.snapshot, self._glancing, self.transaction, self.locking):
            lane.close()
