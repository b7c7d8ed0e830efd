"""The record of which administrator erased memory or read private memory. Entries are only ever added."""

import time
from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, bindparam, select, tuple_
from sqlalchemy.dialects.postgresql import insert

from domain.authority import Caller
from domain.values import LAST_UUID, Json, new_id
from domain.workspaces import Workspace
from persistence.sql import LARGEST_INTEGER, matching
from persistence.tables.identity import access_log

_ADD = insert(access_log)
_ORDER = (access_log.c.at_micros, access_log.c.entry_id)
_PAGE = (
    select(*_ORDER, access_log.c.entry)
    .where(matching(access_log, "company_id"))
    .where(tuple_(*_ORDER) < tuple_(*(bindparam(each.name, type_=each.type) for each in _ORDER)))
    .order_by(*(each.desc() for each in _ORDER))
    .limit(bindparam("limit"))
)


class Position(NamedTuple):
    at_micros: int
    entry_id: str

    def pack(self) -> bytes:
        return self.at_micros.to_bytes(8, signed=True) + UUID(self.entry_id).bytes

    @classmethod
    def unpack(cls, raw: bytes) -> "Position":
        return cls(int.from_bytes(raw[:8], signed=True), str(UUID(bytes=raw[8:])))


def add(
    conn: Connection,
    caller: Caller,
    route: str,
    workspaces: Iterable[Workspace],
    records: int,
    reason: str | None = None,
) -> None:
    """An entry with a reason is an erasure; one without is a read."""
    position = Position(time.time_ns() // 1000, new_id())
    entry = {
        "entry_id": position.entry_id,
        "at_millis": position.at_micros // 1000,
        "actor": caller.author,
        "action": "erase" if reason else "read",
        "route": route,
        "workspace_ids": sorted({each.workspace_id for each in workspaces}),
        "records": records,
        "reason": reason,
    }
    conn.execute(_ADD, {"company_id": caller.company_id, **position._asdict(), "entry": entry})


def list_page(
    conn: Connection, company_id: str, before: Position | None, limit: int
) -> tuple[list[Json], Position | None]:
    start = before or Position(LARGEST_INTEGER, LAST_UUID)
    rows = conn.execute(_PAGE, {"company_id": company_id, **start._asdict(), "limit": limit + 1}).all()
    return [row.entry for row in rows[:limit]], Position(*rows[limit - 1][:2]) if len(rows) > limit else None
