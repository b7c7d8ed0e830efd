"""Shorthands for attaching vectors and searching."""

from conformance.client import new_key


def space(dimensions, **fields):
    return {"provider": "lab", "model": "toy", "revision": "1", "dimensions": dimensions} | fields


def attachment(receipt, vector, *, key=None, **fields):
    target = {"record_id": receipt["record_id"], "record_revision": receipt["revision"]}
    return {"idempotency_key": key or new_key(), **target, "space": space(len(vector)), "vector": vector} | fields


def attach(client, receipt, vector, **fields):
    return client.attach_memory_embedding(**attachment(receipt, vector, **fields))


def request(text=None, vector=None, **query):
    """The name and fields of the search that takes what is given."""
    query = {"limit": 10} | query
    if vector is not None:
        query = {"space": space(len(vector)), "vector": vector} | query
    if text is None:
        return "search_memory_semantic", {"query": query}
    if vector is None:
        return "search_memory_lexical", {"mode": "lexical", "query": {"text": text} | query}
    query = {"text": text, "ranking_version": "weighted_rrf_v1"} | query
    return "search_memory_hybrid", {"mode": "hybrid", "query": query}


def search(client, text=None, vector=None, **query):
    name, fields = request(text, vector, **query)
    reply = client.call(name, **fields)
    return reply.get("page", reply)


def recall(client, text, **query):
    return client.recall_memory(query={"text": text} | query)


def texts(found):
    return [hit["record"]["payload"]["content"]["primary"] for hit in found["hits"]]
