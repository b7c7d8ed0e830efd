"""Typed relations: their commands, their eligibility, their history and their events."""

import json
import time
import uuid

import pytest

from conformance.client import Refused, at_once, new_key, refused, source
from conformance.following import DAMAGED, KEY_IN_USE, MEMORY, OUT_OF_TURN, RELATIONS, Follower, tamper
from conformance.relating import PROVENANCE, claim, graph, inspect, memories, reason, relate, revise
from conformance.servers import wait_until

ABSENT = (404, "record_not_found")
FAR_FUTURE = 10**15


def unknown(name="record_id"):
    return {name: str(uuid.uuid4()), "revision": 1}


def events(client):
    return [item["change"] for item in Follower(client, RELATIONS).page()["changes"]]


def chain(client, length):
    """A plain record and `length` conclusions, each derived from the one before."""
    links = [client.create()]
    for _ in range(length):
        links.append(client.derive(links[-1:]))
    return links


@pytest.mark.rule("REL-7", "REL-24", "REL-33")
def test_an_assertion_is_served_as_it_was_made_and_never_merged(acme):
    writer = acme.writer
    a, b, *evidence = memories(writer, 4)
    receipt, again = relate(writer, a, b), relate(writer, a, b)
    supported = relate(writer, a, b, evidence=evidence[::-1])
    nulls = {"provenance": PROVENANCE | {"model": None}, "valid_from_millis": None, "valid_until_millis": None}

    assert writer.read_relation(relation_id=receipt["relation_id"]) == {
        "schema_version": 1,
        "relation_id": receipt["relation_id"],
        "revision": 1,
        "input": claim(a, b) | nulls,
        "reported_by": writer.author,
        "created_at_millis": receipt["committed_at_millis"],
        "modified_at_millis": receipt["committed_at_millis"],
        "state": "active",
        "review": None,
    }
    assert (receipt["action"], receipt["evidence_ref"]) == ("asserted", PROVENANCE["evidence_ref"])
    assert again["relation_id"] != receipt["relation_id"]
    inspection = inspect(writer, supported)
    assert inspection["relation"]["input"] == claim(a, b, evidence=evidence[::-1]) | nulls
    assert (inspection["eligibility"]["eligible"], inspection["eligibility"]["reason"]) == (True, "eligible")
    history = writer.read_relation_revision(relation_id=supported["relation_id"], revision=1)
    assert "Memory" not in json.dumps([inspection, history])


@pytest.mark.parametrize(
    ("window", "outside"),
    [({"valid_from_millis": FAR_FUTURE}, "not_yet_valid"), ({"valid_until_millis": 1}, "expired")],
)
@pytest.mark.rule("REL-1", "REL-2", "REL-3", "REL-4", "REL-24", "REL-31")
def test_state_comes_before_review_and_review_before_the_window_and_that_before_the_endpoints(acme, window, outside):
    writer = acme.writer
    a, b = memories(writer, 2)
    relation = relate(writer, a, b, **window)
    writer.delete(a)

    assert reason(writer, relation) == outside
    relation = revise(writer, relation, "rejected")
    assert reason(writer, relation) == "rejected"
    relation = revise(writer, relation, "retire")
    assert reason(writer, relation) == "retired"
    assert inspect(writer, relation)["relation"]["revision"] == 3


@pytest.mark.rule("REL-3", "REL-4", "RFEED-3")
def test_a_window_opens_and_closes_with_the_clock_and_makes_no_event(acme):
    writer, turn = acme.writer, time.time_ns() // 10**6 + 300
    pair = memories(writer, 2)
    opening, closing = relate(writer, *pair, valid_from_millis=turn), relate(writer, *pair, valid_until_millis=turn)

    def has_turned(relation, before, after):
        verdict = inspect(writer, relation)["eligibility"]
        assert verdict["reason"] == (after if verdict["evaluated_at_millis"] >= turn else before)
        return verdict["reason"] == after

    wait_until(lambda: has_turned(opening, "not_yet_valid", "eligible") & has_turned(closing, "eligible", "expired"))
    assert len(events(writer)) == 2


@pytest.mark.parametrize("change", ["update", "delete", "approve", "erase"])
@pytest.mark.rule("REL-5", "REL-8", "RFEED-3")
def test_any_new_revision_of_an_endpoint_ends_the_relation_without_touching_it(acme, change):
    writer = acme.writer
    a, b = memories(writer, 2)
    relation = relate(writer, a, b)
    before = inspect(writer, relation)["relation"]
    changes = {
        "update": writer.update,
        "delete": writer.delete,
        "approve": lambda record: writer.review(record, "approved"),
        "erase": lambda record: acme.admin.erase_memory(
            selection={"workspace_id": acme.workspace_id(), "record_ids": [record["record_id"]]}, reason="request"
        ),
    }

    for endpoint in (b, a):
        changes[change](endpoint)
        after = inspect(writer, relation)
        assert after["relation"] == before
        assert after["eligibility"]["reason"] == "endpoint_revision_changed"
        assert after["eligibility"]["endpoint"] == source(endpoint)
    assert len(events(writer)) == 1


@pytest.mark.rule("REL-5", "REL-6", "REL-9", "REL-10")
def test_an_endpoint_and_the_evidence_fail_with_their_ancestry(acme):
    writer = acme.writer
    plain, premise, first, second = memories(writer, 4)
    endpoint, conclusion = writer.derive([premise]), writer.derive([first, second])
    relation = relate(writer, plain, endpoint, evidence=[conclusion, second])
    assert inspect(writer, relation)["eligibility"]["dependency_work"]["records_examined"] == 4

    writer.update(second)
    writer.update(first)
    verdict = inspect(writer, relation)["eligibility"]
    assert (verdict["reason"], verdict["endpoint"]) == ("evidence_unavailable", None)
    assert verdict["evidence_failure"] == {
        "record_id": first["record_id"],
        "expected_revision": 1,
        "actual_revision": 2,
        "reason": "source_revision_changed",
    }

    writer.delete(premise)
    verdict = inspect(writer, relation)["eligibility"]
    assert (verdict["reason"], verdict["endpoint"]) == ("endpoint_unavailable", source(endpoint))
    assert "evidence_failure" not in verdict


@pytest.mark.rule("REL-9", "REL-19")
def test_evidence_may_reach_64_records_and_8_levels_apart_from_the_endpoints(acme):
    writer = acme.writer
    plain, deep, other_deep = writer.create(), chain(writer, 8)[-1], chain(writer, 8)[-1]
    wide = [writer.derive(memories(writer, 15)) for _ in range(4)]

    assert reason(writer, relate(writer, plain, deep, evidence=[other_deep])) == "eligible"
    assert reason(writer, relate(writer, plain, deep, evidence=wide)) == "eligible"
    with refused(400, naming="node_limit"):
        relate(writer, plain, deep, evidence=[*wide, writer.create()])


@pytest.mark.rule("REL-17", "REL-19", "REL-26")
def test_asserting_and_restoring_need_current_endpoints_and_evidence(acme):
    writer = acme.writer
    a, b, stale = memories(writer, 3)
    retired = [relate(writer, a, stale), relate(writer, a, b, evidence=[stale])]
    withheld = writer.derive([stale])
    writer.update(stale)
    expired, foreign = writer.create(valid_until_millis=1), writer.at(agent_id="other").create()

    for bad in (stale, withheld, expired, foreign, unknown(), writer.create() | {"revision": 2**64 - 1}):
        for records, evidence in [((a, bad), []), ((bad, a), []), ((a, b), [bad])]:
            with refused(*OUT_OF_TURN):
                relate(writer, *records, evidence=evidence)
    for relation in [revise(writer, each, "retire") for each in retired]:
        with refused(*OUT_OF_TURN):
            revise(writer, relation, "restore")


@pytest.mark.rule("REL-13", "REL-28")
def test_an_operation_outside_its_bounds_is_refused(acme):
    writer = acme.writer
    a, b, *others = memories(writer, 19)
    inferred = PROVENANCE | {"origin": "model_inference"}
    bad_claims = [
        claim(a, a | {"revision": 2}),
        claim(a, b, "likes"),
        claim(a, b, evidence=[b]),
        claim(a, b, evidence=[others[0], others[0] | {"revision": 2}]),
        claim(a, b, evidence=others),
        claim(a, b, evidence_sources=None),
        claim(a, b, valid_from_millis=0, valid_until_millis=0),
        claim(a, b, provenance=inferred),
        claim(a, b, provenance=PROVENANCE | {"method": " "}),
        claim(a, b, confidence=1),
    ]
    model = {"provider": "p", "model": "m", "revision": "1"}
    relation = relate(writer, a, b, evidence=others[:16], provenance=inferred | {"model": model})
    target = {"relation_id": relation["relation_id"], "expected_revision": 1, "evidence_ref": "e"}
    operations = [{"type": "assert", "relation": each} for each in bad_claims]
    operations += [target | {"type": "delete"}, target | {"type": "retire", "relation": claim(b, a)}]

    for operation in operations:
        with refused(400):
            writer.execute_relation_command(idempotency_key="k", operation=operation)
    assert len(events(writer)) == 1


@pytest.mark.rule("REL-14", "REL-15", "REL-16")
def test_a_change_needs_the_relation_then_its_revision_then_the_other_state(acme):
    writer = acme.writer
    relation = relate(writer, *memories(writer, 2))

    for action in ("retire", "restore", "approved"):
        for client, target in [(writer, unknown("relation_id")), (writer.at(visibility="private"), relation)]:
            with refused(*ABSENT):
                revise(client, target, action)
        for revision in (2, 2**64 - 1):
            with refused(*OUT_OF_TURN):
                revise(writer, relation | {"revision": revision}, action)
    with refused(400):
        revise(writer, relation, "restore")
    with refused(400):
        revise(writer, revise(writer, relation, "retire"), "retire")
    assert reason(writer, relation) == "retired"


@pytest.mark.rule("REL-18")
def test_temporal_before_needs_strictly_ordered_event_times(acme):
    writer = acme.writer
    early, late, also_late = (writer.create(event_time_millis=millis) for millis in (-1, 0, 0))

    assert reason(writer, relate(writer, early, late, "temporal_before")) == "eligible"
    for pair in ((late, early), (late, also_late)):
        with refused(400):
            relate(writer, *pair, "temporal_before")


@pytest.mark.rule("REL-20")
def test_a_revision_and_its_receipt_fit_16_kib(acme):
    writer, name, reference = acme.writer, '"' * 256, '"' * 2048
    a, b, *evidence = memories(writer, 18)
    model = {"provider": name, "model": name, "revision": name}
    provenance = PROVENANCE | {"method": name, "method_revision": name, "evidence_ref": reference, "model": model}
    relation = relate(writer, a, b, provenance=provenance, evidence=evidence)

    with refused(400, naming="16 KiB"):
        revise(writer, relation, "approved", evidence_ref=reference)
    assert revise(writer, relation, "approved")["revision"] == 2


@pytest.mark.rule("REL-12", "REL-21")
def test_a_replay_returns_the_first_receipt_whatever_has_happened_since(acme):
    writer = acme.writer
    a, b, *evidence = memories(writer, 4)
    writer.create(key="k")
    plain, supported = relate(writer, a, b, key="k"), relate(writer, a, b, key="e", evidence=evidence)
    assert relate(acme.issue("other"), a, b, key="k")["relation_id"] != plain["relation_id"]
    writer.delete(a)

    spelled_out = {"evidence": [], "valid_from_millis": None, "provenance": PROVENANCE | {"model": None}}
    assert relate(acme.issue("writer"), a, b, key="k", **spelled_out) == plain
    assert relate(writer, a, b, key="e", evidence=evidence) == supported
    with refused(*KEY_IN_USE):
        relate(writer, a, b, key="e", evidence=evidence[::-1])
    with refused(*KEY_IN_USE):
        revise(writer, unknown("relation_id"), "retire", key="k")
    assert len(events(writer)) == 3


@pytest.mark.rule("REL-22")
def test_an_assertion_that_waits_behind_an_update_sees_it(acme, sql, database):
    writer = acme.writer
    a, b = memories(writer, 2)
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE %s = ANY(pg_blocking_pids(pid))"

    with database.connect() as holder:
        holder.execute("BEGIN")
        holder.execute("SELECT FROM workspace_heads WHERE company_id = %s FOR UPDATE", [acme.id])

        def once_the_update_waits(then):
            wait_until(lambda: sql.execute(waiting, [holder.info.backend_pid]).fetchone()[0])
            return then()

        def assert_while_releasing():
            return at_once([lambda: relate(writer, a, b), lambda: writer.read(a) and holder.execute("COMMIT")])[0]

        updated, asserted = at_once([lambda: writer.update(a), lambda: once_the_update_waits(assert_while_releasing)])

    assert (updated["revision"], asserted.code) == (2, "revision_conflict")


@pytest.mark.rule("REL-23")
def test_a_command_whose_event_cannot_be_written_leaves_nothing(acme, sql):
    writer, key = acme.writer, new_key()
    pair = memories(writer, 2)
    relation = relate(writer, *pair)
    tamper(sql, acme, "UPDATE events SET salt = salt || 'x'", "stream = 'relations'")
    with refused(*DAMAGED):
        revise(writer, relation, "retire", key=key)
    tamper(sql, acme, "UPDATE events SET salt = rtrim(salt, 'x')", "stream = 'relations'")

    assert reason(writer, relation) == "eligible"
    assert revise(writer, relation, "approved", key=key)["revision"] == 2


@pytest.mark.rule("REL-25")
def test_of_commands_at_one_revision_one_wins(acme):
    writer = acme.writer
    relation = relate(writer, *memories(writer, 2))

    answers = at_once(lambda action=action: revise(writer, relation, action) for action in ["retire", "rejected"] * 3)

    assert [each["revision"] for each in answers if not isinstance(each, Refused)] == [2]
    assert {each.code for each in answers if isinstance(each, Refused)} == {"revision_conflict"}


@pytest.mark.rule("REL-26", "REL-27", "REL-28", "REL-32", "RFEED-1", "RFEED-2", "RFEED-3", "RFEED-9")
def test_state_and_review_change_apart_and_each_revision_keeps_its_history_and_event(acme):
    writer = acme.writer
    a, b = memories(writer, 2)
    receipts = [relate(writer, a, b, "contradicts")]
    stood = [inspect(writer, receipts[0])["relation"]]
    steps = [
        ("rejected", "active", "rejected", "rejected"),
        ("retire", "retired", "rejected", "retired"),
        ("restore", "active", "rejected", "rejected"),
        ("unreviewed", "active", "unreviewed", "eligible"),
        ("retire", "retired", "unreviewed", "retired"),
        ("approved", "retired", "approved", "retired"),
        ("approved", "retired", "approved", "retired"),
    ]
    for action, *expected in steps:
        if action == "approved":
            writer.update(writer.read(a))
        receipts.append(revise(writer, receipts[-1], action))
        now, verdict = inspect(writer, receipts[-1]).values()
        assert [now["state"], now["review"]["disposition"], verdict["reason"]] == expected
        assert (now["input"], now["modified_at_millis"]) == (stood[0]["input"], receipts[-1]["committed_at_millis"])
        stood.append(now)

    relation_id = receipts[0]["relation_id"]
    for revision, (relation, receipt, event) in enumerate(zip(stood, receipts, events(writer), strict=True), 1):
        history = writer.read_relation_revision(relation_id=relation_id, revision=revision)
        assert history == {"relation": relation, "receipt": receipt}
        repeated = ["relation_id", "author", "committed_at_millis", "relation_digest", "receipt_digest"]
        assert event == {name: receipt[name] for name in repeated} | {
            "schema_version": 1,
            "kind": receipt["action"],
            "relation_revision": revision,
            "source": source(a),
            "target": source(b),
            "relation_kind": "contradicts",
        }
    for revision, refusal in [(0, [400]), (9, ABSENT), (2**64 - 1, ABSENT)]:
        with refused(*refusal):
            writer.read_relation_revision(relation_id=relation_id, revision=revision)
    assert len(Follower(writer, MEMORY).page()["changes"]) == 4


@pytest.mark.rule("REL-29")
def test_writing_and_reviewing_take_their_own_capabilities_whoever_asserted(acme):
    editor = acme.issue("editor", ["memory_read", "memory_write"])
    reviewer = acme.issue("reviewer", ["memory_read", "memory_review"])
    pair = memories(acme.writer, 2)
    relation = relate(acme.writer, *pair)

    for client, action in [(editor, "approved"), (reviewer, "retire"), (reviewer, "restore")]:
        with refused(403):
            revise(client, relation, action)
    with refused(403):
        relate(reviewer, *pair)
    revise(reviewer, revise(editor, revise(editor, relation, "retire"), "restore"), "approved")
    served = editor.read_relation(relation_id=relation["relation_id"])
    assert (served["reported_by"], served["review"]["author"]) == (acme.writer.author, reviewer.author)


@pytest.mark.rule("REL-30", "REL-31")
def test_absent_foreign_and_withheld_relations_read_alike(acme, globex):
    writer = acme.writer
    foreign = relate(globex.writer, *memories(globex.writer, 2))
    withheld = relate(writer, *memories(writer, 2), valid_until_millis=1)
    missing = [unknown("relation_id"), foreign]

    answers = [writer.send("read_relation", relation_id=each["relation_id"]) for each in (*missing, withheld)]
    assert {(each.status_code, each.text) for each in answers} == {(404, answers[0].text)}
    for relation in missing:
        with refused(*ABSENT):
            inspect(writer, relation)


@pytest.mark.rule("REL-34", "REL-35")
def test_an_administrator_sees_what_the_owner_saw_and_only_in_the_company(acme, globex):
    owner, admin = acme.issue("owner").at(visibility="private"), acme.admin
    a, b = memories(owner, 2)
    relation = relate(owner, a, b)
    revise(owner, relate(owner, a, b), "retire")
    place = {"workspace_id": acme.workspace_id(owner)}
    which, query = {"relation_id": relation["relation_id"]}, {"query": {"root_record_ids": [a["record_id"]]}}
    reads = [
        ("inspect_company_relation", which, "inspection", inspect(owner, relation)["relation"], "relation"),
        ("read_company_relation_revision", which | {"revision": 1}, "history", relation, "receipt"),
        ("read_company_typed_graph", query, "graph", graph(owner, a)["edges"], "edges"),
    ]
    acme.revoke(owner)
    before = admin.list_agents(), admin.list_credentials()

    for name, fields, field, expected, part in reads:
        answer = admin.call(name, **place, **fields)
        assert (answer["workspace"]["private_subject_id"], answer[field][part]) == ("owner", expected)
        for client, workspace_id in [(globex.admin, place["workspace_id"]), (admin, "0" * 64)]:
            with refused(*ABSENT):
                client.call(name, workspace_id=workspace_id, **fields)
        with refused(400):
            admin.call(name, workspace_id="short", **fields)
    for missing in (unknown("relation_id"), which | {"revision": 2}):
        with refused(*ABSENT):
            admin.read_company_relation_revision(**place, **missing)
    assert (admin.list_agents(), admin.list_credentials()) == before


def test_an_administrators_graph_of_private_records_is_logged(acme):
    for client in (acme.writer, acme.writer.at(visibility="private")):
        query = {"root_record_ids": [client.create()["record_id"]]}
        acme.admin.read_company_typed_graph(workspace_id=acme.workspace_id(client), query=query)

    (entry,) = acme.admin.query_access_log()["entries"]
    assert (entry["route"], entry["workspace_ids"]) == (
        "/api/v1/company/memory/graph/typed",
        [acme.workspace_id(client)],
    )


def test_a_damaged_catalog_row_fails_the_company_routes(acme, sql):
    a, b = memories(acme.writer, 2)
    relation, place = relate(acme.writer, a, b), {"workspace_id": acme.workspace_id()}
    tamper(sql, acme, "UPDATE workspaces SET project_id = 'other'")

    with refused(*DAMAGED):
        acme.admin.inspect_company_relation(**place, relation_id=relation["relation_id"])
    with refused(*DAMAGED):
        acme.admin.read_company_typed_graph(**place, query={"root_record_ids": [a["record_id"]]})


@pytest.mark.rule("RFEED-4")
def test_the_relation_journal_is_activated_on_its_own(acme):
    memory, relations = Follower(acme.writer, MEMORY), Follower(acme.writer, RELATIONS)

    baseline = relations.activate()

    assert baseline["sequence"] == 0
    assert not memory.page()["active"]
    assert memory.activate()["journal_id"] != baseline["journal_id"]


@pytest.mark.rule("RFEED-8")
def test_an_event_that_disagrees_with_the_history_fails_its_page(acme, sql):
    writer = acme.writer
    revise(writer, relate(writer, *memories(writer, 2)), "retire")
    tamper(sql, acme, "DELETE FROM relation_history", "revision = 1")
    with refused(*DAMAGED):
        events(writer)

    tamper(sql, acme, "UPDATE relation_history SET revision = 1")
    with refused(*DAMAGED):
        Follower(writer, RELATIONS).page(limit=1)
