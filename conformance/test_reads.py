"""Scoped reads and queries."""

import re
import uuid
from functools import partial

import pytest

from conformance import clock
from conformance.client import SCOPE, at_once, payload, refused
from conformance.storage import inflate, size


def ids(records):
    return [record["record_id"] for record in records]


def by_creation(receipts):
    return sorted(receipts, key=lambda receipt: (receipt["committed_at_millis"], receipt["record_id"]))


@pytest.mark.rule("READ-1")
def test_a_record_that_expires_looks_like_one_that_never_was(acme):
    deleted, expiry = acme.writer.delete(acme.writer.create()), clock.now(acme) + 1000
    brief = acme.writer.create(valid_until_millis=expiry)
    assert acme.writer.records() == [acme.writer.read(brief)]

    clock.wait_past(acme, expiry)

    replies = [acme.writer.send("read_memory", id=id) for id in [*ids([brief, deleted]), uuid.uuid4()]]
    assert {(reply.status_code, reply.text) for reply in replies} == {(404, replies[0].text)}
    assert replies[0].json()["error"]["code"] == "record_not_found"
    assert acme.writer.records() == acme.writer.query_memory_ordered(query={})["records"] == []


@pytest.mark.rule("READ-2")
def test_a_mission_called_null_is_not_the_null_mission(acme):
    receipt, named = acme.writer.create(), acme.writer.at(mission_id="null")

    assert acme.writer.send("read_memory", id=receipt["record_id"]).json()["scope"] == SCOPE
    assert named.read(named.create())["revision"] == 1
    with refused(404, "record_not_found"):
        named.read(receipt)
    with refused(400, naming="mission_id"):
        acme.writer.at(mission_id="").read(receipt)


@pytest.mark.rule("READ-3")
def test_a_batch_read_answers_in_request_order_and_counts_hidden_records(acme):
    kept, expired = acme.writer.create("é😀\0"), acme.writer.create(valid_until_millis=1)
    asked = [str(uuid.uuid4()), *ids([expired, kept, acme.writer.delete(acme.writer.create())])]
    retained = acme.admin.query_company_memory(workspace_id=acme.workspace_id(), filter={})["page"]["entries"]

    batch = acme.writer.read_memory_batch(record_ids=asked)

    assert ids(batch["entries"]) == asked
    assert [entry["record"] for entry in batch["entries"]] == [None, None, acme.writer.read(kept), None]
    assert batch["record_bytes"] == size(*(entry["record"] for entry in retained))
    for bad in ([], [asked[2], asked[2].upper()], [str(uuid.uuid4()) for _ in range(101)]):
        with refused(400, naming="record_ids"):
            acme.writer.read_memory_batch(record_ids=bad)


@pytest.mark.rule("READ-4", "READ-10")
def test_reads_keep_within_8_mib(acme, sql):
    receipts = acme.writer.create_many([payload()] * 2)
    for receipt in receipts:
        inflate(sql, receipt, 4 * 2**20)

    page = acme.writer.query_memory_ordered(query={"tag": "none"})

    assert (page["stop_reason"], page["scanned_records"]) == ("byte_limit", 1)
    assert acme.writer.read_memory_batch(record_ids=ids(receipts[:1]))["record_bytes"] == page["record_bytes"]
    with refused(400):
        acme.writer.read_memory_batch(record_ids=ids(receipts))


@pytest.mark.rule("DUR-2")
def test_a_read_never_sees_half_a_transaction(acme):
    receipts = acme.writer.create_many([payload()] * 20)

    def write():
        for revision in range(1, 16):
            update = {"type": "update", "expected_revision": revision, "record": payload()}
            acme.writer.execute_memory_batch(
                commands=[
                    {"idempotency_key": f"{revision} {id}", "operation": update | {"record_id": id}}
                    for id in ids(receipts)
                ]
            )

    def read():
        batches = [acme.writer.read_memory_batch(record_ids=ids(receipts)) for _ in range(30)]
        return {len({entry["record"]["revision"] for entry in batch["entries"]}) for batch in batches}

    assert at_once([write, read]) == [None, {1}]


@pytest.mark.rule("READ-5", "INV-32", "INV-33", "INV-34")
def test_filters_mean_the_same_on_every_query(acme):
    content = {"primary": "Alpha", "secondary": "Beta", "context": "Gamma", "data": "Delta"}
    plain = acme.writer.create(content=content, episode_type="Error", tags=["red", "Blue"], metadata={"m": "Delta"})
    custom = acme.writer.create("", episode_type={"Custom": "Error"}, tags=["red"])
    cases = [
        *(({"text_contains": text}, [plain]) for text in ("ALPH", "beta", "amm")),
        *(({"text_contains": text}, []) for text in ("delta", "alphabeta", "alpha beta", "alpha\nbeta", "red")),
        ({"text_contains": ""}, [plain, custom]),
        ({"tag": "red"}, [plain, custom]),
        *(({"tag": tag}, []) for tag in ("blue", "re", "")),
        ({"episode_type": "Error"}, [plain]),
        ({"episode_type": {"Custom": "Error"}, "tag": "red"}, [custom]),
        ({"episode_type": {"Custom": "Error"}, "text_contains": "alpha"}, []),
    ]

    for filters, expected in cases:
        inventory = acme.admin.query_company_memory(workspace_id=acme.workspace_id(), filter=filters)["page"]
        company = acme.admin.query_company_memory_ordered(query=filters)
        answers = [acme.writer.records(**filters), acme.writer.query_memory_ordered(query=filters)["records"]]
        answers += [[entry["record"] for entry in page["entries"]] for page in (inventory, company)]
        assert [sorted(ids(answer)) for answer in answers] == [sorted(ids(expected))] * 4, filters


@pytest.mark.rule("READ-6", "READ-7")
def test_the_query_in_id_order_does_not_look_ahead(acme):
    def page(**filter):
        found = acme.writer.query_memory(filter=filter)
        return ids(found["records"]), found["next_after"], found["scanned_records"]

    assert page(limit=1) == ([], None, 0)
    a, b, c = sorted(ids(acme.writer.create_many([payload()] * 3)))
    acme.writer.delete({"record_id": a, "revision": 1})

    assert page(limit=9) == ([b, c], None, 3)
    assert page(limit=2) == ([b, c], c, 3)
    assert page(limit=2, after=c) == ([], None, 0)
    assert page(limit=9, scan_limit=1) == ([], a, 1)
    assert page(limit=9, scan_limit=3, tag="none") == ([], c, 3)
    assert page(limit=1, after=str(uuid.UUID(int=uuid.UUID(b).int + 1))) == ([c], c, 1)


@pytest.mark.rule("READ-8")
def test_only_the_ordered_query_bounds_its_filters(acme):
    receipt = acme.writer.create("é" * 2049, tags=["é" * 129])

    for field, value in (("text_contains", "é" * 2049), ("tag", "é" * 129)):
        assert ids(acme.writer.records(**{field: value})) == ids([receipt])
        with refused(400, naming=field):
            acme.writer.query_memory_ordered(query={field: value})


@pytest.mark.rule("READ-9")
def test_the_ordered_query_follows_creation_alone(acme):
    receipts = by_creation(
        receipt for n in range(3) for receipt in acme.writer.create_many([payload(event_time_millis=-n)] * 14)
    )
    acme.writer.update(receipts[0])

    assert ids(acme.writer.query_memory_ordered(query={})["records"]) == ids(receipts[::-1][:40])
    assert ids(acme.writer.query_memory_ordered(query={"order": "created_asc", "limit": 100})["records"]) == ids(
        receipts
    )


@pytest.mark.rule("READ-10")
def test_the_ordered_query_says_why_it_stopped(acme):
    c, b, a = by_creation(acme.writer.create_many([payload()] * 3))
    acme.writer.delete(a)

    def page(**query):
        found = acme.writer.query_memory_ordered(query=query)
        assert (found["next_cursor"] is None) == (found["stop_reason"] == "exhausted")
        return ids(found["records"]), found["stop_reason"], found["scanned_records"]

    assert page(limit=2, scan_limit=3) == (ids([b, c]), "exhausted", 3)
    assert page(limit=1, scan_limit=2) == (ids([b]), "record_limit", 2)
    assert page(scan_limit=1) == ([], "scan_limit", 1)
    cursor = acme.writer.query_memory_ordered(query={"scan_limit": 1})["next_cursor"]
    assert page(cursor=cursor) == (ids([b, c]), "exhausted", 2)


@pytest.mark.rule("READ-11")
def test_a_cursor_fits_only_its_own_query(acme, globex):
    acme.writer.create_many([payload()] * 2)
    cursor = acme.writer.query_memory_ordered(query={"limit": 1})["next_cursor"]
    changes = [{"order": "created_asc"}, {"text_contains": ""}, {"tag": "a"}, {"episode_type": "Observation"}]
    changes += [{"cursor": bad} for bad in ("", "zz", "00", "é", cursor[:-2], cursor + "00", cursor.upper())]

    assert re.fullmatch("[0-9a-f]+", cursor)
    for change in changes:
        with refused(400):
            acme.writer.query_memory_ordered(query={"cursor": cursor} | change)
    for other in (acme.writer.at(agent_id="other"), globex.writer):
        with refused(400):
            other.query_memory_ordered(query={"cursor": cursor})


def _page_by_id(company, position):
    page = company.writer.query_memory(filter={"limit": 25, "after": position})
    return page["records"], page["next_after"]


def _page_by_creation(order, company, position):
    page = company.writer.query_memory_ordered(query={"limit": 25, "order": order, "cursor": position})
    return page["records"], page["next_cursor"]


@pytest.mark.rule("READ-12")
@pytest.mark.parametrize(
    "next_page",
    [_page_by_id, partial(_page_by_creation, "created_desc"), partial(_page_by_creation, "created_asc")],
    ids=["id", "newest", "oldest"],
)
def test_paging_through_equal_times_while_deleting_sees_each_record_once(acme, next_page):
    receipts = acme.writer.create_many([payload()] * 1000) + acme.writer.create_many([payload()] * 50)
    assert len({receipt["committed_at_millis"] for receipt in receipts}) < 500
    seen, position = next_page(acme, None)

    while position:
        acme.writer.delete(seen[-1])  # The very record that the position names.
        records, position = next_page(acme, position)
        seen += records

    assert sorted(ids(seen)) == sorted(ids(receipts))
