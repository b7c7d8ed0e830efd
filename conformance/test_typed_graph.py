"""The typed graph's promises. tests/test_typed_graph.py holds its order to a model, on random graphs."""

import pytest

from conformance.client import refused
from conformance.following import DAMAGED, tamper
from conformance.relating import PROVENANCE, graph, memories, relate, revise, unknown
from conformance.storage import size


def nodes(found):
    return [(node["record"]["record_id"], node["depth"]) for node in found["nodes"]]


def edges(found):
    return [edge["relation_id"] for edge in found["edges"]]


def ids(*relations):
    return sorted(relation["relation_id"] for relation in relations)


@pytest.mark.rule("GRAPH-1", "GRAPH-3")
def test_parallel_relations_appear_once_each_in_their_own_direction(acme, globex):
    writer = acme.writer
    a, b = memories(writer, 2, tags=["é"])
    outgoing, incoming = [relate(writer, a, b) for _ in range(3)], relate(writer, b, a)
    for other in (writer.at(agent_id="other"), globex.writer):
        relate(other, *memories(other, 2))

    found = graph(writer, a)

    assert nodes(found) == [(a["record_id"], 0), (b["record_id"], 1)]
    assert edges(found) == ids(*outgoing) + ids(incoming)
    assert found["edges"] == [writer.read_relation(relation_id=each) for each in edges(found)]
    assert found["coverage"] == {
        "complete": True,
        "stop_reasons": [],
        "records_examined": 2,
        "record_bytes": size(*(node["record"] for node in found["nodes"])),
        "adjacency_entries_examined": 8,
        "relations_examined": 4,
        "relation_bytes": size(*found["edges"]),
        "dependency_work": {"records_examined": 0, "bytes_examined": 0},
    }
    defaults = {"direction": "both", "max_depth": 2, "node_limit": 128, "edge_limit": 256, "scan_limit": 1024}
    assert found == found | defaults
    assert edges(graph(writer, a, direction="incoming", max_depth=1))[0] == incoming["relation_id"]


@pytest.mark.rule("GRAPH-2", "GRAPH-10")
def test_a_record_leaves_the_graph_with_its_edges_when_a_distant_source_changes(acme):
    writer = acme.writer
    root, premise = memories(writer, 2)
    conclusion = writer.derive([writer.derive([premise])])
    relation = relate(writer, root, conclusion)
    assert edges(graph(writer, root, max_depth=1)) == ids(relation)

    writer.update(premise)

    found = graph(writer, root, max_depth=1)
    assert (nodes(found), edges(found), found["coverage"]["complete"]) == ([(root["record_id"], 0)], [], True)
    with refused(400):
        graph(writer, root, cursor=None)


@pytest.mark.rule("GRAPH-4")
def test_at_depth_zero_the_roots_are_joined(acme):
    a, b = memories(acme.writer, 2)
    relation = relate(acme.writer, a, b)

    found = graph(acme.writer, b, a, max_depth=0)

    assert (edges(found), found["coverage"]["complete"]) == (ids(relation), True)


@pytest.mark.rule("GRAPH-5")
def test_skipped_relations_use_the_scan_limit_and_retired_ones_nothing(acme):
    writer = acme.writer
    a, b, stale = memories(writer, 3)
    served = relate(writer, a, b)
    relate(writer, a, b, "contradicts")
    relate(writer, a, b, valid_until_millis=1)
    relate(writer, a, stale)
    writer.update(stale)
    for action in ("retire", "rejected"):
        revise(writer, relate(writer, a, b), action)

    found = graph(writer, a, relation_kinds=["supports"], edge_limit=1)

    assert (edges(found), found["coverage"]["complete"]) == (ids(served), True)
    assert (found["coverage"]["adjacency_entries_examined"], found["coverage"]["relations_examined"]) == (4 + 3, 4)


@pytest.mark.rule("GRAPH-6")
def test_evidence_is_dependency_work_and_its_failure_is_no_cut(acme):
    writer = acme.writer
    a, b, c, good, bad = memories(writer, 5)
    served = [relate(writer, a, b, evidence=[good]) for _ in range(2)]
    relate(writer, a, c, evidence=[good, bad])
    writer.delete(bad)

    found = graph(writer, a, node_limit=2)

    assert (len(found["nodes"]), edges(found), found["coverage"]["complete"]) == (2, ids(*served), True)
    assert found["coverage"]["dependency_work"]["records_examined"] == 2


@pytest.mark.rule("GRAPH-7")
def test_a_limit_is_a_cut_only_when_something_is_left_over(acme):
    writer = acme.writer
    a, b, c = memories(writer, 3)
    relate(writer, a, b)
    relate(writer, b, c)
    exact = {"max_depth": 2, "node_limit": 3, "edge_limit": 2, "scan_limit": 4}

    assert graph(writer, a, **exact)["coverage"]["complete"]
    for limit, enough in exact.items():
        coverage = graph(writer, a, **exact | {limit: enough - 1})["coverage"]
        assert (coverage["complete"], coverage["stop_reasons"]) == (False, [limit.replace("max_depth", "depth_limit")])


@pytest.mark.rule("GRAPH-9")
def test_roots_report_their_status_and_never_fail_the_request(acme):
    writer = acme.writer
    good, late = memories(writer, 2)
    absent, withheld = unknown(), writer.create(valid_until_millis=1)
    foreign = writer.at(visibility="private").create()

    empty, cut = graph(writer, absent, withheld, foreign), graph(writer, absent, good, late, node_limit=2)

    assert [root["status"] for root in empty["roots"]] == ["unavailable"] * 3
    assert (empty["nodes"], empty["coverage"]["complete"]) == ([], True)
    assert [root["status"] for root in cut["roots"]] == ["unavailable", "included", "not_examined"]
    assert cut["coverage"]["stop_reasons"] == ["node_limit"]


@pytest.mark.rule("GRAPH-8", "REL-11")
def test_too_many_bytes_of_records_or_of_evidence_is_refused(acme):
    writer = acme.writer
    hub, a, b = memories(writer, 3)
    groups = [memories(writer, 16, tags=["x" * 60_000]) for _ in range(18)]
    for group in groups:
        relate(writer, a, b, evidence=group)
    for record in [record for group in groups[:9] for record in group]:
        relate(writer, hub, record)

    with refused(400, naming="8 MiB"):
        graph(writer, hub, node_limit=256)
    with refused(400, naming="16 MiB"):
        graph(writer, a)
    assert len(graph(writer, a, scan_limit=17)["edges"]) == 17


@pytest.mark.rule("GRAPH-8")
def test_too_many_bytes_of_relations_is_refused(acme):
    writer, name = acme.writer, '"' * 256
    a, b, *evidence = memories(writer, 18)
    model = {"provider": name, "model": name, "revision": name}
    provenance = PROVENANCE | {"method": name, "method_revision": name, "evidence_ref": name * 8, "model": model}
    relate(writer, a, b, provenance=provenance, evidence=evidence)
    most = 4 * 2**20 // graph(writer, a)["coverage"]["relation_bytes"]
    for _ in range(most):
        relate(writer, a, b, provenance=provenance, evidence=evidence)

    assert graph(writer, a, scan_limit=most, edge_limit=1)["coverage"]["relations_examined"] == most
    with refused(400, naming="4 MiB"):
        graph(writer, a, edge_limit=1)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE relations SET body = replace(body, 'supports', 'contradicts')",
        "UPDATE relations SET source_id = target_id, target_id = source_id",
        "UPDATE relation_history SET revision = revision - 2",
        "UPDATE relation_history SET revision = revision + 2",
    ],
)
@pytest.mark.rule("GRAPH-11")
def test_a_relation_that_disagrees_with_its_history_fails_the_graph(acme, sql, damage):
    a, b = memories(acme.writer, 2)
    revise(acme.writer, relate(acme.writer, a, b), "approved")
    tamper(sql, acme, damage)

    with refused(*DAMAGED):
        graph(acme.writer, a)


@pytest.mark.rule("GRAPH-11")
def test_a_retired_relation_whose_row_is_put_back_is_not_served(acme, sql):
    a, b = memories(acme.writer, 2)
    relation = relate(acme.writer, a, b)
    sql.execute("CREATE TEMPORARY TABLE earlier AS SELECT * FROM relations WHERE company_id = %s", [acme.id])
    revise(acme.writer, relation, "retire")
    tamper(sql, acme, "DELETE FROM relations")
    sql.execute("INSERT INTO relations SELECT * FROM earlier")

    with refused(*DAMAGED):
        graph(acme.writer, a)
