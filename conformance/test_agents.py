"""Agent registration and its directory."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from conformance import clock
from conformance.client import SCOPE, at_once, refused
from conformance.companies import Company
from conformance.servers import wait_until
from conformance.storage import dump, failing_writes


def agents(company):
    return company.admin.list_agents(limit=100)["agents"]


def names(found):
    return [agent["agent_id"] for agent in found]


@pytest.mark.rule("AGT-1", "AGT-3", "AGT-7", "AGT-24", "AGT-33")
def test_a_first_command_registers_its_agent(acme):
    assert agents(acme) == []
    writer = acme.issue("ana", grants=[SCOPE | {"visibility": "private"}]).at(visibility="private")

    receipt = writer.create()

    [agent] = agents(acme)
    assert receipt["committed_at_millis"] <= agent.pop("registered_at_millis") <= clock.now(acme)
    assert agent == {
        "agent_id": "clerk",
        "registered_by": writer.author,
        "first_scope": writer.scope,
        "private_subject_id": "ana",
        "trigger": {"kind": "memory_command", "record_id": receipt["record_id"], "revision": 1, "action": "created"},
    }


@pytest.mark.rule("AGT-2", "AGT-3", "AGT-10", "AGT-40")
def test_reads_that_find_nothing_register_and_do_no_more(acme):
    acme.writer.at(agent_id="a").records()
    acme.writer.at(agent_id="b").query_memory_ordered(query={})
    acme.writer.at(agent_id="c").read_memory_batch(record_ids=[str(uuid.uuid4())])

    assert [(a["agent_id"], a["trigger"], a["private_subject_id"]) for a in agents(acme)] == [
        (name, {"kind": "successful_resource_request"}, None) for name in "abc"
    ]
    assert acme.admin.list_workspaces()["workspaces"] == []
    assert acme.writer.get_identity() == acme.writer.credential


@pytest.mark.rule("AGT-2", "AGT-21")
def test_no_route_enrols_or_removes_an_agent(acme):
    acme.writer.create()

    for method in ("POST", "PUT", "PATCH", "DELETE"):
        assert acme.admin.request(method, "/api/v1/agents").status_code == 405
        assert acme.admin.request(method, "/api/v1/agents/clerk").status_code == 404
    assert names(agents(acme)) == ["clerk"]


@pytest.mark.rule("AGT-4", "AGT-6", "AGT-16", "AGT-17", "AGT-20")
def test_a_registration_stays_as_first_made_in_its_own_company(acme, globex):
    receipt = acme.writer.create()
    first = agents(acme)

    acme.issue("other").at(project_id="elsewhere").create()
    globex.writer.records()
    acme.writer.delete(receipt)
    acme.admin.rotate_credential(id=acme.writer.credential["id"], expected_revision=1)
    acme.revoke(acme.writer)

    assert agents(acme) == first
    assert [agent["registered_by"] for agent in agents(globex)] == [globex.writer.author]


@pytest.mark.rule("AGT-8", "AGT-9", "INV-20")
@pytest.mark.parametrize("table", ["agents", "records", "receipts", "events", "workspaces"])
def test_a_command_commits_all_its_rows_or_none(acme, sql, table):
    with failing_writes(sql, table, acme), refused(500, "internal_error"):
        acme.writer.create()

    rows = dump(sql, acme)
    assert [name for name in ("agents", "records", "receipts", "events", "workspaces") if rows[name]] == []


@pytest.mark.rule("AGT-11", "AGT-37")
def test_a_read_fails_when_it_cannot_register(acme, sql):
    with failing_writes(sql, "agents", acme), refused(500, "internal_error"):
        acme.writer.records()

    acme.writer.records()
    assert names(agents(acme)) == ["clerk"]


@pytest.mark.rule("AGT-12", "AGT-13")
def test_failures_and_administration_register_nothing(api, acme):
    absent = {"record_id": str(uuid.uuid4()), "revision": 1}
    for status, call in [
        (401, api.client("unknown").create),
        (403, acme.issue(grants=[]).records),
        (403, acme.issue(capabilities=["memory_read"]).create),
        (400, partial(acme.writer.query_memory_ordered, query={"cursor": "00"})),
        (404, partial(acme.writer.read, absent)),
        (404, partial(acme.writer.delete, absent)),
    ]:
        with refused(status):
            call()
    acme.session(acme.issue(grants=[SCOPE])).get_identity()
    acme.writer.get_health()
    acme.admin.query_company_memory_ordered(selection={"agent_id": "clerk"}, query={})

    assert agents(acme) == []


@pytest.mark.rule("AGT-14", "AGT-15")
def test_registering_an_agent_gives_no_claim_on_it(acme):
    ana, ben = (acme.issue(name).at(visibility="private") for name in ("ana", "ben"))
    ana.records()
    ben.create()

    assert ana.records() == []
    acme.admin.set_scope_authority(id=ana.credential["id"], expected_revision=1, authority={"grants": []})
    with refused(403):
        ana.records()


@pytest.mark.rule("AGT-18")
def test_concurrent_first_requests_make_one_registration(acme):
    clients = [acme.writer.at(project_id=str(n)) for n in range(12)]

    results = at_once([*(c.create for c in clients[:6]), *(c.records for c in clients[6:])])

    assert [receipt["action"] for receipt in results[:6]] + results[6:] == ["created"] * 6 + [[]] * 6
    [agent] = agents(acme)
    winner = results[int(agent["first_scope"]["project_id"])]
    assert agent["trigger"].get("record_id") == (winner["record_id"] if winner else None)


@pytest.mark.rule("AGT-22", "AGT-23")
def test_the_directory_is_for_the_companys_administrators(acme, globex, master, anonymous):
    acme.writer.create()

    assert names(acme.session(acme.admin).list_agents()["agents"]) == ["clerk"]
    assert [c.send("list_agents").status_code for c in (acme.writer, master, anonymous)] == [403, 401, 401]
    assert globex.admin.send("list_agents").json()["company_id"] == globex.id
    assert agents(globex) == []
    with refused(400, naming="company_id"):
        globex.admin.list_agents(company_id=acme.id)


@pytest.mark.rule("AGT-5", "AGT-25", "AGT-26", "AGT-27", "AGT-28", "AGT-29", "AGT-31")
def test_agents_page_in_byte_order(acme):
    ids = ["zoe", "émile", "Zoe", " zoe", "\uffee", "😀", "a&b=c+d", *(f"n{n}" for n in range(19))]
    for id in ids:
        acme.writer.at(agent_id=id).records()
    ids.sort(key=str.encode)

    first = acme.admin.list_agents()
    assert (names(first["agents"]), first["next_after_agent_id"]) == (ids[:25], ids[24])
    assert names(acme.admin.list_agents(limit=1, after_agent_id="a&b=c+")["agents"]) == ["a&b=c+d"]
    for id in ("behind", "😀 ahead"):
        acme.writer.at(agent_id=id).records()
    last = acme.admin.list_agents(limit=2, after_agent_id=ids[24])
    assert (names(last["agents"]), last["next_after_agent_id"]) == (["😀", "😀 ahead"], None)
    with refused(400, naming="limit"):
        acme.admin.list_agents(limit=101)


@pytest.mark.rule("AGT-30", "AGT-32", "HTTP-13")
def test_a_damaged_registration_fails_only_the_pages_that_reach_it(acme, globex, sql):
    for id in "abcde":
        acme.writer.at(agent_id=id).records()
    globex.writer.at(agent_id="c").records()
    damage = "UPDATE agents SET body = replace(body, 'billing', 'damaged') WHERE company_id = %s AND agent_id = ANY(%s)"
    sql.execute(damage, [acme.id, ["a", "e"]])
    sql.execute(damage, [globex.id, ["c"]])

    assert names(acme.admin.list_agents(after_agent_id="b", limit=1)["agents"]) == ["c"]
    with refused(500, "storage_inconsistency"):
        acme.admin.list_agents(after_agent_id="b")


@pytest.mark.rule("AGT-36", "AGT-39", "AGT-42")
def test_stored_memory_alone_registers_nobody(acme, sql, start_server):
    acme.writer.create(key="k")
    sql.execute("DELETE FROM agents WHERE company_id = %s", [acme.id])
    api = start_server().api  # One that has never seen this agent.

    assert len(acme.admin.on(api).list_workspaces()["workspaces"]) == 1
    with refused(409, "idempotency_conflict"):
        acme.writer.on(api).create("Other text.", key="k")
    assert agents(acme) == []
    acme.writer.on(api).records()
    assert names(agents(acme)) == ["clerk"]


@pytest.mark.rule("AGT-11")
def test_registrations_that_wait_hold_up_no_other_read(acme, globex, sql):
    globex.writer.create()
    waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'agents'::regclass AND NOT granted"
    with ThreadPoolExecutor() as pool:
        with sql.transaction():
            sql.execute("LOCK TABLE agents IN EXCLUSIVE MODE")
            firsts = [pool.submit(acme.writer.at(agent_id=str(n)).records) for n in range(4)]
            wait_until(lambda: sql.execute(waiting).fetchone() == (4,))

            assert len(globex.writer.records()) == 1
        assert [first.result() for first in firsts] == [[]] * 4


@pytest.mark.rule("AGT-1")
def test_an_agent_that_a_restore_took_away_is_registered_again(fresh_database, start_server, tmp_path):
    server = start_server(database=fresh_database)
    company = Company(server.api.client(fresh_database.issue("bootstrap-master", "operator")["secret"]))
    writer = company.writer
    assert fresh_database.run("backup", tmp_path / "dump").returncode == 0
    for _ in range(2):
        writer.records()

    assert fresh_database.run("restore", tmp_path / "dump", "--overwrite").returncode == 0
    assert agents(company) == []
    writer.records()

    assert names(agents(company)) == ["clerk"]
