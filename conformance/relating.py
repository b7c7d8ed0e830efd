"""Shorthands for relations. A `receipt` is anything with a `relation_id` and a `revision`."""

import uuid

from conformance.client import new_key, payload, source

PROVENANCE = {"origin": "human_statement", "method": "survey", "method_revision": "1", "evidence_ref": "notebook:7"}


def memories(client, count, **fields):
    return client.create_many([payload(f"Memory {n}.", **fields) for n in range(count)])


def claim(start, end, kind="supports", *, evidence=None, **fields):
    sources = {} if evidence is None else {"evidence_sources": [source(each) for each in evidence]}
    return {"source": source(start), "target": source(end), "kind": kind, "provenance": PROVENANCE} | sources | fields


def relate(client, start, end, kind="supports", *, key=None, **fields):
    operation = {"type": "assert", "relation": claim(start, end, kind, **fields)}
    return client.execute_relation_command(idempotency_key=key or new_key(), operation=operation)


def revise(client, receipt, action, *, key=None, evidence_ref="ticket:2"):
    """`action` is `retire`, `restore` or a review's disposition."""
    operation = {"type": action} if action in ("retire", "restore") else {"type": "review", "disposition": action}
    operation |= {"relation_id": receipt["relation_id"], "expected_revision": receipt["revision"]}
    operation |= {"evidence_ref": evidence_ref}
    return client.execute_relation_command(idempotency_key=key or new_key(), operation=operation)


def inspect(client, receipt):
    return client.inspect_relation(relation_id=receipt["relation_id"])


def reason(client, receipt):
    return inspect(client, receipt)["eligibility"]["reason"]


def unknown(name="record_id"):
    return {name: str(uuid.uuid4()), "revision": 1}


def events(client):
    return [item["change"] for item in client.read_relation_changes(query={"limit": 256})["changes"]]


def graph(client, *roots, **query):
    return client.read_typed_graph(query={"root_record_ids": [root["record_id"] for root in roots]} | query)
