"""Checkpoints and diagnostics, on all three feeds."""

import pytest

from conformance.client import Refused, at_once, refused
from conformance.following import (
    DAMAGED,
    KEY_IN_USE,
    LEGACY,
    MEMORY,
    OUT_OF_TURN,
    RELATIONS,
    Follower,
    cut_journal,
    tamper,
)
from conformance.marks import every_feed, verified_feeds
from conformance.storage import dump, failing_writes

ABSENT = (404, "checkpoint_not_found")
IMAGINED = {"revision": 1, "checkpoint_digest": "0" * 64}


def strand(sql, company, feed):
    """Store a checkpoint at event 3 and lose all events but the first. Return the checkpoint and the cursors."""
    cursors = feed.emit(3)
    checkpoint = feed.commit(cursors[2])
    cut_journal(sql, company, feed.stream, 1)
    return checkpoint, cursors


def findings(diagnosis):
    names = ["checkpoint_status", "pending_positions", "witness_status", "checkpoint_relative_to_witness"]
    return tuple(diagnosis[name] for name in names)


@every_feed
@pytest.mark.rule("CKPT-1", "CKPT-2")
def test_a_checkpoint_belongs_to_its_feed_workspace_subject_and_consumer(acme, kind):
    feed, stranger = Follower(acme.writer, kind), Follower(acme.issue("stranger"), kind)
    first, second = feed.emit(2)
    checkpoint = feed.commit(first)
    others = [Follower(acme.writer, each) for each in (LEGACY, MEMORY, RELATIONS) if each != kind]
    others += [stranger, Follower(acme.writer, kind, "Mirror"), Follower(acme.writer.at(mission_id="m"), kind)]

    for other in others:
        with refused(*ABSENT):
            other.read()
    with refused(*OUT_OF_TURN):
        stranger.commit(second, checkpoint)
    stranger.commit(second)
    twin = Follower(acme.issue("writer"), kind)
    assert twin.read() == checkpoint
    assert twin.commit(second, checkpoint) == feed.read()
    assert feed.read()["author"] == twin.client.author


@every_feed
@pytest.mark.rule("CKPT-3")
def test_of_writes_with_one_expectation_one_wins_the_next_revision(acme, kind):
    feed = Follower(acme.writer, kind)
    (cursor,), checkpoint = feed.emit(), None
    for revision in (1, 2):
        answers = at_once([lambda over=checkpoint: feed.commit(cursor, over)] * 6)
        (checkpoint,) = [each for each in answers if not isinstance(each, Refused)]

        assert [each.code for each in answers if each is not checkpoint] == ["revision_conflict"] * 5
        assert (checkpoint["revision"], checkpoint) == (revision, feed.read())


@pytest.mark.parametrize("table", ["checkpoints", "checkpoint_receipts", "receipts"])
@pytest.mark.rule("CKPT-3")
def test_a_checkpoint_and_its_receipts_are_stored_together_or_not_at_all(acme, sql, table):
    feed = Follower(acme.writer, RELATIONS)
    baseline, before = feed.activate(), dump(sql, acme)

    with failing_writes(sql, table, acme), refused(500, "internal_error"):
        feed.commit(baseline)

    assert dump(sql, acme) == before


@pytest.mark.rule("CKPT-4", "CKPT-8")
def test_a_key_spans_consumers_but_not_key_spaces_subjects_or_workspaces(acme):
    acme.writer.create(key="k")
    for client in (acme.writer, acme.issue("other"), acme.writer.at(agent_id="other")):
        for kind in (LEGACY, MEMORY, RELATIONS):
            feed = Follower(client, kind)
            (cursor,) = feed.emit()
            checkpoint = feed.commit(cursor, key="k")
            with refused(*KEY_IN_USE):
                Follower(client, kind, "another").commit(cursor, IMAGINED, key="k")
            if kind == MEMORY:
                assert feed.commit(cursor, checkpoint, evidence="e", key="k")["revision"] == 2
            if kind == RELATIONS:
                with refused(*KEY_IN_USE):
                    feed.commit(cursor, checkpoint, evidence="e", key="k")


@every_feed
@pytest.mark.rule("CKPT-5")
def test_a_replay_returns_the_first_receipt_and_a_refusal_leaves_the_key_free(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    first, second = feed.emit(2)
    with refused(*OUT_OF_TURN):
        feed.commit(first, IMAGINED, key="k")
    command = feed.command(first, key="k")
    receipt = feed.send(command)
    latest = feed.commit(second, receipt["checkpoint"])
    spelled_out = command if kind == LEGACY else command | {"expected_checkpoint_digest": None}

    assert Follower(acme.issue("writer"), kind).send(spelled_out) == receipt
    assert feed.read() == latest
    cut_journal(sql, acme, feed.stream, None)
    assert feed.send(command) == receipt


@verified_feeds
@pytest.mark.rule("CKPT-7", "RFEED-5")
def test_a_digest_goes_with_every_revision_but_zero(acme, kind):
    feed = Follower(acme.writer, kind)
    cursor = feed.activate()
    malformed = [
        feed.command(cursor, expected_checkpoint_digest="0" * 64),
        feed.command(cursor, expected_revision=1),
        feed.command(cursor, IMAGINED, expected_checkpoint_digest=None),
        feed.command(cursor, evidence="e"),
        feed.command(cursor, IMAGINED, evidence=" "),
        feed.command(cursor, consumer_id="é" * 65),
    ]

    for command in malformed:
        with refused(400):
            feed.send(command)
    with refused(*OUT_OF_TURN):
        feed.commit(cursor, IMAGINED, evidence="e")
    assert feed.commit(cursor, consumer_id="é" * 64)["revision"] == 1


@every_feed
@pytest.mark.rule("CKPT-10", "CKPT-11", "CKPT-13")
def test_a_write_checks_its_expectation_then_its_cursor_then_its_direction(acme, kind):
    feed = Follower(acme.writer, kind)
    (foreign,) = Follower(acme.writer.at(agent_id="other"), kind).emit()
    with refused(*feed.refusal):
        feed.commit(foreign)
    first, second = feed.emit(2)
    start = first | {"sequence": 0} if kind == LEGACY else feed.activate()
    checkpoint = feed.commit(second, feed.commit(start))

    stale = [None, checkpoint | {"revision": 1}, checkpoint | {"revision": 2**64 - 1}]
    for over in stale + ([] if kind == LEGACY else [checkpoint | {"checkpoint_digest": "0" * 64}]):
        with refused(*OUT_OF_TURN):
            feed.commit(foreign, over)
    for cursor in (foreign, second | {"sequence": 2**64 - 1}):
        with refused(*feed.refusal):
            feed.commit(cursor, checkpoint)
    with refused(409, "idempotency_conflict" if kind == LEGACY else "checkpoint_regression"):
        feed.commit(first, checkpoint)
    assert feed.read() == checkpoint


@every_feed
@pytest.mark.rule("CKPT-9", "CKPT-12", "RFEED-6")
def test_a_checkpoint_that_no_longer_fits_cannot_advance(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    checkpoint, _ = strand(sql, acme, feed)
    cut_journal(sql, acme, feed.stream, None)
    beyond = feed.emit(4)[-1]
    stranded = DAMAGED if kind == MEMORY else feed.refusal

    with refused(*stranded):
        feed.commit(beyond, checkpoint)
    with refused(*(DAMAGED if kind == MEMORY else OUT_OF_TURN)):
        feed.commit(beyond)
    if kind == LEGACY:
        assert feed.read() == checkpoint
    else:
        with refused(*stranded):
            feed.read()


@verified_feeds
@pytest.mark.rule("CKPT-14", "CKPT-15", "DIAG-4", "RFEED-6")
def test_a_replacement_overwrites_an_incompatible_checkpoint_and_keeps_it_on_record(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    old, cursors = strand(sql, acme, feed)
    shown = feed.diagnose()["checkpoint"]
    with refused(*feed.refusal):
        feed.commit(cursors[1], shown, evidence="incident:4")

    receipt = feed.send(feed.command(cursors[0], shown, evidence="incident:4"))
    rewound = feed.commit(feed.activate(), receipt["checkpoint"], evidence="replay")

    assert receipt["previous"] == shown == old
    assert receipt["evidence_ref" if kind == MEMORY else "reconciliation_evidence"] == "incident:4"
    assert (receipt["checkpoint"]["revision"], receipt["checkpoint"]["cursor"]) == (2, cursors[0])
    assert feed.read() == rewound
    assert feed.receipt(2) == receipt


@verified_feeds
@pytest.mark.rule("CKPT-11", "CKPT-17", "RFEED-7")
def test_receipts_are_read_by_revision_and_outlive_the_journal(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    (cursor,) = feed.emit()
    committed = feed.send(feed.command(cursor))
    replaced = feed.send(feed.command(cursor, committed["checkpoint"], evidence="e"))
    cut_journal(sql, acme, feed.stream, None)

    assert feed.receipt(2) == replaced
    absent = [
        (feed, 3),
        (feed, 2**64 - 1),
        (Follower(acme.writer, kind, "other"), 2),
        (Follower(acme.issue(), kind), 2),
    ]
    if kind == MEMORY:
        absent.append((feed, 1))
    else:
        assert feed.receipt(1) == committed
    for follower, revision in absent:
        with refused(404, "recovery_not_found" if kind == MEMORY else "checkpoint_not_found"):
            follower.receipt(revision)
    with refused(*(DAMAGED if kind == MEMORY else feed.refusal)):
        feed.commit(cursor, replaced["checkpoint"], evidence="e")


@every_feed
@pytest.mark.parametrize("damage", ["body = replace(body, 'writer', 'forger')", "body = '{'", "consumer_id = 'moved'"])
@pytest.mark.rule("CKPT-16")
def test_a_damaged_checkpoint_fails_every_route_that_uses_it(acme, sql, kind, damage):
    feed = Follower(acme.writer, kind)
    (cursor,) = feed.emit()
    checkpoint = feed.commit(cursor)
    tamper(sql, acme, f"UPDATE checkpoints SET {damage}")
    feed.consumer_id = "moved" if "moved" in damage else feed.consumer_id

    uses = [feed.read, lambda: feed.commit(cursor, checkpoint)]
    if kind != LEGACY:
        uses += [feed.diagnose, lambda: feed.commit(cursor, checkpoint, evidence="e"), lambda: feed.receipt(1)]
    for use in uses:
        with refused(*DAMAGED):
            use()


@verified_feeds
@pytest.mark.rule("CKPT-16")
def test_a_damaged_receipt_is_neither_read_nor_replayed(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    cursor = feed.activate()
    command = feed.command(cursor, feed.commit(cursor), evidence="honest")
    feed.send(command)
    for table in ("receipts", "checkpoint_receipts"):
        tamper(sql, acme, f"UPDATE {table} SET body = replace(body, 'honest', 'forged')")

    for use in (lambda: feed.receipt(2), lambda: feed.send(command)):
        with refused(*DAMAGED):
            use()


@pytest.mark.rule("RFEED-8")
def test_a_relation_checkpoint_and_its_receipts_must_account_for_each_other(acme, sql):
    feed = Follower(acme.writer, RELATIONS)
    cursor = feed.activate()
    feed.commit(cursor, feed.commit(cursor, feed.commit(cursor)))

    tamper(sql, acme, "DELETE FROM checkpoint_receipts", "revision = 2")
    with refused(*DAMAGED):
        feed.receipt(2)
    tamper(sql, acme, "DELETE FROM checkpoint_receipts", "revision = 3")
    with refused(*DAMAGED):
        feed.read()
    tamper(sql, acme, "DELETE FROM checkpoints")
    for use in (feed.read, feed.diagnose, lambda: feed.receipt(1), lambda: feed.commit(cursor)):
        with refused(*DAMAGED):
            use()


@verified_feeds
@pytest.mark.rule("DIAG-1", "DIAG-2")
def test_diagnosing_nothing_is_a_finding_and_creates_nothing(acme, kind):
    feed = Follower(acme.writer, kind)
    foreign = Follower(acme.writer.at(agent_id="other"), kind).activate()

    assert findings(feed.diagnose(foreign)) == ("missing", None, "history_incompatible", None)
    after = feed.diagnose()
    assert findings(after) == ("missing", None, "not_provided", None)
    assert [after[name] for name in ("active", "baseline", "high_watermark", "checkpoint")] == [False, None, None, None]
    with refused(400):
        feed.diagnose(foreign | {"prefix_digest": "short"})


@verified_feeds
@pytest.mark.rule("DIAG-3", "DIAG-5", "DIAG-6")
def test_the_checkpoint_and_the_witness_are_judged_apart_and_then_compared(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    cursors = feed.emit(5)
    assert findings(feed.diagnose(cursors[0])) == ("missing", None, "compatible", None)
    feed.commit(cursors[1])

    for witness, relative in zip(cursors, ["after", "equal", "before"], strict=False):
        assert findings(feed.diagnose(witness)) == ("compatible", 3, "compatible", relative)
    beyond = cursors[0] | {"sequence": 2**64 - 1}
    assert findings(feed.diagnose(beyond)) == ("compatible", 3, "history_incompatible", None)
    cut_journal(sql, acme, feed.stream, 1)
    assert findings(feed.diagnose(cursors[0])) == ("history_incompatible", None, "compatible", None)
    cut_journal(sql, acme, feed.stream, None)
    assert findings(feed.diagnose(cursors[0])) == ("history_incompatible", None, "history_incompatible", None)


@verified_feeds
@pytest.mark.rule("DIAG-7")
def test_a_diagnosis_reads_none_of_the_backlog(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    cursors = feed.emit(6)
    feed.commit(cursors[0])
    tamper(sql, acme, "DELETE FROM events", "stream = %s AND sequence IN (2, 3, 5)", feed.stream)

    assert findings(feed.diagnose(cursors[3])) == ("compatible", 5, "compatible", "before")
