"""The company inventory: who may use it, its workspaces, and what it shows of records."""

import uuid

import pytest

from conformance import clock
from conformance.client import SCOPE, payload, refused, source
from conformance.storage import dump, size


def workspaces(company):
    return company.admin.list_workspaces(limit=100)["workspaces"]


def query(company, **filter):
    return company.admin.query_company_memory(workspace_id=company.workspace_id(), filter=filter)["page"]


def read(company, receipt):
    return company.admin.read_company_memory(workspace_id=company.workspace_id(), record_id=receipt["record_id"])


def ids(page):
    return [entry["record"]["record_id"] for entry in page["entries"]]


def routes(workspace_id, receipt):
    """A valid request for each route. The first three name the workspace."""
    workspace, id = {"workspace_id": workspace_id}, receipt["record_id"]
    return [
        ("query_company_memory", workspace | {"filter": {}}),
        ("read_company_memory", workspace | {"record_id": id}),
        ("read_company_evidence_graph", workspace | {"query": {"root_record_ids": [id]}}),
        ("query_company_memory_ordered", {"query": {}}),
        ("list_workspaces", {}),
    ]


@pytest.mark.rule("INV-1", "INV-2", "INV-3", "INV-4", "INV-7", "INV-8", "INV-10", "INV-12", "INV-55")
def test_only_the_companys_administrators_see_private_memory(acme, master):
    ana = acme.issue("ana").at(visibility="private")
    receipt, workspace_id = ana.create(), acme.workspace_id(ana)
    appointed = acme.client_of(master.appoint_tenant_admin(tenant=acme.id, subject_id="ana"))
    admins = [acme.issue(capabilities=["credential_admin"], grants=[]), acme.session(acme.admin), appointed]

    for name, fields in routes(workspace_id, receipt):
        assert all(workspace_id in admin.send(name, **fields).text for admin in admins), name
        assert [client.send(name, **fields).status_code for client in (ana, master)] == [403, 401]
        for override in ("company_id", "private_subject_id", "address"):
            with refused(400, naming=override):
                acme.admin.call(name, **fields, **{override: "other"})
    with refused(403):
        appointed.at(visibility="private").read(receipt)
    assert "review" not in ana.read(receipt)
    acme.revoke(appointed)
    assert {appointed.send(name, **fields).status_code for name, fields in routes(workspace_id, receipt)} == {401}


@pytest.mark.rule("INV-5", "INV-6", "INV-43")
def test_another_companys_workspace_looks_like_an_absent_one(acme, globex):
    receipt = globex.writer.create()
    acme.writer.create()
    [ours], [theirs] = workspaces(acme), workspaces(globex)

    assert ours["workspace_id"] != theirs["workspace_id"]
    for name, fields in routes(theirs["workspace_id"], receipt)[:3]:
        foreign, absent = acme.admin.send(name, **fields), acme.admin.send(name, **fields | {"workspace_id": "0" * 64})
        assert (foreign.status_code, foreign.text) == (404, absent.text)
        assert foreign.json()["error"]["code"] == "record_not_found"
    with refused(404, "record_not_found"):
        read(acme, receipt)


@pytest.mark.rule("INV-9")
def test_inspection_writes_only_to_the_access_log(acme, sql):
    ana = acme.issue("ana").at(visibility="private")
    receipt = ana.create()
    before = dump(sql, acme)

    for name, fields in routes(acme.workspace_id(ana), receipt):
        acme.admin.call(name, **fields)

    assert {table for table, rows in dump(sql, acme).items() if rows != before[table]} == {"access_log"}


@pytest.mark.rule("INV-13", "INV-14", "INV-18")
def test_workspaces_outlast_their_writers_and_their_content(acme):
    ana, ben = (acme.issue(name).at(visibility="private", mission_id="é") for name in ("ana", "ben"))
    ana.delete(ana.create())
    ben.create(valid_until_millis=1)
    acme.writer.review(acme.writer.create(), "rejected")
    expected = [
        {"workspace_id": acme.workspace_id(c), "company_id": acme.id, "scope": c.scope, "private_subject_id": owner}
        for c, owner in ((ana, "ana"), (ben, "ben"), (acme.writer, None))
    ]

    for client in (ana, ben, acme.writer):
        acme.revoke(client)

    assert workspaces(acme) == sorted(expected, key=lambda workspace: workspace["workspace_id"])
    assert len(query(acme)["entries"]) == 1


@pytest.mark.rule("INV-15", "INV-16", "INV-17")
def test_workspaces_page_by_id(acme):
    writers = [acme.writer.at(project_id=str(n)) for n in range(26)]
    for writer in writers:
        writer.create()
    expected = sorted(map(acme.workspace_id, writers))

    def page(**parameters):
        found = acme.admin.list_workspaces(**parameters)
        return [workspace["workspace_id"] for workspace in found["workspaces"]], found["next_after_workspace_id"]

    assert page() == (expected[:25], expected[24])
    assert page(limit=1, after_workspace_id=expected[24]) == (expected[25:], None)
    assert page(limit=100, after_workspace_id="0" * 64) == (expected, None)
    assert [acme.admin.send("list_workspaces", limit=limit).status_code for limit in (0, 101)] == [400, 400]


@pytest.mark.rule("INV-19")
def test_only_a_record_creates_a_workspace(acme):
    client = acme.issue(grants=[SCOPE, SCOPE | {"agent_id": "unused"}])
    client.records()
    client.activate_memory_feed()
    with refused(404):
        client.delete({"record_id": str(uuid.uuid4()), "revision": 1})

    assert workspaces(acme) == []
    with refused(404, "record_not_found"):
        query(acme)


@pytest.mark.rule("INV-24", "INV-25", "INV-26", "INV-28", "INV-29", "INV-30", "INV-44")
def test_the_retained_view_explains_what_the_current_view_leaves_out(acme):
    writer = acme.writer
    good, changed, rejected, deleted = writer.create_many([payload()] * 4)
    expiry = clock.now(acme) + 1000
    expired = writer.create(valid_until_millis=expiry)
    cases = [(good, None, None), (changed, None, None), (writer.derive([good]), None, None)]
    cases += [(expired, expired, "expired"), (writer.derive([good, expired, changed]), expired, "expired")]
    cases += [(rejected, rejected, "rejected"), (deleted, deleted, "deleted")]
    cases += [(writer.derive([s]), s, "source_revision_changed") for s in (changed, rejected, deleted)]
    writer.update(changed)
    writer.review(rejected, "rejected")
    writer.delete(deleted)
    clock.wait_past(acme, expiry)

    reply = acme.admin.query_company_memory(workspace_id=acme.workspace_id(), filter={})

    entries = {entry["record"]["record_id"]: entry for entry in reply["page"]["entries"]}
    assert ([reply["workspace"]], len(entries)) == (workspaces(acme), len(cases))
    for receipt, culprit, reason in cases:
        record, eligibility = (entries[receipt["record_id"]][part] for part in ("record", "eligibility"))
        failure = eligibility["first_failure"] or {}
        assert (failure.get("record_id"), failure.get("reason")) == (culprit and culprit["record_id"], reason)
        assert eligibility["eligible"] == eligibility["all_dependencies_checked"] == (reason is None)
        assert eligibility["evaluated_at_millis"] == reply["page"]["evaluated_at_millis"]
        assert source(eligibility) == source(record)
        assert (record["payload"] is None) == (receipt is deleted)
    eligible = sorted(receipt["record_id"] for receipt, _, reason in cases if reason is None)
    assert ids(query(acme, view="current")) == [record["record_id"] for record in writer.records()] == eligible
    assert sorted(ids(acme.admin.query_company_memory_ordered(view="current", query={}))) == eligible
    assert sorted(ids(acme.admin.query_company_memory_ordered(query={}))) == sorted(entries)


@pytest.mark.rule("INV-27", "INV-31", "INV-35", "INV-42")
def test_a_tombstone_keeps_all_but_its_payload(acme):
    derived = acme.writer.derive([acme.writer.create()], tags=["t"], metadata={"m": 1})
    before = acme.writer.read(derived)
    deletion = acme.issue("other").delete(derived)

    reply = read(acme, derived)

    changes = {"revision": 2, "author": deletion["author"], "modified_at_millis": deletion["committed_at_millis"]}
    assert reply["entry"]["record"] == before | changes | {"payload": None}
    assert reply["entry"]["eligibility"]["first_failure"]["reason"] == "deleted"
    assert reply["record_bytes"] == size(reply["entry"]["record"])
    assert derived["record_id"] in ids(query(acme, text_contains=None, tag=None, episode_type=None))
    for filters in ({"text_contains": ""}, {"tag": "t"}, {"episode_type": "Observation"}):
        assert derived["record_id"] not in ids(query(acme, **filters))


@pytest.mark.rule("INV-36", "INV-37", "INV-38", "INV-39", "INV-40", "INV-41")
def test_a_query_continues_from_the_last_record_examined(acme):
    all_ids = sorted(receipt["record_id"] for receipt in acme.writer.create_many([payload()] * 502))

    def page(**filter):
        found = query(acme, **filter)
        return ids(found), found["next_after"], found["stop_reason"], found["scanned_records"]

    assert page() == (all_ids[:25], all_ids[24], "record_limit", 25)
    assert page(limit=2, scan_limit=2) == (all_ids[:2], all_ids[1], "record_limit", 2)
    assert page(tag="late") == ([], all_ids[499], "scan_limit", 500)
    acme.writer.update({"record_id": all_ids[501], "revision": 1}, tags=["late"])
    assert page(tag="late", after=all_ids[499], limit=1, scan_limit=2) == (all_ids[501:], None, "exhausted", 2)


@pytest.mark.rule("INV-32", "INV-33", "INV-41", "INV-52")
def test_a_query_refuses_what_is_out_of_bounds(acme):
    acme.writer.create()
    bad = [("limit", 0), ("limit", 101), ("scan_limit", 0), ("scan_limit", 10_001), ("view", "all"), ("after", "x")]

    assert query(acme, limit=100, scan_limit=10_000, text_contains="é" * 2048, tag="é" * 128)["entries"] == []
    for field, value in [*bad, ("text_contains", "é" * 2049), ("tag", "é" * 129), ("episode_type", "error")]:
        with refused(400, naming=field):
            query(acme, **{field: value})
    with refused(400, naming="workspace_id"):
        acme.admin.query_company_memory(workspace_id=acme.workspace_id().upper(), filter={})
    with refused(413, "invalid_request"):
        query(acme, text_contains="x" * 65_536)


@pytest.mark.rule("INV-54", "INV-55", "INV-56")
def test_the_administrator_sees_the_graph_that_the_agent_sees(acme):
    ana = acme.issue("ana").at(visibility="private")
    leaf, expired = ana.create(), ana.create(valid_until_millis=1)
    middle = ana.derive([leaf])
    top = ana.derive([middle])
    asked = {"root_record_ids": [top["record_id"], expired["record_id"]], "max_depth": 1}

    graph = acme.admin.read_company_evidence_graph(workspace_id=acme.workspace_id(ana), query=asked)["graph"]

    assert [root["status"] for root in graph["roots"]] == ["included", "unavailable"]
    assert [source(node["record"]) for node in graph["nodes"]] == [source(top), source(middle)]
    assert graph["edges"] == [{"source": source(top), "target": source(middle), "relation": "derived_from"}]
    assert graph["coverage"]["stop_reasons"] == ["depth_limit"]
    assert ana.read_evidence_graph(query=asked) | {"evaluated_at_millis": graph["evaluated_at_millis"]} == graph
