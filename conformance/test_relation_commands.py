"""Relation commands, and the history and the events that they leave."""

import json

import pytest

from conformance.client import Refused, at_once, refused, source
from conformance.following import DAMAGED, KEY_IN_USE, MEMORY, NO_RECORD, OUT_OF_TURN, RELATIONS, Follower, tamper
from conformance.relating import PROVENANCE, claim, events, inspect, memories, reason, relate, revise, unknown
from conformance.storage import dump, failing_writes, stalled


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
            with refused(*NO_RECORD):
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
def test_an_assertion_does_not_commit_against_a_revision_replaced_while_it_waited(acme, sql):
    a, b = memories(acme.writer, 2)
    first = sql.execute("SELECT body, checksum FROM records WHERE record_id = %(record_id)s", a).fetchone()
    acme.writer.update(a)
    second = sql.execute("SELECT body, checksum FROM records WHERE record_id = %(record_id)s", a).fetchone()
    store = "UPDATE records SET body = %s, checksum = %s WHERE record_id = %s"
    sql.execute(store, [*first, a["record_id"]])

    # This transaction stands for another server's update, which is not yet visible when the assertion arrives.
    claim_head = "UPDATE workspace_heads SET stamp = 1 WHERE company_id = %s"
    with stalled(sql, lambda: relate(acme.writer, a, b), claim_head, acme.id) as assertion:
        sql.execute(store, [*second, a["record_id"]])

    with refused(*OUT_OF_TURN):
        assertion.result()


@pytest.mark.parametrize("table", ["relations", "relation_history", "receipts", "events"])
@pytest.mark.rule("REL-23")
def test_a_command_is_stored_whole_or_not_at_all(acme, sql, table):
    relation = relate(acme.writer, *memories(acme.writer, 2))
    before = dump(sql, acme)

    with failing_writes(sql, table, acme), refused(500, "internal_error"):
        revise(acme.writer, relation, "retire")

    assert dump(sql, acme) == before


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
    for revision, refusal in [(0, [400]), (9, NO_RECORD), (2**64 - 1, NO_RECORD)]:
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
