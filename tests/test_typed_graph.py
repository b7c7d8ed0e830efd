"""The typed graph reads a level at a time. On random graphs it must agree with a model that goes entry by entry."""

import random
from collections import Counter, deque
from typing import NamedTuple

import orjson

from domain.values import new_id
from persistence.database import transaction
from tests import graphs

KINDS = ["supports", "contradicts", "same_entity"]
LIMITS = ["depth_limit", "node_limit", "edge_limit", "scan_limit"]


class Link(NamedTuple):
    id: str
    source: tuple
    target: tuple
    kind: str
    is_expired: bool
    evidence: list


def random_workspace(conn, rng):
    """Return a workspace, the revision of each eligible record, and the live relations in ID order."""
    workspace = graphs.new_workspace()
    current = {each["record_id"]: 1 for each in graphs.create(conn, workspace, 14)}
    links = []
    for _ in range(2):
        claims = []
        for _ in range(22):
            source, target, *evidence = rng.sample(list(current.items()), rng.choice([2, 2, 3]))
            claims.append(Link("", source, target, rng.choice(KINDS), rng.random() < 0.1, evidence))
        receipts = graphs.commit(conn, workspace, [assertion_of(claim) for claim in claims])
        links += [claim._replace(id=each["relation_id"]) for claim, each in zip(claims, receipts, strict=True)]

        updated, deleted = rng.sample(list(current), 2)
        retired = links.pop(rng.randrange(len(links)))
        changes = [
            graphs.memory_command(
                type="update", record_id=updated, expected_revision=current[updated], record=graphs.PAYLOAD
            ),
            graphs.memory_command(type="delete", record_id=deleted, expected_revision=current.pop(deleted)),
            graphs.relation_command(type="retire", relation_id=retired.id, expected_revision=1, evidence_ref="e"),
        ]
        graphs.commit(conn, workspace, changes)
        current[updated] += 1
    return workspace, current, sorted(links)


def assertion_of(link):
    source, target, *evidence = (
        {"record_id": record_id, "revision": revision}
        for record_id, revision in (link.source, link.target, *link.evidence)
    )
    until = 1 if link.is_expired else None
    return graphs.assertion(source, target, kind=link.kind, valid_until_millis=until, evidence_sources=evidence)


def model(current, links, query):
    seen = set(query["root_record_ids"][: query["node_limit"]])
    nodes = {root: 0 for root in query["root_record_ids"] if root in seen and root in current}
    cuts = set() if len(seen) == len(query["root_record_ids"]) else {"node_limit"}
    edges, aside, scanned, queue = [], {}, [], deque(nodes)

    def is_bad(end):
        return end[0] in seen and current.get(end[0]) != end[1]

    def entries():
        while queue:
            near = queue.popleft()
            if query["direction"] != "incoming":
                yield from ((near, link, link.target) for link in links if link.source == (near, current[near]))
            if query["direction"] != "outgoing":
                yield from ((near, link, link.source) for link in links if link.target == (near, current[near]))

    for near, link, far in entries():
        if len(scanned) == query["scan_limit"]:
            cuts.add("scan_limit")
            break
        scanned.append(link.id)
        if link.id in edges or link.kind not in query["relation_kinds"] or link.is_expired or is_bad(far):
            continue
        if any(current.get(record_id) != revision for record_id, revision in link.evidence):
            continue
        if far[0] not in nodes and nodes[near] == query["max_depth"]:
            aside.setdefault(link.id, (link, "depth_limit"))
        elif far[0] not in seen and len(seen) == query["node_limit"]:
            aside.setdefault(link.id, (link, "node_limit"))
        elif seen.add(far[0]) or is_bad(far):
            continue
        elif len(edges) == query["edge_limit"]:
            aside.setdefault(link.id, (link, "edge_limit"))
        else:
            if far[0] not in nodes:
                nodes[far[0]] = nodes[near] + 1
                queue.append(far[0])
            edges.append(link.id)

    for link, reason in aside.values():
        if link.id in edges or is_bad(link.source) or is_bad(link.target):
            continue
        if link.source[0] not in nodes or link.target[0] not in nodes:
            cuts.add(reason)
        elif len(edges) < query["edge_limit"]:
            edges.append(link.id)
        else:
            cuts.add("edge_limit")
    reasons = [limit for limit in LIMITS if limit in cuts]
    return list(nodes.items()), edges, reasons, len(seen), len(scanned), len(set(scanned))


def test_random_graphs_come_out_as_the_model_says(database_url):
    rng, outcomes = random.Random(4), Counter()
    with transaction(database_url) as conn:
        for _ in range(6):
            workspace, current, links = random_workspace(conn, rng)
            for _ in range(50):
                query = {
                    "root_record_ids": rng.sample([*current, new_id()], rng.randint(1, 4)),
                    "direction": rng.choice(["both", "both", "outgoing", "incoming"]),
                    "relation_kinds": rng.sample(KINDS, rng.randint(2, 3)),
                    "max_depth": rng.choice([0, 1, 2, 8]),
                    "node_limit": rng.choice([2, 5, 9, 256]),
                    "edge_limit": rng.choice([1, 4, 10, 1024]),
                    "scan_limit": rng.choice([3, 12, 30, 4096]),
                }
                graph = orjson.loads(orjson.dumps(graphs.traverse(conn, workspace, **query)))
                coverage = graph["coverage"]

                assert (
                    [(node["record"]["record_id"], node["depth"]) for node in graph["nodes"]],
                    [edge["relation_id"] for edge in graph["edges"]],
                    coverage["stop_reasons"],
                    coverage["records_examined"],
                    coverage["adjacency_entries_examined"],
                    coverage["relations_examined"],
                ) == model(current, links, query), query
                outcomes.update(coverage["stop_reasons"] or ["complete"])

    assert set(outcomes) == {"complete", *LIMITS}
