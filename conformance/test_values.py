"""Identifiers, UUIDs, integers and free text."""

import random
import uuid
from functools import partial

import pytest

from conformance.client import at_once, refused


@pytest.mark.rule("VAL-1", "AGT-5")
@pytest.mark.parametrize("field", ["project_id", "mission_id", "agent_id"])
def test_an_identifier_is_bounded_in_bytes_and_printable(acme, field):
    for bad in ["", " ", "\u3000\u00a0", "é" * 129, "x" * 257, "a\n", "a\0b", "a\x7f", "a\x9f"]:
        with refused(400, naming=field):
            acme.writer.at(**{field: bad}).create()
    for good in ["é" * 128, " a ", "\u200b", "\ufeff", "a/b:\"c'\\&=+%20"]:
        writer = acme.writer.at(**{field: good})
        assert writer.send("read_memory", id=writer.create()["record_id"]).json()["scope"][field] == good


@pytest.mark.rule("VAL-1")
def test_every_identifier_can_be_at_its_longest_at_once(new_company):
    generator = random.Random(uuid.uuid4().int)

    def incompressible():
        return "".join(chr(generator.randrange(0x10000, 0x10FFFE)) for _ in range(64))

    scope = {field: incompressible() for field in ("project_id", "mission_id", "agent_id")}
    writer = new_company(id=incompressible()).issue(incompressible()).at(**scope, visibility="private")

    assert writer.read(writer.create(key=incompressible()))["author"] == writer.author


@pytest.mark.rule("VAL-2")
def test_subjects_and_agents_with_lookalike_names_see_only_their_own(acme):
    names = ["a_b", "a-b", "a%", "a", "*", "a.b@c.d", "A", " a", "é", "e\u0301"]
    clients = [acme.issue(name).at(visibility="private") for name in names]
    clients += [acme.writer.at(agent_id=name) for name in names]
    clients += [acme.writer.at(project_id=f"a{s}b", agent_id="c") for s in (":", "/", '","')]
    clients += [acme.writer.at(project_id="a", agent_id=f"b{s}c") for s in (":", "/", '","')]
    receipts = [client.create(key="same") for client in clients]

    for client, receipt in zip(clients, receipts, strict=True):
        assert [record["record_id"] for record in client.records()] == [receipt["record_id"]]
    for field in ("private_subject_id", "agent_id"):
        for name in names:
            page = acme.admin.query_company_memory_ordered(selection={field: name}, query={})
            [workspace] = [entry["workspace"] for entry in page["entries"]]
            assert (workspace | workspace["scope"])[field] == name


@pytest.mark.rule("VAL-3")
def test_a_uuid_has_hyphens_in_either_case(acme):
    id = acme.writer.create()["record_id"]

    assert (str(uuid.UUID(id)), uuid.UUID(id).version) == (id, 4)
    assert acme.writer.read_memory(id=id.upper())["record_id"] == id
    [entry] = acme.writer.read_memory_batch(record_ids=[id.upper()])["entries"]
    assert entry["record_id"] == entry["record"]["record_id"] == id
    for spelling in (id.replace("-", ""), f"{{{id}}}", f"urn:uuid:{id}", id + "\n"):
        with refused(400):
            acme.writer.read_memory(id=spelling)
        with refused(400, naming="record_ids"):
            acme.writer.read_memory_batch(record_ids=[spelling])


@pytest.mark.rule("VAL-4")
def test_an_integer_is_plain_and_may_use_all_64_bits(acme):
    receipt = acme.writer.create()

    for revision in (1.0, "1", True, 1.5, -1, 2**64):
        with refused(400, naming="expected_revision"):
            acme.writer.delete(receipt | {"revision": revision})
    for revision in (0, 2**63, 2**64 - 1):
        with refused(409, "revision_conflict"):
            acme.writer.delete(receipt | {"revision": revision})


@pytest.mark.rule("VAL-5")
def test_a_nul_character_round_trips_and_matches_while_others_write(acme, globex):
    text = "a\0b"
    sent = {
        "episode_type": {"Custom": text},
        "content": {"primary": text, "secondary": "", "context": "\\u0000 😀\r\n", "data": [text], "embedding": None},
        "tags": [text, "", text],
        "metadata": {text: text},
    }
    others = [partial(writer.create, "ab a", tags=["a", "ab"]) for writer in (acme.writer, globex.writer) * 4]

    receipt, *rest = at_once([partial(acme.writer.create, **sent), *others])

    assert [other["action"] for other in rest] == ["created"] * 8
    record = acme.writer.read(receipt)
    assert {field: record["payload"][field] for field in sent} == sent
    for filters in ({"text_contains": "A\0B"}, {"tag": text}, {"episode_type": {"Custom": text}}):
        assert acme.writer.records(**filters) == acme.writer.query_memory_ordered(query=filters)["records"] == [record]


@pytest.mark.rule("VAL-6")
def test_numbers_in_free_json_keep_their_value_and_kind(acme):
    exact = [2**64 - 1, -(2**63), 2**53 + 1, 1, 1.0, 0.1, 1e300, 5e-324]

    stored = acme.writer.read(acme.writer.create(metadata={"exact": exact, "huge": 2**70}))["payload"]["metadata"]

    assert repr(stored["exact"]) == repr(exact)
    assert repr(stored["huge"]) == repr(float(2**70))


@pytest.mark.rule("VAL-7")
def test_text_matches_by_lowercasing_alone(acme):
    texts = ["ÉCOLE", "e\u0301cole", "Straße", "STRASSE", "İzmir", "ΟΔΟΣ", "100% a_b", 'say "hi"\\\n']
    for text in texts:
        acme.writer.create(text)

    for needle in ["école", "ß", "ss", "i\u0307z", "iz", "ος", "%", "_", ".*", '"HI"\\', "\n", "\\n"]:
        found = {record["payload"]["content"]["primary"] for record in acme.writer.records(text_contains=needle)}
        assert found == {text for text in texts if needle.lower() in text.lower()}, needle
