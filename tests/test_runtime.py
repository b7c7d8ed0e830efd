"""The log's format, the bounds on waiting for PostgreSQL, and the link to one that hangs."""

import asyncio
import gc
import json
import logging
import math
import socket
import sys
import weakref

import psutil
import pytest
import uvicorn
import uvloop
from psycopg.waiting import Ready, Wait
from sqlalchemy import LargeBinary, bindparam, event, select, text
from sqlalchemy.exc import OperationalError
from starlette.responses import Response
from uvicorn.server import ServerState

from conformance import servers
from conformance.faults.postgres import role_settings
from conformance.proxy import proxied
from domain.authority import Caller
from domain.errors import Busy
from domain.values import FIRST_UUID
from memhold.connection import Connection, close_idle
from memhold.logs import JsonLines, Repeats
from persistence import link
from persistence.database import SETTINGS, Database
from persistence.lanes import _ConnectionLost
from persistence.presumption import Presumption, Unchecked, checking
from persistence.runner import Runner
from persistence.sql import constant


def record(name, message, *arguments, error=None):
    return logging.LogRecord(name, logging.ERROR, "where.py", 7, message, arguments, error and (None, error, None))


def test_no_exception_and_no_library_gets_its_text_into_the_log():
    error = ValueError("secret")
    error.__cause__ = OSError(28, "secret")

    ours = JsonLines().format(record("search.x", "Failed %d times with %s", 2, error, error=error))
    theirs = JsonLines().format(record("asyncio", "secret %s", "secret"))

    assert "secret" not in ours + theirs
    assert json.loads(ours)["message"] == "Failed 2 times with ValueError"
    assert json.loads(ours)["errors"][1] == {"type": "builtins.OSError", "errno": 28, "frames": []}


def test_repeats_are_counted_and_hide_no_other_failure():
    repeats = Repeats()
    assert sum(repeats.filter(record("memhold", "", error=OSError())) for _ in range(100)) == 5
    assert repeats.filter(record("memhold", "", error=KeyError()))

    later = record("memhold", "", error=OSError())
    later.created += 60

    assert repeats.filter(later)
    assert json.loads(JsonLines().format(later))["suppressed"] == 95


def test_an_idle_connection_is_closed_after_75_seconds():
    async def run():
        config, state = uvicorn.Config(Response(), interface="asgi3", ws="none", log_config=None), ServerState()
        async with await asyncio.get_running_loop().create_server(
            lambda: Connection(config, state, {}), "127.0.0.1", 0
        ) as server:
            reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
            for seconds in (75, 75, 76):
                writer.write(b"GET / HTTP/1.1\r\n\r\n")
                await reader.readuntil(b"\r\n\r\n")
                for _ in range(seconds):
                    close_idle(state.connections)
            assert await asyncio.wait_for(reader.read(), 30) == b""
            writer.close()

    asyncio.run(run())


def test_a_runner_keeps_neither_its_work_nor_its_result():
    async def run(runner):
        for _ in range(2):
            content = {"secret"}
            gone = weakref.ref(content)
            assert await runner(lambda content=content: content) is content
            del content
            assert gone() is None

    asyncio.run(run(Runner()))


def test_a_connection_keeps_a_cursor_for_each_statement_and_nothing_that_passed_through_it(postgres_url):
    echo = select(bindparam("value", type_=LargeBinary))

    def twice(conn):
        secret, cursors = b"secret" * 9, []
        references = sys.getrefcount(secret)
        event.listen(conn, "before_cursor_execute", lambda conn, cursor, *_: cursors.append(cursor))
        unread = conn.execute(echo, {"value": b"first"})
        assert [conn.scalar(echo, {"value": each}) for each in (b"second", secret)] == [b"second", secret]
        assert unread.scalar_one() == b"first"
        assert cursors[0] is not cursors[1] is cursors[2]
        assert (cursors[2].pgresult, sys.getrefcount(secret)) == (None, references)

    async def run(database):
        await asyncio.gather(database.run(twice), database.snapshot(twice))  # Both are the engine's first connection.
        await database.close()

    asyncio.run(run(Database(postgres_url)))


def test_statements_that_are_built_for_one_use_never_stand_in_for_each_other(postgres_url):
    def many(conn):
        for number in range(1200):  # The cache is emptied twice, and addresses are used again.
            assert conn.scalar(select(constant(number) + bindparam("more", number))) == 2 * number
            assert conn.scalar(select(bindparam("same", number))) == number

    async def run(database):
        await database.run(many)
        await database.close()

    asyncio.run(run(Database(postgres_url)))


def test_a_failed_check_of_a_key_keeps_nothing_of_its_statement(database_url):
    stranger = Caller("acme", FIRST_UUID, 1, False, {}, version=f"{FIRST_UUID} 1")
    secret, echo = b"secret" * 9, select(bindparam("value", type_=LargeBinary))

    async def run(database):
        with pytest.raises(Unchecked):
            await database.run(lambda conn: checking(conn, [Presumption(stranger)]).execute(echo, {"value": secret}))
        await database.close()

    references = sys.getrefcount(secret)
    gc.disable()
    try:
        asyncio.run(run(Database(database_url)))
        assert sys.getrefcount(secret) == references
    finally:
        gc.enable()


def test_the_manual_gives_a_pooler_the_settings_that_the_server_would_make():
    assert role_settings() == [f"ALTER ROLE memhold SET {name} = '{value}';" for name, value in SETTINGS.items()]


def test_waits_for_a_statement_a_lock_and_a_connection_all_end(postgres_url, monkeypatch):
    async def run(database):
        with pytest.raises(OperationalError, match="statement timeout"):
            await database.run(execute, "SELECT pg_sleep(60)")
        # The lane has three connections.
        waits = [database.transaction(execute, "SELECT pg_advisory_xact_lock(9)") for _ in range(4)]
        refusals = await asyncio.gather(*waits, return_exceptions=True)
        assert [(type(each), "lock" in each.message) for each in refusals] == [(Busy, True)] * 3 + [(Busy, False)]
        await database.close()

    monkeypatch.setitem(SETTINGS, "statement_timeout", "1s")
    monkeypatch.setitem(SETTINGS, "lock_timeout", "100ms")
    monkeypatch.setattr("persistence.lanes._CONNECTION_WAIT_SECONDS", 0)
    with servers.Database(postgres_url).connect() as holder:
        holder.execute("SELECT pg_advisory_lock(9)")
        asyncio.run(run(Database(postgres_url)))


def execute(conn, statement):
    conn.execute(text(statement))


def lock_timeout(conn):
    return conn.scalar(text("SHOW lock_timeout"))


def keeps_alive(conn):
    with socket.fromfd(conn.connection.driver_connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as same:
        return same.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


def test_a_database_that_falls_silent_fails_the_work_and_is_used_again_afterwards(postgres_url, monkeypatch):
    async def run(proxy, database):
        monkeypatch.setattr(link, "SILENCE_SECONDS", 1)
        assert await database.run(keeps_alive)
        proxy.silent = True
        with pytest.raises(OperationalError, match="timeout expired"):
            await database.run(lock_timeout)
        with pytest.raises(OperationalError, match="has just timed out"):
            await database.run(lock_timeout)
        proxy.silent = False
        monkeypatch.setattr(link, "monotonic", lambda: math.inf)
        assert await database.run(lock_timeout) == "5s"
        await database.close()

    with proxied(servers.Database(postgres_url)) as (proxy, through):
        asyncio.run(asyncio.wait_for(run(proxy, Database(f"{through.url} connect_timeout=2")), 60))


def test_a_link_notices_a_reset_every_time_it_waits_and_leaves_no_descriptor_open(postgres_url):
    def exchange(ours, theirs):
        ours.send(b"unread")
        theirs.close()
        return [(yield Wait.R), (yield Wait.R)]

    async def run():
        runner, (ours, theirs) = Runner(), socket.socketpair()
        connection = await runner(lambda: link.Dialer({})({"conninfo": postgres_url}))
        connection.close()
        connection._socket = ours
        assert await asyncio.wait_for(runner(lambda: connection.wait(exchange(ours, theirs))), 10) == [Ready.R] * 2
        connection.close()

        database, counts = Database(postgres_url), set()
        for _ in range(3):
            with pytest.raises(_ConnectionLost):  # It is lost on the second attempt too.
                await database.run(execute, "SELECT pg_terminate_backend(pg_backend_pid())")
            counts.add(psutil.Process().num_fds())
        assert len(counts) == 1

    uvloop.run(run())
