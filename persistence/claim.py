"""The one statement that claims workspaces' heads and writes their drafts."""

import random
from functools import cache
from itertools import chain
from typing import NamedTuple, cast

from sqlalchemy import (
    CTE,
    ColumnElement,
    Connection,
    Table,
    TableValuedAlias,
    any_,
    column,
    delete,
    exists,
    func,
    select,
    text,
    true,
)
from sqlalchemy.dialects.postgresql import JSONB, Insert, insert

from domain.draft import Draft
from domain.embeddings import Binding
from domain.journal import MEMORY, STREAMS
from domain.receipts import Receipt
from domain.records import Record
from domain.values import Json
from persistence import heads
from persistence.own_heads import OwnHead
from persistence.sql import Query, constant, joining, rows_in, upsert
from persistence.store import TABLES, own_columns
from persistence.tables.columns import TEXT
from persistence.tables.memory import agents, events, receipts, workspace_heads, workspaces
from persistence.tables.search import embeddings


class _Write(NamedTuple):
    """A kind of row that a draft carries."""

    name: str
    insert: Insert


_ADD = {kind: _Write(f"new_{table.name}", insert(table)) for kind, table in TABLES.items()}
_REPLACE = {kind: _Write(f"changed_{table.name}", upsert(table)) for kind, table in TABLES.items()}
_CATALOGUE = _Write("new_workspaces", insert(workspaces).on_conflict_do_nothing())
_REGISTER = _Write("new_agents", insert(agents).on_conflict_do_nothing())
_TOMBSTONES = "tombstones"
_ROW_ADDRESS = column("ctid", TEXT)
_WRITES = {write.name: write for write in (*_ADD.values(), *_REPLACE.values(), _CATALOGUE, _REGISTER)}
_SEQUENCES = {stream: f"{stream}_sequence" for stream in STREAMS}
_PRESUMED = "presumed"
_PARTS = frozenset({*_WRITES, _TOMBSTONES, _PRESUMED})
"""What only some drafts have. A statement is made for each mix of them."""


def write(conn: Connection, drafts: list[Draft]) -> list[tuple[Draft, int]]:
    """Return the claimed drafts, with their stamps. One of nothing but refusals is claimed too, which proves them."""
    if not drafts:
        return []
    rows = [_rows_of(draft) for draft in drafts]
    claimed = set(conn.execute(_statement(_PARTS.intersection(chain(*rows))), {"drafts": rows}).scalars().all())
    return [(draft, row["stamp"]) for draft, row in zip(drafts, rows, strict=True) if row["workspace_id"] in claimed]


def _rows_of(draft: Draft) -> Json:
    workspace, head = draft.workspace, draft.head
    rows: Json = {
        "company_id": workspace.company_id,
        "workspace_id": workspace.workspace_id,
        "read_stamp": head.stamp,
        # Random, because a counter would repeat itself after a restore.
        "stamp": random.getrandbits(63),
    }
    for stream, sequence in draft.sequences.items():
        rows[_SEQUENCES[stream]] = sequence
    if isinstance(head, OwnHead):
        rows[_PRESUMED] = True
    replaced, deleted = draft.replaced, set()
    for item in map(draft.written.get, replaced):
        if isinstance(item, Record) and item.deleted:
            deleted.add(item.record_id)
            rows.setdefault(_TOMBSTONES, []).append({"record_id": item.record_id})
    for place, item in draft.written.items():
        if not (deleted and isinstance(item, Binding) and item.record_id in deleted):
            ways = _REPLACE if replaced and place in replaced else _ADD
            rows.setdefault(ways[place[0]].name, []).append(item)
    if not head.is_catalogued and any(kind is Record for kind, _, _ in draft.written):
        rows[_CATALOGUE.name] = [workspace._asdict()]
    if draft.registration:
        rows[_REGISTER.name] = [draft.registration]
    return rows


@cache
def _statement(parts: frozenset[str]) -> Query:
    table = workspace_heads
    moving = ["stamp", *_SEQUENCES.values()]
    drafts = rows_in(
        "drafts",
        [
            *(table.c[name] for name in (*heads.KEY, *moving)),
            column("read_stamp", table.c.stamp.type),
            *(column(name, JSONB) for name in sorted(parts)),
        ],
    )
    head = (
        select(table.c.address, table.c.agent_id, table.c.private_subject_id)
        .where(joining(table, drafts, *heads.KEY), table.c.stamp == drafts.c.read_stamp)
        .where(drafts.c[_PRESUMED].is_(None) | _presumptions_hold(drafts) if _PRESUMED in parts else true())
        .with_for_update(skip_locked=True)
        .correlate(drafts)
        .lateral()
    )
    claimed = select(drafts, head).select_from(drafts.join(head, true())).cte("claimed")

    # An upsert always finds its row through the primary key, where an UPDATE would leave that to the planner.
    moved = select(*(claimed.c[each.name] for each in table.c))
    advanced = upsert(table).from_select(table.c.keys(), moved).cte("advanced")
    dropped = [_drop_vectors(claimed)] if _TOMBSTONES in parts else []
    inserts = [_insert(_WRITES[name], claimed) for name in sorted(parts & _WRITES.keys())]
    return select(claimed.c.workspace_id).add_cte(advanced, *dropped, *inserts).execution_options(writes=True)


def _presumptions_hold(drafts: TableValuedAlias) -> ColumnElement[bool]:
    """The newest event is still as the head's own transaction wrote it, and no new receipt's key is taken."""
    # OFFSET 0 keeps each a look-up by the whole key.
    tip_is_intact = (
        select(constant(1))
        .where(joining(events, drafts, *heads.KEY), events.c.stream == constant(MEMORY))
        .where(events.c.sequence == workspace_heads.c.memory_sequence, text("events.xmin = workspace_heads.xmin"))
        .correlate(drafts, workspace_heads)
        .offset(constant(0))
    )
    key = [each for each in receipts.primary_key if each.name not in heads.KEY]
    new = rows_in(drafts.c[_ADD[Receipt].name], key)
    earlier = (
        select(constant(1))
        .where(joining(receipts, drafts, *heads.KEY), joining(receipts, new, *(each.name for each in key)))
        .correlate(drafts, new)
        .offset(constant(0))
    )
    return exists(tip_is_intact) & ~exists(
        select(constant(1)).select_from(new).where(exists(earlier)).correlate(drafts)
    )


def _drop_vectors(claimed: CTE) -> CTE:
    """Much of a text can be recovered from its vector, so a deleted record keeps none."""
    deleted = rows_in(claimed.c[_TOMBSTONES], [embeddings.c.record_id]).lateral()
    theirs = (
        select(_ROW_ADDRESS)
        .select_from(embeddings)
        .where(joining(embeddings, claimed, *heads.KEY), joining(embeddings, deleted, "record_id"))
        .offset(constant(0))  # This keeps it a look-up by the whole key, where a join would be the planner's choice.
        .correlate(claimed, deleted)
        .lateral()
    )
    addresses = select(theirs).select_from(claimed.join(deleted, true()).join(theirs, true())).correlate(None)
    return delete(embeddings).where(any_(func.array(addresses.scalar_subquery())) == _ROW_ADDRESS).cte("dropped")


def _insert(write: _Write, claimed: CTE) -> CTE:
    table = cast(Table, write.insert.table)
    rows = rows_in(claimed.c[write.name], own_columns(table)).lateral()
    values = [(claimed if each.name in heads.KEY else rows).c[each.name] for each in table.c]
    source = select(*values).select_from(claimed.join(rows, true()))
    return write.insert.from_select(table.c.keys(), source).cte(write.name)
