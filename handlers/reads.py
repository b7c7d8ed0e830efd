"""An agent's reads of its workspace. They serve only eligible records."""

from typing import Any

from domain import queries
from domain.cursors import Cursors
from domain.eligibility import Judge
from domain.errors import RecordNotFound
from domain.queries import Position, Row
from domain.records import Record
from domain.values import Json, now_millis
from domain.workspaces import Workspace
from handlers.call import Call, presuming, scoped, scoped_reply
from persistence import Connection, scans


@presuming
async def read_memory(call: Call) -> Json:
    workspace = call.caller.workspace(call.input)
    record_id = call.input["id"]

    def read_with_sources(conn: Connection, judge: Judge) -> Record | None:
        record = judge.store.get(Record, workspace, record_id)
        return record if record and judge.is_eligible(workspace, record) else None

    # A plain record answers for itself, so it needs no snapshot and can share a statement with other reads.
    (record,) = await call.look_up((Record, workspace, (record_id,)))
    if not isinstance(record, Record) or record.own_fault(now_millis()):
        raise RecordNotFound
    if record.sources and (record := await call.read(read_with_sources)) is None:
        raise RecordNotFound
    await call.register_agent(workspace)
    return scoped_reply(workspace, record=record.json())


@presuming
@scoped
async def read_memory_batch(call: Call, workspace: Workspace) -> Json:
    await call.take_slot()
    batch = await call.glance(lambda conn, judge: queries.read_batch(judge, workspace, call.input["record_ids"]))
    return scoped_reply(workspace, batch=batch)


@presuming
@scoped
async def query_memory(call: Call, workspace: Workspace) -> Json:
    query = call.input["filter"]
    page = await call.glance(lambda conn, judge: queries.page_by_id(judge, scans.by_id(conn, workspace, query), query))
    return scoped_reply(workspace, page=page)


@presuming
@scoped
async def query_memory_ordered(call: Call, workspace: Workspace) -> Json:
    query = call.input["query"]
    cursors = OrderedCursors(query, "workspace", workspace.workspace_id)

    def read(conn: Connection, judge: Judge) -> Json:
        page = queries.scan_eligible(judge, scans.by_creation(conn, [workspace], query, cursors.start), query)
        return {
            "records": [record.json() for record in page.results],
            "next_cursor": cursors.after(page.resume_after),
            **queries.report(judge, page),
        }

    await call.take_slot()
    return scoped_reply(workspace, page=await call.glance(read))


class OrderedCursors(Cursors):
    """The cursors of a query in creation order. They are tied to its order and filters, but not to its limits."""

    def __init__(self, query: Json, *listing: Any) -> None:
        super().__init__(*listing, *(query[name] for name in ("order", "text_contains", "tag", "episode_type")))
        self.start = self.read(query["cursor"], Position.unpack)

    def after(self, row: Row | None) -> str | None:
        return self.write(row.position.pack()) if row else None
