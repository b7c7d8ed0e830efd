"""An administrator's view of all the company's memory."""

from collections.abc import Callable
from typing import TypeVar

from domain import evidence_graph, queries
from domain.eligibility import Judge
from domain.errors import RecordNotFound
from domain.queries import Entry
from domain.records import Record
from domain.values import Json
from domain.workspaces import Workspace
from handlers.call import Call
from handlers.reads import OrderedCursors
from persistence import Connection, catalog, scans

R = TypeVar("R")


async def list_workspaces(call: Call) -> Json:
    await call.take_slot()
    after, limit = call.input.get("after_workspace_id"), call.input["limit"]
    page = await call.storage.run(catalog.list_page, call.company_id, after, limit)
    return call.company_reply(
        page={"workspaces": [each.json() for each in page.items], "next_after_workspace_id": page.next_after}
    )


async def query_company_memory(call: Call) -> Json:
    query = call.input["filter"]

    def read(conn: Connection, judge: Judge, workspace: Workspace) -> tuple[list[Entry], Json]:
        page = queries.scan_inventory(judge, scans.by_id(conn, workspace, query), query, query["view"])
        last = page.resume_after
        return page.results, {
            "next_after": last.record_id if last else None,
            **queries.report(judge, page),
        }

    workspace, (entries, report) = await inspect(call, read)
    await _log_access(call, entries)
    return call.company_reply(workspace=workspace.json(), page={"entries": [each.json() for each in entries], **report})


async def read_company_memory(call: Call) -> Json:
    def read(conn: Connection, judge: Judge, workspace: Workspace) -> Entry:
        record = judge.store.get(Record, workspace, call.input["record_id"])
        if record is None:
            raise RecordNotFound
        queries.check_record_bytes(record.size)
        return Entry(workspace, record, judge.explain(workspace, record))

    workspace, entry = await inspect(call, read)
    await _log_access(call, [entry])
    return call.company_reply(workspace=workspace.json(), entry=entry.json(), record_bytes=entry.record.size)


async def read_company_evidence_graph(call: Call) -> Json:
    query = call.input["query"]
    workspace, graph = await inspect(call, lambda conn, judge, found: evidence_graph.traverse(judge, found, query))
    await call.log_access([workspace] * len(graph["nodes"]))
    return call.company_reply(workspace=workspace.json(), graph=graph)


async def query_company_memory_ordered(call: Call) -> Json:
    selection, view, query = call.input["selection"], call.input["view"], call.input["query"]
    cursors = OrderedCursors(query, "company", call.company_id, sorted(selection.items()), view)

    def read(conn: Connection, judge: Judge) -> tuple[list[Entry], Json]:
        chunks = scans.selected_by_creation(conn, call.company_id, selection, query, cursors.start)
        page = queries.scan_inventory(judge, chunks, query, view)
        return page.results, {"next_cursor": cursors.after(page.resume_after), **queries.report(judge, page)}

    entries, report = await call.retrieve(read)
    await _log_access(call, entries)
    listed = [{"workspace": entry.workspace.json(), **entry.json()} for entry in entries]
    return call.company_reply(page={"entries": listed, **report})


async def inspect(call: Call, work: Callable[[Connection, Judge, Workspace], R]) -> tuple[Workspace, R]:
    """Run `work` on the workspace that the request names by ID, in the snapshot that found it."""

    def read(conn: Connection, judge: Judge) -> tuple[Workspace, R]:
        workspace = catalog.get(conn, call.company_id, call.input["workspace_id"])
        return workspace, work(conn, judge, workspace)

    return await call.retrieve(read)


async def _log_access(call: Call, entries: list[Entry]) -> None:
    await call.log_access([entry.workspace for entry in entries if not entry.record.deleted])
