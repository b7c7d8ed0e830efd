"""Faults and delays, made with SQL in the harness's own database."""

import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from psycopg.sql import SQL, Identifier, Literal

from conformance.servers import wait_until


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def size(*records):
    return sum(len(compact(record)) for record in records)


def dump(sql, company):
    """Return all of a company's rows as text, by table."""
    tables = sql.execute("SELECT table_name FROM information_schema.columns WHERE column_name = 'company_id'")
    rows = SQL("SELECT t::text FROM {} t WHERE company_id = %s ORDER BY 1")
    return {name: sql.execute(rows.format(Identifier(name)), [company.id]).fetchall() for (name,) in tables.fetchall()}


def inflate(sql, receipt, length):
    """Give a record a longer text than any request could carry."""
    where = "WHERE record_id = %(record_id)s"
    record = json.loads(sql.execute(f"SELECT body FROM records {where}", receipt).fetchone()[0])
    record["payload"]["content"]["primary"] = "x" * length
    body = compact(record)
    values = receipt | {"body": body.decode(), "checksum": zlib.crc32(body)}
    sql.execute(f"UPDATE records SET body = %(body)s, checksum = %(checksum)s {where}", values)


@contextmanager
def failing_writes(sql, table, company):
    """Make PostgreSQL refuse the company's new rows in one table."""
    alter = SQL("ALTER TABLE {} ").format(Identifier(table))
    sql.execute(alter + SQL("ADD CONSTRAINT injected CHECK (company_id <> {}) NOT VALID").format(Literal(company.id)))
    try:
        yield
    finally:
        sql.execute(alter + SQL("DROP CONSTRAINT injected"))


@contextmanager
def stalled(sql, call, lock, *parameters):
    """Take a lock and start `call`. Yield its future once it waits for that lock, which the block's end releases."""
    waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    with ThreadPoolExecutor(1) as pool, sql.transaction():
        sql.execute(lock, parameters)
        future = pool.submit(call)
        wait_until(lambda: future.done() or sql.execute(waiting).fetchone())
        assert not future.done(), f"the call did not wait for the lock: {future.result()}"
        yield future
