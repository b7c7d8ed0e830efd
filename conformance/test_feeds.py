"""Journals and their pages, on all three feeds."""

import json
import uuid

import pytest

from conformance.client import at_once, refused
from conformance.following import DAMAGED, LEGACY, MEMORY, RELATIONS, Follower, cut_journal, tamper
from conformance.marks import every_feed, verified_feeds
from conformance.relating import graph, inspect, memories, relate
from conformance.storage import stalled

NO_CURSORS = {"changes": [], "next_cursor": None, "high_watermark": None, "complete": True}


def sequences(page):
    return [item["cursor"]["sequence"] for item in page["changes"]]


def audit(client, limit=256, **query):
    return client.audit_memory_feed(query={"limit": limit} | query)


@pytest.mark.rule("FEED-4", "FEED-5")
def test_each_change_is_one_event_without_content_and_both_memory_feeds_show_the_same(acme):
    writer, reviewer = acme.writer, acme.issue("reviewer")
    created = writer.create("SECRET")
    derived = writer.derive([created], "SECRET")
    updated = writer.update(created, "SECRET")
    reviewed = reviewer.review(updated, "approved", evidence_ref="SECRET")
    deleted = writer.delete(reviewed)

    verified, legacy = Follower(writer, MEMORY).page(), Follower(writer, LEGACY).page()

    assert [item["change"] for item in verified["changes"]] == legacy["changes"]
    assert [(e["kind"], e["record_id"], e["record_revision"], e["author"]) for e in legacy["changes"]] == [
        (kind, receipt["record_id"], receipt["revision"], client.author)
        for kind, receipt, client in [
            ("created", created, writer),
            ("derived", derived, writer),
            ("updated", updated, writer),
            ("reviewed", reviewed, reviewer),
            ("deleted", deleted, writer),
        ]
    ]
    assert legacy["changes"][-1]["committed_at_millis"] == deleted["committed_at_millis"]
    assert len({event["change_digest"] for event in legacy["changes"]}) == 5
    assert verified["active"]
    assert "SECRET" not in json.dumps(verified)


@pytest.mark.rule("FEED-3")
def test_only_accepted_changes_make_events(acme):
    writer, feed = acme.writer, Follower(acme.writer, MEMORY)
    first = writer.create(key="once")
    conclusion = writer.derive([first])
    expired = writer.create(valid_until_millis=1)
    writer.update(first)
    tip = feed.page()["high_watermark"]

    writer.create(key="once")
    with refused(409):
        writer.create("Another.", key="once")
    with refused(409):
        writer.update(first)
    for withheld in (conclusion, expired):
        with refused(404):
            writer.read(withheld)
    feed.activate()
    feed.commit(tip)

    assert tip["sequence"] == 4
    assert feed.page()["high_watermark"] == tip


@every_feed
@pytest.mark.rule("FEED-15", "FEED-16")
def test_pages_run_from_after_to_a_fence_that_new_events_do_not_move(acme, kind):
    feed = Follower(acme.writer, kind)
    cursors = feed.emit(5)
    first = feed.page(limit=3)
    fence = first["high_watermark"]
    (newer,) = feed.emit()
    second = feed.page(limit=3, after=first["next_cursor"], through=fence)
    empty = feed.page(after=fence, through=fence)

    assert (sequences(first), first["next_cursor"], first["complete"]) == ([1, 2, 3], cursors[2], False)
    assert (sequences(second), second["next_cursor"], second["complete"]) == ([4, 5], cursors[4], True)
    assert fence == second["high_watermark"] == cursors[4]
    assert (empty["changes"], empty["next_cursor"], empty["complete"]) == ([], fence, True)
    assert feed.page(limit=6)["complete"]
    with refused(400):
        feed.page(after=newer, through=fence)


@verified_feeds
@pytest.mark.rule("FEED-6")
def test_every_route_gives_the_same_cursor_for_a_position(acme, kind):
    feed = Follower(acme.writer, kind)
    baseline = feed.activate()
    (cursor,) = feed.emit()
    seen = [feed.page()["high_watermark"], feed.diagnose()["high_watermark"], feed.commit(cursor)["cursor"]]
    feed.emit(2)
    seen += [feed.page(limit=1)["next_cursor"], feed.page()["changes"][0]["cursor"], feed.read()["cursor"]]

    assert seen == [cursor] * 6
    assert feed.page()["baseline"] == feed.diagnose()["baseline"] == baseline


@every_feed
@pytest.mark.rule("FEED-8")
def test_a_cursor_grants_nothing_and_tells_nothing_of_its_workspace(acme, globex, kind):
    feed, reader = Follower(acme.writer, kind), acme.issue("reader")
    (cursor,) = feed.emit()
    for client in (acme.writer.at(agent_id="other"), acme.writer.at(visibility="private"), globex.writer):
        other = Follower(client, kind)
        other.emit()
        answers = at_once(lambda c=c, f=other: f.page(after=c) for c in (cursor, cursor | {"sequence": 99}))
        assert {(each.status, each.code, each.message) for each in answers} == {(*feed.refusal, answers[0].message)}

    assert Follower(reader, kind).page(after=cursor)["complete"]
    acme.revoke(reader)
    with refused(401):
        Follower(reader, kind).page(after=cursor)
    with refused(403):
        Follower(acme.issue(grants=[acme.writer.at(agent_id="other").scope]), kind).page(after=cursor)


@every_feed
@pytest.mark.rule("FEED-12")
def test_a_bad_limit_version_or_cursor_shape_is_refused(acme, kind):
    cursors = {each: Follower(acme.writer, each).emit()[0] for each in (LEGACY, MEMORY, RELATIONS)}
    feed, own = Follower(acme.writer, kind), cursors.pop(kind)
    changes = [{"version": 3}, {"stream": "other"}, {"prefix_digest": "A" * 64}, {"sequence": -1}, {"sequence": 1.0}]

    for query in [{"limit": 0}, {"limit": 257}, *({"after": each} for each in cursors.values())]:
        with refused(400):
            feed.page(**query)
    for change in changes:
        with refused(400):
            feed.page(through=own | change)
    with refused(400, "invalid_request" if kind == MEMORY else "unsupported_contract_version"):
        feed.commit(own, contract_version=3 - feed.version)


@every_feed
@pytest.mark.rule("FEED-13", "FEED-14")
def test_without_a_journal_a_page_is_empty_and_every_cursor_is_refused(acme, kind):
    feed = Follower(acme.writer, kind)
    (foreign,) = Follower(acme.writer.at(agent_id="other"), kind).emit()

    for _ in range(2):
        assert feed.page() == NO_CURSORS | ({} if kind == LEGACY else {"active": False, "baseline": None})
    for side in ("after", "through"):
        with refused(*feed.refusal):
            feed.page(**{side: foreign})


@every_feed
@pytest.mark.rule("FEED-14")
def test_a_cursor_is_refused_if_any_field_is_off(acme, kind):
    feed = Follower(acme.writer, kind)
    cursor, _ = feed.emit(2)
    others = {"journal_id": str(uuid.uuid4()), "generation": str(uuid.uuid4()), "prefix_digest": "0" * 64}
    changes = [{name: value} for name, value in others.items() if name in cursor]
    changes += [{"sequence": sequence} for sequence in (3, 2**63, 2**64 - 1, *([] if kind == LEGACY else [0, 2]))]

    for change in changes:
        for side in ("after", "through"):
            with refused(*feed.refusal):
                feed.page(**{side: cursor | change})
    assert feed.page(after=cursor | {"journal_id": cursor["journal_id"].upper()})["complete"]


@verified_feeds
@pytest.mark.rule("FEED-17", "FEED-18")
def test_activation_starts_one_empty_journal_and_always_returns_its_baseline(acme, kind):
    feed = Follower(acme.writer, kind)
    baseline, *others = at_once([feed.activate] * 6)

    assert others == [baseline] * 5
    assert baseline["sequence"] == 0
    at_baseline = dict.fromkeys(["baseline", "next_cursor", "high_watermark"], baseline)
    assert feed.page() == {"active": True, "changes": [], "complete": True} | at_baseline
    assert acme.admin.list_workspaces()["workspaces"] == []
    assert feed.diagnose()["checkpoint_status"] == "missing"

    (first,) = feed.emit()
    assert first == baseline | {"sequence": 1, "prefix_digest": first["prefix_digest"]}
    assert feed.activate() == baseline


@pytest.mark.rule("FEED-19")
def test_the_legacy_feed_does_not_see_an_activation(acme):
    legacy = Follower(acme.writer, LEGACY)
    start = {"journal_id": Follower(acme.writer, MEMORY).activate()["journal_id"], "sequence": 0}

    assert legacy.page() == NO_CURSORS
    for attempt in (lambda: legacy.page(after=start), lambda: legacy.commit(start)):
        with refused(*legacy.refusal):
            attempt()
    legacy.emit()
    assert legacy.commit(start)["cursor"] == start


@pytest.mark.rule("FEED-11")
def test_records_older_than_the_journal_get_no_events(acme, sql):
    feed, old = Follower(acme.writer, MEMORY), acme.writer.create()
    cut_journal(sql, acme, "memory", None)

    assert not feed.page()["active"]
    assert acme.writer.read(old)
    new = acme.writer.create()
    assert [item["change"]["record_id"] for item in feed.page()["changes"]] == [new["record_id"]]


@pytest.mark.rule("FEED-21", "FEED-22", "FEED-23")
def test_chained_audits_cover_the_journal_once(acme):
    writer, feed = acme.writer, Follower(acme.writer, MEMORY)
    cursors = ["baseline", "checked_after", "checked_through", "high_watermark"]
    nothing = {"links_checked": 0, "complete": True}
    assert audit(writer) == {"active": False} | dict.fromkeys(cursors) | nothing
    baseline = feed.activate()
    assert audit(writer) == {"active": True} | dict.fromkeys(cursors, baseline) | nothing

    events = feed.emit(5)
    audits = [audit(writer, 2)]
    feed.emit()
    while not audits[-1]["complete"]:
        audits.append(audit(writer, 2, after=audits[-1]["checked_through"], through=audits[0]["high_watermark"]))

    assert [(each["checked_after"], each["checked_through"], each["links_checked"]) for each in audits] == [
        (baseline, events[1], 2),
        (events[1], events[3], 2),
        (events[3], events[4], 1),
    ]
    with refused(*feed.refusal):
        audit(writer, after=events[0] | {"sequence": 2})


@pytest.mark.rule("POOL-1")
def test_relations_and_the_directory_need_a_slot_and_the_memory_feeds_do_not(acme, sql, start_server):
    api = start_server("--retrieval-slots=1", "--retrieval-wait-ms=0").api
    writer, admin = acme.writer.on(api), acme.admin.on(api)
    legacy, memory, relations = (Follower(writer, kind) for kind in (LEGACY, MEMORY, RELATIONS))
    pair, baseline = memories(writer, 2), relations.activate()
    relation = relate(writer, *pair)
    heavy = [relations.page, relations.activate, relations.diagnose, lambda: relations.commit(baseline)]
    heavy += [lambda: relate(writer, *pair), lambda: inspect(writer, relation), lambda: graph(writer, *pair)]
    heavy += [
        lambda: admin.query_consumers(query={"kind": MEMORY}),
        lambda: admin.read_consumer(consumer=memory.reference),
    ]

    with stalled(sql, lambda: graph(writer, *pair), "LOCK TABLE relations"):
        for call in heavy:
            with refused(503, "retrieval_busy"):
                call()
        for feed in (legacy, memory):
            assert feed.commit(feed.page()["high_watermark"]) == feed.read()


RESEALED = """salt = 'x', prefix_digest = encode(sha256(convert_to(
    concat_ws(' ', workspace_id, stream, journal_id, generation, sequence, previous_digest, 'x', body), 'UTF8')), 'hex')
"""
EVENT_DAMAGE = {
    "missing": "DELETE FROM events",
    "altered": "UPDATE events SET body = replace(body, 'writer', 'forger')",
    "unlinked": f"UPDATE events SET {RESEALED}",
}


@every_feed
@pytest.mark.parametrize("damage", EVENT_DAMAGE)
@pytest.mark.rule("FEED-10", "FEED-21")
def test_a_damaged_event_fails_the_pages_that_hold_it(acme, sql, kind, damage):
    feed = Follower(acme.writer, kind)
    cursors = feed.emit(5)
    tamper(sql, acme, EVENT_DAMAGE[damage], "stream = %s AND sequence = 3", feed.stream)

    with refused(*DAMAGED):
        feed.page()
    if kind == MEMORY:
        with refused(*DAMAGED):
            audit(acme.writer)
    assert sequences(feed.page(limit=3 if damage == "unlinked" else 2))[:2] == [1, 2]
    assert sequences(feed.page(after=cursors[3])) == [5]


@verified_feeds
@pytest.mark.parametrize("position", [0, 1, 3], ids=["baseline", "cursor", "tip"])
@pytest.mark.rule("FEED-10")
def test_damage_at_a_position_that_a_page_relies_on_fails_it(acme, sql, kind, position):
    feed = Follower(acme.writer, kind)
    first, second, _ = feed.emit(3)
    tamper(sql, acme, "UPDATE events SET salt = 'x'", "stream = %s AND sequence = %s", feed.stream, position)

    with refused(*DAMAGED):
        feed.page(after=first, through=second)


@pytest.mark.parametrize("damage", ["UPDATE events SET salt = 'x'", "DELETE FROM events"])
@pytest.mark.rule("FEED-10")
def test_a_damaged_tip_stops_a_run_of_creates(acme, sql, damage):
    for _ in range(6):  # By now the server does not read before it creates.
        acme.writer.create()
    tamper(sql, acme, damage, "sequence = 6")

    with refused(*DAMAGED):
        acme.writer.create()
    assert len(acme.writer.records()) == 6


@pytest.mark.rule("FEED-10")
def test_a_damaged_tip_stops_writes_to_its_own_journal_only(acme, sql):
    relations = Follower(acme.writer, RELATIONS)
    first = acme.writer.create()
    tamper(sql, acme, "UPDATE events SET salt = 'x'", "sequence = 1")

    with refused(*DAMAGED):
        acme.writer.update(first)
    assert acme.writer.read(first)["revision"] == 1
    assert relations.activate() == relations.page()["high_watermark"]
