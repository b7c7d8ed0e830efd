"""Deriving, and the exact explanation of why a record is withheld."""

import uuid
import zlib
from functools import partial
from pathlib import Path

import pytest

from conformance.client import Refused, at_once, new_key, payload, refused, source
from conformance.companies import Company
from conformance.memory_model import failure
from conformance.storage import compact, inflate, size

HOW = {"method": "summary", "method_revision": "1", "evidence_ref": "run:1"}
NO_WORK = {"records_examined": 0, "bytes_examined": 0}


def chain(writer, derivations):
    links = [writer.create()]
    for _ in range(derivations):
        links.append(writer.derive(links[-1:]))
    return links


def derive_many(writer, groups):
    operations = [
        {"type": "derive", "record": payload(), "derivation": HOW | {"sources": [source(each) for each in group]}}
        for group in groups
    ]
    return writer.execute_memory_batch(commands=[{"idempotency_key": new_key(), "operation": o} for o in operations])


def groups_of(count, receipts):
    return [receipts[start : start + count] for start in range(0, len(receipts), count)]


def explain(writer, receipt):
    return writer.explain_eligibility(record_id=receipt["record_id"])


def read_batch(writer, receipts):
    return writer.read_memory_batch(record_ids=[receipt["record_id"] for receipt in receipts])


@pytest.mark.rule("DER-1", "DER-2")
def test_a_derivation_is_kept_as_sent_and_outlives_its_record(acme):
    writer = acme.writer
    facts = sorted(writer.create_many([payload()] * 17), key=lambda fact: fact["record_id"], reverse=True)
    for sources in ([], facts, [facts[0], facts[0] | {"revision": 2}]):
        with refused(400):
            writer.derive(sources)
    with refused(403):
        acme.issue(capabilities=["memory_write"]).derive(facts[:1])

    derived = writer.derive(facts[:16])
    with refused(409, "idempotency_conflict"):
        writer.update(derived)
    writer.delete(derived)

    kept = acme.admin.read_company_memory(workspace_id=acme.workspace_id(), record_id=derived["record_id"])
    assert derived["action"] == "derived"
    assert kept["entry"]["record"]["derivation"] == HOW | {"sources": [source(fact) for fact in facts[:16]]}


@pytest.mark.rule("DER-3")
def test_the_first_bad_source_decides_the_refusal(acme):
    writer = acme.writer
    elsewhere, stale = writer.at(visibility="private").create(), writer.create()
    writer.update(stale)
    bad = [stale, writer.delete(writer.create()), writer.review(writer.create(), "rejected")]

    for fact in [*bad, writer.create(valid_until_millis=1), stale | {"revision": 2**64 - 1}]:
        with refused(409, "revision_conflict"):
            writer.derive([fact, elsewhere])
        with refused(404, "record_not_found"):
            writer.derive([elsewhere, fact])


@pytest.mark.rule("DER-4", "ELG-3")
def test_ancestry_is_eight_deep_along_every_path(acme):
    links = chain(acme.writer, 8)
    diamond = explain(acme.writer, acme.writer.derive([links[3], links[7]]))

    assert (diamond["eligible"], diamond["dependencies_checked"], diamond["max_depth_examined"]) == (True, 8, 8)
    assert diamond["dependency_work"] == {
        "records_examined": 8,
        "bytes_examined": size(*map(acme.writer.read, links[:8])),
    }
    for sources in ([links[8]], [links[7], links[8]]):
        with refused(400):
            acme.writer.derive(sources)


@pytest.mark.rule("DER-4", "ELG-6")
def test_a_record_has_64_ancestors_and_a_request_4096_lookups(acme):
    writer = acme.writer
    facts = [fact for _ in range(4) for fact in writer.create_many([payload()] * 960)]
    summaries = derive_many(writer, groups_of(15, facts))
    roots = derive_many(writer, groups_of(4, summaries))
    repeat, extra = writer.derive(summaries[:4]), writer.derive([writer.create()])

    assert explain(writer, repeat)["dependencies_checked"] == 64
    assert read_batch(writer, [*roots, repeat])["dependency_work"]["records_examined"] == 4096
    with refused(400):
        writer.derive([*summaries[:4], facts[-1]])
    with refused(400):
        read_batch(writer, [*roots, extra])


@pytest.mark.rule("ELG-6")
def test_a_request_reads_16_mib_of_sources(acme, sql):
    fact = acme.writer.create("")
    derived, room = acme.writer.derive([fact]), 2**24 - size(acme.writer.read(fact))

    inflate(sql, fact, room)
    assert explain(acme.writer, derived)["dependency_work"]["bytes_examined"] == 2**24
    inflate(sql, fact, room + 1)
    with refused(400):
        acme.writer.read(derived)


@pytest.mark.rule("ELG-3", "ELG-4", "DER-6")
def test_the_walk_stops_at_the_first_failure_and_counts_only_what_it_reached(acme):
    writer = acme.writer
    (deep, middle), shallow = chain(writer, 1), writer.create()
    root = writer.derive([middle, shallow], key="root")
    writer.delete(shallow)
    approved = writer.review(deep, "approved")

    assert writer.derive([middle, shallow], key="root") == root
    told = explain(writer, root)
    stored = acme.admin.read_company_memory(workspace_id=acme.workspace_id(), record_id=middle["record_id"])
    assert told["first_failure"] == failure(deep["record_id"], 1, 2, "source_revision_changed")
    assert (told["revision"], told["dependencies_checked"], told["max_depth_examined"]) == (1, 2, 2)
    work = {"records_examined": 2, "bytes_examined": stored["record_bytes"] + size(writer.read(approved))}
    assert told["dependency_work"] == work
    with refused(404, "record_not_found"):
        writer.read(root)


@pytest.mark.rule("ELG-2", "ELG-5")
def test_a_record_fails_on_its_own_state_before_any_source_is_read(acme):
    writer = acme.writer
    receipt = writer.derive([writer.create()], valid_until_millis=1)
    steps = {"expired": source, "rejected": partial(writer.review, disposition="rejected"), "deleted": writer.delete}

    for revision, (reason, step) in enumerate(steps.items(), 1):
        told = explain(writer, receipt := step(receipt))
        assert told["first_failure"] == failure(receipt["record_id"], revision, revision, reason)
        assert (told["dependencies_checked"], told["max_depth_examined"], told["dependency_work"]) == (0, 0, NO_WORK)
    with refused(404, "review_not_found"):
        explain(writer.at(agent_id="other"), receipt)


@pytest.mark.rule("ELG-8")
@pytest.mark.parametrize(("reason", "checked"), [("source_missing", 2), ("dependency_cycle", 1)])
def test_a_damaged_ancestry_is_withheld(acme, sql, reason, checked):
    _, middle, root = chain(acme.writer, 2)
    record = acme.writer.read(middle)
    target = root["record_id"] if reason == "dependency_cycle" else str(uuid.uuid4())
    record["derivation"]["sources"][0]["record_id"] = target
    values = [compact(record).decode(), zlib.crc32(compact(record)), middle["record_id"]]
    sql.execute("UPDATE records SET body = %s, checksum = %s WHERE record_id = %s", values)

    told = explain(acme.writer, root)

    assert told["first_failure"] == failure(target, 1, None, reason)
    assert told["dependencies_checked"] == checked
    assert told["dependency_work"] == {"records_examined": checked, "bytes_examined": size(record)}


@pytest.mark.rule("DER-5")
def test_deriving_beside_a_change_on_another_server_leaves_nothing_stale(acme, second_api):
    here, there = acme.writer, acme.writer.on(second_api)
    accepted = []
    for change in [there.update, there.delete] * 8:
        fact, summary = chain(here, 1)
        derives = [partial(writer.derive, [summary]) for writer in (here, here, there)]
        changed, *results = at_once([partial(change, fact), *derives])

        assert changed["revision"] == 2
        assert {result.code for result in results if isinstance(result, Refused)} <= {"revision_conflict"}
        accepted += [(result, changed) for result in results if not isinstance(result, Refused)]
        assert not [record for writer in (here, there) for record in writer.records() if "derivation" in record]

    # The feed is in commit order, so it shows whether a conclusion was accepted after its evidence changed.
    events = here.read_legacy_changes(query={"limit": 256})["changes"]
    order = [(event["record_id"], event["record_revision"]) for event in events]
    for derived, changed in accepted:
        assert order.index((derived["record_id"], 1)) < order.index((changed["record_id"], 2))


@pytest.mark.rule("ELG-7")
def test_statements_grow_with_depth_and_not_with_the_page(fresh_database, start_server):
    with fresh_database.connect() as conn:
        conn.execute(f"ALTER DATABASE {conn.info.dbname} SET log_statement = 'all'")
        log = Path(conn.info.host).with_suffix(".log")
    token = fresh_database.issue("bootstrap-master", "operator")["secret"]
    writer = Company(start_server(database=fresh_database).api.client(token)).writer
    levels = [writer.create_many([payload()] * 100)]
    for _ in range(8):
        levels.append(derive_many(writer, groups_of(1, levels[-1])))

    def statements(call, *arguments, **fields):
        before = log.stat().st_size
        call(*arguments, **fields)
        return sum(
            b"FROM records" in entry or b"JOIN records" in entry for entry in log.read_bytes()[before:].split(b"LOG:")
        )

    assert all(entry["record"] for entry in read_batch(writer, levels[8])["entries"])
    batches = [statements(read_batch, writer, page) for page in (levels[8][:1], levels[8], levels[4])]
    assert batches == [10, 10, 6]  # The first is tried alone, and again in a snapshot.
    assert [statements(writer.query_memory_ordered, query={"limit": limit}) for limit in (1, 100)] == [10, 10]
