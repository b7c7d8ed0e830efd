"""The company's consumer directory."""

import hashlib

import pytest

from conformance import clock
from conformance.client import new_key, refused
from conformance.following import DAMAGED, LEGACY, MEMORY, NO_RECORD, RELATIONS, Follower, cut_journal, tamper
from conformance.marks import every_feed, verified_feeds
from conformance.storage import dump


def enrol(client, consumer_id="mirror", kind=MEMORY):
    """Store a checkpoint, and return its follower."""
    feed = Follower(client, kind, consumer_id)
    feed.commit(feed.emit()[0] if kind == LEGACY else feed.activate())
    return feed


def query(company, kind=MEMORY, **fields):
    return company.admin.query_consumers(query={"kind": kind} | fields)


def names(page):
    return [entry["consumer"]["consumer_id"] for entry in page["entries"]]


def outcome(page):
    return names(page), page["scanned_records"], page["stop_reason"], page["next_cursor"] is not None


def observe(company, feed, witness=None):
    witness = witness and {"kind": feed.kind, "cursor": witness}
    return company.admin.read_consumer(consumer=feed.reference, witness=witness)["details"]["observation"]


@pytest.mark.rule("CON-1", "CON-5", "CON-6", "CON-8", "CON-9", "CON-11", "CON-13", "CON-29")
def test_an_administrator_finds_and_reads_each_kind_without_the_writers_key(acme):
    owner, feeds = acme.issue("owner"), []
    admin = acme.issue("auditor", ["credential_admin"], grants=[])
    for kind, visibility in [(LEGACY, "shared"), (MEMORY, "private"), (RELATIONS, "shared")]:
        assert query(acme, kind)["entries"] == []
        feed = Follower(owner.at(visibility=visibility), kind, kind)
        first, _, third = feed.emit(3)
        feeds.append((feed, feed.commit(third, feed.commit(first))))
    acme.revoke(owner)

    for feed, checkpoint in feeds:
        (entry,) = admin.query_consumers(query={"kind": feed.kind})["entries"]
        assert entry == {
            "consumer": feed.reference,
            "revision": 2,
            "sequence": 3,
            "updated_at_millis": checkpoint["updated_at_millis"],
        }
        answer = admin.read_consumer(consumer=entry["consumer"])
        assert (answer["consumer"], answer["details"]["kind"]) == (feed.reference, feed.kind)
        assert answer["details"]["observation"]["checkpoint"] == checkpoint


@pytest.mark.rule("CON-3", "CON-4")
def test_looking_changes_nothing(acme, sql):
    feed = enrol(acme.writer)
    cut_journal(sql, acme, "memory", None)
    tamper(sql, acme, "DELETE FROM agents")
    before = dump(sql, acme)

    assert names(query(acme)) == ["mirror"]
    assert not observe(acme, feed)["active"]
    assert dump(sql, acme) == before


@pytest.mark.rule("CON-10", "CON-12", "CON-14")
def test_each_subjects_checkpoint_is_an_entry_and_a_mere_reader_is_none(acme):
    ana, _ = enrol(acme.issue("ana")), enrol(acme.issue("bo"))
    ana.commit(ana.activate(), ana.read())
    reader = Follower(acme.issue("cy"), MEMORY)
    reader.diagnose(reader.page()["high_watermark"])

    assert [(e["consumer"]["subject_id"], e["revision"]) for e in query(acme)["entries"]] == [("ana", 2), ("bo", 1)]
    assert acme.admin.list_workspaces()["workspaces"] == []


@pytest.mark.rule("CON-7")
def test_text_is_literal_ignores_case_and_matches_within_one_name(acme):
    writer = acme.writer
    enrol(writer, "100% Émile")
    enrol(writer.at(project_id="Orchard"), "by project")
    enrol(writer.at(mission_id="HARVEST"), "by mission")
    enrol(writer.at(agent_id="picker_2"), "by agent")
    enrol(acme.issue("Zoë").at(visibility="private"), "by owner")
    expected = {
        "%": ["100% Émile"],
        " éMI": ["100% Émile"],
        "émile ": [],
        "oRCH": ["by project"],
        "vest": ["by mission"],
        "_": ["by agent"],
        "ZOË": ["by owner"],
        "private": [],
        "billingclerk": [],
    }

    assert {text: names(query(acme, text=text)) for text in expected} == expected
    for blank in ("", " "):
        with refused(400):
            query(acme, text=blank)


@pytest.mark.rule("CON-15", "CON-16", "CON-19", "CON-21", "CON-22", "CON-23")
def test_a_page_says_what_it_examined_and_stops_at_a_limit_only_if_more_waits(acme):
    for name in ("ana", "bo", "zed"):
        enrol(acme.writer, name)
    started = clock.now(acme)
    whole, empty = query(acme), query(acme, text="ZED", max_scanned_records=2)
    rest = query(acme, text="ZED", limit=1, cursor=empty["next_cursor"])

    assert outcome(empty) == ([], 2, "scan_limit", True)
    assert outcome(rest) == (["zed"], 1, "exhausted", False)
    assert outcome(query(acme, limit=2, max_scanned_records=2)) == (["ana", "bo"], 2, "entry_limit", True)
    assert outcome(query(acme, limit=3, max_scanned_records=3)) == (["ana", "bo", "zed"], 3, "exhausted", False)
    assert 0 < rest["scanned_record_bytes"] == whole["scanned_record_bytes"] - empty["scanned_record_bytes"]
    assert started <= whole["observed_at_millis"] <= clock.now(acme)


@pytest.mark.rule("CON-18")
def test_the_limits_have_defaults_and_are_never_clamped(acme):
    baseline = Follower(acme.writer, MEMORY).activate()
    for n in range(101):
        Follower(acme.writer, MEMORY, f"c{n}").commit(baseline)

    assert [len(query(acme, **limit)["entries"]) for limit in ({}, {"limit": 50})] == [25, 50]
    assert outcome(query(acme, text="none")) == ([], 100, "scan_limit", True)
    assert outcome(query(acme, text="none", max_scanned_records=1000)) == ([], 101, "exhausted", False)
    for limit in ({"limit": 0}, {"limit": 51}, {"max_scanned_records": 0}, {"max_scanned_records": 1001}):
        with refused(400):
            query(acme, **limit)


@pytest.mark.rule("CON-26")
def test_the_order_is_that_of_the_names_bytes_with_null_first(acme):
    ana, bo = acme.issue("ana"), acme.issue("bo")
    in_order = [
        (bo.at(project_id="Z"), "c"),
        (bo.at(project_id="a", agent_id="z"), "c"),
        (ana.at(project_id="a", mission_id=" m", agent_id="a"), "c"),
        (ana.at(project_id="a b", visibility="private"), "c"),
        (bo.at(project_id="a b", visibility="private"), "c"),
        (ana.at(project_id="a b"), "z"),
        (ana.at(project_id="a b"), "é"),
        (bo.at(project_id="a b"), "a"),
    ]
    feeds = [enrol(*each) for each in reversed(in_order)][::-1]

    listed, cursor = [], None
    for feed in feeds:
        page = query(acme, limit=1, cursor=cursor)
        listed, cursor = listed + [entry["consumer"] for entry in page["entries"]], page["next_cursor"]
        feed.commit(feed.activate(), feed.read())

    assert (listed, cursor) == ([feed.reference for feed in feeds], None)


def test_the_longest_incompressible_names_are_stored_and_paged(new_company):
    def name(length=256):
        return hashlib.shake_256(new_key().encode()).hexdigest(length // 2)

    company = new_company(id=name())
    scope = {"project_id": name(), "mission_id": name(), "agent_id": name(), "visibility": "private"}
    client, expected = company.issue(name()).at(**scope), sorted([name(128), name(128)])
    for consumer_id in expected:
        enrol(client, consumer_id, RELATIONS)

    first = query(company, RELATIONS, limit=1)
    assert names(first) + names(query(company, RELATIONS, cursor=first["next_cursor"])) == expected


@pytest.mark.rule("CON-27")
def test_a_listing_in_progress_finds_only_what_is_added_ahead_of_it(acme):
    for name in ("b", "d"):
        enrol(acme.writer, name)
    cursor = query(acme, limit=1)["next_cursor"]
    for name in ("a", "c"):
        enrol(acme.writer, name)

    assert names(query(acme, cursor=cursor)) == ["c", "d"]
    assert names(query(acme)) == ["a", "b", "c", "d"]


@pytest.mark.rule("CON-25", "CON-42")
def test_looking_neither_waits_for_a_writer_nor_sees_its_unfinished_work(acme, sql):
    feed, _ = enrol(acme.writer, "a"), enrol(acme.writer, "b")

    with sql.transaction(force_rollback=True):
        tamper(sql, acme, "UPDATE workspace_heads SET stamp = 1")
        tamper(sql, acme, "DELETE FROM checkpoints", "consumer_id = 'a'")
        assert names(query(acme)) == ["a", "b"]
        checkpoint = observe(acme, feed)["checkpoint"]
    assert feed.commit(checkpoint["cursor"], checkpoint) == observe(acme, feed)["checkpoint"]


@pytest.mark.rule("CON-2", "CON-17", "CON-28")
def test_a_cursor_works_only_for_its_own_company_kind_and_text(acme, globex):
    for company, kind in [(acme, MEMORY), (acme, RELATIONS), (globex, MEMORY)]:
        feed, _ = enrol(company.writer, "m1", kind), enrol(company.writer, "m2", kind)
    cursor, other_kind = (query(acme, kind, text="m", limit=1)["next_cursor"] for kind in (MEMORY, RELATIONS))
    foreign = query(globex, text="m", limit=1)["next_cursor"]
    positions = ["00", "abc", cursor["position"][:-2], other_kind["position"], foreign["position"]]
    bad = [foreign, other_kind, cursor | {"version": 2}, cursor | {"company_id": globex.id}, feed.activate()]

    assert names(query(acme, text="m", cursor=cursor)) == ["m2"]
    for each in bad + [cursor | {"position": position} for position in positions]:
        with refused(400):
            query(acme, text="m", cursor=each)
    for text in ("M", None):
        with refused(400):
            query(acme, text=text, cursor=cursor)
    with refused(400):
        acme.admin.query_consumers(company_id=acme.id, query={"kind": MEMORY})
    with refused(400):
        observe(globex, feed, foreign)
    with refused(400):
        feed.page(after=foreign)


@pytest.mark.rule("CON-20", "CON-33")
def test_another_company_does_not_show_even_if_its_id_starts_the_same(acme, new_company):
    longer = new_company(id=f"{acme.id}-2")
    feed = enrol(longer.writer)

    assert outcome(query(acme)) == ([], 0, "exhausted", False)
    assert query(acme)["scanned_record_bytes"] == 0
    for company, absent in [(acme, feed), *((longer, Follower(longer.writer, k)) for k in (LEGACY, RELATIONS))]:
        with refused(*NO_RECORD):
            observe(company, absent)


@pytest.mark.rule("CON-30", "CON-31", "CON-32")
def test_a_bad_selection_or_witness_is_refused_before_anything_is_looked_up(acme):
    legacy, memory, relations = (Follower(acme.writer, kind) for kind in (LEGACY, MEMORY, RELATIONS))
    private = Follower(acme.writer.at(visibility="private"), MEMORY).reference
    cursor = memory.activate()
    requests = [
        (private | {"private_subject_id": None}, None),
        (memory.reference | {"private_subject_id": "writer"}, None),
        (relations.reference, {"kind": MEMORY, "cursor": cursor}),
        (relations.reference, {"kind": RELATIONS, "cursor": cursor}),
        (legacy.reference, {"kind": MEMORY, "cursor": cursor}),
        (legacy.reference, {"kind": LEGACY, "cursor": legacy.emit()[0]}),
    ]

    for consumer, witness in requests:
        with refused(400):
            acme.admin.read_consumer(consumer=consumer, witness=witness)


@verified_feeds
@pytest.mark.rule("CON-34", "CON-37")
def test_the_administrator_gets_the_owners_diagnosis_even_of_an_incompatible_checkpoint(acme, sql, kind):
    feed = Follower(acme.writer, kind)
    first, second, _ = feed.emit(3)
    feed.commit(second)
    assert observe(acme, feed, first) == feed.diagnose(first)

    cut_journal(sql, acme, feed.stream, 1)

    found = observe(acme, feed)
    assert (found["checkpoint_status"], found["pending_positions"]) == ("history_incompatible", None)
    assert found == feed.diagnose()
    assert names(query(acme, kind)) == ["mirror"]


@pytest.mark.rule("CON-36")
def test_pending_positions_count_events_not_records(acme):
    feed = enrol(acme.writer)
    acme.writer.delete(acme.writer.update(acme.writer.create()))

    assert observe(acme, feed)["pending_positions"] == 3


@pytest.mark.rule("CON-39", "CON-41")
def test_a_legacy_distance_is_null_unless_the_position_is_in_range(acme, sql):
    feed = Follower(acme.writer, LEGACY)
    feed.commit(feed.emit(5)[1])

    def estimate():
        found = observe(acme, feed)
        tip = found["high_watermark"]
        return tip and tip["sequence"], found["position_in_range"], found["sequence_distance_estimate"]

    assert estimate() == (5, True, 3)
    for length, expected in [(2, (2, True, 0)), (1, (1, False, None)), (0, (None, False, None))]:
        cut_journal(sql, acme, "memory", length)
        assert estimate() == expected
    cut_journal(sql, acme, "memory", None)
    feed.emit(3)
    assert estimate() == (3, False, None)


@every_feed
@pytest.mark.parametrize("damage", ["body = body || ' '", "position = position || 'x'", "position = 'x'"])
@pytest.mark.rule("CON-43")
def test_a_damaged_checkpoint_fails_the_page_that_examines_it(acme, sql, kind, damage):
    enrol(acme.writer, "good", kind)
    damaged = enrol(acme.writer, "rotten", kind)
    tamper(sql, acme, f"UPDATE checkpoints SET {damage}", "consumer_id = 'rotten'")

    with refused(*DAMAGED):
        query(acme, kind, text="good")
    with refused(*DAMAGED):
        observe(acme, damaged)
