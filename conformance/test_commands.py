"""Create, update and delete; their keys; and batches of them."""

import struct
import uuid
from functools import partial

import pytest

from conformance.client import SCOPE, Refused, at_once, payload, refused
from conformance.following import MEMORY, Follower
from conformance.storage import compact, dump, failing_writes, stalled

EXPIRED = {"valid_until_millis": 1}


def creating(key, text="A memory."):
    return {"idempotency_key": key, "operation": {"type": "create", "record": payload(text)}}


def deleting(key, receipt, revision):
    operation = {"type": "delete", "record_id": receipt["record_id"], "expected_revision": revision}
    return {"idempotency_key": key, "operation": operation}


@pytest.mark.rule("CMD-1")
def test_a_record_exists_only_in_its_workspace(acme, globex):
    ana, ben = acme.issue("ana"), acme.issue("ben")
    shared, private = ana.create(), ana.at(visibility="private").create()
    changes = [{"project_id": "other"}, {"agent_id": "other"}, {"mission_id": "m"}, {"visibility": "private"}]
    strangers = [(ana.at(**change), shared) for change in changes]

    for client, receipt in [*strangers, (globex.issue("ana"), shared), (ben.at(visibility="private"), private)]:
        for call in (client.read, client.update, client.delete):
            with refused(404, "record_not_found"):
                call(receipt)
    assert ana.read(ben.update(shared))["author"] == ben.author


@pytest.mark.rule("CMD-2")
def test_a_new_record_agrees_with_its_receipt(acme):
    receipt = acme.writer.create("Hello.", key="first")
    shared = {"record_id": receipt["record_id"], "revision": 1, "author": acme.writer.author}
    time = receipt["committed_at_millis"]
    content = {"primary": "Hello.", "secondary": None, "context": None, "data": None, "embedding": None}

    assert receipt == shared | {
        "contract_version": 1,
        "idempotency_key": "first",
        "action": "created",
        "committed_at_millis": time,
    }
    assert acme.writer.read(receipt) == shared | {
        "schema_version": 1,
        "created_at_millis": time,
        "modified_at_millis": time,
        "payload": payload(content=content, valid_until_millis=None, tags=[], metadata={}),
    }


@pytest.mark.rule("CMD-3")
def test_an_update_replaces_the_whole_payload(acme):
    first = acme.writer.create(tags=["old"], metadata={"old": 1}, **EXPIRED)

    third = acme.writer.update(acme.writer.update(first, "New."), "New.")

    record = acme.writer.read(first)
    assert (third["action"], third["revision"], record["revision"]) == ("updated", 3, 3)
    assert record["payload"] == acme.writer.read(acme.writer.create("New."))["payload"]
    assert record["created_at_millis"] == first["committed_at_millis"]
    assert record["modified_at_millis"] == third["committed_at_millis"]


@pytest.mark.rule("CMD-4")
def test_one_of_eight_updates_of_a_revision_wins(acme):
    first = acme.writer.create()

    results = at_once(partial(acme.writer.update, first, str(n), key=str(n)) for n in range(8))

    assert [(r.status, r.code) for r in results if isinstance(r, Refused)] == [(409, "revision_conflict")] * 7
    [winner] = [r for r in results if not isinstance(r, Refused)]
    record = acme.writer.read(first)
    assert (record["revision"], record["payload"]["content"]["primary"]) == (2, winner["idempotency_key"])


@pytest.mark.rule("CMD-5")
def test_a_tombstone_takes_no_further_command(acme):
    first = acme.writer.create(**EXPIRED)

    tombstone = acme.writer.delete(first)

    assert (tombstone["action"], tombstone["revision"]) == ("deleted", 2)
    for call in (acme.writer.update, acme.writer.delete):
        with refused(409, "revision_conflict"):
            call(first)
        with refused(404, "record_not_found"):
            call(tombstone)


@pytest.mark.rule("CMD-6")
def test_times_and_embeddings_reach_their_bounds(acme):
    earliest, latest = -8334601228800000, 8210266876799999
    content = {"primary": "", "embedding": [0.1, 16777217, 3.4028235e38]}

    receipt = acme.writer.create(event_time_millis=earliest, valid_until_millis=latest, content=content)

    stored = acme.writer.read(receipt)["payload"]
    assert (stored["event_time_millis"], stored["valid_until_millis"]) == (earliest, latest)
    assert stored["content"]["embedding"][1] == 16777216
    assert struct.pack("3f", *stored["content"]["embedding"]) == struct.pack("3f", *content["embedding"])
    too_large = {"content": content | {"embedding": [3.5e38]}}
    for bad in ({"event_time_millis": earliest - 1}, {"valid_until_millis": latest + 1}, too_large):
        with refused(400):
            acme.writer.create(**bad)


@pytest.mark.rule("CMD-7")
def test_a_stuck_workspace_stalls_no_other(acme, globex, sql):
    others = [acme.writer.at(project_id="known"), acme.writer.at(project_id="new"), globex.writer]
    others[0].create()
    first = acme.writer.create()
    lock = "SELECT 1 FROM workspace_heads WHERE workspace_id = %s FOR UPDATE"

    with stalled(sql, acme.writer.create, lock, acme.workspace_id()) as stuck:
        assert [r["action"] for r in at_once(other.create for other in others * 4)] == ["created"] * 12
        assert acme.writer.read(first)["revision"] == 1
        assert not stuck.done()

    assert acme.writer.read(stuck.result())["revision"] == 1


@pytest.mark.rule("CMD-8")
def test_a_failing_command_spares_its_neighbours(acme, globex, sql):
    stale = partial(acme.writer.delete, acme.writer.create() | {"revision": 9})
    globex.writer.create()

    with failing_writes(sql, "records", globex):
        results = at_once([acme.writer.create, stale, globex.writer.create] * 10)

    assert [r.status if isinstance(r, Refused) else 200 for r in results] == [200, 409, 500] * 10
    assert (len(acme.writer.records()), len(globex.writer.records())) == (11, 1)


@pytest.mark.rule("CMD-9", "AGT-34")
def test_ten_copies_of_a_command_make_one_record(acme):
    receipts = at_once([partial(acme.writer.create, key="once")] * 10)

    [record] = acme.writer.records()
    [agent] = acme.admin.list_agents()["agents"]
    assert receipts == [receipts[0]] * 10
    assert receipts[0]["record_id"] == record["record_id"] == agent["trigger"]["record_id"]


@pytest.mark.rule("CMD-9", "DUR-1", "DUR-3", "AGT-11", "AGT-41", "INV-20")
def test_what_was_acknowledged_survives_a_kill_and_holds_on_every_server(acme, start_server):
    server = start_server()
    writer, admin = acme.writer.on(server.api), acme.admin.on(server.api)
    receipts = at_once(partial(client.create, key="once") for client in (writer, acme.writer) * 5)
    writer.at(agent_id="reader").records()

    server.restart()

    assert receipts == [writer.create(key="once")] * 10
    with refused(409, "idempotency_conflict"):
        writer.create("Other text.", key="once")
    assert [agent["agent_id"] for agent in admin.list_agents()["agents"]] == ["clerk", "reader"]
    assert [w["workspace_id"] for w in admin.list_workspaces()["workspaces"]] == [acme.workspace_id()]
    assert len(writer.records()) == 1
    acme.revoke(writer)
    with refused(401):
        writer.records()


@pytest.mark.rule("CMD-9")
def test_a_run_of_creates_still_knows_its_keys_and_sees_another_server(acme, start_server):
    writer, elsewhere = acme.writer, acme.writer.on(start_server().api)

    def run():  # After a few, the server does not read before it creates.
        return [writer.create() for _ in range(6)]

    first = writer.create(key="k")
    made = [first, *run()]
    assert writer.create(key="k") == first
    made += run()
    with refused(409, "idempotency_conflict"):
        writer.create("Other text.", key="k")
    made += [*run(), elsewhere.create(), *run()]

    changes = Follower(writer, MEMORY).page(limit=100)["changes"]
    assert [item["change"]["record_id"] for item in changes] == [receipt["record_id"] for receipt in made]
    assert len(writer.records()) == len(made)


@pytest.mark.rule("CMD-10")
def test_a_key_belongs_to_a_workspace_and_a_subject(acme):
    first = acme.writer.create(key="k")
    separate = [acme.issue("other").create(key="k"), acme.writer.at(mission_id="m").create(key="k")]

    assert len({receipt["record_id"] for receipt in [first, *separate]}) == 3
    assert acme.issue("writer").create(key="k") == first
    with refused(403):
        acme.issue("writer", grants=[]).create(key="k")


@pytest.mark.rule("CMD-11")
def test_commands_are_compared_as_parsed(acme):
    update = partial(acme.writer.update, text="Same.", key="k")
    first = acme.writer.create()
    receipt = update(first, metadata={"a": 1, "b": {"c": 2, "d": [3, 4]}})
    spelled_out = {"tags": [], "valid_until_millis": None, "content": {"secondary": None, "primary": "Same."}}
    uppercase = first | {"record_id": first["record_id"].upper()}

    assert update(uppercase, metadata={"b": {"d": [3, 4], "c": 2}, "a": 1}, **spelled_out) == receipt
    for a, d in ((1.0, [3, 4]), (True, [3, 4]), (1, [4, 3])):
        with refused(409, "idempotency_conflict"):
            update(first, metadata={"a": a, "b": {"c": 2, "d": d}})


@pytest.mark.rule("CMD-12", "INV-31")
def test_a_replay_brings_nothing_back(acme, sql):
    first = acme.writer.create("first-text", key="create")
    second = acme.writer.update(first, "second-text", key="update")
    acme.writer.delete(second)
    before = dump(sql, acme)

    assert acme.writer.create("first-text", key="create") == first
    assert acme.writer.update(first, "second-text", key="update") == second
    after = dump(sql, acme)
    assert [table for table in ("records", "events", "receipts") if after[table] != before[table]] == []
    assert "-text" not in str(after)


@pytest.mark.rule("CMD-13")
def test_a_failed_command_leaves_its_key_free(acme):
    with refused(404, "record_not_found"):
        acme.writer.delete({"record_id": str(uuid.uuid4()), "revision": 1}, key="k")

    assert acme.writer.create(key="k")["action"] == "created"


@pytest.mark.rule("BAT-1")
def test_a_batch_applies_in_order_or_not_at_all(acme):
    first = acme.writer.create()
    # The second deletion meets the first one's tombstone.
    commands = [creating("a"), deleting("b", first, 1), deleting("c", first, 2), deleting("d", first, 9)]

    response = acme.writer.send("execute_memory_batch", commands=commands)

    assert (response.status_code, response.headers["Memhold-Failed-Index"]) == (404, "2")
    assert "2" in response.json()["error"]["message"]
    assert [record["record_id"] for record in acme.writer.records()] == [first["record_id"]]
    assert acme.writer.create("Another.", key="a")["action"] == "created"


@pytest.mark.rule("BAT-2")
def test_a_batch_shares_keys_and_capabilities_with_the_single_route(acme):
    old = acme.writer.create(key="old")
    how = {"method": "m", "method_revision": "1", "evidence_ref": "e"}
    derivation = how | {"sources": [{"record_id": old["record_id"], "revision": 1}]}
    derive = {"idempotency_key": "d", "operation": {"type": "derive", "record": payload(), "derivation": derivation}}

    new, replay = acme.writer.execute_memory_batch(commands=[creating("new"), creating("old")])

    assert (new, replay) == (acme.writer.create(key="new"), old)
    with refused(409, "idempotency_conflict"):
        acme.writer.execute_memory_batch(commands=[creating("old", "Other text.")])
    with refused(403):
        acme.issue(capabilities=["memory_write"]).execute_memory_batch(commands=[creating("x"), derive])


@pytest.mark.rule("BAT-1", "BAT-3")
def test_a_batch_points_at_a_command_that_is_too_long_or_malformed(acme):
    room = 65_536 - len(compact(creating("b", "")))

    for bad in (creating("b", "x" * (room - 1) + "é"), creating("b", None)):
        response = acme.writer.send("execute_memory_batch", commands=[creating("a"), bad])
        assert (response.status_code, response.headers.get("Memhold-Failed-Index")) == (400, "1")
    assert len(acme.writer.execute_memory_batch(commands=[creating("a"), creating("b", "x" * room)])) == 2


@pytest.mark.rule("BAT-4")
def test_a_batch_is_bounded(acme):
    for commands in ([], [creating("a")] * 2, [creating(str(n)) for n in range(1001)]):
        with refused(400, naming="commands"):
            acme.writer.execute_memory_batch(commands=commands)
    body = compact({"contract_version": 1, "scope": SCOPE, "commands": [creating("a")]})
    post = partial(
        acme.writer.request, "POST", "/api/v1/memory/commands/batch", headers={"Content-Type": "application/json"}
    )

    assert [post(content=body.ljust(4 * 2**20 + extra)).status_code for extra in (0, 1)] == [200, 413]
