"""The graph of a record's sources."""

import uuid

import pytest

from conformance.client import refused, source
from conformance.storage import inflate, size


def graph(writer, roots, **limits):
    return writer.read_evidence_graph(query={"root_record_ids": [root["record_id"] for root in roots]} | limits)


def by_id(receipts):
    return sorted(receipts, key=lambda receipt: receipt["record_id"])


def statuses(answer):
    return [root["status"] for root in answer["roots"]]


@pytest.mark.rule("EVG-1")
def test_the_graph_is_breadth_first_with_each_record_at_its_least_depth(acme):
    writer = acme.writer
    facts = by_id([writer.create(), writer.create()])
    middle = writer.derive(facts[::-1])
    near = by_id([middle, facts[0]])
    root = writer.derive(near[::-1])

    answer = graph(writer, [root])

    records = [writer.read(receipt) for receipt in [root, *near, facts[1]]]
    assert answer["nodes"] == [{"record": r, "depth": d} for r, d in zip(records, [0, 1, 1, 2], strict=True)]
    pairs = [(root, each) for each in near] + [(middle, each) for each in facts]
    assert answer["edges"] == [{"source": source(a), "target": source(b), "relation": "derived_from"} for a, b in pairs]
    assert (answer["max_depth"], answer["node_limit"]) == (4, 128)
    assert answer["coverage"] == {
        "complete": True,
        "stop_reasons": [],
        "records_examined": 4,
        "record_bytes": size(*records),
        "dependency_work": {"records_examined": 3, "bytes_examined": size(*records[1:])},
    }


@pytest.mark.rule("EVG-2")
def test_each_cut_is_reported(acme):
    fact, absent = acme.writer.create(), {"record_id": str(uuid.uuid4())}
    root = acme.writer.derive([fact])

    for roots, limits, reasons, expected, edges in [
        ([root], {"max_depth": 0}, ["depth_limit"], ["included"], 0),
        ([root], {"node_limit": 1}, ["node_limit"], ["included"], 0),
        ([root, fact], {"max_depth": 0}, [], ["included", "included"], 1),
        (
            [root, fact],
            {"max_depth": 0, "node_limit": 1},
            ["depth_limit", "node_limit"],
            ["included", "not_examined"],
            0,
        ),
        ([absent, fact], {"node_limit": 1}, ["node_limit"], ["unavailable", "not_examined"], 0),
    ]:
        answer = graph(acme.writer, roots, **limits)
        assert (answer["coverage"]["stop_reasons"], answer["coverage"]["complete"]) == (reasons, not reasons)
        assert (statuses(answer), len(answer["edges"])) == (expected, edges)


@pytest.mark.rule("EVG-3")
def test_a_change_beyond_the_depth_still_withholds_the_root(acme):
    fact = acme.writer.create()
    root = acme.writer.derive([acme.writer.derive([fact])])
    acme.writer.update(fact)

    answer = graph(acme.writer, [root, acme.writer.at(agent_id="other").create()], max_depth=0)

    assert (statuses(answer), answer["nodes"], answer["coverage"]["complete"]) == (["unavailable"] * 2, [], True)


@pytest.mark.rule("EVG-4")
def test_roots_and_bytes_are_bounded(acme, sql):
    fact = acme.writer.create()
    for roots in (
        [],
        [fact, {"record_id": fact["record_id"].upper()}],
        [{"record_id": str(uuid.uuid4())} for _ in range(17)],
    ):
        with refused(400):
            graph(acme.writer, roots)
    inflate(sql, fact, 2**23)
    with refused(400):
        graph(acme.writer, [fact])
