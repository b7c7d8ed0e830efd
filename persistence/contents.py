"""Streams all that workspaces hold, one workspace after another, in bounded memory."""

import heapq
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, Table, func, select, true

from domain.values import Json
from persistence.heads import KEY
from persistence.sql import Query
from persistence.tables import metadata
from persistence.tables.memory import events, workspace_heads, workspaces

# What a workspace owns. The journal is first, so that a reader meets it first.
OWNED = sorted(
    (table for table in metadata.tables.values() if "holds" in table.info and "workspace_id" in table.c),
    key=lambda table: (table is not events, table.name),
)
_ALL = (workspace_heads, workspaces, *OWNED)
_ROWS_AT_ONCE = 200


class Row(NamedTuple):
    company_id: str
    workspace_id: str
    table: Table
    columns: Json


def by_workspace(conn: Connection, company_id: str | None) -> Iterator[tuple[tuple[str, str], Iterator[Row]]]:
    """Each workspace's rows: its head, its catalog entry, then what it owns. `conn` must hold one snapshot."""
    # Python orders text by code point, which is the byte order that the tables are in.
    merged = heapq.merge(*(_rows(conn, table, company_id) for table in _ALL), key=lambda row: row[:2])
    return groupby(merged, key=lambda row: (row.company_id, row.workspace_id))


def count_workspaces(conn: Connection, company_id: str | None) -> int:
    return _count(conn, workspace_heads, company_id)


def count_rows(conn: Connection, company_id: str) -> int:
    return sum(_count(conn, table, company_id) for table in _ALL)


def rows_of(table: Table, company_id: str | None) -> Query:
    """One company's rows or, with None, all."""
    return select(table).where(table.c.company_id == company_id if company_id else true())


def _count(conn: Connection, table: Table, company_id: str | None) -> int:
    return conn.execute(select(func.count()).select_from(rows_of(table, company_id).subquery())).scalar_one()


def _rows(conn: Connection, table: Table, company_id: str | None) -> Iterator[Row]:
    statement = rows_of(table, company_id)
    names = [str(each.name) for each in table.c][len(KEY) :]
    with conn.execute(statement.order_by(*table.primary_key), execution_options={"yield_per": _ROWS_AT_ONCE}) as rows:
        for company, workspace_id, *values in rows:
            yield Row(company, workspace_id, table, dict(zip(names, values, strict=True)))
