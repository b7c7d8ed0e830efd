"""A workspace's head row, which is its lock and says how long its journals are."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, func, select, true
from sqlalchemy.dialects.postgresql import insert

from domain.journal import STREAMS
from domain.workspaces import Workspace
from persistence.sql import constant, joining, rows_in
from persistence.tables.memory import agents, events, workspace_heads, workspaces

KEY = ("company_id", "workspace_id")

_heads = workspace_heads


def _by_stream(values: Iterable[ColumnElement[Any]]) -> ColumnElement[Any]:
    pairs = zip(map(constant, STREAMS), values, strict=True)
    return func.json_build_object(*(part for pair in pairs for part in pair))


def _tip(stream: str) -> ColumnElement[Any]:
    event = (
        select(*(each for each in events.c if each.name not in KEY))
        .where(joining(events, _heads, *KEY), events.c.stream == constant(stream))
        .where(events.c.sequence == _heads.c[f"{stream}_sequence"])
        .correlate(_heads)
        .subquery()
    )
    return select(func.row_to_json(event.table_valued())).select_from(event).scalar_subquery()


# The fields of `domain.journal.Head`. OFFSET 0 keeps each EXISTS a look-up; it could become a hashed scan.
VIEW = select(
    _heads.c.stamp,
    _by_stream(_heads.c[f"{stream}_sequence"] for stream in STREAMS).label("sequences"),
    _by_stream(_tip(stream) for stream in STREAMS).label("tips"),
    exists(select(1).where(joining(workspaces, _heads, *KEY)).offset(constant(0))).label("is_catalogued"),
    exists(select(1).where(joining(agents, _heads, "company_id", "agent_id")).offset(constant(0))).label(
        "agent_is_registered"
    ),
)

_new = rows_in("heads", (_heads.c[name] for name in (*KEY, "address", "agent_id", "private_subject_id", "stamp")))
# ON CONFLICT locks the row that it meets, even though the condition then leaves it unchanged.
_LOCK = (
    insert(_heads)
    .from_select([each.name for each in _new.c], select(_new))
    .on_conflict_do_update(index_elements=KEY, set_={"stamp": _heads.c.stamp}, where=~true())
)


def lock(conn: Connection, wanted: Iterable[Workspace]) -> None:
    """Wait for these workspaces and hold them until the transaction ends. A new one gets its head here."""
    # Everyone locks in the same order, so nobody deadlocks.
    rows = [each._asdict() | {"address": each.address, "stamp": 0} for each in sorted(wanted)]
    conn.execute(_LOCK, {"heads": rows})
