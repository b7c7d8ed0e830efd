"""Reads stored things by key, any number and any mix of kinds in one statement."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import count
from typing import Any, cast

from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, select, true
from sqlalchemy.dialects.postgresql import JSON, JSONB, aggregate_order_by

from domain.journal import Head
from domain.stored import Key, Place, S, Stored
from domain.values import MIB
from domain.workspaces import Workspace
from persistence import heads
from persistence.sql import LARGEST_INTEGER, Query, constant
from persistence.tables import metadata
from persistence.tables.memory import workspace_heads

# One statement stops at the first row that takes a kind past this, so a read of many large rows is bounded.
_MOST_BYTES = 16 * MIB

TABLES: dict[type[Stored], Table] = {Head: workspace_heads} | {
    table.info["holds"]: table for table in metadata.tables.values() if "holds" in table.info
}


class Store:
    """Remembers what it has read, so it must not outlive its snapshot or its commit."""

    def __init__(self, conn: Connection, known: dict[Place, Stored | None] | None = None) -> None:
        self._conn = conn
        self._known = known or {}

    def get(self, kind: type[S], workspace: Workspace, *key: str | int) -> S | None:
        place = (kind, workspace, key)
        if place not in self._known:
            if not _fits(key):
                return None
            self._known.update(fetch(self._conn, [place]))
        item = self._known[place]
        return cast(S, item.verified(workspace)) if item else None

    def read_ahead(self, places: Iterable[Place]) -> dict[Place, Stored | None]:
        wanted = dict.fromkeys(places)
        self._known.update(
            fetch(self._conn, (place for place in wanted if place not in self._known and _fits(place[2])))
        )
        return {place: self._known[place] for place in wanted if place in self._known}


def fetch(conn: Connection, places: Iterable[Place]) -> dict[Place, Stored | None]:
    """Return what is at each place, unverified. Places beyond the byte limit are left out."""
    by_kind: dict[type[Stored], list[Place]] = defaultdict(list)
    for place in places:
        by_kind[place[0]].append(place)
    if not by_kind:
        return {}
    kinds = tuple(kind for kind in TABLES if kind in by_kind)
    keys = {TABLES[kind].name: _keys(kind, by_kind[kind]) for kind in kinds}
    found: dict[Place, Stored | None] = {}
    for kind, rows in zip(kinds, conn.execute(_statement(*(TABLES[kind] for kind in kinds)), keys).one(), strict=True):
        for place, row in zip(by_kind[kind], rows, strict=False):
            found[place] = row and kind(**row)
    return found


def fetch_all(conn: Connection, places: Iterable[Place]) -> dict[Place, Stored | None]:
    """Like `fetch`, with as many statements as it takes."""
    wanted = set(places)
    found: dict[Place, Stored | None] = {}
    while len(found) < len(wanted):
        found |= fetch(conn, wanted - found.keys())
    return found


def own_columns(table: Table) -> list[ColumnElement[Any]]:
    """The columns that are fields of the table's domain class."""
    return [each for each in table.c if each.name not in heads.KEY]


def _fits(key: Key) -> bool:
    """The wire allows 64 unsigned bits, and no column holds them."""
    return not any(isinstance(part, int) and part > LARGEST_INTEGER for part in key)


def _keys(kind: type[Stored], places: list[Place]) -> list[Key]:
    """The values of the table's primary key, in order."""
    if "workspace_id" in TABLES[kind].c:
        return [workspace[:2] + key for _, workspace, key in places]
    return [(workspace.company_id, *key) for _, workspace, key in places]


@cache
def _statement(*tables: Table) -> Query:
    return select(*map(_rows_in_order, tables))


def _rows_in_order(table: Table) -> ColumnElement[Any]:
    """A JSON array with the row, or null, for each key asked for."""
    keys = func.jsonb_array_elements(bindparam(table.name, type_=JSONB))
    asked = keys.table_valued("key", with_ordinality="n").render_derived()
    parts = (asked.c.key.op("->>")(constant(position)) for position in count())
    row = (
        (heads.VIEW if table is workspace_heads else select(*own_columns(table)))
        .where(*(each == next(parts).cast(each.type) for each in table.primary_key))
        .limit(constant(1))
        .correlate(asked)
        .lateral()
    )
    joined = asked.outerjoin(row, true())
    if "body" not in row.c:
        rows = func.json_agg(aggregate_order_by(row.table_valued(), asked.c.n), type_=JSON)
        return select(rows).select_from(joined).scalar_subquery()
    size = func.coalesce(func.octet_length(row.c.body), constant(0))
    before = func.sum(size).over(order_by=asked.c.n) - size
    sized = select(asked.c.n, row.table_valued().label("item"), before.label("before")).select_from(joined).subquery()
    rows = func.json_agg(aggregate_order_by(sized.c.item, sized.c.n), type_=JSON)
    return select(rows).where(sized.c.before < constant(_MOST_BYTES)).scalar_subquery()
