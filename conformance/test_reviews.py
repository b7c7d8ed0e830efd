"""Review decisions, their state and their history."""

import hashlib
from functools import partial

import pytest

from conformance.client import Refused, at_once, refused
from conformance.storage import compact


@pytest.mark.rule("REV-1", "REV-5")
def test_every_decision_is_a_revision_with_a_digest(acme):
    reviewer, receipt = acme.issue("reviewer", ["memory_review"]), acme.writer.create()
    original = acme.writer.read(receipt)
    address = "qdb:scope:v1:" + compact([acme.id, reviewer.scope, None]).decode()

    for revision, disposition in enumerate(["approved", "approved", "unreviewed"], 2):
        receipt = reviewer.review(receipt, disposition, key=f"é{revision}")

        at = receipt["review"]["reviewed_at_millis"]
        review = {"disposition": disposition, "evidence_ref": "ticket:1", "author": reviewer.author}
        review["reviewed_at_millis"] = at
        changes = {"revision": revision, "review": review, "modified_at_millis": at}
        assert acme.writer.read(receipt) == original | changes
        covered = [address, 1, f"é{revision}", receipt["record_id"], revision, review]
        assert receipt["receipt_digest"] == hashlib.sha256(compact(covered)).hexdigest()


@pytest.mark.rule("REV-3", "REV-4")
def test_a_decision_is_checked_in_order_and_replays_for_its_own_subject(acme):
    writer = acme.writer
    created = writer.create(key="same")
    decided = writer.review(created, "rejected", key="same")
    deleted = writer.delete(decided)

    assert acme.issue("writer").review(created, "rejected", key="same") == decided
    with refused(400):
        writer.review(created | {"revision": 0}, "rejected", key="same")
    with refused(409, "idempotency_conflict"):
        writer.review(created, "approved", key="same")
    with refused(404, "record_not_found"):
        writer.at(agent_id="other").review(created, "rejected", key="same")
    with refused(409, "revision_conflict"):
        acme.issue("other").review(created, "rejected", key="same")
    with refused(404, "record_not_found"):
        writer.review(deleted, "approved")


@pytest.mark.rule("REV-4")
def test_one_of_several_concurrent_decisions_wins(acme):
    results = at_once([partial(acme.writer.review, acme.writer.create(), "approved")] * 6)

    assert [result.code for result in results if isinstance(result, Refused)] == ["revision_conflict"] * 5


@pytest.mark.rule("REV-6", "REV-7")
def test_state_and_history_answer_for_hidden_records(acme):
    reviewer, created = acme.issue("reviewer", ["memory_review"]), acme.writer.create(valid_until_millis=1)
    id = {"record_id": created["record_id"]}
    decided = acme.writer.review(created, "approved")

    state = {"revision": 2, "review": decided["review"], "deleted": False, "expired": True}
    assert reviewer.get_review_state(**id) == id | state
    acme.writer.delete(decided)
    assert reviewer.get_review_state(**id) == id | {"revision": 3, "review": None, "deleted": True, "expired": False}
    assert reviewer.read_review(**id, revision=2) == decided
    for revision in (1, 3, 2**64 - 1):
        with refused(404, "review_not_found"):
            reviewer.read_review(**id, revision=revision)
    outsider = reviewer.at(visibility="private")
    for read in (outsider.get_review_state, partial(outsider.read_review, revision=2)):
        with refused(404, "review_not_found"):
            read(**id)
