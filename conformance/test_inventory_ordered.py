"""The query of a whole company in creation order."""

from functools import partial

import pytest

from conformance.client import at_once, payload, refused
from conformance.storage import size


def traverse(admin, query, **fields):
    """Return every entry, and the bytes counted on the way."""
    entries, counted, cursor = [], 0, None
    while True:
        page = admin.query_company_memory_ordered(query=query | {"cursor": cursor}, **fields)
        entries, counted = entries + page["entries"], counted + page["record_bytes"]
        if not (cursor := page["next_cursor"]):
            return entries, counted


@pytest.mark.rule("INV-57")
def test_the_order_is_time_then_workspace_then_record(acme):
    writers = [acme.writer.at(project_id=str(n)) for n in range(6)]
    expected = []
    for _ in range(2):
        batches = at_once(partial(writer.create_many, [payload()] * 3) for writer in writers)
        for writer, receipts in zip(writers, batches, strict=True):
            expected += [(r["committed_at_millis"], acme.workspace_id(writer), r["record_id"]) for r in receipts]

    for order in ("created_asc", "created_desc"):
        entries, _ = traverse(acme.admin, {"order": order, "limit": 2})
        assert [
            (e["record"]["created_at_millis"], e["workspace"]["workspace_id"], e["record"]["record_id"])
            for e in entries
        ] == sorted(expected, reverse=order == "created_desc")


@pytest.mark.rule("INV-58", "INV-59", "INV-60")
def test_a_selection_narrows_by_every_field(acme, globex):
    ana = acme.issue("ana")
    writers = {"a": ana, "b": ana.at(visibility="private"), "c": ana.at(project_id="p", mission_id="m")}
    writers["d"] = acme.writer.at(visibility="private", agent_id="x")
    for text, writer in [*writers.items(), ("e", globex.writer)]:
        writer.create(text)

    for selection, expected in [
        ({"agent_id": None}, "abcd"),
        ({"workspace_id": acme.workspace_id(writers["c"])}, "c"),
        ({"project_id": "billing"}, "abd"),
        ({"agent_id": "clerk"}, "abc"),
        ({"visibility": "private"}, "bd"),
        ({"private_subject_id": "ana"}, "b"),
        ({"project_id": "billing", "visibility": "shared"}, "a"),
        ({"private_subject_id": "ana", "visibility": "shared"}, ""),
        ({"workspace_id": acme.workspace_id(ana), "agent_id": "x"}, ""),
        ({"workspace_id": globex.workspace_id()}, ""),
    ]:
        entries, counted = traverse(acme.admin, {"scan_limit": 1}, selection=selection)
        assert "".join(sorted(e["record"]["payload"]["content"]["primary"] for e in entries)) == expected, selection
        assert counted == size(*(entry["record"] for entry in entries))
    with refused(400, naming="mission_id"):
        traverse(acme.admin, {}, selection={"mission_id": "m"})


@pytest.mark.rule("INV-61")
def test_a_company_cursor_fits_only_its_own_query(acme, globex):
    acme.writer.create_many([payload()] * 2)
    ask = acme.admin.query_company_memory_ordered
    query = {"cursor": ask(query={"limit": 1})["next_cursor"]}
    scoped = {"cursor": acme.writer.query_memory_ordered(query={"limit": 1})["next_cursor"]}
    changes = [{"order": "created_asc"}, {"text_contains": ""}, {"tag": "t"}, {"episode_type": "Error"}, scoped]

    assert len(ask(query=query | {"limit": 9, "scan_limit": 9}, selection={"agent_id": None})["entries"]) == 1
    for call in [
        *(partial(ask, query=query | change) for change in changes),
        partial(ask, query=query, view="current"),
        partial(ask, query=query, selection={"agent_id": "clerk"}),
        partial(globex.admin.query_company_memory_ordered, query=query),
        partial(acme.writer.query_memory_ordered, query=query),
    ]:
        with refused(400):
            call()
