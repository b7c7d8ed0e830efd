"""Attaching vectors."""

import hashlib

import pytest

from conformance.client import at_once, refused
from conformance.following import MEMORY, Follower
from conformance.searching import attach, search, space, texts
from conformance.storage import dump


def kinds(client):
    return [item["change"]["kind"] for item in Follower(client, MEMORY).page()["changes"]]


@pytest.mark.rule("EMB-1")
def test_a_key_replays_for_its_subject_whatever_became_of_the_record(acme):
    record = acme.writer.create(key="one")
    with refused(409, "revision_conflict"):
        attach(acme.writer, record | {"revision": 2}, [0.1, 2], key="one")
    first, *others = at_once([lambda: attach(acme.writer, record, [0.1, 2], key="one")] * 6)
    assert others == [first] * 5
    acme.writer.delete(record)

    assert attach(acme.issue("writer"), record, [0.10000000001, 2.0], key="one") == first
    for change in [{"vector": [0.1, 3]}, {"space": space(2, model="Toy")}, {"record_revision": 2}]:
        with refused(409, "idempotency_conflict"):
            attach(acme.writer, record, **{"vector": [0.1, 2], "key": "one"} | change)
    with refused(404, "record_not_found"):
        attach(acme.issue("other"), record, [0.1, 2], key="one")


@pytest.mark.rule("EMB-2")
def test_only_the_current_revision_of_an_eligible_record_takes_a_vector(acme):
    writer = acme.writer
    source = writer.create()
    conclusion = writer.derive([source])
    changed = writer.update(source)
    withheld = [conclusion, writer.create(valid_until_millis=1), writer.review(writer.create(), "rejected")]
    for record in [*withheld, writer.delete(writer.create()), writer.at(agent_id="other").create()]:
        with refused(404, "record_not_found"):
            attach(writer, record, [1], record_revision=9)
    for revision in (1, 3, 2**64 - 1):
        with refused(409, "revision_conflict"):
            attach(writer, changed, [1], record_revision=revision)


@pytest.mark.rule("EMB-3", "EMB-4")
def test_a_binding_keeps_its_first_receipt_until_the_record_moves_on(acme):
    writer, colleague = acme.writer, acme.issue("colleague")
    record = writer.create()
    before = writer.read(record)
    first = attach(colleague, record, [1, 0])
    again = attach(writer, record, [1, 0])
    with refused(409, "idempotency_conflict"):
        attach(writer, record, [1, -0.0])

    assert (first["author"], again["author"]) == (colleague.author, writer.author)
    assert search(writer, vector=[1, 0])["hits"] == [{"record": before, "score": 1, "embedding": first}]
    assert kinds(writer) == ["created", "embedding_attached"]
    event = Follower(writer, MEMORY).page()["changes"][1]["change"]
    assert (event["record_revision"], event["author"]) == (1, colleague.author)

    approved = writer.review(record, "approved")
    stale = search(writer, vector=[1, 0])
    assert (stale["hits"], stale["scanned_embeddings"]) == ([], 1)
    second = attach(writer, approved, [0, 1])
    assert [hit["embedding"] for hit in search(writer, vector=[1, 0])["hits"]] == [second]


@pytest.mark.rule("EMB-5")
@pytest.mark.parametrize(
    ("vector", "spelling"),
    [
        ([0.5, -2, 0.1, 0.0000001], "[0.5,-2.0,0.1,1e-7]"),
        ([3, -0.0, 0, 1e-6, 123456789, 9.9e-7], "[3.0,-0.0,0.0,0.000001,123456790.0,9.9e-7]"),
        ([9.9e12, 1e13, 1.5e13, 3.4028235e38, 1e-45], "[9900000000000.0,1e13,1.5e13,3.4028235e38,1e-45]"),
    ],
)
def test_the_digest_is_of_the_shortest_spelling(acme, vector, spelling):
    receipt = attach(acme.writer, acme.writer.create(), vector)
    assert receipt["vector_digest"] == hashlib.sha256(spelling.encode()).hexdigest()


@pytest.mark.rule("EMB-6")
def test_a_vector_must_fit_its_space_and_have_a_direction(acme):
    record = acme.writer.create()
    for send in (lambda vector, **fields: attach(acme.writer, record, vector, **fields),
                 lambda vector, **fields: search(acme.writer, vector=vector, **fields)):  # fmt: skip
        with refused(400, naming="768 values, and its space has 384"):
            send([1] * 768, space=space(384))
        for vector in ([0, -0.0], [1e-46, 0], [1, 3.5e38], [1, True], [1, None], [1, "1"]):
            with refused(400):
                send(vector)


@pytest.mark.rule("EMB-6")
def test_a_search_sees_only_the_bindings_of_its_own_space(acme):
    writer = acme.writer
    record = writer.create("bound")
    writer.create(content={"primary": "unbound", "embedding": [1, 0]})
    attach(writer, record, [1, 0])
    attach(writer, record, [0, 1], space=space(2, revision="2"))

    assert texts(search(writer, vector=[1, 0])) == ["bound"]
    assert search(writer, vector=[1, 0], space=space(2, revision="2"))["hits"][0]["score"] == 0
    assert search(writer, vector=[1, 0], space=space(2, provider="Lab"))["scanned_embeddings"] == 0


@pytest.mark.rule("EMB-7", "ERA-3")
def test_a_delete_leaves_no_vector_and_an_erasure_no_digest_of_one(acme, sql):
    writer = acme.writer
    deleted, erased, kept = (writer.create() for _ in range(3))
    digests = [
        attach(writer, each, [n, 1], key=str(n))["vector_digest"] for n, each in enumerate([deleted, erased, kept])
    ]
    attach(writer, deleted, [1, 2, 3])
    writer.delete(deleted)
    assert len(dump(sql, acme)["embeddings"]) == 2

    selection = {"workspace_id": acme.workspace_id(), "record_ids": [deleted["record_id"], erased["record_id"]]}
    assert acme.admin.erase_memory(selection=selection, reason="asked")["remaining_records"] == 0
    left = dump(sql, acme)
    assert [digest in str(left) for digest in digests] == [False, False, True]
    assert len(left["embeddings"]) == 1
    with refused(409, "idempotency_conflict"):
        attach(writer, erased, [1, 1], key="1")


@pytest.mark.rule("EMB-7")
def test_a_vector_that_races_a_delete_does_not_outlive_it(acme, sql):
    def race(record):
        return [lambda: attach(acme.writer, record, [1, 2]), lambda: acme.writer.delete(record)]

    for _ in range(5):
        at_once(call for _ in range(8) for call in race(acme.writer.create()))
    assert dump(sql, acme)["embeddings"] == []
