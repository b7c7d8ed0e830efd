"""Erasure and the access log."""

import re
import shlex
import subprocess
from functools import partial
from pathlib import Path

import pytest

from conformance import clock
from conformance.client import new_key, payload, refused
from conformance.storage import dump, failing_writes


def erase(company, dry_run=False, **selection):
    reply = company.admin.erase_memory(selection=selection, reason="request 17", dry_run=dry_run)
    return reply["erased_records"], reply["remaining_records"]


def private(company, subject):
    return company.issue(subject).at(visibility="private")


def everything_stored(database, sql):
    """Return a dump of the database, and the values that the planner's statistics sample."""
    sql.execute("ANALYZE")
    statistics = sql.execute("SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats").fetchall()
    # Only the server's own pg_dump is sure to be new enough.
    postgres = shlex.split(sql.execute("SELECT pg_read_file('postmaster.opts')").fetchone()[0])[0]
    dumped = subprocess.run([Path(postgres).with_name("pg_dump"), database.url], capture_output=True, check=True)
    return dumped.stdout.decode() + str(statistics)


@pytest.mark.rule("ERA-1")
def test_a_selection_is_literal_and_stays_in_its_company(acme, globex):
    ana = private(acme, "ana")
    chosen, kept = ana.create(), ana.create()
    ana.at(agent_id="other").create()
    spared = [ana.at(visibility="shared"), private(acme, "Ana"), private(globex, "ana")]
    for client in spared:
        client.create()

    assert [erase(acme, private_subject_id=pattern) for pattern in ("*", "%", "an_")] == [(0, 0)] * 3
    assert erase(globex, workspace_id=acme.workspace_id(ana)) == (0, 0)
    assert erase(acme, workspace_id=acme.workspace_id(ana), record_ids=[chosen["record_id"].upper()]) == (1, 0)
    assert ana.records() == [ana.read(kept)]
    assert erase(acme, private_subject_id="ana") == (2, 0)
    assert [len(client.records()) for client in [ana, *spared]] == [0, 1, 1, 1]


@pytest.mark.rule("ERA-1")
def test_a_workspace_that_the_catalog_has_lost_is_erased_too(acme, sql):
    ana = private(acme, "ana")
    ana.create()
    sql.execute("DELETE FROM workspaces WHERE company_id = %s", [acme.id])

    assert erase(acme, dry_run=True, workspace_id=acme.workspace_id(ana)) == (0, 1)
    assert erase(acme, private_subject_id="ana") == (1, 0)
    assert ana.records() == []


@pytest.mark.rule("ERA-2", "ERA-3")
def test_records_in_every_state_are_erased_and_their_keys_stay_used(acme):
    writer, workspace = acme.writer, {"workspace_id": acme.workspace_id()}
    gone, fact = writer.create(key="gone"), writer.create()
    commands = [partial(writer.delete, gone, key="delete"), partial(writer.update, fact, key="update")]
    gone, fact = (command() for command in commands)
    commands += [partial(writer.create, key="gone"), partial(writer.derive, [fact], key="derive")]
    live = [fact, commands[-1](), writer.create(valid_until_millis=1), writer.review(writer.create(), "rejected")]

    assert erase(acme, **workspace) == (5, 0)

    events = writer.read_legacy_changes(query={"limit": 100})["changes"]
    assert {(e["record_id"], e["record_revision"]) for e in events if e["kind"] == "deleted"} == {
        (gone["record_id"], 2),
        *((each["record_id"], each["revision"] + 1) for each in live),
    }
    for each in live:
        record = acme.admin.read_company_memory(**workspace, record_id=each["record_id"])["entry"]["record"]
        assert (record["payload"], record["author"], record.get("review")) == (None, acme.admin.author, None)
    for command in commands:
        with refused(409, "idempotency_conflict"):
            command()


@pytest.mark.rule("ERA-3", "ERA-4")
def test_a_dump_has_no_trace_of_an_erased_subject(acme, database, sql):
    ana, bo, marker, other = private(acme, "ana"), private(acme, "bo"), new_key(), new_key()
    for part in range(5):
        marked = [payload(f"{marker} {part} {n}", tags=[marker], metadata={marker: n}) for n in range(500)]
        receipts = ana.at(agent_id=f"agent-{part % 2}").create_many(marked)
    ana.at(agent_id="agent-0").delete(receipts[0])
    kept = bo.read(bo.create(other, key="kept"))
    query = "SELECT command_digest FROM receipts WHERE company_id = %s AND subject_id = 'ana'"
    traces = {marker, *(digest for (digest,) in sql.execute(query, [acme.id]))}

    def traces_left():
        stored = everything_stored(database, sql)
        assert other in stored
        return traces & set(re.findall("[0-9a-f]{32,}", stored))

    assert erase(acme, dry_run=True, private_subject_id="ana") == (0, 2500)
    assert traces_left() == traces
    assert [erase(acme, private_subject_id="ana") for _ in range(3)] == [(1000, 1500), (1000, 500), (500, 0)]
    assert traces_left() == set()
    assert bo.records() == [kept] == [bo.read(bo.create(other, key="kept"))]


def reads(company, client, receipt):
    """Return a call of each route that shows an administrator this record, by path."""
    admin, id, found = company.admin, receipt["record_id"], {"text_contains": "secret"}
    workspace = {"workspace_id": company.workspace_id(client)}
    calls = {
        "read": partial(admin.read_company_memory, **workspace, record_id=id),
        "query": partial(admin.query_company_memory, **workspace, filter=found),
        "query/ordered": partial(admin.query_company_memory_ordered, selection=workspace, query=found),
        "graph": partial(admin.read_company_evidence_graph, **workspace, query={"root_record_ids": [id]}),
        "graph/typed": partial(admin.read_company_typed_graph, **workspace, query={"root_record_ids": [id]}),
    }
    return {f"/api/v1/company/memory/{path}": call for path, call in calls.items()}


@pytest.mark.rule("AUD-1", "AUD-3")
def test_the_log_has_private_reads_and_erasures_and_nothing_else(acme, globex, sql):
    ana, before = private(acme, "ana"), clock.now(acme)
    logged, shared = (
        reads(acme, ana, ana.create("A secret.")),
        reads(acme, acme.writer, acme.writer.create("A secret.")),
    )
    for call in [*logged.values(), *shared.values(), ana.records]:
        call()
    erase(acme, dry_run=True, private_subject_id="ana")
    erase(acme, private_subject_id="ana")
    for call in logged.values():
        call()  # They now return no content.

    first = acme.admin.query_access_log(limit=3)
    last = acme.admin.query_access_log(limit=3, cursor=first["next_cursor"])

    entries = (first["entries"] + last["entries"])[::-1]
    expected = [("read", route, None) for route in logged] + [("erase", "/api/v1/company/memory/erase", "request 17")]
    assert [(entry["action"], entry["route"], entry["reason"]) for entry in entries] == expected
    for entry in entries:
        assert (entry["actor"], entry["records"]) == (acme.admin.author, 1)
        assert entry["workspace_ids"] == [acme.workspace_id(ana)]
        assert before <= entry["at_millis"] <= clock.now(globex)
    assert last["next_cursor"] is None
    assert "secret" not in str(dump(sql, acme)["access_log"])
    assert globex.admin.query_access_log()["entries"] == []
    with refused(400):
        globex.admin.query_access_log(cursor=first["next_cursor"])


@pytest.mark.rule("AUD-2")
def test_nothing_is_shown_or_erased_without_its_entry(acme, sql):
    ana = private(acme, "ana")
    calls = [*reads(acme, ana, ana.create("A secret.")).values(), partial(erase, acme, private_subject_id="ana")]

    with failing_writes(sql, "access_log", acme):
        for call in calls:
            with refused(500):
                call()

    assert len(ana.records()) == 1
