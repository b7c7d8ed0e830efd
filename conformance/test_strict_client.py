"""A consumer as strict as QilbeeDB's. It has its own shapes, lest the document and the server drift together."""

import http.client
import json
import re
from contextlib import closing
from hashlib import sha256
from urllib.parse import urlsplit

import pytest

from conformance.following import MEMORY, RELATIONS, Follower
from conformance.marks import verified_feeds
from conformance.relating import memories, relate, revise

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
DIGEST = re.compile(r"[0-9a-f]{64}")
REVISION, MILLIS = range(1, 2**64), range(2**63)
AUTHOR = {"credential_id": UUID, "subject_id": "writer"}
ENDPOINT = {"record_id": UUID, "revision": REVISION}
PREFIXES = {MEMORY: "/api/v2/memory", RELATIONS: "/api/v1/memory/relations"}
KEY_PREFIXES = {MEMORY: "consumer-v1-", RELATIONS: "relation-consumer-v1-"}
BASELINES = {
    MEMORY: {"version": 2, "journal_id": UUID, "generation": UUID, "sequence": 0, "prefix_digest": DIGEST},
    RELATIONS: {
        "version": 1,
        "stream": "typed_memory_relations",
        "journal_id": UUID,
        "sequence": 0,
        "prefix_digest": DIGEST,
    },
}


def match(value, shape, path="body"):
    """A shape is the exact value, with patterns and ranges standing for the parts that are free."""
    if isinstance(shape, dict):
        assert value.keys() == shape.keys(), path
        for name in shape:
            match(value[name], shape[name], f"{path}.{name}")
    elif isinstance(shape, list):
        for n, (item, item_shape) in enumerate(zip(value, shape, strict=True)):
            match(item, item_shape, f"{path}[{n}]")
    elif isinstance(shape, re.Pattern):
        assert shape.fullmatch(value), path
    elif isinstance(shape, range):
        assert type(value) is int, path
        assert value in shape, path
    else:
        assert (type(value), value) == (type(shape), shape), path


def exchange(client, path, body=None, status=200):
    url = urlsplit(client.api.url)
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    headers = {"Authorization": f"Bearer {client.token}", "Accept-Encoding": "identity"}
    headers |= dict.fromkeys(["Accept", "Content-Type"], "application/json")
    with closing(connect(url.netloc, timeout=60)) as connection:
        connection.request("POST" if body else "GET", url.path + path, body and json.dumps(body), headers)
        response = connection.getresponse()
        content = response.read()

    assert response.status == status, content
    names = ["Cache-Control", "Content-Type", "Content-Length", "Content-Encoding", "Transfer-Encoding"]
    expected = [["no-store"], ["application/json"], [str(len(content))], None, None]
    assert [response.headers.get_all(name) for name in names] == expected
    assert len(content) <= 4 * 2**20
    return json.loads(content.decode(), object_pairs_hook=distinct, parse_float=pytest.fail, parse_constant=pytest.fail)


def distinct(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def make_events(client, kind):
    """Make one event of each kind, and return the kinds in order."""
    first, second = memories(client, 2)
    if kind == RELATIONS:
        revise(client, revise(client, revise(client, relate(client, first, second), "retire"), "restore"), "approved")
        return ["asserted", "retired", "restored", "reviewed"]
    client.derive([first])
    client.delete(client.review(client.update(second), "approved"))
    return ["created", "created", "derived", "updated", "reviewed", "deleted"]


def event_shape(kind, event_kind, journal_id, sequence):
    shape = {"schema_version": 1, "kind": event_kind, "author": AUTHOR, "committed_at_millis": MILLIS}
    if kind == MEMORY:
        cursor = {"journal_id": journal_id, "sequence": sequence}
        return shape | {"cursor": cursor, "record_id": UUID, "record_revision": REVISION, "change_digest": DIGEST}
    shape |= {"relation_id": UUID, "relation_revision": sequence, "relation_kind": "supports"}
    return shape | {"source": ENDPOINT, "target": ENDPOINT, "relation_digest": DIGEST, "receipt_digest": DIGEST}


@pytest.mark.rule("CLIENT-1", "CLIENT-2", "CLIENT-10")
def test_the_identity_answers_a_get_that_has_a_content_type(acme):
    identity = exchange(acme.writer, "/api/v1/identity")
    credential = identity.pop("credential")

    match(identity, {"contract_version": 1})
    assert (credential["tenant_id"], credential["spec"]["subject_id"]) == (acme.id, "writer")
    assert credential.get("revoked_at_millis") is None
    assert re.fullmatch("[!-~]+", acme.writer.token)


@verified_feeds
@pytest.mark.rule("CLIENT-3", "CLIENT-4", "CLIENT-5", "CLIENT-6", "CLIENT-7", "CLIENT-8", "CLIENT-11", "CLIENT-12")
@pytest.mark.rule("CLIENT-13", "CLIENT-14", "CLIENT-15", "CLIENT-16", "CLIENT-17", "CLIENT-18", "CLIENT-19")
def test_a_strict_consumer_catches_up_without_meeting_one_unexpected_value(acme, kind):
    client, feed = acme.writer, Follower(acme.writer, kind)
    envelope = {"contract_version": feed.version, "scope": client.scope}
    baseline = feed.activate()
    match(baseline, BASELINES[kind])
    kinds = make_events(client, kind)
    tip = feed.page()["high_watermark"]

    def diagnose(witness, checkpoint, relative):
        request = envelope | {"consumer_id": "mirror", "witness": witness}
        expected = {
            "consumer_id": "mirror",
            "active": True,
            "baseline": baseline,
            "high_watermark": tip,
            "checkpoint": checkpoint,
            "checkpoint_status": "compatible" if checkpoint else "missing",
            "pending_positions": checkpoint and len(kinds) - checkpoint["cursor"]["sequence"],
            "witness_status": "compatible" if witness else "not_provided",
            "checkpoint_relative_to_witness": relative,
        }
        match(exchange(client, f"{PREFIXES[kind]}/consumers/diagnose", request), envelope | {"diagnostics": expected})

    def commit(cursor, previous):
        key = KEY_PREFIXES[kind] + sha256(json.dumps(cursor).encode()).hexdigest()
        command = {"expected_checkpoint_digest": None} | feed.command(cursor, previous, key=key)
        checkpoint = {
            "schema_version": feed.version,
            "consumer_id": "mirror",
            "revision": command["expected_revision"] + 1,
            "cursor": cursor,
            "author": client.author,
            "updated_at_millis": MILLIS,
            "checkpoint_digest": DIGEST,
        }
        receipt = {"contract_version": feed.version, "idempotency_key": key, "checkpoint": checkpoint}
        receipt |= {"previous": previous, "reconciliation_evidence": None} if kind == RELATIONS else {}
        request = {"scope": client.scope, "command": command}
        reply, replay = (exchange(client, f"{PREFIXES[kind]}/checkpoints", request) for _ in range(2))
        match(reply, {"contract_version": feed.version, "receipt": receipt | {"receipt_digest": DIGEST}})
        assert replay == reply
        return reply["receipt"]["checkpoint"]

    def read(after, through):
        sequences = range(after["sequence"] + 1, len(kinds) + 1)[:3]
        items = [
            {
                "cursor": baseline | {"sequence": n, "prefix_digest": DIGEST},
                "change": event_shape(kind, kinds[n - 1], baseline["journal_id"], n),
            }
            for n in sequences
        ]
        query = {"after": after, "through": through, "limit": 3}
        reply = exchange(client, f"{PREFIXES[kind]}/changes", envelope | {"query": query})
        end = reply["page"]["changes"][-1]["cursor"] if items else after
        page = {"active": True, "baseline": baseline, "changes": items, "next_cursor": end, "high_watermark": tip}
        match(reply, envelope | {"page": page | {"complete": end == tip}})
        assert all(e["change"]["source"] != e["change"]["target"] for e in reply["page"]["changes"] if kind != MEMORY)
        return end

    diagnose(None, None, None)
    witness, checkpoint = baseline, commit(baseline, None)
    for through in (None, tip):
        witness = read(witness, through)
        diagnose(witness, checkpoint, "before")
        checkpoint = commit(witness, checkpoint)
        diagnose(witness, checkpoint, "equal")
    assert read(witness, None) == tip


@verified_feeds
@pytest.mark.rule("CLIENT-6", "CLIENT-7", "CLIENT-9")
def test_a_refused_commit_has_the_one_error_shape_and_stores_nothing(acme, kind):
    feed = Follower(acme.writer, kind)
    command = feed.command(feed.activate())
    refusals = [
        (acme.api.client("unknown"), command, 401),
        (acme.issue("writer", ["memory_read"]), command, 403),
        (acme.writer, command | {"extra": 1}, 400),
        (acme.writer, command | {"expected_revision": 1, "expected_checkpoint_digest": "0" * 64}, 409),
    ]

    for client, sent, status in refusals:
        reply = exchange(client, f"{PREFIXES[kind]}/checkpoints", {"scope": client.scope, "command": sent}, status)
        error = {"code": re.compile("[a-z][a-z0-9_]{0,127}"), "message": re.compile(".+")}
        match(reply, {"contract_version": 1, "error": error})
    assert feed.diagnose()["checkpoint_status"] == "missing"
