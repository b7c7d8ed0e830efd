"""Streams records in order, a chunk at a time, for as long as a bounded scan keeps asking.

Chunks start at the size of the page, grow while the filter drops records, and stay small enough in rows and in
bytes that other requests get the event loop in between.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Subquery,
    Text,
    and_,
    bindparam,
    case,
    cast,
    func,
    null,
    select,
    true,
    tuple_,
)

from domain.errors import StorageInconsistency
from domain.queries import Position, Row
from domain.records import Record
from domain.values import FIRST_UUID, LAST_UUID, MIB, Json
from domain.workspaces import Workspace
from persistence import catalog
from persistence.sql import LARGEST_INTEGER, Query, constant, joining, matching, rows_in
from persistence.tables.columns import INTEGER, UUID
from persistence.tables.memory import IN_CREATION_ORDER, records, workspaces

_MOST_ROWS = 400
_MOST_BYTES = MIB
# A selection of up to this many workspaces merges their own indexes. A wider one walks the company's.
_MOST_MERGED = 64

_CREATION = ("created_at_millis", "workspace_id", "record_id")
_AFTER_TIME = bindparam("after_time", type_=INTEGER)
_AFTER_WORKSPACE = bindparam("after_workspace", type_=Text)
_AFTER_RECORD = bindparam("after_record", type_=UUID)
_LIMIT = bindparam("limit", type_=INTEGER)

Chunks = Iterator[list[Row]]


def by_id(conn: Connection, workspace: Workspace, query: Json) -> Chunks:
    parameters = {"company_id": workspace.company_id, "workspace_id": workspace.workspace_id}
    start = Position(0, "", query["after"] or FIRST_UUID)
    return _chunks(conn, _BY_ID, parameters, start, query, lambda workspace_id, entry: workspace)


def by_creation(conn: Connection, chosen: list[Workspace], query: Json, after: Position | None) -> Chunks:
    """The records of a few workspaces of one company."""
    known = {each.workspace_id: each for each in chosen}
    parameters = {"company_id": chosen[0].company_id, "chosen": [{"workspace_id": each} for each in known]}
    statement = _merged_by_creation(query["order"])
    return _chunks(conn, statement, parameters, after or _start(query), query, lambda id_, entry: known[id_])


def selected_by_creation(
    conn: Connection, company_id: str, selection: Json, query: Json, after: Position | None
) -> Chunks:
    selection = {column: value for column, value in sorted(selection.items()) if value is not None}
    if selection:
        chosen = catalog.selected(conn, company_id, selection, _MOST_MERGED + 1)
        if len(chosen) <= _MOST_MERGED:
            return by_creation(conn, chosen, query, after) if chosen else iter(())

    def workspace_of(workspace_id: str, entry: list[Any]) -> Workspace:
        if entry[0] is None:
            raise StorageInconsistency("A workspace is missing from the catalog.")
        return Workspace(company_id, workspace_id, *entry).verified()

    statement = _company_by_creation(query["order"], *selection)
    parameters = {"company_id": company_id, **selection}
    return _chunks(conn, statement, parameters, after or _start(query), query, workspace_of)


def _start(query: Json) -> Position:
    return Position(-1 if query["order"] == "created_asc" else LARGEST_INTEGER, "", FIRST_UUID)


def _chunks(
    conn: Connection,
    statement: Query,
    parameters: Json,
    after: Position,
    query: Json,
    workspace_of: Callable[[str, list[Any]], Workspace],
) -> Chunks:
    limit = min(query["limit"], query["scan_limit"]) + 1
    while True:
        position = dict(zip(("after_time", "after_workspace", "after_record"), after, strict=True))
        rows = conn.execute(statement, parameters | position | {"limit": limit}).all()
        chunk, before = [], 0
        for total, created, workspace_id, record_id, deleted, checksum, body, *entry in rows:
            found = None
            if body is not None:
                found = (
                    workspace_of(workspace_id, entry),
                    Record(body, checksum, record_id, created, deleted).verified(),
                )
            chunk.append(Row(created, workspace_id, record_id, found, total - before))
            before = total
        yield chunk
        if len(rows) < limit and before < _MOST_BYTES:
            return
        after, limit = chunk[-1].position, min(limit * 4, _MOST_ROWS)


def _ordered(source: Any, names: tuple[str, ...], order: str) -> list[ColumnElement[Any]]:
    return [source.c[name].desc() if order == "created_desc" else source.c[name] for name in names]


def _beyond(columns: list[Any], bound: list[Any], order: str) -> ColumnElement[bool]:
    return tuple_(*columns) < tuple_(*bound) if order == "created_desc" else tuple_(*columns) > tuple_(*bound)


def _capped(candidates: Subquery, names: tuple[str, ...], order: str, *extra: str) -> Query:
    """The leading candidates, as far as the one that reaches the byte limit. The rest are never decompressed."""
    size = func.coalesce(func.octet_length(candidates.c.body), constant(0))
    total = func.sum(size).over(order_by=_ordered(candidates, names, order), rows=(None, 0))
    sized = select(candidates, total.label("total"), size.label("size")).subquery()
    return (
        select(
            sized.c.total,
            sized.c.created_at_millis,
            sized.c.workspace_id,
            cast(sized.c.record_id, Text).label("id"),
        )
        .add_columns(*(sized.c[name] for name in ("deleted", "checksum", "body", *extra)))
        .where(sized.c.total - sized.c.size < constant(_MOST_BYTES))
        .order_by(*_ordered(sized, names, order))
    )


_BY_ID = _capped(
    select(records)
    .where(matching(records, "company_id", "workspace_id"), records.c.record_id > _AFTER_RECORD)
    .order_by(records.c.record_id)
    .limit(_LIMIT)
    .subquery(),
    ("record_id",),
    "ascending",
)


@cache
def _merged_by_creation(order: str) -> Query:
    chosen = rows_in("chosen", [records.c.workspace_id])
    # Within the cursor's millisecond, a workspace lies wholly to one side of it, unless it is the cursor's own.
    after_record = case(
        (chosen.c.workspace_id > _AFTER_WORKSPACE, constant(FIRST_UUID)),
        (chosen.c.workspace_id < _AFTER_WORKSPACE, constant(LAST_UUID)),
        else_=_AFTER_RECORD,
    )
    own_order = ("created_at_millis", "record_id")
    each = (
        select(records)
        .where(matching(records, "company_id"), joining(records, chosen, "workspace_id"), IN_CREATION_ORDER)
        .where(_beyond([records.c[name] for name in own_order], [_AFTER_TIME, after_record], order))
        .order_by(*_ordered(records, own_order, order))
        .limit(_LIMIT)
        .correlate(chosen)
        .lateral()
    )
    merged = select(each).select_from(chosen.join(each, true())).order_by(*_ordered(each, _CREATION, order))
    return _capped(merged.limit(_LIMIT).subquery(), _CREATION, order)


@cache
def _company_by_creation(order: str, *selection: str) -> Query:
    ahead = (
        select(records)
        .where(matching(records, "company_id"), IN_CREATION_ORDER)
        .where(_beyond([records.c[name] for name in _CREATION], [_AFTER_TIME, _AFTER_WORKSPACE, _AFTER_RECORD], order))
        .order_by(*_ordered(records, _CREATION, order))
        .limit(_LIMIT)
        .subquery()
    )
    entry = select(workspaces).where(joining(workspaces, ahead, "company_id", "workspace_id")).limit(1).lateral()
    # A record with no catalog entry comes through, so that the caller reports it and does not skip it.
    is_selected = entry.c.project_id.is_(None) | and_(true(), *(matching(entry, name) for name in selection))
    described = Workspace._fields[2:]
    candidates = select(
        *(ahead.c[name] for name in (*_CREATION, "deleted", "checksum")),
        case((is_selected, ahead.c.body), else_=null()).label("body"),
        *(entry.c[name] for name in described),
    ).select_from(ahead.outerjoin(entry, true()))
    return _capped(candidates.subquery(), _CREATION, order, *described)
