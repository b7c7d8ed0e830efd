"""The retrieval pool. A table lock keeps one read in its slot for as long as a test needs."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from conformance.client import at_once, refused
from conformance.crowd import crowd, wire
from conformance.searching import attach, request
from conformance.servers import wait_until
from conformance.storage import stalled

LOCK = "LOCK TABLE records"


@pytest.mark.rule("POOL-1", "POOL-2", "POOL-3", "INV-11", "INV-53", "RANK-7")
@pytest.mark.parametrize("wait", ["0", "20"])
def test_a_full_pool_refuses_heavy_reads_after_authorizing_them(acme, sql, start_server, wait):
    api = start_server(env={"MEMHOLD_RETRIEVAL_SLOTS": "1", "MEMHOLD_RETRIEVAL_WAIT_MS": wait}).api
    writer, admin, ungranted, revoked = (
        c.on(api) for c in (acme.writer, acme.admin, acme.issue(grants=[]), acme.issue())
    )
    acme.revoke(revoked)
    id, workspace = writer.create()["record_id"], {"workspace_id": acme.workspace_id()}
    scoped = [("read_memory_batch", {"record_ids": [id]}), ("query_memory_ordered", {"query": {}})]
    scoped += [request("a"), request(vector=[1]), request("a", [1]), ("recall_memory", {"query": {"text": "a"}})]
    inventory = [
        ("list_workspaces", {}),
        ("query_company_memory", workspace | {"filter": {}}),
        ("read_company_memory", workspace | {"record_id": id}),
        ("read_company_evidence_graph", workspace | {"query": {"root_record_ids": [id]}}),
        ("query_company_memory_ordered", {"query": {}}),
    ]

    with stalled(sql, partial(writer.query_memory_ordered, query={}), LOCK) as holder:
        for allowed, calls in ((writer, scoped), (admin, inventory)):
            for name, fields in calls:
                with refused(503, "retrieval_busy"):
                    allowed.call(name, **fields)
                with refused(403):
                    ungranted.call(name, **fields)
                with refused(401):
                    revoked.call(name, **fields)
        assert len(admin.list_agents()["agents"]) == 1
        with refused(400, naming="all zeros"):
            attach(writer, {"record_id": id, "revision": 1}, [0])

    assert len(holder.result()["records"]) == 1
    with refused(404):
        admin.read_company_memory(**workspace, record_id=str(uuid.uuid4()))
    assert len(admin.list_workspaces()["workspaces"]) == 1


@pytest.mark.rule("POOL-4")
def test_64_readers_at_once_are_all_served(acme):
    acme.writer.create()

    pages = at_once([partial(acme.writer.query_memory_ordered, query={})] * 64)

    assert [len(page["records"]) for page in pages] == [1] * 64


@pytest.mark.rule("POOL-5")
def test_a_company_that_floods_the_queue_leaves_room_for_another(acme, globex, sql, start_server):
    api = start_server("--retrieval-slots=1", "--retrieval-wait-ms=60000").api
    writer, other = acme.writer.on(api), globex.admin.on(api)
    writer.create()
    read = wire(writer, "query_memory_ordered", query={})

    with crowd(api.url, [read] * 600) as finish:
        wait_until(lambda: writer.send("get_identity").status_code == 503)
        with ThreadPoolExecutor(1) as pool, stalled(sql, finish, LOCK) as flood:
            waiting = pool.submit(other.list_workspaces)
            with refused(503, "retrieval_busy"):
                writer.query_memory_ordered(query={})
            other.get_identity()

    assert set(flood.result()) == {(200, None), (503, "retrieval_busy")}
    assert waiting.result()["workspaces"] == []
