"""The inventory's counters and budgets, and what it does with damaged data."""

import pytest

from conformance.client import new_key, payload, refused, source
from conformance.storage import inflate, size

MIB = 2**20


def query(company, **filter):
    return company.admin.query_company_memory(workspace_id=company.workspace_id(), filter=filter)["page"]


def read(company, receipt):
    return company.admin.read_company_memory(workspace_id=company.workspace_id(), record_id=receipt["record_id"])


def derive_from_each(writer, receipts, group, **fields):
    """Derive one record from each `group` of the receipts, in one batch."""
    commands = []
    for start in range(0, len(receipts), group):
        sources = [source(receipt) for receipt in receipts[start : start + group]]
        derivation = {"sources": sources, "method": "m", "method_revision": "1", "evidence_ref": "e"}
        operation = {"type": "derive", "record": payload(**fields), "derivation": derivation}
        commands.append({"idempotency_key": new_key(), "operation": operation})
    return writer.execute_memory_batch(commands=commands)


@pytest.mark.rule("INV-45", "INV-39")
def test_a_query_stops_short_of_8_mib(acme):
    for _ in range(3):
        receipts = acme.writer.create_many([payload("x" * 64_000)] * 45)
    each = size(acme.writer.read(receipts[0]))
    fitting = 8 * MIB // each

    first, ordered = query(acme, tag="none"), acme.admin.query_company_memory_ordered(query={"tag": "none"})

    for page in (first, ordered):
        assert (page["stop_reason"], page["scanned_records"]) == ("byte_limit", fitting)
        assert page["record_bytes"] == fitting * each
    assert query(acme, tag="none", scan_limit=fitting)["stop_reason"] == "scan_limit"
    assert query(acme, tag="none", after=first["next_after"])["scanned_records"] == 135 - fitting


@pytest.mark.rule("INV-46")
def test_a_record_over_8_mib_cannot_be_served(acme, sql):
    small, huge = sorted(acme.writer.create_many([payload()] * 2), key=lambda receipt: receipt["record_id"])
    inflate(sql, huge, 8 * MIB)

    assert query(acme)["stop_reason"] == "byte_limit"
    with refused(400):
        query(acme, after=small["record_id"])
    with refused(400):
        read(acme, huge)


@pytest.mark.rule("INV-47", "INV-48", "INV-49")
def test_a_shared_source_is_counted_once(acme):
    shared = acme.writer.create("é😀")
    derive_from_each(acme.writer, [shared] * 2, 1)
    acme.writer.update(shared, "è😀")
    once = {"records_examined": 1, "bytes_examined": size(acme.writer.read(shared))}

    page, current, short = query(acme), query(acme, view="current"), query(acme, limit=1)

    work = [entry["eligibility"]["dependency_work"] for entry in page["entries"] if "derivation" in entry["record"]]
    assert work == [once, {"records_examined": 0, "bytes_examined": 0}]
    assert len(current["entries"]) == 1
    assert page["dependency_work"] == current["dependency_work"] == once
    assert page["record_bytes"] == current["record_bytes"] == size(*(entry["record"] for entry in page["entries"]))
    assert short["record_bytes"] == size(short["entries"][0]["record"])


@pytest.mark.rule("INV-50", "INV-62")
def test_one_budget_of_4096_lookups_covers_every_workspace(acme):
    # 64 roots, each with 4 sources that have 15 sources: 4,096 look-ups.
    for project in "abcd":
        writer = acme.writer.at(project_id=project)
        derive_from_each(writer, derive_from_each(writer, writer.create_many([payload()] * 960), 15), 4, tags=["root"])
    roots = {"tag": "root", "limit": 100, "scan_limit": 10_000}

    page = acme.admin.query_company_memory_ordered(view="current", query=roots)

    assert (len(page["entries"]), page["dependency_work"]["records_examined"]) == (64, 4096)
    acme.writer.derive([acme.writer.create()], tags=["root"])
    with refused(400):
        acme.admin.query_company_memory_ordered(query=roots)


@pytest.mark.rule("INV-50")
def test_sources_are_bounded_at_16_mib(acme, sql):
    sources = acme.writer.create_many([payload()] * 3)
    two, three = acme.writer.derive(sources[:2]), acme.writer.derive(sources)
    for receipt in sources:
        inflate(sql, receipt, 6 * MIB)

    assert read(acme, two)["entry"]["eligibility"]["eligible"]
    with refused(400):
        read(acme, three)


@pytest.mark.rule("INV-23")
def test_a_catalog_entry_that_disagrees_with_its_id_is_an_error(acme, sql):
    acme.writer.create()
    sql.execute("UPDATE workspaces SET project_id = 'damaged' WHERE company_id = %s", [acme.id])

    with refused(500, "storage_inconsistency"):
        acme.admin.list_workspaces()
    with refused(500, "storage_inconsistency"):
        query(acme)


@pytest.mark.rule("INV-51")
def test_a_damaged_record_fails_the_whole_page(acme, sql):
    damaged, _ = acme.writer.create_many([payload("sound")] * 2)
    sql.execute("UPDATE records SET body = replace(body, 'sound', 'wrong') WHERE record_id = %(record_id)s", damaged)

    with refused(500, "storage_inconsistency"):
        query(acme)
    with refused(500, "storage_inconsistency"):
        read(acme, damaged)
    with refused(500, "storage_inconsistency"):
        acme.admin.query_company_memory_ordered(query={})
