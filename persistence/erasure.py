"""Removes every trace of records' content: payloads, and the digests that receipts keep. Vectors go with a payload."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, any_, bindparam, func, select, true, union, update
from sqlalchemy.dialects.postgresql import ARRAY

from domain.authority import Caller
from domain.erasure import RECORDS_PER_REQUEST, Erasure
from domain.stored import Document
from domain.values import Json
from domain.workspaces import Workspace, workspace_at
from persistence import access_log, drafts
from persistence.sql import Query, joining, matching
from persistence.tables.columns import UUID
from persistence.tables.memory import receipts, records
from persistence.tables.memory import workspace_heads as heads

_RECORD_IDS = any_(bindparam("record_ids", type_=ARRAY(UUID)))
# An embedding's receipt holds its vector's digest. No erased receipt is ever replayed, so none needs its body.
_BLANK = Document.of({})
_FORGET = (
    update(receipts)
    .where(receipts.c.company_id == bindparam("company"), receipts.c.workspace_id == bindparam("workspace"))
    .where(receipts.c.content_of == _RECORD_IDS, receipts.c.content_of.is_not(None))
    .values(command_digest=None, content_of=None, body=_BLANK.body, checksum=_BLANK.checksum)
)


class _Statements(NamedTuple):
    next_records: Query
    remaining: Query


def count_remaining(conn: Connection, company_id: str, selection: Json) -> int:
    return int(conn.execute(_statements_for(selection).remaining, {"company_id": company_id, **selection}).scalar_one())


def erase(conn: Connection, caller: Caller, route: str, selection: Json, reason: str) -> int:
    """Erase some of the selection, log that, and return how many records it was."""
    found: dict[Workspace, list[str]] = defaultdict(list)
    parameters = {"company_id": caller.company_id, **selection}
    for address, record_id in conn.execute(_statements_for(selection).next_records, parameters):
        found[workspace_at(address)].append(record_id)

    if found:
        erasures = {workspace: [Erasure(caller.author, ids)] for workspace, ids in found.items()}
        for workspace, (refusal,) in drafts.commit_locked(conn, erasures).items():
            if refusal:
                raise refusal
            # This runs under the lock, so it also reaches the receipt of a write that slipped in before it.
            place = {"company": workspace.company_id, "workspace": workspace.workspace_id}
            conn.execute(_FORGET, place | {"record_ids": found[workspace]})
    erased = sum(map(len, found.values()))
    access_log.add(conn, caller, route, found, erased, reason)
    return erased


def _statements_for(selection: Json) -> _Statements:
    column = "workspace_id" if "workspace_id" in selection else "private_subject_id"
    return _statements(column, selection.get("record_ids") is not None)


@cache
def _statements(column: str, only_some: bool) -> _Statements:
    """They start from the heads. A workspace that the catalog has lost would otherwise pass for erased."""

    def having(record_id: Any, trace: ColumnElement[bool]) -> Query:
        return (
            select(record_id.label("record_id"))
            .where(joining(record_id.table, heads, "company_id", "workspace_id"), trace)
            .where(record_id == _RECORD_IDS if only_some else true())
            .correlate(heads)
        )

    def in_selection(*traces: Query) -> Query:
        traced = union(*traces).lateral()
        return (
            select(heads.c.address, traced.c.record_id)
            .select_from(heads.join(traced, true()))
            .where(matching(heads, "company_id", column))
        )

    payloads = having(records.c.record_id, ~records.c.deleted)
    digests = having(receipts.c.content_of, receipts.c.content_of.is_not(None))
    some = (each.limit(RECORDS_PER_REQUEST) for each in (payloads, digests))
    return _Statements(
        next_records=in_selection(*some).limit(RECORDS_PER_REQUEST),
        remaining=select(func.count()).select_from(in_selection(payloads, digests).subquery()),
    )
